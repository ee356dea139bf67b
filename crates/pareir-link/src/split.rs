//! Splits a program into partitions.

use std::num::NonZeroUsize;

use pareir_ir::{Context, Module, Name};

use crate::MergeError;

/// Ends the name by which other partitions reach a local symbol, in machine code.
pub const ALIAS_SUFFIX: &str = ".pareir";

/// What will be done to each partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Optimize,
    GenerateCode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartitionCount {
    /// As many as keep each one small.
    Automatic,
    Exactly(NonZeroUsize),
}

pub struct Partitions<'cx> {
    _cx: &'cx Context,
}

impl<'cx> Partitions<'cx> {
    pub fn new(_cx: &'cx Context, _program: Module, _: Purpose, _: PartitionCount) -> Self {
        todo!()
    }

    pub fn count(&self) -> usize {
        todo!()
    }

    /// Whether the partition defines nothing, and so needs no job.
    pub fn is_empty(&self, _index: usize) -> bool {
        todo!()
    }

    /// Tells the partition from the others, and stays the same while its first symbol does.
    pub fn identity(&self, _index: usize) -> u64 {
        todo!()
    }

    /// Takes time in proportion to the partition alone.
    pub fn module(&self, _index: usize) -> Module {
        todo!()
    }

    /// The aliases that end in [`ALIAS_SUFFIX`], which only tie the partitions together.
    pub fn aliases(&self) -> Vec<Name> {
        todo!()
    }

    /// `optimized` is what became of each partition that is not empty, in order.
    pub fn rejoin(self, _optimized: Vec<Module>) -> Result<Module, MergeError> {
        todo!()
    }
}
