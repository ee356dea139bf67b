//! The size of a whole function: its instructions, its frame and its unwind entry.

use pareir_ir::{AttrKind, AttrSet, Body, Context, Inst, ObjectFormat, Op, Table, Value};

use super::instructions::is_inline_intrinsic;
use crate::{ArgumentKind, CostModel};

// The three sizes here are fitted together, to save the most bytes on zlib and Lua.

/// The bytes that an x86-64 unwind entry spends on each saved register, without a frame pointer.
const SAVED_REGISTER_ROWS: usize = 4;
/// The bytes that an x86-64 unwind entry spends on a push that saves no register.
const PUSH_ROWS: usize = 6;
/// x86-64 has five callee-saved registers beside the frame pointer.
const MOST_SAVED: usize = 5;
/// The bytes that set up a frame pointer, in code and in the unwind entry.
const FRAME_POINTER: i32 = 9;

impl CostModel {
    /// The bytes of a whole function: instructions, frame, padding and unwind entry.
    pub fn function(self, cx: &Context, body: &Body) -> u32 {
        let attributes = body.signature(cx).function;
        let held = most_values_across_a_call(cx, body);
        let code: u32 = self.instructions(cx, body).values().iter().sum();
        let whole = code
            + self.new_function(cx, attributes, held.is_some())
            + self.saved_registers(cx, attributes, held.unwrap_or(0));
        if has_frame_pointer(cx, attributes) {
            whole.saturating_add_signed(-self.frame_pointer_gain(cx, body))
        } else {
            whole
        }
    }

    /// How much smaller a function is with a frame pointer than without. On x86-64, its unwind
    /// entry otherwise has a row for every push and pop.
    pub fn frame_pointer_gain(self, cx: &Context, body: &Body) -> i32 {
        let attributes = body.signature(cx).function;
        let is_elf = cx[body.target].triple.object_format == ObjectFormat::Elf;
        if !self.table.unwind_entry_tracks_pushes
            || !is_elf
            || !self.has_unwind_entry(cx, attributes)
        {
            return 0;
        }
        let Some(held) = most_values_across_a_call(cx, body) else { return 0 };
        let pushed = body.all_insts().map(|inst| self.pushes(cx, body, inst)).sum::<usize>();
        let rows = held.min(MOST_SAVED) * SAVED_REGISTER_ROWS + pushed * PUSH_ROWS;
        i32::try_from(rows).unwrap_or(i32::MAX) - FRAME_POINTER
    }

    /// How many pushes `inst` takes: one for each argument on the stack, and under `minsize` one
    /// for each small number, which is loaded by a push and a pop.
    fn pushes(self, cx: &Context, body: &Body, inst: Inst) -> usize {
        let is_small = |value: &&Value| ArgumentKind::of(cx, **value) == ArgumentKind::Small;
        let (loaded, on_stack) = match body.inst(inst).op {
            Op::Call(_) | Op::Invoke(_) if !is_inline_intrinsic(cx, body, inst) => {
                let arguments = body.arguments(cx, inst);
                (arguments, arguments.len().saturating_sub(self.argument_registers()))
            }
            Op::Phi | Op::Select | Op::Ret => (body.operands(inst), 0),
            _ => return 0,
        };
        let small = loaded.iter().filter(is_small).count();
        let is_minimal = || body.signature(cx).function.has(cx, AttrKind::MinSize);
        on_stack + if small > 0 && is_minimal() { small } else { 0 }
    }
}

pub fn has_frame_pointer(cx: &Context, attributes: AttrSet) -> bool {
    attributes.string(cx, "frame-pointer").is_some_and(|setting| setting != b"none")
}

/// The most values that are live across any one call; `None` if there is no call. A value counts as
/// live from its definition to its last use in the text. An `alloca` does not count, being only an
/// offset from the stack pointer.
fn most_values_across_a_call(cx: &Context, body: &Body) -> Option<usize> {
    let mut results = Table::filled(body.inst_count(), false);
    let mut params = vec![false; body.params().len()];
    let mut live = 0;
    let mut most = None;
    // Backwards, so that each value is first seen at its last use.
    for inst in body.all_insts().rev().filter(|&inst| !body.inst(inst).op.is_debug()) {
        live -= usize::from(results[inst]);
        if body.inst(inst).op.call().is_some() && !is_inline_intrinsic(cx, body, inst) {
            most = most.max(Some(live));
        }
        for &operand in body.operands(inst) {
            let is_live = match operand {
                Value::Param(index) => &mut params[index as usize],
                Value::Inst(used)
                    if used < inst && !matches!(body.inst(used).op, Op::Alloca(_)) =>
                {
                    &mut results[used]
                }
                _ => continue,
            };
            live += usize::from(!std::mem::replace(is_live, true));
        }
    }
    most
}
