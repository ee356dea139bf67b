//! Turns atomic instructions into plain ones. This is right only for a program with one thread,
//! as `-mthread-model single` promises.
//!
//! ```llvm
//!                                                     %old = load i32, ptr %p
//! %old = atomicrmw add ptr %p, i32 1 seq_cst    =>    %new = add i32 %old, 1
//!                                                     store i32 %new, ptr %p
//! fence seq_cst
//! ```

use pareir_analysis::Analyses;
use pareir_ir::{
    Access, BinaryOp, Body, CallData, ConstKind, Context, Editor, FloatKind, FunctionType, Inst,
    InstData, IntPredicate, Op, Position, RmwOp, SignatureData, Type, TypeData, Value,
};

use crate::framework::Build;
use crate::{FunctionPass, Outcome, PassInfo, Report};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "lower-atomics",
    aliases: &[],
    description: "Make atomic instructions plain ones, for a program with one thread",
    options: &[],
    build: Build::Function(|_| Box::new(LowerAtomics)),
};

struct LowerAtomics;

impl FunctionPass for LowerAtomics {
    fn run(&self, cx: &Context, body: &Body, _: &dyn Analyses) -> Outcome {
        let mut editor = None;
        let mut report = Report::default();
        for atomic in body.all_insts().filter(|&inst| is_atomic(body.inst(inst).op)) {
            let editor = editor.get_or_insert_with(|| Editor::new(cx, body));
            Lowering { editor, atomic }.run();
            report.count("lowered", 1);
        }
        Outcome { body: editor.and_then(Editor::finish), report }
    }

    /// Left atomic, an instruction would call a library that such a program does not have.
    fn is_required(&self) -> bool {
        true
    }
}

fn is_atomic(op: Op) -> bool {
    match op {
        Op::Load(access) | Op::Store(access) => access.ordering.is_some(),
        _ => matches!(op, Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..)),
    }
}

fn plain(access: Access) -> Access {
    Access { align: access.align, volatile: access.volatile, ..Access::default() }
}

/// How an intrinsic's name spells `ty`, a floating-point type or a vector of one.
fn type_suffix(cx: &Context, ty: Type) -> String {
    match cx[ty] {
        TypeData::Vector { element, len, .. } => format!("v{len}{}", type_suffix(cx, element)),
        TypeData::Float(FloatKind::BFloat) => "bf16".into(),
        TypeData::Float(FloatKind::PpcFp128) => "ppcf128".into(),
        TypeData::Float(kind) => format!("f{}", kind.bits()),
        _ => unreachable!("the verifier checks the type of an `atomicrmw`"),
    }
}

/// Builds the code that takes the place of one instruction.
struct Lowering<'e, 'a> {
    editor: &'e mut Editor<'a>,
    atomic: Inst,
}

impl Lowering<'_, '_> {
    fn run(mut self) {
        let operands = self.editor.operands(self.atomic).to_vec();
        match (self.editor.inst(self.atomic).op, operands.as_slice()) {
            (Op::Load(access), _) => self.change_op(Op::Load(plain(access))),
            (Op::Store(access), _) => self.change_op(Op::Store(plain(access))),
            (Op::CmpXchg { access, .. }, &[address, expected, new]) => {
                let old = self.load(access, address, self.type_of(new));
                let is_expected = self.compare(IntPredicate::Eq, old, expected);
                let stored = self.select(is_expected, new, old);
                self.store(access, address, stored);
                let result = self.pair(old, is_expected);
                self.replace_by(result);
            }
            (Op::AtomicRmw(op, access), &[address, operand]) => {
                let old = self.load(access, address, self.type_of(operand));
                let new = self.combine(op, old, operand);
                self.store(access, address, new);
                self.replace_by(old);
            }
            _ => self.editor.erase(self.atomic),
        }
    }

