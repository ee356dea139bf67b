//! Reads the records that say a variable lives in memory.

use pareir_ir::{
    CallData, Code, Context, DebugKind, DebugOp, Editor, FunctionType, Inst, MdSlot, Op, Shape,
    SignatureData, Type, Use, Value,
};

use super::expression::{Expression, Fragment};

const ASSIGN_ID: usize = 2;
const ASSIGN_ADDRESS: u32 = 3;

/// Where a record puts its variable, starting from the pointer that it uses.
#[derive(Clone, Copy)]
pub(super) struct Home<'cx> {
    pub(super) op: DebugOp,
    pub(super) variable: Value,
    /// The bytes between the pointer and what is read.
    pub(super) offset: u64,
    /// What is computed after adding `offset`. For a `dbg_value` this follows the dereference.
    pub(super) rest: Expression<'cx>,
    pub(super) fragment: Option<Fragment>,
    /// The size of the whole variable.
    variable_bits: Option<u64>,
}

impl<'cx> Home<'cx> {
    /// The home that a debug use describes; `None` if it is about the pointer itself, not memory.
    pub(super) fn read(cx: &'cx Context, code: &Code, Use { user, index }: Use) -> Option<Self> {
        let (Op::Debug(op), operands) = (code.inst(user).op, code.operands(user)) else {
            return None;
        };
        let expression = Expression::read(cx, code, *operands.get(1)?)?;
        let (offset, rest) = match op.kind {
            DebugKind::Assign if index == ASSIGN_ADDRESS => {
                Expression::read(cx, code, operands[index as usize + 1])?.after_offset()
            }
            DebugKind::Declare | DebugKind::Addr if !op.arg_list => expression.after_offset(),
            DebugKind::Value if !op.arg_list => {
                let (offset, rest) = expression.after_offset();
                (offset, rest.after_deref()?)
            }
            _ => return None,
        };
        let variable = operands[0];
        let fragment = expression.fragment;
        let variable_bits = match code.shape(variable.as_metadata()?) {
            Shape::Variable { bits } => bits.map(u64::from),
            _ => None,
        };
        Some(Self { op, variable, offset, rest, fragment, variable_bits })
    }

    /// The size of what is described.
    pub(super) fn bits(&self) -> Option<u64> {
        self.fragment.map(|fragment| fragment.bits).or(self.variable_bits)
    }

    /// The fragment for some bits of what is described. A whole variable has none.
    pub(super) fn narrowed(&self, offset: u64, bits: u64) -> Option<Fragment> {
        let offset = self.fragment.map_or(0, |outer| outer.offset).saturating_add(offset);
        (offset > 0 || Some(bits) != self.variable_bits).then_some(Fragment { offset, bits })
    }

    /// The record's operation as another kind with one value, in the same dialect.
    pub(super) fn op_as(&self, editor: &mut Editor, kind: DebugKind) -> DebugOp {
        let cx = editor.cx;
        let call = self.op.call.map(|call| {
            let params = [Type::METADATA; 3].into_iter().collect();
            let function = FunctionType { result: Type::VOID, params, variadic: false };
            let signature = SignatureData::plain(cx, function);
            editor.declare_function(kind.intrinsic_name(), cx.intern(&signature));
            cx.intern(&CallData { tail: cx[call].tail, ..CallData::new(signature) })
        });
        DebugOp { kind, arg_list: false, call }
    }
}

/// The id that links a `dbg_assign` to the instructions that do the assignment.
pub(super) fn id_of_record(code: &Code, record: Inst) -> Option<MdSlot> {
    code.operands(record)[ASSIGN_ID].as_metadata()
}

pub(super) fn id_of_instruction(cx: &Context, code: &Code, inst: Inst) -> Option<MdSlot> {
    code.inst(inst).attachment(cx, "DIAssignID")
}
