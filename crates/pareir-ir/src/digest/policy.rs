//! The walk over an instruction, for every equivalence of code.

use crate::{Attachments, Code, Flags, Inst, InstData, LocalName, MdSlot, Op, Type, Use, Value};

/// What an instruction does, apart from its operands. A policy keeps the whole of it wherever it
/// has no reason to loosen it, so that a new field of an [`Op`] is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    pub op: Op,
    /// The result's type.
    pub ty: Type,
}

/// The parts in which two instructions may differ and still do the same. A pass that lets one
/// instruction stand for both must keep only what they have in common.
#[derive(Clone, Copy, Debug)]
pub struct Annotations {
    pub flags: Flags,
    pub name: Option<LocalName>,
    pub location: Option<MdSlot>,
    pub attachments: Attachments,
}

/// All that there is to an instruction.
#[derive(Clone, Copy, Debug)]
pub struct InstParts<'a> {
    pub inst: Inst,
    pub operation: Operation,
    pub annotations: Annotations,
    pub operands: &'a [Value],
}

/// An equivalence of instructions: two are alike if the policy records the same for both.
pub trait Policy {
    /// What the walk of one instruction returns; `()` if the policy keeps one running record.
    type Key;

    /// Starts the record of an instruction.
    fn instruction(&mut self, parts: InstParts<'_>) -> Self::Key;

    /// Adds one operand to the record. Operands come in order.
    fn operand(&mut self, key: &mut Self::Key, at: Use, operand: Value);
}

impl Code {
    /// Shows `inst` to `policy`, and then each of its operands.
    #[inline]
    pub fn walk<P: Policy>(&self, inst: Inst, policy: &mut P) -> P::Key {
        let InstData {
            op,
            flags,
            ty,
            name,
            location,
            attachments,
            // These three say where the instruction and its operands are kept.
            block: _,
            first_operand: _,
            operand_count: _,
        } = *self.inst(inst);
        let operands = self.operands(inst);
        let mut key = policy.instruction(InstParts {
            inst,
            operation: Operation { op, ty },
            annotations: Annotations { flags, name, location, attachments },
            operands,
        });
        for (index, &operand) in operands.iter().enumerate() {
            policy.operand(&mut key, Use { user: inst, index: index as u32 }, operand);
        }
        key
    }
}
