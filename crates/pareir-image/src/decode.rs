//! Reads from machine code where control goes, and what happens to the stack pointer.

mod aarch64;
mod risc_v;
mod thumb;
pub(crate) mod wasm;
mod x86;

use std::ops::Range;

use crate::image::Processor;

/// One instruction. Most that neither branch nor move the stack pointer have none.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub(crate) range: Range<u64>,
    pub(crate) effect: Effect,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Effect {
    pub(crate) flow: Flow,
    pub(crate) stack: StackChange,
    /// Whether the instruction may do nothing.
    pub(crate) is_conditional: bool,
    /// A Cortex-M saves more registers on an exception once its FPU is in use.
    pub(crate) uses_fpu: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Flow {
    #[default]
    Next,
    Call(u64),
    IndirectCall,
    Jump(u64),
    /// Through a table of this function's blocks, or to another function.
    IndirectJump,
    /// A return, a trap, or a jump that can only reach this function's own blocks.
    End,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum StackChange {
    #[default]
    None,
    /// By this many bytes, or shrinks if they are negative.
    Grows(i64),
    /// A register is added or subtracted, as for a large frame or one of no fixed size.
    ByRegister,
    /// The stack pointer gets a value that is not the frame pointer's.
    Unknown,
}

impl Effect {
    fn of(flow: Flow) -> Self {
        Self { flow, ..Self::default() }
    }

    fn branch(target: u64) -> Self {
        Self { is_conditional: true, ..Self::of(Flow::Jump(target)) }
    }

    fn on_stack(stack: StackChange) -> Self {
        Self { stack, ..Self::default() }
    }

    fn grows(bytes: i64) -> Self {
        Self::on_stack(StackChange::Grows(bytes))
    }
}

/// The steps of `code`, which is at `address`. The first and the last instruction always have one.
/// `None` if pareir cannot read this processor's code.
pub(crate) fn steps(processor: Processor, address: u64, code: &[u8]) -> Option<Vec<Step>> {
    let mut steps = match processor {
        Processor::X86 { bits } => x86::steps(bits, address, code),
        Processor::AArch64 => aarch64::steps(address, code),
        Processor::Arm => thumb::steps(address, code),
        Processor::RiscV { bits } => risc_v::steps(bits, address, code),
        Processor::Wasm | Processor::Other => return None,
    };
    let end = steps.last().map_or(address, |last| last.range.end);
    steps.retain(|Step { range, effect }| {
        *effect != Effect::default() || range.start == address || range.end == end
    });
    Some(steps)
}

/// `count` bits of `word`, from bit `lowest` on.
fn bits(word: u32, lowest: u32, count: u32) -> u32 {
    (word >> lowest) & ((1 << count) - 1)
}

/// `value`, whose bit `count - 1` is its sign.
fn signed(value: u32, count: u32) -> i64 {
    i64::from((value << (32 - count)).cast_signed() >> (32 - count))
}

/// Joins `fields` of `word`, each its lowest bit and its width, with the most significant first.
fn gather(word: u32, fields: &[(u32, u32)]) -> u32 {
    fields.iter().fold(0, |value, &(lowest, count)| value << count | bits(word, lowest, count))
}

#[cfg(test)]
mod tests;
