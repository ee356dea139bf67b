//! Finds the bitcode behind each input that lld took.

use std::collections::hash_map::Entry;
use std::path::Path;

use anyhow::{Context, Result};
use object::{Object, ObjectSection};
use rustc_hash::FxHashMap;

use super::archive::Archive;
use super::exclusion::Exclusion;
use super::resolution::ResolvedInput;
use super::{LinkJob, ResolvedSymbol, scratch};
use crate::rustc::Member;

/// A file or a member of an archive that takes part in the link.
#[derive(Debug)]
pub struct BitcodeInput {
    /// What lld calls it.
    pub name: String,
    /// rustc may give text instead.
    pub bitcode: Vec<u8>,
    pub symbols: Vec<ResolvedSymbol>,
    /// Whether lld may have taken it only because something needed one of its symbols.
    pub is_lazy: bool,
    /// The file that holds it.
    pub(super) path: String,
    pub(super) member_offset: Option<u64>,
}

impl From<Member> for BitcodeInput {
    fn from(Member { name, bytes }: Member) -> Self {
        let path = name.clone();
        Self {
            name,
            bitcode: bytes,
            symbols: Vec::new(),
            is_lazy: false,
            path,
            member_offset: None,
        }
    }
}

pub(super) fn read(job: &LinkJob, resolved: Vec<ResolvedInput>) -> Result<Vec<BitcodeInput>> {
    let has_lazy_objects = job.has("start-lib");
    let exclusion = Exclusion::of(job)?;
    let mut archives = FxHashMap::<String, Archive>::default();
    let mut inputs = Vec::new();
    for ResolvedInput { name, mut symbols } in resolved {
        let (path, member_offset) = locate(&name).with_context(|| format!("cannot find {name}"))?;
        let bytes = match member_offset {
            None => scratch::read(path)?,
            Some(offset) => {
                let archive = match archives.entry(path.to_owned()) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(Archive::read(path)?),
                };
                archive.member_at(offset).with_context(|| format!("cannot read {name}"))?
            }
        };
        if member_offset.is_some() && exclusion.names(path) {
            for symbol in symbols.iter_mut().filter(|symbol| symbol.prevails) {
                symbol.is_excluded = exclusion.hides(&symbol.name);
            }
        }
        inputs.push(BitcodeInput {
            bitcode: bitcode_in(bytes).with_context(|| format!("{name} holds no bitcode"))?,
            symbols,
            is_lazy: member_offset.is_some() || has_lazy_objects,
            path: path.to_owned(),
            member_offset,
            name,
        });
    }
    Ok(inputs)
}

/// Splits `ARCHIVE(MEMBER at OFFSET)`. Either name may have brackets in it too.
fn locate(name: &str) -> Option<(&str, Option<u64>)> {
    if Path::new(name).is_file() {
        return Some((name, None));
    }
    let (names, offset) = name.strip_suffix(')')?.rsplit_once(" at ")?;
    let mut candidates = names.match_indices('(').map(|(bracket, _)| &names[..bracket]);
    let archive = candidates.find(|path| Path::new(path).is_file())?;
    Some((archive, Some(offset.parse().ok()?)))
}

/// A fat object is machine code with its bitcode in a section.
fn bitcode_in(bytes: Vec<u8>) -> Option<Vec<u8>> {
    if pareir_bitcode::is_bitcode(&bytes) {
        return Some(bytes);
    }
    let object = object::File::parse(&bytes[..]).ok()?;
    Some(object.section_by_name(".llvm.lto")?.data().ok()?.to_vec())
}
