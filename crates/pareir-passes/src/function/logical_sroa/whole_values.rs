//! Takes a load or store of a whole aggregate apart into one for each piece.

use pareir_ir::{
    Access, Const, ConstKind, Context, Indices, Inst, InstData, Op, Position, Type, Value,
};

use super::rewrite::Rewriter;
use super::tree::MemberId;

impl Rewriter<'_> {
    /// `inst` is a simple load or store of `member`, which is split.
    pub(super) fn split_access(&mut self, inst: Inst, member: MemberId) {
        if let Op::Load(_) = self.editor.inst(inst).op {
            let value = self.load(inst, member);
            self.editor.replace_all_uses(Value::Inst(inst), value);
        } else {
            self.store(inst, member, self.editor.operands(inst)[0]);
        }
        self.editor.erase(inst);
    }

    fn load(&mut self, old: Inst, id: MemberId) -> Value {
        let cx = self.survey.cx;
        let member = &self.survey.tree[id];
        if let Some(piece) = self.pieces[id] {
            return self.emit(old, Op::Load(Access::default()), member.ty, &[Value::Inst(piece)]);
        }
        let start = if member.children.is_empty() { Context::zero } else { Context::poison };
        let mut whole = Value::Const(start(cx, member.ty));
        for (&index, &child) in &member.children {
            let part = self.load(old, child);
            whole = if cx.is_aggregate(member.ty) {
                self.emit(old, Op::InsertValue(path(cx, index)), member.ty, &[whole, part])
            } else {
                self.emit(old, Op::InsertElement, member.ty, &[whole, part, lane(cx, index)])
            };
        }
        whole
    }

    fn store(&mut self, old: Inst, id: MemberId, whole: Value) {
        let cx = self.survey.cx;
        let tree = &self.survey.tree;
        if let Some(piece) = self.pieces[id] {
            self.emit(old, Op::Store(Access::default()), Type::VOID, &[whole, Value::Inst(piece)]);
            return;
        }
        for (&index, &child) in &tree[id].children {
            let ty = tree[child].ty;
            let part = match whole
                .as_const()
                .and_then(|constant| constant_member(cx, constant, index, ty))
            {
                Some(constant) => Value::Const(constant),
                None if cx.is_aggregate(tree[id].ty) => {
                    self.emit(old, Op::ExtractValue(path(cx, index)), ty, &[whole])
                }
                None => self.emit(old, Op::ExtractElement, ty, &[whole, lane(cx, index)]),
            };
            self.store(old, child, part);
        }
    }

    /// The metadata of `old` is about the whole value, so only its location carries over.
    fn emit(&mut self, old: Inst, op: Op, ty: Type, operands: &[Value]) -> Value {
        let data = InstData::new(op, ty).with_location(self.editor.inst(old).location);
        Value::Inst(self.editor.insert(Position::Before(old), data, operands))
    }
}

fn path(cx: &Context, index: u64) -> Indices {
    cx.intern([index as u32].as_slice())
}

fn lane(cx: &Context, index: u64) -> Value {
    Value::Const(cx.int(Type::I32, index.into()))
}

/// Member `index`, of type `ty`, unless `whole` is an expression.
pub(super) fn constant_member(cx: &Context, whole: Const, index: u64, ty: Type) -> Option<Const> {
    Some(match &cx[whole].kind {
        ConstKind::Zero => cx.zero(ty),
        ConstKind::Undef => cx.undef(ty),
        ConstKind::Poison => cx.poison(ty),
        ConstKind::Splat(element) => *element,
        ConstKind::Aggregate(members) => members[index as usize],
        ConstKind::Bytes(bytes) => cx.int(ty, bytes[index as usize].into()),
        ConstKind::Numbers(numbers) => cx.number(ty, numbers[index as usize]),
        _ => return None,
    })
}
