//! Metadata.

use pareir_ir::{Field, FieldClass, FieldKey, FieldSchema, Metadata, Name, Node, NodeId, NodeKind};
use smallvec::SmallVec;

use super::parser::Parser;
use crate::error::{Parsed, fail};
use crate::lexer::{Kind, TOO_LARGE};

impl Parser<'_> {
    /// Reads a numbered node, such as `!12 = distinct !{...}`.
    pub(super) fn numbered_node(&mut self) -> Parsed<(NodeId, Node)> {
        let token = self.advance();
        self.expect(Kind::Equals)?;
        let distinct = self.eat_word("distinct");
        Ok((NodeId(self.id(token)?), Node { distinct, ..self.node()? }))
    }

    /// Reads a named list, such as `!llvm.ident = !{!0, !1}`.
    pub(super) fn named_metadata(&mut self) -> Parsed<(Name, Vec<Metadata>)> {
        let name = self.advance();
        self.expect(Kind::Equals)?;
        self.expect(Kind::Bang)?;
        self.expect(Kind::OpenBrace)?;
        let mut nodes = Vec::new();
        self.list(Kind::CloseBrace, |parser| parser.node_reference().map(|node| nodes.push(node)))?;
        Ok((self.name(name), nodes))
    }

    /// Reads an attachment of a symbol, such as `!dbg !12`.
    pub(super) fn symbol_attachment(&mut self) -> Parsed<(Name, Metadata)> {
        let kind = self.expect(Kind::MetadataName)?;
        Ok((self.name(kind), self.node_reference()?))
    }

    /// A node's number, or a node written in place.
    #[inline]
    pub(super) fn node_reference(&mut self) -> Parsed<Metadata> {
        if !self.at(Kind::MetadataNumber) {
            return self.inline_node();
        }
        let token = self.advance();
        if !self.env.names.has_node(NodeId(token.number)) {
            return self.env.undefined(token.start);
        }
        Ok(Metadata::Node(NodeId(token.number)))
    }

    fn inline_node(&mut self) -> Parsed<Metadata> {
        // Metadata belongs to the module even where it is written inside a body.
        let slots = self.slots.take();
        let node = self.nested(Self::node);
        self.slots = slots;
        Ok(Metadata::Inline(self.cx.intern(&node?)))
    }

    /// A node or a string.
    #[inline]
    pub(super) fn node_or_string(&mut self) -> Parsed<Metadata> {
        if self.at(Kind::Bang) && self.peek().kind == Kind::String {
            self.advance();
            return self.string().map(Metadata::String);
        }
        self.node_reference()
    }

    #[inline]
    pub(super) fn at_node_or_string(&self) -> bool {
        matches!(self.token.kind, Kind::MetadataNumber | Kind::MetadataName | Kind::Bang)
    }

    #[inline]
    fn metadata(&mut self) -> Parsed<Metadata> {
        if self.at_node_or_string() {
            self.node_or_string()
        } else if self.eat_word("null") {
            Ok(Metadata::Null)
        } else {
            self.typed_constant().map(Metadata::Const)
        }
    }

    fn node(&mut self) -> Parsed<Node> {
        if self.eat(Kind::Bang) {
            return self.tuple();
        }
        let name = self.at(Kind::MetadataName).then(|| &self.token.text(self.env.text)[1..]);
        let Some(kind) = name.and_then(NodeKind::from_keyword) else {
            return self.expected("a metadata node");
        };
        let start = self.advance().start;
        self.expect(Kind::OpenParen)?;
        if kind == NodeKind::Expression {
            return self.operands(kind, Kind::CloseParen, Self::word_or_number);
        }
        self.debug_node(kind, start)
    }

    fn tuple(&mut self) -> Parsed<Node> {
        self.expect(Kind::OpenBrace)?;
        self.operands(NodeKind::Tuple, Kind::CloseBrace, Self::metadata)
    }

    fn operands(
        &mut self,
        kind: NodeKind,
        close: Kind,
        operand: impl Fn(&mut Self) -> Parsed<Metadata>,
    ) -> Parsed<Node> {
        let mut operands: SmallVec<[Metadata; 16]> = SmallVec::new();
        self.list(close, |parser| operand(parser).map(|value| operands.push(value)))?;
        Ok(Node::positional(kind, operands))
    }

    fn debug_node(&mut self, kind: NodeKind, start: u32) -> Parsed<Node> {
        let schema = kind.fields();
        let mut fields: SmallVec<[Field; 16]> = SmallVec::new();
        let mut seen = 0u64;
        self.list(Kind::CloseParen, |parser| {
            let at = parser.token.start;
            let key = parser
                .at(Kind::Label)
                .then(|| FieldKey::from_keyword(&parser.contents(parser.token)))
                .flatten()
                .filter(|key| !key.is_only_in_bitcode());
            let Some(position) = schema.iter().position(|field| Some(field.key) == key) else {
                return parser.expected(&format!("a field of `{}`", kind.keyword()));
            };
            if seen & 1 << position != 0 {
                return parser.env.redefined(at);
            }
            seen |= 1 << position;
            parser.advance();
            let FieldSchema { key, class, .. } = schema[position];
            if class == FieldClass::List {
                return parser.tuple().map(|list| fields.extend_from_slice(&list.fields));
            }
            parser.field_value(class).map(|value| fields.push(Field { key, value }))
        })?;
        match schema.iter().enumerate().find(|(at, field)| field.required && seen & 1 << at == 0) {
            Some((_, missing)) => {
                fail(start, format!("the field `{}` is missing", missing.key.keyword()))
            }
            None => Ok(Node { kind, distinct: false, fields: fields.as_slice().into() }),
        }
    }

    #[inline]
    fn field_value(&mut self, class: FieldClass) -> Parsed<Metadata> {
        match class {
            FieldClass::Int => self.number(),
            FieldClass::IntOrRef if self.at(Kind::Int) => self.number(),
            FieldClass::Ref | FieldClass::IntOrRef => self.metadata(),
            FieldClass::Text => self.string().map(Metadata::String),
            FieldClass::Word => self.word_or_number(),
            FieldClass::Bool => self.keyword("`true` or `false`", |word| {
                matches!(word, b"true" | b"false").then_some(Metadata::Bool(word == b"true"))
            }),
            FieldClass::List => unreachable!("a list is several fields"),
        }
    }

    #[inline]
    fn number(&mut self) -> Parsed<Metadata> {
        let is_negative = self.env.text.get(self.token.start as usize) == Some(&b'-');
        if self.at(Kind::Int) && self.token.number != TOO_LARGE && !is_negative {
            return Ok(Metadata::Int(self.advance().number));
        }
        let value = self.big_integer()?;
        let wide = |_| Metadata::WideInt(self.cx.name(value.to_string()));
        Ok(u32::try_from(&value).map_or_else(wide, Metadata::Int))
    }

    /// An enumerator, a number, or several of them between bars.
    fn word_or_number(&mut self) -> Parsed<Metadata> {
        if self.at(Kind::Int) && self.peek().kind != Kind::Bar {
            return self.number();
        }
        let mut joined: SmallVec<[u8; 128]> = SmallVec::new();
        loop {
            if !matches!(self.token.kind, Kind::Word | Kind::Int) {
                return self.expected("an enumerator or a number");
            }
            joined.extend_from_slice(self.advance().text(self.env.text));
            if !self.eat(Kind::Bar) {
                return Ok(Metadata::Word(self.cx.name(joined)));
            }
            joined.extend_from_slice(b" | ");
        }
    }
}
