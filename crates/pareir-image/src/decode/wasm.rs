//! wasm, whose stack here is the one in memory that `__stack_pointer` points to.

use anyhow::Result;
use wasmparser::{FunctionBody, Operator};

use super::{Effect, Flow, Step};

pub(crate) enum Callee<'a> {
    At(u64),
    Import(&'a str),
}

/// No function has this address.
const OUTSIDE: u64 = u64::MAX;

/// The address of a call of an import, and its name.
type ImportCall<'a> = (u64, &'a str);

/// A frame is never seen to shrink here, so every call counts as made from its full depth.
pub(crate) fn steps<'a>(
    body: &FunctionBody<'_>,
    stack_pointer: u32,
    callee: impl Fn(u32) -> Callee<'a>,
) -> Result<(Vec<Step>, Vec<ImportCall<'a>>)> {
    let mut reader = body.get_operators_reader()?;
    let mut steps = Vec::new();
    let mut imports = Vec::new();
    // What is known of the value on top: it is the stack pointer, and a constant may follow.
    let mut below_stack_pointer: Option<i64> = None;
    while !reader.eof() {
        let (operator, at) = reader.read_with_offset()?;
        let earlier = below_stack_pointer.take();
        let effect = match (operator, earlier) {
            (Operator::GlobalGet { global_index }, _) if global_index == stack_pointer => {
                below_stack_pointer = Some(0);
                continue;
            }
            (
                Operator::LocalTee { .. } | Operator::LocalSet { .. } | Operator::LocalGet { .. },
                Some(_),
            ) => {
                below_stack_pointer = earlier;
                continue;
            }
            (Operator::I32Const { value }, Some(0)) => {
                below_stack_pointer = Some(value.into());
                continue;
            }
            (Operator::I64Const { value }, Some(0)) => {
                below_stack_pointer = Some(value);
                continue;
            }
            (Operator::I32Sub | Operator::I64Sub, Some(bytes @ 1..)) => {
                below_stack_pointer = Some(0);
                Effect::grows(bytes)
            }
            // `wasm-opt` adds a negative number, and a mask of -N aligns.
            (
                Operator::I32Add | Operator::I64Add | Operator::I32And | Operator::I64And,
                Some(bytes @ ..0),
            ) => Effect::grows(bytes.saturating_neg()),
            (Operator::Call { function_index } | Operator::ReturnCall { function_index }, _) => {
                Effect::of(Flow::Call(match callee(function_index) {
                    Callee::At(address) => address,
                    Callee::Import(name) => {
                        imports.push((at, name));
                        OUTSIDE
                    }
                }))
            }
            (
                Operator::CallIndirect { .. }
                | Operator::ReturnCallIndirect { .. }
                | Operator::CallRef { .. },
                _,
            ) => Effect::of(Flow::IndirectCall),
            _ => continue,
        };
        steps.push(Step { range: at..reader.original_position(), effect });
    }
    let end = body.range().end;
    steps.push(Step { range: end - 1..end, effect: Effect::of(Flow::End) });
    Ok((steps, imports))
}
