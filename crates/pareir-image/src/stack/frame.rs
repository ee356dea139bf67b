//! Follows the stack pointer through one function.
//!
//! The back end's figure is the frame that the prologue sets up. The code is read all the same,
//! since libraries have no such figure, and since it leaves out what is pushed around a call.

use std::collections::VecDeque;
use std::ops::Range;

use crate::decode::{Effect, Flow, StackChange, Step};
use crate::image::{Code, Processor};

/// An instruction whose depth has risen this often is in a loop that pushes.
const MOST_VISITS: u8 = 16;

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

/// Finds the depth of the stack before each step.
struct Walk<'a> {
    processor: Processor,
    range: &'a Range<u64>,
    steps: &'a [Step],
    /// The back end's figure.
    recorded: Option<u64>,
    depths: Vec<Option<u64>>,
    visits: Vec<u8>,
    deepest: u64,
    is_unknown: bool,
}

impl Frame {
    /// A compiler's function never runs on into the next one, but one `in_assembly` may.
    pub(super) fn new(
        processor: Processor,
        range: &Range<u64>,
        code: &Code,
        in_assembly: bool,
    ) -> Self {
        let steps = code.steps.as_deref().unwrap_or_default();
        let mut walk = Walk {
            processor,
            range,
            steps,
            recorded: code.frame_bytes,
            depths: vec![None; steps.len()],
            visits: vec![0; steps.len()],
            deepest: code.frame_bytes.unwrap_or(0),
            is_unknown: code.steps.is_none(),
        };
        walk.follow(0, 0, code.frame_bytes.is_none());
        let runs_on = in_assembly && walk.depths.last().is_some_and(Option::is_some);
        // What only a jump table or an exception leads to is in the function's main part.
        for position in 0..steps.len() {
            walk.follow(position, code.frame_bytes.unwrap_or(walk.deepest), false);
        }

        let mut exits = Vec::new();
        for (Step { range: instruction, effect }, before) in steps.iter().zip(walk.depths.clone()) {
            let depth = walk.after(before.unwrap_or(0), effect);
            let called = depth.max(code.frame_bytes.unwrap_or(0)) + call_bytes(processor);
            let mut leave = |target, is_call, bytes| {
                exits.push(Exit { instruction: instruction.clone(), target, is_call, bytes });
            };
            match effect.flow {
                _ if walk.own_target(effect).is_some() => {}
                Flow::Call(target) => leave(Some(target), true, called),
                Flow::Jump(target) => leave(Some(target), false, depth),
                Flow::IndirectCall => leave(None, true, called),
                Flow::IndirectJump => leave(None, false, depth),
                Flow::Next | Flow::End => {}
            }
            // A call at the very end never returns.
            if runs_on
                && instruction.end == range.end
                && (effect.flow == Flow::Next || effect.is_conditional)
            {
                leave(Some(range.end), false, depth);
            }
        }
        Self { bytes: walk.deepest, is_unknown: walk.is_unknown, exits }
    }
}

