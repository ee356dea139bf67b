//! Gives the new function the debug records of its leader.

use pareir_ir::{Body, Editor, Id, Inst, InstData, Op, Position, Type, Value};
use rustc_hash::FxHashSet;

use super::Builder;
use crate::utils::extract::Sources;
use crate::utils::extract::shared::inner_operand;
use crate::utils::extract::variables::Record;

impl Builder<'_> {
    /// The finished body.
    pub(super) fn with_debug_records(&mut self, sources: &Sources<'_>) -> Body {
        let Some(leader) = self.metadata.lines.as_ref().map(|lines| lines.leader) else {
            return self.body.build();
        };
        let copy = &self.copies[leader];
        let sunk = copy.interface.sunk.iter().map(|&slot| Value::Inst(slot));
        let inputs = self.shared.arguments(leader).iter().copied().chain(sunk);
        let records = sources.variables(copy.function).records(self.cx, self.nodes, copy, inputs);

        // A record of a lost value only matters if it ends an earlier one.
        let is_known = |record: &&Record| {
            record.operands[2..].iter().all(|&value| self.counterpart(leader, value).is_some())
        };
        let shown =
            FxHashSet::from_iter(records.iter().filter(is_known).map(|record| record.operands[0]));
        let records = records.iter().filter(|record| shown.contains(&record.operands[0]));
        let records = Vec::from_iter(records.filter_map(|record| self.translate(leader, record)));

        let body = self.body.build();
        let mut editor = Editor::new(self.cx, &body);
        for (before, data, operands) in records {
            editor.insert(Position::Before(before), data, &operands);
        }
        editor.finish().unwrap_or(body)
    }

    /// The instruction that `record` goes before, and the record in the new body's ids and slots.
    fn translate(
        &mut self,
        leader: usize,
        record: &Record,
    ) -> Option<(Inst, InstData, Vec<Value>)> {
        let copy = &self.copies[leader];
        let before = match record.before {
            Some(position) => self.values[position].as_inst()?,
            None => Inst::from_index(copy.interface.sunk.len()),
        };
        let mut operands = Vec::new();
        for (index, &operand) in record.operands.iter().enumerate() {
            operands.push(match operand {
                Value::Metadata(variable) if index == 0 => {
                    Value::Metadata(self.metadata.moved(&mut self.body, copy, variable))
                }
                Value::Metadata(slot) => {
                    Value::Metadata(self.metadata.keep(&mut self.body, copy, slot))
                }
                value => self.counterpart(leader, value).unwrap_or_else(|| {
                    Value::Const(self.cx.poison(copy.body().type_of(self.cx, value)))
                }),
            });
        }
        let location = self.metadata.moved(&mut self.body, copy, record.location);
        let data = InstData::new(Op::Debug(record.op), Type::VOID).with_location(Some(location));
        Some((before, data, operands))
    }

    /// What the new function has for the leader's `value`. A constant may be another in each copy.
    fn counterpart(&mut self, leader: usize, value: Value) -> Option<Value> {
        if let Some(operand) = inner_operand(&self.copies[leader], value) {
            return Some(self.value(operand));
        }
        let mut arguments = self.shared.arguments(leader).iter();
        let index =
            arguments.position(|&argument| argument == value && value.as_const().is_none())?;
        Some(Value::Param(index as u32))
    }
}
