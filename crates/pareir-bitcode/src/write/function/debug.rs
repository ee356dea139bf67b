//! Locations, debug records, and values that are wrapped as metadata.

use pareir_ir::{DebugKind, DebugOp, Inst, InstData, MdSlot, Metadata, Node, NodeKind, Op, Value};

use super::Encoder;
use crate::WriteError;
use crate::bitstream::BlockWriter;
use crate::codes::{inst, metadata};
use crate::write::Written;
use crate::write::nodes::NodeWriter;

/// What the function's own block of metadata holds.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum LocalMetadata {
    Value(Value),
    List(Vec<u64>),
    Location(Metadata),
}

impl Encoder<'_> {
    fn local(&mut self, item: LocalMetadata) -> u64 {
        let (index, _) = self.local_metadata.insert_full(item);
        self.numbers.metadata.len() + index as u64
    }

    /// The number of `value` as metadata.
    pub(super) fn wrapped(&mut self, value: Value) -> u64 {
        if value.as_metadata().is_some() {
            self.absolute(value)
        } else {
            self.local(LocalMetadata::Value(value))
        }
    }

    /// The numbers of a debug statement's operands, in the order of the text.
    pub(super) fn debug_operands(
        &mut self,
        inst: Inst,
        debug: DebugOp,
    ) -> smallvec::SmallVec<[u64; 6]> {
        let (others, values) = self.body.operands(inst).split_at(debug.kind.first_value());
        let values = if debug.arg_list {
            let list = values.iter().map(|&value| self.wrapped(value)).collect();
            Some(self.local(LocalMetadata::List(list)))
        } else {
            values.first().map(|&value| self.wrapped(value))
        };
        values.into_iter().chain(others.iter().map(|&other| self.wrapped(other))).collect()
    }

    pub(super) fn location(
        &mut self,
        out: &mut BlockWriter,
        nodes: &mut NodeWriter,
        slot: MdSlot,
    ) -> Written {
        let node = self
            .numbers
            .module
            .nodes
            .get(self.cx, self.metadata[slot])
            .filter(|node| node.kind == NodeKind::Location);
        let words =
            nodes.encode(node.ok_or_else(|| WriteError("a `!dbg` that is no location".into()))?)?;
        // A location's record is that of a `DILocation` node, but for the header and the scope.
        self.fields.clear();
        self.fields.extend(
            words[1..].strip_suffix(&[0]).filter(|short| short.len() == 4).unwrap_or(&words[1..]),
        );
        self.fields[2] += 1;
        out.record(inst::LOCATION, &self.fields);
        Ok(())
    }

    pub(super) fn debug_record(&mut self, out: &mut BlockWriter, record: Inst) {
        let InstData { op: Op::Debug(debug), location: Some(slot), .. } = *self.body.inst(record)
        else {
            unreachable!("a verified record has a location");
        };
        let location = match self.numbers.module.nodes.get(self.cx, self.metadata[slot]) {
            Some(Node { distinct: false, .. }) => {
                self.local(LocalMetadata::Location(self.metadata[slot]))
            }
            _ => self.numbers.metadata(self.metadata[slot]),
        };
        if let (DebugKind::Value, false, &[variable, expression, value]) =
            (debug.kind, debug.arg_list, self.body.operands(record))
            && value.as_metadata().is_none()
            && self.absolute(value) < self.next
        {
            let fields = [
                location,
                self.wrapped(variable),
                self.wrapped(expression),
                self.next - self.absolute(value),
            ];
            return out.record(inst::DEBUG_PLAIN_VALUE, &fields);
        }
        let (code, order): (_, &[usize]) = match debug.kind {
            DebugKind::Label => (inst::DEBUG_LABEL, &[0]),
            DebugKind::Assign => (inst::DEBUG_ASSIGN, &[1, 2, 0, 3, 5, 4]),
            DebugKind::Declare => (inst::DEBUG_DECLARE, &[1, 2, 0]),
            DebugKind::DeclareValue => (inst::DEBUG_DECLARE_VALUE, &[1, 2, 0]),
            DebugKind::Value | DebugKind::Addr => (inst::DEBUG_VALUE, &[1, 2, 0]),
        };
        let operands = self.debug_operands(record, debug);
        self.fields.clear();
        self.fields
            .extend([location].into_iter().chain(order.iter().map(|&index| operands[index])));
        out.record(code, &self.fields);
    }

    pub(super) fn write_local_metadata(
        &self,
        out: &mut BlockWriter,
        nodes: &mut NodeWriter,
    ) -> Written {
        for item in &self.local_metadata {
            match *item {
                LocalMetadata::Value(value) => {
                    out.record(
                        metadata::VALUE,
                        &[self.numbers.ty(self.body.type_of(self.cx, value)), self.absolute(value)],
                    );
                }
                LocalMetadata::List(ref numbers) => out.record(metadata::ARGUMENT_LIST, numbers),
                LocalMetadata::Location(node) => nodes.write(out, node)?,
            }
        }
        Ok(())
    }
}
