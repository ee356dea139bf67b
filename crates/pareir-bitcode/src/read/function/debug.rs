//! Locations and debug records, which follow their instruction.

use pareir_ir::{DebugKind, DebugOp, InstData, Metadata, NodeKind, Op, Type};

use super::{BodyReader, Operand, Statement};
use crate::bitstream::Record;
use crate::codes::inst;
use crate::error::Decoded;

const TOO_EARLY: &str = "debug information comes before any instruction";

impl BodyReader<'_> {
    pub(super) fn location(&mut self, record: &mut Record) -> Decoded {
        if record.code == inst::LOCATION {
            // A location's record is that of a `DILocation` node, but for the header and the scope.
            let mut words = [0; 8];
            words[1..].fill_with(|| record.or_zero());
            words[3] = words[3].checked_sub(1).ok_or("a location has no scope")?;
            let visible = self.metadata;
            let node = self
                .nodes
                .read(NodeKind::Location.record().code, &words, |number| visible.node(number))?;
            self.decoded.last_location = Some(Metadata::Inline(self.cx.intern(&node)));
        }
        self.decoded.instructions.last_mut().ok_or(TOO_EARLY)?.location =
            self.decoded.last_location;
        Ok(())
    }

    pub(super) fn debug_record(&mut self, record: &mut Record) -> Decoded {
        let location = self.record_location(record.number()?)?;
        let start = self.decoded.operands.len();
        let kind = match record.code {
            inst::DEBUG_LABEL => DebugKind::Label,
            inst::DEBUG_DECLARE => DebugKind::Declare,
            inst::DEBUG_DECLARE_VALUE => DebugKind::DeclareValue,
            inst::DEBUG_ASSIGN => DebugKind::Assign,
            _ => DebugKind::Value,
        };
        let order: &[usize] = match kind {
            DebugKind::Label => &[0],
            DebugKind::Assign => &[2, 0, 1, 3, 5, 4],
            _ => &[2, 0, 1],
        };
        let stored = record.take(order.len() as u64)?;
        self.decoded.operands.extend(order.iter().map(|&index| Operand::Metadata(stored[index])));
        if record.code == inst::DEBUG_PLAIN_VALUE {
            self.decoded.operands[start] =
                Operand::Value(self.next_value().wrapping_sub(stored[2] as u32));
        }
        let data =
            InstData::new(Op::Debug(DebugOp { kind, arg_list: false, call: None }), Type::VOID);
        let operands = start..self.decoded.operands.len();
        let offset = record.offset;
        let position = self.decoded.instructions.len().checked_sub(1).ok_or(TOO_EARLY)?;
        self.decoded
            .debug_records
            .push((position, Statement { data, operands, location: Some(location), offset }));
        Ok(())
    }

    /// The location of a debug record, in the form of an instruction's location, so that equal
    /// locations share a slot as in text.
    fn record_location(&self, number: u64) -> Decoded<Metadata> {
        let metadata = self.metadata.node(number)?;
        let node = self.outside.surroundings.module.nodes.get(self.cx, metadata);
        let shared = node.filter(|node| node.kind == NodeKind::Location && !node.distinct);
        Ok(shared.map_or(metadata, |node| Metadata::Inline(self.cx.intern(node))))
    }
}
