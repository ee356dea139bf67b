//! What each pointer of a body may be based on.

use std::ops::Range;

use pareir_ir::{Body, CastOp, ConstKind, Context, FactsKind, Inst, Lists, Op, Table, Value};

/// Later parameters count as unknown pointers, and get no attributes.
pub(super) const TRACKED_PARAMS: usize = 62;

/// A set with a bit for each tracked parameter. It is empty for a pointer into a local variable or
/// a constant, since no caller can tell that those are accessed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Origins(u64);

impl Origins {
    const VARIABLE: Self = Self(1 << TRACKED_PARAMS);
    /// Anything, even a copy of a parameter that has escaped.
    const UNKNOWN: Self = Self(2 << TRACKED_PARAMS);

    pub(super) fn params(self) -> impl Iterator<Item = usize> {
        let bits = self.0 & (Self::VARIABLE.0 - 1);
        let end = (u64::BITS - bits.leading_zeros()) as usize;
        (0..end).filter(move |index| bits >> index & 1 != 0)
    }

    pub(super) fn may_be_parameter(self) -> bool {
        self.0 & !Self::VARIABLE.0 != 0
    }

    pub(super) fn may_be_elsewhere(self) -> bool {
        self.0 & (Self::VARIABLE.0 | Self::UNKNOWN.0) != 0
    }
}

pub(super) struct Pointers<'a> {
    cx: &'a Context,
    body: &'a Body,
    results: Table<Inst, Origins>,
}

impl<'a> Pointers<'a> {
    pub(super) fn new(cx: &'a Context, body: &'a Body) -> Self {
        let results = Table::filled(body.inst_count(), Origins::default());
        let mut pointers = Self { cx, body, results };
        let mut edges = Vec::new();
        let mut pending = Vec::new();
        for inst in body.all_insts() {
            let sources = &body.operands(inst)[pointers.sources(inst)];
            if sources.is_empty() && !matches!(body.inst(inst).op, Op::Alloca(_)) {
                pointers.results[inst] = Origins::UNKNOWN;
            }
            for &source in sources.iter().filter(|source| source.as_block().is_none()) {
                edges.extend(source.as_inst().map(|source| (source, inst)));
                pending.push((inst, source));
            }
        }
        let users = Lists::group(body.inst_count(), &edges);
        while let Some((inst, source)) = pending.pop() {
            let joined = Origins(pointers.results[inst].0 | pointers.origins(source).0);
            if std::mem::replace(&mut pointers.results[inst], joined) != joined {
                pending.extend(users[inst].iter().map(|&user| (user, Value::Inst(inst))));
            }
        }
        pointers
    }

    /// The positions of the operands whose origins the result of `inst` takes on.
    pub(super) fn sources(&self, inst: Inst) -> Range<usize> {
        let data = self.body.inst(inst);
        match data.op {
            _ if self.cx.address_space(data.ty).is_none() => 0..0,
            Op::Gep(_) | Op::Cast(CastOp::BitCast) => 0..1,
            Op::Select => 1..3,
            Op::Phi => 0..self.body.operands(inst).len(),
            _ => 0..0,
        }
    }

    pub(super) fn origins(&self, value: Value) -> Origins {
        let Self { cx, body, .. } = *self;
        match value {
            Value::Inst(inst) => self.results[inst],
            Value::Param(index)
                if (index as usize) < TRACKED_PARAMS
                    && cx.address_space(body.type_of(cx, value)).is_some() =>
            {
                Origins(1 << index)
            }
            Value::Const(constant) => match &cx[constant].kind {
                ConstKind::Slot(slot) => match cx[body.global_slots()[*slot]].kind {
                    FactsKind::Variable { constant: true } => Origins::default(),
                    _ => Origins::VARIABLE,
                },
                ConstKind::Expr(expr)
                    if matches!(expr.op, Op::Gep(_) | Op::Cast(CastOp::BitCast)) =>
                {
                    self.origins(Value::Const(expr.operands[0]))
                }
                _ => Origins::UNKNOWN,
            },
            _ => Origins::UNKNOWN,
        }
    }
}
