//! Metadata.

use std::ops::Range;

use pareir_ir::{Field, FieldClass, FieldKey, Metadata, Name, Node, NodeKind};

use super::printer::Printer;
use crate::lexer::is_name_byte;

impl Printer<'_> {
    pub(super) fn numbered_nodes(&mut self, positions: Range<usize>) {
        self.put_if(positions.start == 0, "\n");
        for position in positions {
            let (id, node) = self.module.nodes.at(position);
            self.numbered("!", id.0);
            self.put(" = ");
            self.put_if(node.distinct, "distinct ");
            self.node(node);
            self.put("\n");
        }
    }

    pub(super) fn named_metadata(&mut self, name: Name, nodes: &[Metadata]) {
        self.metadata_name(name);
        self.put(" = !{");
        self.list(nodes.iter().copied(), Self::metadata);
        self.put("}\n");
    }

    /// Prints an attachment, such as `!dbg !12`.
    pub(super) fn attachment(&mut self, kind: Name, node: Metadata) {
        self.metadata_name(kind);
        self.put(" ");
        self.metadata(node);
    }

    /// Prints the name of a kind or a list of metadata. Such names have escapes but no quotes.
    pub(super) fn metadata_name(&mut self, name: Name) {
        let name = &self.cx[name];
        let (digit, rest) =
            name.split_at(usize::from(name.first().is_some_and(u8::is_ascii_digit)));
        self.put("!");
        self.escaped(digit, |_| false);
        self.escaped(rest, is_name_byte);
    }

    #[inline]
    pub(super) fn metadata(&mut self, metadata: Metadata) {
        match metadata {
            Metadata::Node(id) => self.numbered("!", id.0),
            Metadata::Int(value) => self.int(value),
            Metadata::Null => self.put("null"),
            Metadata::Inline(node) => self.node(&self.cx[node]),
            Metadata::String(text) => {
                self.put("!");
                self.string(text);
            }
            Metadata::Const(constant) => {
                self.describing(|printer| printer.typed_constant(constant))
            }
            Metadata::Bool(value) => self.put(if value { "true" } else { "false" }),
            Metadata::WideInt(text) | Metadata::Word(text) => self.raw(text),
        }
    }

    fn node(&mut self, node: &Node) {
        self.put("!");
        if node.kind == NodeKind::Tuple {
            return self.tuple(node);
        }
        self.put(node.kind.keyword());
        self.put("(");
        if node.kind == NodeKind::Generic {
            self.generic_fields(node);
        } else {
            let fields = node.fields.iter().filter(|field| !field.key.is_only_in_bitcode());
            self.list(fields, |printer, &field| printer.field(node.kind, field));
        }
        self.put(")");
    }

    fn generic_fields(&mut self, node: &Node) {
        let (operands, named): (Vec<Field>, Vec<Field>) =
            node.fields.iter().partition(|field| field.key == FieldKey::Operand);
        self.list(named, |printer, field| printer.field(node.kind, field));
        if !operands.is_empty() {
            self.put(", operands: {");
            self.list(operands, |printer, operand| printer.metadata(operand.value));
            self.put("}");
        }
    }

    fn tuple(&mut self, node: &Node) {
        self.put("{");
        self.list(node.operands(), Self::metadata);
        self.put("}");
    }

    #[inline]
    fn field(&mut self, kind: NodeKind, Field { key, value }: Field) {
        if key != FieldKey::Operand {
            self.put(key.keyword());
            self.put(": ");
        }
        let is = |class| kind.fields().iter().any(|field| (field.key, field.class) == (key, class));
        match value {
            Metadata::String(text) if is(FieldClass::Text) => self.string(text),
            _ => self.metadata(value),
        }
    }
}
