//! All that explaining needs of a program. Its JSON is the file that `--map` writes.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use pareir_origins::{Frames, Origins, Place};
use serde::{Deserialize, Serialize};

use super::dwarf::{DebugInformation, TableOwner};
use crate::decode::Flow;
use crate::image::{Image, Processor};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct SourceMap {
    version: u32,
    code_digest: String,
    /// The lowest bit of an address then only says so.
    pub(super) is_thumb: bool,
    /// These three are in the order of their addresses.
    pub(super) functions: Vec<Function>,
    pub(super) calls: Vec<Call>,
    /// Where each stretch of code with one place begins. It has none if its line is not known.
    pub(super) lines: Vec<(u64, Option<Place>)>,
    pub(super) frames: Frames,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Function {
    pub(super) names: Vec<String>,
    pub(super) range: Range<u64>,
    pub(super) origins: Option<Origins>,
}

/// A call, or a jump to another function.
#[derive(Serialize, Deserialize)]
pub(super) struct Call {
    pub(super) range: Range<u64>,
    /// `None` if it goes through a pointer.
    pub(super) target: Option<u64>,
    pub(super) is_jump: bool,
}

impl SourceMap {
    /// `file` is a linked program. Its split debug information is looked for beside `path`.
    pub fn of_program(file: &[u8], path: &Path) -> Result<Self> {
        let image = Image::read(file)?;
        let functions = image.functions().map(|(_, symbol, _)| Function {
            names: symbol.names.clone(),
            range: symbol.range.clone(),
            origins: None,
        });
        let mut map = Self {
            version: VERSION,
            code_digest: digest_of(&image),
            is_thumb: image.processor == Processor::Arm,
            functions: functions.collect(),
            calls: calls_of(&image),
            lines: Vec::new(),
            frames: Frames::default(),
        };
        map.add_debug_information(file, path, &image)
            .context("its debug information is damaged")?;
        Ok(map)
    }

    pub fn from_json(json: &[u8]) -> Result<Self> {
        let map: Self = serde_json::from_slice(json).context("it is no map of pareir's")?;
        ensure!(map.version <= VERSION, "a later pareir wrote it, in format {}", map.version);
        let is_sound = |function: &Function| {
            !function.names.is_empty() && function.origins.as_ref().is_none_or(Origins::is_sound)
        };
        let places = map.lines.iter().filter_map(|&(_, place)| place);
        ensure!(
            map.functions.iter().all(is_sound) && map.frames.are_sound(places),
            "it is damaged"
        );
        Ok(map)
    }

    /// Whether the map was made for the linked program in `file`.
    pub fn is_for(&self, file: &[u8]) -> Result<bool> {
        Ok(self.code_digest == digest_of(&Image::read(file)?))
    }

    pub fn has_symbols(&self) -> bool {
        !self.functions.is_empty()
    }

    pub fn has_lines(&self) -> bool {
        !self.lines.is_empty()
    }

    /// The position of the function that holds `address`.
    pub(super) fn function_at(&self, address: u64) -> Option<usize> {
        let last_before = self
            .functions
            .partition_point(|function| function.range.start <= address)
            .checked_sub(1)?;
        self.functions[last_before].range.contains(&address).then_some(last_before)
    }

    fn add_debug_information(&mut self, file: &[u8], path: &Path, image: &Image) -> Result<()> {
        let debug = DebugInformation::read(file, path, image.debug_base)?;
        let starts_in_code = |address| self.function_at(address).is_some();
        for (address, discriminator) in debug.rows(starts_in_code)? {
            let frames = discriminator.map(|discriminator| debug.frames_at(address, discriminator));
            let frames = frames.transpose()?.unwrap_or_default();
            let place =
                self.frames.add(&Vec::from_iter(frames.iter().map(|frame| frame.borrowed())));
            if self.lines.last().is_none_or(|&(_, last)| last != place) {
                self.lines.push((address, place));
            }
        }

        let names = self.functions.iter().enumerate();
        let names = names.flat_map(|(position, function)| {
            function.names.iter().map(move |name| (name.clone(), position))
        });
        let by_name = rustc_hash::FxHashMap::from_iter(names);
        for (owner, origins) in debug.tables()? {
            let position = match owner {
                TableOwner::At(address) => self
                    .function_at(address)
                    .filter(|&at| self.functions[at].range.start == address),
                TableOwner::Named(name) => by_name.get(&name).copied(),
            };
            // Of functions that the linker has folded, the first has the lines.
            position.map(|position| self.functions[position].origins.get_or_insert(origins));
        }
        Ok(())
    }
}

fn digest_of(image: &Image) -> String {
    format!("{:016x}", image.code_digest)
}

fn calls_of(image: &Image) -> Vec<Call> {
    let mut calls = Vec::new();
    for (_, symbol, code) in image.functions() {
        for step in code.steps.iter().flatten() {
            let (target, is_jump) = match step.effect.flow {
                Flow::Call(target) => (Some(target), false),
                Flow::IndirectCall => (None, false),
                Flow::Jump(target) if !symbol.range.contains(&target) => (Some(target), true),
                _ => continue,
            };
            calls.push(Call { range: step.range.clone(), target, is_jump });
        }
    }
    calls
}
