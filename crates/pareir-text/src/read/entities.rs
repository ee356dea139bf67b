//! Reads one batch of symbols, metadata and use-list orders.

use std::sync::Arc;

use pareir_ir::{
    ConstKind, Global, GlobalId, Label, Metadata, Module, ModuleUseListOrder, Name, Node, NodeId,
    Nodes, Type, UseListOrder,
};

use super::parser::{Claim, Environment, Mention, Parser};
use super::split::{Item, ItemKind};
use crate::error::Parsed;
use crate::lexer::{Kind, Token};

#[derive(Default)]
pub(super) struct Entities {
    globals: Vec<Global>,
    bodies: Vec<PendingBody>,
    nodes: Vec<(NodeId, Node)>,
    named_metadata: Vec<(Name, Vec<Metadata>)>,
    /// The batch's use-list orders, whose positions count from the start of the batch.
    use_list_orders: Vec<ModuleUseListOrder>,
    mentions: Vec<Mention>,
}

/// A function whose header has been read.
pub(super) struct PendingBody {
    pub(super) id: GlobalId,
    pub(super) param_names: Vec<Option<Token>>,
    /// The offset of `define`.
    pub(super) header: u32,
    /// The offset of the opening brace.
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Entities {
    pub(super) fn read(env: Environment, items: &[Item]) -> Parsed<Self> {
        let mut batch = Self::default();
        let mut parser = Parser::new(env, items[0].start);
        for item in items {
            parser.seek(item.start);
            match item.kind {
                ItemKind::Symbol(_) if parser.at(Kind::Word) => {
                    let (global, body) = parser.function(item.end)?;
                    batch.globals.push(global);
                    if let Some(body) = body {
                        batch.bodies.push(body);
                        continue;
                    }
                }
                ItemKind::Symbol(_) => batch.globals.push(parser.variable_or_alias()?),
                ItemKind::Node(_) => batch.nodes.push(parser.numbered_node()?),
                ItemKind::NamedMetadata => batch.named_metadata.push(parser.named_metadata()?),
                ItemKind::UseListOrder => {
                    batch.use_list_orders.push(parser.module_use_list_order(batch.globals.len())?);
                }
                _ => continue,
            }
            parser.finish_item(item.end)?;
        }
        Ok(Self { mentions: parser.mentions, ..batch })
    }

    pub(super) fn has_bodies(&self) -> bool {
        !self.bodies.is_empty()
    }

    pub(super) fn install(
        batches: Vec<Self>,
        module: &mut Module,
    ) -> (Vec<PendingBody>, Vec<Mention>) {
        let total = |count: fn(&Self) -> usize| batches.iter().map(count).sum();
        module.globals = la_arena::Arena::with_capacity(total(|batch| batch.globals.len()));
        let mut nodes = Vec::with_capacity(total(|batch| batch.nodes.len()));
        let mut bodies = Vec::with_capacity(total(|batch| batch.bodies.len()));
        let mut mentions = Vec::new();
        for mut batch in batches {
            for order in &mut batch.use_list_orders {
                order.position += module.globals.len();
            }
            module.use_list_orders.append(&mut batch.use_list_orders);
            module.named_metadata.append(&mut batch.named_metadata);
            module.globals.extend(batch.globals);
            nodes.append(&mut batch.nodes);
            bodies.append(&mut batch.bodies);
            mentions.append(&mut batch.mentions);
        }
        module.nodes = Arc::new(Nodes::new(nodes));
        (bodies, mentions)
    }
}

impl Parser<'_> {
    fn module_use_list_order(&mut self, position: usize) -> Parsed<ModuleUseListOrder> {
        let (subject, block) = if self.eat_word("uselistorder") {
            (self.typed_constant()?, None)
        } else {
            self.advance();
            let symbol = self.symbol()?;
            self.comma()?;
            let block = self.block_label(symbol)?;
            (self.cx.constant(Type::PTR, ConstKind::Global(symbol)), Some(block))
        };
        Ok(ModuleUseListOrder { position, block, directive: self.use_list_order(subject)? })
    }

    /// Reads the indices of a use-list order, such as `, { 1, 0 }`.
    pub(super) fn use_list_order<Subject>(
        &mut self,
        subject: Subject,
    ) -> Parsed<UseListOrder<Subject>> {
        self.comma()?;
        self.expect(Kind::OpenBrace)?;
        let mut order = Vec::new();
        self.list(Kind::CloseBrace, |parser| parser.int().map(|index| order.push(index)))?;
        Ok(UseListOrder { subject, order: order.into() })
    }

    /// A block of `function`, named from outside it.
    pub(super) fn block_label(&mut self, function: GlobalId) -> Parsed<Label> {
        if !matches!(self.token.kind, Kind::Local | Kind::LocalNumber) {
            return self.expected("a block");
        }
        let token = self.advance();
        let label = self.label(token)?;
        self.mentions.push(Mention {
            symbol: function,
            at: token.start,
            claim: Claim::HasBlock(label),
        });
        Ok(label)
    }
}
