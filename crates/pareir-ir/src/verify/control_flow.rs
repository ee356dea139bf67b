//! Branches, returns and phis.

use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::operation::{Class, Operation};
use super::{Check, Verifier};
use crate::{Block, Const, ConstKind, Id, Inst, Op, SignatureData, Type, Value};

impl Operation<'_> {
    pub(super) fn check_ret(&self, function: &SignatureData) -> Check {
        let returned = match *self.types {
            [] => Type::VOID,
            [value] => value,
            _ => return Err(self.wrong_operand_count()),
        };
        self.expect("value", returned, function.function_type(self.cx).result)?;
        self.check_destinations_from(self.operands.len())?;
        self.yields(Type::VOID)
    }

    pub(super) fn check_br(&self) -> Check {
        match *self.types {
            [_] => self.check_destinations_from(0)?,
            [condition, _, _] => {
                self.expect("condition", condition, Type::I1)?;
                self.check_destinations_from(1)?;
            }
            _ => return Err(self.wrong_operand_count()),
        }
        self.yields(Type::VOID)
    }

    pub(super) fn check_switch(&self) -> Check {
        let (&[[value, _], ref cases @ ..], []) = self.types.as_chunks() else {
            return Err(self.wrong_operand_count());
        };
        self.expect_class("value", value, Class::Int)?;
        self.check_destination(1)?;
        let mut seen = FxHashSet::with_capacity_and_hasher(cases.len(), FxBuildHasher);
        for index in (2..self.operands.len()).step_by(2) {
            self.expect("case", self.types[index], value)?;
            let case = self.operands[index];
            let number = index / 2;
            ensure!(self.is_immediate(index), "case {number} of `switch` is not a constant number");
            ensure!(seen.insert(case), "case {number} of `switch` repeats an earlier one");
            self.check_destination(index + 1)?;
        }
        self.yields(Type::VOID)
    }

    pub(super) fn check_indirect_br(&self) -> Check {
        let &address = self.types.first().ok_or_else(|| self.wrong_operand_count())?;
        self.expect_class("address", address, Class::Pointer)?;
        self.check_destinations_from(1)?;
        self.yields(Type::VOID)
    }

    /// A terminator's edges are its operands that are blocks: those from `first` on, and no others.
    pub(super) fn check_destinations_from(&self, first: usize) -> Check {
        if self.operands[..first].iter().any(|operand| operand.as_block().is_some()) {
            return Err(self.fault("cannot take a label as a value"));
        }
        (first..self.operands.len()).try_for_each(|index| self.check_destination(index))
    }

    fn check_destination(&self, index: usize) -> Check {
        match self.operands[index] {
            Value::Block(_) => Ok(()),
            _ => Err(format!("a destination of `{}` must be a block", self.op.keyword())),
        }
    }
}

impl Verifier<'_> {
    pub(super) fn check_edges(&self, terminator: Inst) -> Check {
        let body = self.body;
        ensure!(
            body.terminator(body.block_of(terminator)) == terminator,
            "`{}` must be the last instruction of its block",
            body.inst(terminator).op.keyword()
        );
        for (index, &operand) in body.operands(terminator).iter().enumerate() {
            if let Value::Block(destination) = operand {
                ensure!(destination != body.entry(), "the entry block cannot be branched to");
                self.check_arrival(terminator, index, destination)?;
            }
        }
        Ok(())
    }

    pub(super) fn check_phi(&self, phi: Inst, operation: &Operation) -> Check {
        let body = self.body;
        let block = self.body.block_of(phi);
        let is_at_top = phi == body.insts(block).start()
            || body.inst(Inst::from_index(phi.index() - 1)).op == Op::Phi;
        ensure!(is_at_top, "a `phi` must come before everything else in its block");
        ensure!(operation.ty != Type::TOKEN, "a token cannot pass through `phi`");
        operation.yields_a_value()?;

        let (pairs, []) = operation.operands.as_chunks() else {
            return Err(operation.wrong_operand_count());
        };
        let mut entries = SmallVec::<[(Block, Value); 16]>::with_capacity(pairs.len());
        for (&[value, from], &[ty, _]) in pairs.iter().zip(operation.types.as_chunks().0) {
            operation.expect("incoming value", ty, operation.ty)?;
            let from = from.as_block().ok_or("each value of a `phi` must come from a block")?;
            entries.push((from, value));
        }
        entries.sort_unstable_by_key(|&(from, _)| from);
        self.check_one_entry_per_edge(&entries, self.cfg().predecessors(block))?;
        for neighbours in entries.windows(2) {
            let (from, value) = neighbours[0];
            let (other_from, other) = neighbours[1];
            ensure!(
                from != other_from || !self.surely_differ(value, other),
                "`phi` has different values for {}",
                self.name(Value::Block(from))
            );
        }
        Ok(())
    }

    /// Both lists are sorted by block.
    fn check_one_entry_per_edge(&self, entries: &[(Block, Value)], edges: &[Block]) -> Check {
        let listed = || entries.iter().map(|&(from, _)| from);
        let matching = listed().zip(edges).take_while(|(listed, edge)| listed == *edge).count();
        let unmatched = listed().nth(matching).into_iter().chain(edges.get(matching).copied());
        let Some(block) = unmatched.min() else { return Ok(()) };
        let name = self.name(Value::Block(block));
        let entry_count = listed().filter(|&from| from == block).count();
        Err(match (entry_count, edges.iter().filter(|&&from| from == block).count()) {
            (0, _) => format!("`phi` has no value for the predecessor {name}"),
            (_, 0) => format!("`phi` has a value for {name}, which is not a predecessor"),
            (entries, edges) => {
                format!("`phi` needs one value for each edge from {name}: {edges}, not {entries}")
            }
        })
    }

    /// A compound constant has several spellings, which LLVM folds into one as it reads.
    fn surely_differ(&self, first: Value, second: Value) -> bool {
        let is_compound = |constant: Const| {
            let kind = &self.cx[constant].kind;
            matches!(kind, ConstKind::Numbers(_)) || !kind.parts().is_empty()
        };
        match (first, second) {
            (Value::Const(a), Value::Const(b)) if is_compound(a) || is_compound(b) => false,
            _ => first != second,
        }
    }
}
