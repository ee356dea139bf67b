//! Checks that a body is well formed. docs/verifier.md lists the rules.
//!
//! pareir reads the dialects of several LLVM versions, so where those differ the most lenient rule
//! holds.

/// Fails the enclosing check with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

mod arithmetic;
mod calls;
mod casts;
mod control_flow;
mod dominance;
mod intrinsics;
mod memory;
pub(crate) mod module;
mod operation;
mod pads;
mod type_name;

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use self::operation::Operation;
use crate::{
    Block, Body, Cfg, ConstExpr, Context, DominatorTree, FactsKind, Id, Inst, InstData, Op, Table,
    Target, Type, TypeList, Use, Value,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// The instruction at fault. For an empty block it is the one before, or else the first.
    pub inst: Inst,
    pub message: String,
}

type Check<T = ()> = Result<T, String>;

/// Reports the first fault in the order of the text. Code that reads a verified body can rely on
/// the operands that [`Op`] lists.
pub fn verify(cx: &Context, body: &Body) -> Result<(), VerifyError> {
    verify_some(cx, body, body.all_insts())
}

/// Checks `insts` alone, which come in the order of the text. The rest must be known to be valid.
#[inline]
pub fn verify_some(
    cx: &Context,
    body: &Body,
    insts: impl IntoIterator<Item = Inst>,
) -> Result<(), VerifyError> {
    check_blocks_end(body)?;
    let mut verifier = Verifier::new(cx, body);
    let mut types = SmallVec::new();
    for inst in insts {
        verifier.check(inst, &mut types).map_err(|message| VerifyError { inst, message })?;
    }
    Ok(())
}

/// Applies the type rules of instructions to an expression of type `ty`, but not to its operands.
pub fn check_constant_expr(
    cx: &Context,
    target: Target,
    expr: &ConstExpr,
    ty: Type,
) -> Result<(), String> {
    let operands: SmallVec<[Value; 8]> = expr.operands.iter().copied().map(Value::Const).collect();
    let types: TypeList = expr.operands.iter().map(|&operand| cx[operand].ty).collect();
    let ConstExpr { op, flags, .. } = *expr;
    let operation = Operation { cx, target, op, flags, ty, operands: &operands, types: &types };
    operation.check_flags()?;
    operation.check_computation()
}

/// Checks that each block ends in a terminator. This comes first, since the CFG is read off them.
fn check_blocks_end(body: &Body) -> Result<(), VerifyError> {
    for block in body.blocks() {
        let insts = body.insts(block);
        let inst = Inst::from_index(insts.end().index().saturating_sub(1));
        if insts.is_empty() {
            return Err(VerifyError { inst, message: "a block cannot be empty".into() });
        }
        if !body.inst(inst).op.is_terminator() {
            return Err(VerifyError { inst, message: "a block must end in a terminator".into() });
        }
    }
    Ok(())
}

struct Verifier<'a> {
    cx: &'a Context,
    body: &'a Body,
    /// The CFG and the dominator tree are built on demand: most small functions need neither.
    cfg: OnceCell<Cfg>,
    dominators: OnceCell<DominatorTree>,
    /// The pad that starts each block. `None` without a personality, where there may be no pads.
    pads: Option<Table<Block, Option<Inst>>>,
    /// The type that the function's `landingpad`s and `resume`s share.
    exception_type: Option<Type>,
    /// Calls whose normal edge is known to be the only way into its destination.
    sole_entries: FxHashSet<Inst>,
}

impl<'a> Verifier<'a> {
    fn new(cx: &'a Context, body: &'a Body) -> Self {
        let has_personality =
            matches!(cx[body.facts].kind, FactsKind::Function { has_personality: true, .. });
        Self {
            cx,
            body,
            cfg: OnceCell::new(),
            dominators: OnceCell::new(),
            pads: has_personality.then(|| body.blocks().map(|block| body.pad(block)).collect()),
            exception_type: None,
            sole_entries: FxHashSet::default(),
        }
    }

    fn cfg(&self) -> &Cfg {
        self.cfg.get_or_init(|| Cfg::new(self.body))
    }

    fn dominators(&self) -> &DominatorTree {
        self.dominators.get_or_init(|| DominatorTree::new(self.cfg()))
    }

    /// Checks one instruction. `types` is scratch space.
    fn check(&mut self, inst: Inst, types: &mut SmallVec<[Type; 16]>) -> Check {
        let cx = self.cx;
        let body = self.body;
        let operands = body.operands(inst);
        types.clear();
        for (index, &operand) in (0..).zip(operands) {
            if let Value::Const(constant) = operand {
                self.check_address_can_be_taken(Use { user: inst, index }, &cx[constant])?;
            }
            types.push(body.type_of(cx, operand));
        }
        ensure!(!types.contains(&Type::VOID), "an operand is an instruction that has no result");

        let InstData { op, flags, ty, .. } = *body.inst(inst);
        let operation = Operation { cx, target: body.target, op, flags, ty, operands, types };
        operation.check_flags()?;
        self.check_operation(inst, &operation)?;
        if op.is_terminator() {
            self.check_edges(inst)?;
        } else if op != Op::Phi {
            ensure!(!operation.types.contains(&Type::LABEL), "a block cannot be used as a value");
        }
        self.check_dominance(inst)
    }

    fn check_operation(&mut self, inst: Inst, operation: &Operation) -> Check {
        match operation.op {
            Op::Ret => operation.check_ret(self.body.signature(self.cx)),
            Op::Br => operation.check_br(),
            Op::Switch => operation.check_switch(),
            Op::IndirectBr => operation.check_indirect_br(),
            Op::Unreachable => operation.types::<0>().and_then(|[]| operation.yields(Type::VOID)),
            Op::Phi => self.check_phi(inst, operation),

            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                self.check_call(inst, operation, &self.cx[call])
            }
            Op::VaArg => operation.types::<1>().and_then(|_| operation.yields_a_value()),
            Op::Debug(debug) => operation.check_debug(debug, self.body.inst(inst).location),

            Op::LandingPad { cleanup } => self.check_landing_pad(inst, operation, cleanup),
            Op::Resume => self.check_resume(operation),
            Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad => {
                self.check_funclet_pad(inst, operation)
            }
            Op::CatchRet | Op::CleanupRet => self.check_funclet_return(operation),

            Op::Alloca(_) | Op::Gep(_) if self.cx[self.body.target].build.logical_pointers => {
                Err(operation.fault("is forbidden by the module flag `require-logical-pointer`"))
            }
            Op::Alloca(allocation) => operation.check_alloca(allocation),
            Op::Load(access) => operation.check_load(access),
            Op::Store(access) => operation.check_store(access),
            Op::Fence(access) => operation.check_fence(access),
            Op::CmpXchg { access, failure, .. } => operation.check_cmpxchg(access, failure),
            Op::AtomicRmw(op, access) => operation.check_atomic_rmw(op, access),
            Op::Gep(source) => {
                operation.expect_sized(source)?;
                operation.check_gep(source)
            }

            _ => operation.check_computation(),
        }
    }
}