impl Walk<'_> {
    /// Visits all that the step at `start` leads to. A compiler gives each instruction one depth, so
    /// the first that is found stays, unless the code `may_differ` from path to path.
    fn follow(&mut self, start: usize, depth: u64, may_differ: bool) {
        let steps = self.steps;
        let mut pending = VecDeque::from([(start, depth)]);
        while let Some((position, before)) = pending.pop_front() {
            let Some(Step { effect, .. }) = steps.get(position) else { continue };
            if self.depths[position].is_some_and(|known| known >= before || !may_differ) {
                continue;
            }
            self.visits[position] += 1;
            if self.visits[position] == MOST_VISITS {
                self.is_unknown = true;
                return;
            }
            self.depths[position] = Some(before);

            let depth = self.after(before, effect);
            if let Some(target) = self.own_target(effect) {
                let pushed =
                    if effect.flow == Flow::Call(target) { call_bytes(self.processor) } else { 0 };
                pending.push_front((
                    steps.partition_point(|step| step.range.start < target),
                    depth + pushed,
                ));
            }
            match effect.flow {
                // A conditional `pop` may not happen.
                _ if effect.is_conditional => pending.push_front((position + 1, depth.max(before))),
                Flow::Next => pending.push_front((position + 1, depth)),
                // The call may never return, so any other way to the next step says more.
                Flow::Call(_) | Flow::IndirectCall => pending.push_back((position + 1, depth)),
                Flow::Jump(_) | Flow::IndirectJump | Flow::End => {}
            }
        }
    }

    /// Where in this function the instruction goes. Thumb-1 reaches a distant block with a call.
    fn own_target(&self, effect: &Effect) -> Option<u64> {
        match effect.flow {
            Flow::Call(target) if target == self.range.start => None,
            Flow::Call(target) | Flow::Jump(target) => {
                self.range.contains(&target).then_some(target)
            }
            _ => None,
        }
    }

    /// The depth after an instruction.
    fn after(&mut self, depth: u64, effect: &Effect) -> u64 {
        let depth = match effect.stack {
            StackChange::None => depth,
            StackChange::Grows(bytes) => depth.saturating_add_signed(bytes),
            StackChange::ByRegister | StackChange::Unknown => {
                self.is_unknown |= effect.stack == StackChange::Unknown || self.recorded.is_none();
                depth.max(self.recorded.unwrap_or(0))
            }
        };
        self.deepest = self.deepest.max(depth);
        depth
    }
}

#[cfg(test)]
mod tests {
    use super::Frame;
    use crate::decode::{Effect, Flow, StackChange, Step};
    use crate::image::{Code, Processor};

    const OTHER: u64 = 100;

    /// Each instruction takes one byte. Gives the frame, if it is known, and the depth at each exit.
    fn frame(recorded: Option<u64>, code: &[(Flow, i64)]) -> (Option<u64>, Vec<u64>) {
        let step = |(at, &(flow, bytes)): (u64, &(Flow, i64))| {
            let is_conditional = matches!(flow, Flow::Jump(target) if target != OTHER);
            let effect =
                Effect { flow, stack: StackChange::Grows(bytes), is_conditional, uses_fpu: false };
            Step { range: at..at + 1, effect }
        };
        let steps = Some((0..).zip(code).map(step).collect());
        let range = 0..code.len() as u64;
        let frame =
            Frame::new(Processor::Arm, &range, &Code { steps, frame_bytes: recorded }, true);
        (
            (!frame.is_unknown).then_some(frame.bytes),
            frame.exits.iter().map(|exit| exit.bytes).collect(),
        )
    }

    #[test]
    fn what_is_pushed_around_a_call_adds_to_the_recorded_frame() {
        let code =
            [(Flow::Next, 8), (Flow::Call(OTHER), 0), (Flow::Next, -8), (Flow::Jump(OTHER), 0)];
        assert_eq!(frame(Some(0), &code), (Some(8), vec![8, 0]));
    }

    #[test]
    fn two_prologues_on_two_paths_do_not_add_up() {
        let code = [
            (Flow::Jump(3), 0),
            (Flow::Next, 16),
            (Flow::End, -16),
            (Flow::Next, 24),
            (Flow::End, -24),
        ];
        assert_eq!(frame(None, &code), (Some(24), vec![]));
    }

    #[test]
    fn a_loop_that_pushes_has_no_bound() {
        assert_eq!(frame(None, &[(Flow::Next, 4), (Flow::Jump(0), 0), (Flow::End, 0)]).0, None);
    }

    #[test]
    fn assembly_runs_on_but_padding_does_not() {
        assert_eq!(frame(None, &[(Flow::Next, 4), (Flow::Next, 0)]), (Some(4), vec![4]));
        assert_eq!(frame(None, &[(Flow::End, 0), (Flow::Next, 0)]), (Some(0), vec![]));
    }
}