    /// What `atomicrmw` stores.
    fn combine(&mut self, op: RmwOp, old: Value, operand: Value) -> Value {
        match op {
            RmwOp::Xchg => operand,
            RmwOp::Add => self.binary(BinaryOp::Add, old, operand),
            RmwOp::Sub => self.binary(BinaryOp::Sub, old, operand),
            RmwOp::And => self.binary(BinaryOp::And, old, operand),
            RmwOp::Or => self.binary(BinaryOp::Or, old, operand),
            RmwOp::Xor => self.binary(BinaryOp::Xor, old, operand),
            RmwOp::FAdd => self.binary(BinaryOp::FAdd, old, operand),
            RmwOp::FSub => self.binary(BinaryOp::FSub, old, operand),
            RmwOp::Nand => {
                let both = self.binary(BinaryOp::And, old, operand);
                self.binary(BinaryOp::Xor, both, self.number(-1))
            }
            RmwOp::Max => self.keep_if(IntPredicate::Sgt, old, operand),
            RmwOp::Min => self.keep_if(IntPredicate::Sle, old, operand),
            RmwOp::UMax => self.keep_if(IntPredicate::Ugt, old, operand),
            RmwOp::UMin => self.keep_if(IntPredicate::Ule, old, operand),
            RmwOp::UIncWrap => {
                let next = self.binary(BinaryOp::Add, old, self.number(1));
                let wraps = self.compare(IntPredicate::Uge, old, operand);
                self.select(wraps, self.number(0), next)
            }
            RmwOp::UDecWrap => {
                // Zero wraps to the largest number, so one comparison finds both reasons to wrap.
                let previous = self.binary(BinaryOp::Sub, old, self.number(1));
                self.keep_if(IntPredicate::Ult, previous, operand)
            }
            RmwOp::USubCond => self.subtract_or(old, operand, old),
            RmwOp::USubSat => self.subtract_or(old, operand, self.number(0)),
            RmwOp::FMax => self.call("maxnum", old, operand),
            RmwOp::FMin => self.call("minnum", old, operand),
            RmwOp::FMaximum => self.call("maximum", old, operand),
            RmwOp::FMinimum => self.call("minimum", old, operand),
            RmwOp::FMaximumNum => self.call("maximumnum", old, operand),
            RmwOp::FMinimumNum => self.call("minimumnum", old, operand),
        }
    }

    /// `first` if it compares so with `second`, and otherwise `second`.
    fn keep_if(&mut self, predicate: IntPredicate, first: Value, second: Value) -> Value {
        let holds = self.compare(predicate, first, second);
        self.select(holds, first, second)
    }

    fn subtract_or(&mut self, old: Value, operand: Value, if_negative: Value) -> Value {
        let is_enough = self.compare(IntPredicate::Uge, old, operand);
        let difference = self.binary(BinaryOp::Sub, old, operand);
        self.select(is_enough, difference, if_negative)
    }

    /// The result of a `cmpxchg`.
    fn pair(&mut self, old: Value, is_expected: Value) -> Value {
        let cx = self.editor.cx;
        let ty = self.editor.inst(self.atomic).ty;
        let empty = Value::Const(cx.poison(ty));
        let half = self.emit(Op::InsertValue(cx.intern(&[0_u32][..])), ty, &[empty, old]);
        self.emit(Op::InsertValue(cx.intern(&[1_u32][..])), ty, &[half, is_expected])
    }

    fn call(&mut self, intrinsic: &str, left: Value, right: Value) -> Value {
        let cx = self.editor.cx;
        let ty = self.type_of(left);
        let params = [ty, ty].into_iter().collect();
        let signature =
            SignatureData::plain(cx, FunctionType { result: ty, params, variadic: false });
        let name = format!("llvm.{intrinsic}.{}", type_suffix(cx, ty));
        let callee = self.editor.declare_function(&name, cx.intern(&signature));
        self.emit(Op::Call(cx.intern(&CallData::new(signature))), ty, &[callee, left, right])
    }

    /// A constant of the type that the `atomicrmw` works on.
    fn number(&self, value: i128) -> Value {
        let cx = self.editor.cx;
        let ty = self.editor.inst(self.atomic).ty;
        let lane = cx.int(cx.scalar_type(ty), value);
        let is_vector = ty != cx.scalar_type(ty);
        Value::Const(if is_vector { cx.constant(ty, ConstKind::Splat(lane)) } else { lane })
    }

    fn load(&mut self, access: Access, address: Value, ty: Type) -> Value {
        self.emit(Op::Load(plain(access)), ty, &[address])
    }

    fn store(&mut self, access: Access, address: Value, value: Value) {
        self.emit(Op::Store(plain(access)), Type::VOID, &[value, address]);
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), self.type_of(left), &[left, right])
    }

    fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let cx = self.editor.cx;
        let ty = cx.shaped_like(self.type_of(left), cx.int_type(1));
        self.emit(Op::ICmp(predicate), ty, &[left, right])
    }

    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.emit(Op::Select, self.type_of(then), &[condition, then, otherwise])
    }

    fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let data = InstData::new(op, ty).with_location(self.editor.inst(self.atomic).location);
        Value::Inst(self.editor.insert(Position::Before(self.atomic), data, operands))
    }

    fn type_of(&self, value: Value) -> Type {
        self.editor.type_of(self.editor.cx, value)
    }

    fn change_op(&mut self, op: Op) {
        self.editor.update(self.atomic, |data| data.op = op);
    }

    fn replace_by(&mut self, value: Value) {
        self.editor.replace_all_uses(Value::Inst(self.atomic), value);
        self.editor.erase(self.atomic);
    }
}
