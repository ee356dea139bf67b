//! Follows the stack pointer through one function.
//!
//! The back end's figure is the frame that the prologue sets up. The code is read all the same,
//! since libraries have no such figure, and since it leaves out what is pushed around a call.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::decode::{Effect, Flow, StackChange, Step};
use crate::image::{Code, Processor};

pub(super) struct Frame {
    /// The most that the function itself uses.
    pub(super) bytes: u64,
    /// Whether `bytes` may be too few.
    pub(super) is_unknown: bool,
    pub(super) exits: Vec<Exit>,
}

/// A way from the function to another.
pub(super) struct Exit {
    pub(super) instruction: Range<u64>,
    /// `None` if it goes through a pointer.
    pub(super) target: Option<u64>,
    pub(super) is_call: bool,
    /// The stack that is in use when the target begins.
    pub(super) bytes: u64,
}

/// What a call itself puts on the stack.
pub(super) fn call_bytes(processor: Processor) -> u64 {
    match processor {
        Processor::X86 { bits } => u64::from(bits / 8),
        _ => 0,
    }
}

impl Frame {
    /// A compiler's function never runs on into the next one, but one `in_assembly` may.
    pub(super) fn new(
        processor: Processor,
        range: &Range<u64>,
        code: &Code,
        in_assembly: bool,
    ) -> Self {
        let recorded = code.frame_bytes.unwrap_or(0);
        let mut frame =
            Self { bytes: recorded, is_unknown: code.steps.is_none(), exits: Vec::new() };
        let steps = code.steps.as_deref().unwrap_or_default();
        // The depth at the target of each forward branch, and from each instruction on that was read.
        let mut at_targets = BTreeMap::<u64, u64>::new();
        let mut seen = BTreeMap::from([(range.start, 0)]);
        // `None` after an instruction that does not go on to the next.
        let mut current = Some(0);

        for Step { range: instruction, effect } in steps {
            let later = at_targets.split_off(&(instruction.start + 1));
            let from_branches = std::mem::replace(&mut at_targets, later).into_values().max();
            // What only a jump table or a later branch leads to is in the function's main part.
            let before =
                from_branches.or(current).unwrap_or(code.frame_bytes.unwrap_or(frame.bytes));
            let depth = frame.apply(before, effect, code);
            seen.entry(instruction.start).or_insert(before);
            seen.insert(instruction.end, depth);

            let called = depth.max(recorded) + call_bytes(processor);
            let mut leave = |target, is_call, bytes| {
                frame.exits.push(Exit { instruction: instruction.clone(), target, is_call, bytes });
            };
            match effect.flow {
                // Thumb-1 reaches a distant block with a call.
                Flow::Call(target) | Flow::Jump(target)
                    if range.contains(&target) && effect.flow != Flow::Call(range.start) =>
                {
                    let pushed =
                        if effect.flow == Flow::Call(target) { call_bytes(processor) } else { 0 };
                    if target > instruction.start {
                        let known = at_targets.entry(target).or_default();
                        *known = (depth + pushed).max(*known);
                    } else if code.frame_bytes.is_none() {
                        // A loop that pushes.
                        let first =
                            seen.range(..=target).next_back().map_or(0, |(_, &depth)| depth);
                        frame.is_unknown |=
                            depth > first && steps_push_between(steps, target, instruction.start);
                    }
                }
                Flow::Call(target) => leave(Some(target), true, called),
                Flow::Jump(target) => leave(Some(target), false, depth),
                Flow::IndirectCall => leave(None, true, called),
                Flow::IndirectJump => leave(None, false, depth),
                Flow::Next | Flow::End => {}
            }
            let goes_on = matches!(effect.flow, Flow::Next | Flow::Call(_) | Flow::IndirectCall);
            // A conditional `pop` may not happen.
            current = if effect.is_conditional {
                Some(depth.max(before))
            } else {
                goes_on.then_some(depth)
            };
        }

        let last = steps.last().filter(|last| in_assembly && last.range.end == range.end);
        if let Some(last) = last.filter(|last| runs_on(steps, last))
            && let Some(bytes) = current
        {
            frame.exits.push(Exit {
                instruction: last.range.clone(),
                target: Some(range.end),
                is_call: false,
                bytes,
            });
        }
        frame
    }

    /// The depth after an instruction.
    fn apply(&mut self, depth: u64, effect: &Effect, code: &Code) -> u64 {
        let depth = match effect.stack {
            StackChange::None => depth,
            StackChange::Grows(bytes) => depth.saturating_add_signed(bytes),
            StackChange::ByRegister | StackChange::Unknown => {
                self.is_unknown |=
                    effect.stack == StackChange::Unknown || code.frame_bytes.is_none();
                depth.max(self.bytes)
            }
        };
        self.bytes = self.bytes.max(depth);
        depth
    }
}

/// A branch back to code that shares an epilogue is no loop, so a block in between must push.
fn steps_push_between(steps: &[Step], start: u64, end: u64) -> bool {
    let first = steps.partition_point(|step| step.range.start < start);
    let between = steps[first..].iter().take_while(|step| step.range.start < end);
    let mut straight =
        between.take_while(|step| step.effect.flow != Flow::End || step.effect.is_conditional);
    straight.any(|step| matches!(step.effect.stack, StackChange::Grows(1..)))
}

/// Whether `last`, the last of `steps`, goes on to the next function. A call there never returns,
/// and an instruction of two bytes after a return is padding.
fn runs_on(steps: &[Step], last: &Step) -> bool {
    let is_padding = steps.iter().rev().nth(1).is_some_and(|previous| {
        previous.range.end == last.range.start
            && previous.effect.flow != Flow::Next
            && !previous.effect.is_conditional
    });
    last.effect.is_conditional || (last.effect.flow == Flow::Next && !is_padding)
}
