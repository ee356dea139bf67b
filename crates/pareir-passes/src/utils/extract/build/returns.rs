//! Leads every edge out of the region to the one `ret`.

use indexmap::IndexSet;
use pareir_ir::{Block, Id, Op, Type, Value};
use rustc_hash::FxBuildHasher;

use super::Builder;
use crate::utils::extract::function::selector_value;
use crate::utils::extract::layout::Choice;
use crate::utils::extract::results::Origin;

#[derive(Default)]
pub(super) struct Returns {
    arrivals: Vec<Arrival>,
    /// The pieces and exits that need a block of their own, for a phi to tell them apart.
    detours: IndexSet<(usize, usize), FxBuildHasher>,
}

/// An edge into the block that returns.
struct Arrival {
    from: Block,
    piece: usize,
    selector: Option<Value>,
}

impl Builder<'_> {
    /// The destination for one edge of a terminator that is copied.
    pub(super) fn way_out(&mut self, piece: usize, exit: usize) -> Block {
        let data = &self.layout.pieces[piece];
        let return_block = self.layout.return_block();
        let selector = self.selector(exit);
        if data.edges[0].exit == data.edges[data.edges.len() - 1].exit {
            self.returns.arrivals.push(Arrival { from: data.block, piece, selector });
            return return_block;
        }
        let (index, is_new) = self.returns.detours.insert_full((piece, exit));
        let from = Block::from_index(return_block.index() + 1 + index);
        if is_new {
            self.returns.arrivals.push(Arrival { from, piece, selector });
        }
        from
    }

    /// Ends a piece from which every way leads out.
    pub(super) fn leave(&mut self, piece: usize) {
        let data = &self.layout.pieces[piece];
        let selector = match data.choice.zip(self.shared.selector_type()) {
            Some((Choice { condition, then, otherwise }, ty))
                if data.selects(self.shared.exit_count()) =>
            {
                let then = selector_value(self.cx, ty, then);
                let otherwise = selector_value(self.cx, ty, otherwise);
                let operands = [self.value(condition), then, otherwise];
                Some(self.add(Op::Select, ty, &operands))
            }
            Some((choice, _)) => Some(self.value(choice.condition)),
            None => self.selector(data.edges[0].exit),
        };
        self.returns.arrivals.push(Arrival { from: data.block, piece, selector });
        if !self.layout.returns_in_place {
            self.jump(self.layout.return_block());
        }
    }

    pub(super) fn is_in_tail_position(&self, piece: usize, position: usize) -> bool {
        let data = &self.layout.pieces[piece];
        let is_last = data.leaves && position + 1 == data.code.end;
        is_last
            && !self.has_frame
            && self.shared.exit_count() == 1
            && self.shared.result_count() < 2
    }

    pub(super) fn return_block(&mut self) {
        let Returns { arrivals, detours } = std::mem::take(&mut self.returns);
        if arrivals.is_empty() {
            return;
        }
        if !self.layout.returns_in_place {
            self.body.push_block(None);
        }
        let mut members = Vec::new();
        for (ty, origin) in &self.shared.results.all {
            let incoming =
                |arrival: &Arrival| (self.result_from(arrival.piece, origin), arrival.from);
            let values: Vec<_> = arrivals.iter().map(incoming).collect();
            members.push(self.join(*ty, &values));
        }
        if let Some(ty) = self.shared.selector_type() {
            let values: Vec<_> =
                arrivals.iter().map(|arrival| (arrival.selector, arrival.from)).collect();
            members.push(self.join(ty, &values));
        }
        if members.len() > 1 {
            members = vec![self.pack(&members)];
        }
        self.add(Op::Ret, Type::VOID, &members);
        for _ in detours {
            self.body.push_block(None);
            self.jump(self.layout.return_block());
        }
    }

    fn selector(&self, exit: usize) -> Option<Value> {
        self.shared.selector_type().map(|ty| selector_value(self.cx, ty, exit))
    }

    /// `None` if no caller can use the result after leaving from `piece`.
    fn result_from(&mut self, piece: usize, origin: &Origin) -> Option<Value> {
        match origin {
            &Origin::Output(position) => {
                self.layout.is_available(position, piece).then(|| self.values[position])
            }
            Origin::Merged { exit, by_edge } => {
                let edges = &self.layout.pieces[piece].edges;
                let found = edges.binary_search_by_key(exit, |edge| edge.exit).ok()?;
                Some(self.value(by_edge[edges[found].index]))
            }
        }
    }

    /// A phi of the `incoming` values, unless they are all the same.
    fn join(&mut self, ty: Type, incoming: &[(Option<Value>, Block)]) -> Value {
        let poison = Value::Const(self.cx.poison(ty));
        let (first, _) = incoming[0];
        if incoming.iter().all(|&(value, _)| value == first) {
            return first.unwrap_or(poison);
        }
        let pairs =
            incoming.iter().map(|&(value, from)| [value.unwrap_or(poison), Value::Block(from)]);
        self.add(Op::Phi, ty, &pairs.flatten().collect::<Vec<_>>())
    }

    fn pack(&mut self, members: &[Value]) -> Value {
        let cx = self.cx;
        let ty = self.body.signature(cx).function_type(cx).result;
        let mut packed = Value::Const(cx.poison(ty));
        for (&member, index) in members.iter().zip(0u32..) {
            packed = self.add(Op::InsertValue(cx.intern(&[index][..])), ty, &[packed, member]);
        }
        packed
    }
}
