//! Checks that a body is well formed.

use crate::*;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// The instruction at fault.
    pub inst: Inst,
    pub message: String,
}

pub fn verify(_cx: &Context, body: &Body) -> Result<(), VerifyError> {
    for block in body.blocks() {
        let inst = body.terminator(block);
        if !body.inst(inst).op.is_terminator() {
            return Err(VerifyError { inst, message: "a block must end in a terminator".into() });
        }
    }
    Ok(())
}
