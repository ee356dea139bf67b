//! What records all over the module name by number.

use pareir_ir::{
    Assembly, Context, Dialect, Metadata, Module, Name, Node, NodeKind, Target, TargetData, Type,
};
use rustc_hash::FxHashMap;

use super::attributes::{self, AttributeList};
use super::file::ModuleContents;
use super::types;
use crate::bitstream::{Record, Stream};
use crate::codes::{block, module};
use crate::error::{Decoded, entry, unknown};
use crate::llvm_version;

pub(super) struct Tables<'a> {
    pub(super) cx: &'a Context,
    pub(super) stream: &'a Stream<'a>,
    pub(super) target: Target,
    pub(super) version: Option<u32>,
    pub(super) types: Vec<Type>,
    /// The attribute lists by number. Number 0 is the empty list.
    pub(super) attribute_lists: Vec<AttributeList>,
    pub(super) bundle_tags: Vec<Name>,
    sync_scopes: Vec<Name>,
    metadata_kinds: FxHashMap<u64, Name>,
    /// What stands for each node of debug information, if that is skipped.
    pub(super) skipped_node: Option<Metadata>,
}

impl<'a> Tables<'a> {
    /// Reads the tables, and gives them with the module, which has no symbols yet.
    pub(super) fn read(
        cx: &'a Context,
        stream: &'a Stream<'a>,
        contents: &ModuleContents,
        producer: Name,
    ) -> Decoded<(Self, Module)> {
        let types = types::read(cx, stream, contents.blocks(block::TYPES))?;
        let mut module = read_header(cx, contents, types.has_typed_pointers)?;
        module.producer = Some(producer);
        module.types = types.named;
        let version = llvm_version(&cx[producer]);
        module.dialect = version.map_or(Dialect::UpTo22, Dialect::of_version);
        let names = |id| {
            let mut names = Vec::new();
            contents.blocks(id).try_for_each(|span| {
                stream.each_record(span, |mut record| {
                    names.push(cx.name(record.text()));
                    Ok(())
                })
            })?;
            Decoded::Ok(names)
        };
        let mut tables = Self {
            cx,
            stream,
            target: module.target,
            version,
            types: types.all,
            attribute_lists: Vec::new(),
            bundle_tags: names(block::BUNDLE_TAGS)?,
            sync_scopes: names(block::SYNC_SCOPES)?,
            metadata_kinds: FxHashMap::default(),
            skipped_node: None,
        };
        for span in contents.blocks(block::METADATA_KINDS) {
            stream.each_record(span, |mut record| {
                tables.metadata_kinds.insert(record.number()?, cx.name(record.text()));
                Ok(())
            })?;
        }
        tables.attribute_lists = attributes::read(&tables, contents, &mut module)?;
        Ok((tables, module))
    }

    pub(super) fn skip_debug_information(&mut self) {
        // A loop's properties can hold locations. LLVM ignores a property that it does not know.
        let property = Metadata::String(self.cx.name("pareir.skipped"));
        let node = Node::positional(NodeKind::Tuple, [property]);
        self.skipped_node = Some(Metadata::Inline(self.cx.intern(&node)));
    }

    pub(super) fn skips_debug_information(&self) -> bool {
        self.skipped_node.is_some()
    }

    #[inline]
    pub(super) fn ty(&self, record: &mut Record) -> Decoded<Type> {
        entry(&self.types, record.number()?, "type").copied()
    }

    pub(super) fn metadata_kind(&self, number: u64) -> Decoded<Name> {
        let kind = self.metadata_kinds.get(&number).copied();
        kind.ok_or_else(|| format!("there is no kind of metadata {number}").into())
    }

    /// Reads a synchronization scope. `None` is the whole system.
    pub(super) fn sync_scope(&self, record: &mut Record) -> Decoded<Option<Name>> {
        let &name = entry(&self.sync_scopes, record.number()?, "synchronization scope")?;
        Ok((!self.cx[name].is_empty()).then_some(name))
    }
}

fn read_header(cx: &Context, contents: &ModuleContents, typed_pointers: bool) -> Decoded<Module> {
    let mut triple = None;
    let mut layout = None;
    let mut source_filename = None;
    let mut assembly = Vec::new();
    // These properties apply to the next record of module-level assembly.
    let mut properties = Vec::new();
    contents.each_record(|mut record| {
        match record.code {
            module::VERSION if record.fields != [2] => {
                return Err(unknown("version", record.or_zero()));
            }
            module::TRIPLE => triple = Some(cx.name(record.text())),
            module::DATA_LAYOUT => layout = Some(cx.name(record.text())),
            module::SOURCE_FILENAME => source_filename = Some(cx.name(record.text())),
            module::ASSEMBLY_PROPERTY => {
                let text = record.text();
                let end = text.iter().position(|&byte| byte == 0).filter(|&end| end > 0);
                let end = end.ok_or("a property of the assembly has no key")?;
                properties.push((cx.name(&text[..end]), cx.name(&text[end + 1..])));
            }
            module::ASSEMBLY => {
                let text = record.text();
                let lines = text.strip_suffix(b"\n").unwrap_or(&text).split(|&byte| byte == b'\n');
                let lines = lines.map(|line| cx.name(line)).collect();
                assembly.push(Assembly { properties: std::mem::take(&mut properties), lines });
            }
            _ => {}
        }
        Ok(())
    })?;
    let target = cx.intern(&TargetData::new(cx, triple, layout, typed_pointers)?);
    Ok(Module { source_filename, assembly, ..Module::new(target) })
}
