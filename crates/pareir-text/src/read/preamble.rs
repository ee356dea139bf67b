//! Reads what everything else may mention: the target, types, comdats and attribute groups.

use pareir_ir::{
    AttrSet, ComdatKind, Context, GlobalId, Id, Label, MAX_NESTING, Module, NestedTooDeeply,
    NodeId, StructDefinition, TargetData, Type,
};
use rustc_hash::FxHashMap;

use super::attributes::Place;
use super::clues::Clues;
use super::parser::{Environment, Parser};
use super::split::{Item, ItemKind};
use crate::error::{Parsed, fail};
use crate::lexer::{Kind, lex};
use crate::scope::Names;

/// Returns a module without symbols and metadata, and the names of everything in the text.
pub(super) fn read(
    cx: &Context,
    text: &[u8],
    items: &[Item],
    typed_pointers: bool,
    clues: &Clues,
) -> Parsed<(Module, Names)> {
    let target = cx.intern(&TargetData::generic(typed_pointers));
    let no_names = Names::default();
    let env = Environment { cx, text, target, names: &no_names, clues, lenient: true };
    let is_preamble = |item: &&Item| !matches!(item.kind, ItemKind::Symbol(_) | ItemKind::Node(_));
    let read_definitions = || {
        let items: Vec<Item> = items.iter().filter(is_preamble).copied().collect();
        let mut preamble = Preamble { env, module: Module::new(target), names: Names::default() };
        preamble.header(&items)?;
        preamble.types(&items)?;
        preamble.comdats_and_groups(&items)?;
        Ok(preamble)
    };
    let (preamble, (symbols, nodes)) =
        rayon::join(read_definitions, || rayon::join(|| symbols(env, items), || nodes(env, items)));
    let Preamble { module, names, .. } = preamble?;
    Ok((module, Names { symbols: symbols?, nodes: nodes?, ..names }))
}

fn symbols(env: Environment, items: &[Item]) -> Parsed<FxHashMap<Label, GlobalId>> {
    let labelled = items.iter().filter_map(|item| match item.kind {
        ItemKind::Symbol(label) => Some((item.start, label)),
        _ => None,
    });
    let mut symbols = FxHashMap::default();
    symbols.reserve(labelled.clone().count());
    for (index, (start, label)) in labelled.enumerate() {
        let Some(label) = label else { return fail(start, "this function has no name") };
        if symbols.insert(label, GlobalId::from_index(index)).is_some() {
            return fail(start, format!("`@{}` is defined twice", label.text(env.cx)));
        }
    }
    Ok(symbols)
}

fn nodes(env: Environment, items: &[Item]) -> Parsed<Vec<NodeId>> {
    let numbered = items.iter().filter_map(|item| match item.kind {
        ItemKind::Node(number) => Some((item.start, NodeId(number))),
        _ => None,
    });
    let mut ids: Vec<NodeId> = numbered.clone().map(|(_, id)| id).collect();
    ids.sort_unstable();
    let repeated = ids.windows(2).find(|pair| pair[0] == pair[1]);
    match repeated.and_then(|pair| numbered.filter(|&(_, id)| id == pair[0]).nth(1)) {
        Some((start, _)) => env.redefined(start),
        None => Ok(ids),
    }
}

/// Whether `ty` is within the limit on parts. Aliases are expanded, so a chain of them could double
/// in size at every step.
fn has_few_parts(cx: &Context, ty: Type) -> bool {
    let mut pending = vec![ty];
    for _ in 0..MAX_NESTING {
        let Some(next) = pending.pop() else { break };
        cx[next].map_parts(|part| *pending.push_mut(part));
    }
    pending.is_empty()
}

struct Preamble<'a> {
    env: Environment<'a>,
    module: Module,
    names: Names,
}

impl Preamble<'_> {
    fn parser(&self, at: u32) -> Parser<'_> {
        Parser::new(Environment { names: &self.names, target: self.module.target, ..self.env }, at)
    }

    fn header(&mut self, items: &[Item]) -> Parsed<()> {
        let mut triple = None;
        let mut layout = None;
        let mut layout_at = 0;
        for item in
            items.iter().filter(|item| matches!(item.kind, ItemKind::Header | ItemKind::Stray))
        {
            let mut parser = Parser::new(self.env, item.start);
            let assigned = |parser: &mut Parser| {
                parser.expect(Kind::Equals)?;
                parser.string().map(Some)
            };
            if parser.eat_word("source_filename") {
                self.module.source_filename = assigned(&mut parser)?;
            } else if parser.eat_word("module") {
                parser.expect_word("asm")?;
                self.module.append_assembly(parser.assembly()?);
            } else if parser.eat_word("target") {
                if parser.eat_word("triple") {
                    triple = assigned(&mut parser)?;
                } else {
                    parser.expect_word("datalayout")?;
                    layout_at = parser.peek().start;
                    layout = assigned(&mut parser)?;
                }
            }
            parser.finish_item(item.end)?;
        }
        let cx = self.env.cx;
        let target = TargetData::new(cx, triple, layout, cx[self.env.target].typed_pointers);
        self.module.target = cx.intern(&target.or_else(|message| fail(layout_at, message))?);
        Ok(())
    }

    fn types(&mut self, items: &[Item]) -> Parsed<()> {
        let cx = self.env.cx;
        let mut structs = Vec::new();
        let mut aliases = Vec::new();
        for item in items.iter().filter(|item| item.kind == ItemKind::Type) {
            let mut parser = self.parser(item.start);
            let name = parser.advance();
            let label = parser.label(name)?;
            parser.expect(Kind::Equals)?;
            parser.expect_word("type")?;
            let is_struct = parser.at(Kind::OpenBrace)
                || parser.word() == b"opaque"
                || parser.at(Kind::Less) && parser.peek().kind == Kind::OpenBrace;
            let pending = (label, parser.token.start, item);
            if is_struct {
                structs.push(pending)
            } else {
                aliases.push(pending)
            }
            if is_struct && self.names.types.insert(label, cx.placeholder(label)).is_some() {
                return self.env.redefined(item.start);
            }
        }

        for (label, at, item) in aliases {
            let mut parser = self.parser(at);
            let ty = parser.ty()?;
            parser.finish_item(item.end)?;
            if !has_few_parts(cx, ty) {
                return fail(at, format!("an alias is past the limit of {MAX_NESTING} parts"));
            }
            if self.names.types.insert(label, ty).is_some() {
                return self.env.redefined(item.start);
            }
        }

        let definitions: Vec<StructDefinition> = structs
            .iter()
            .map(|&(label, at, item)| {
                let mut parser = self.parser(at);
                let body =
                    if parser.eat_word("opaque") { None } else { Some(parser.struct_body()?) };
                parser.finish_item(item.end)?;
                Ok(StructDefinition { label, body })
            })
            .collect::<Parsed<_>>()?;
        self.module.types = cx.define_structs(&definitions).or_else(|NestedTooDeeply(at)| {
            let limit = format!("nests deeper than the limit of {MAX_NESTING} levels");
            fail(structs[at].2.start, format!("this type contains itself, or {limit}"))
        })?;

        let mut resolved: FxHashMap<Type, Type> = std::iter::zip(&structs, &self.module.types)
            .map(|((label, ..), &ty)| (self.names.types[label], ty))
            .collect();
        for ty in self.names.types.values_mut() {
            *ty = cx.replace_placeholders(*ty, &mut resolved);
        }
        Ok(())
    }

    fn comdats_and_groups(&mut self, items: &[Item]) -> Parsed<()> {
        for item in items {
            match item.kind {
                ItemKind::Comdat => self.comdat(item)?,
                ItemKind::AttributeGroup => self.attribute_group(item)?,
                ItemKind::Summary => self.summary_entry(item),
                _ => {}
            }
        }
        self.module.attribute_groups = self.names.attribute_groups.clone().into_iter().collect();
        self.module.attribute_groups.sort_unstable_by_key(|&(number, _)| number);
        Ok(())
    }

    fn comdat(&mut self, item: &Item) -> Parsed<()> {
        let mut parser = self.parser(item.start);
        let name = parser.advance();
        parser.expect(Kind::Equals)?;
        parser.expect_word("comdat")?;
        let kind = parser.keyword("a selection kind", ComdatKind::from_keyword)?;
        parser.finish_item(item.end)?;
        let name = parser.name(name);
        self.module.comdats.push((name, kind));
        if self.names.comdats.insert(name) { Ok(()) } else { self.env.redefined(item.start) }
    }

    fn attribute_group(&mut self, item: &Item) -> Parsed<()> {
        let cx = self.env.cx;
        let mut parser = self.parser(item.start);
        parser.advance();
        let number = parser.expect(Kind::AttributeGroup).and_then(|token| parser.id(token))?;
        parser.expect(Kind::Equals)?;
        parser.expect(Kind::OpenBrace)?;
        let set = parser.attributes(Place::Group)?;
        parser.expect(Kind::CloseBrace)?;
        parser.finish_item(item.end)?;
        // A second definition of a group adds to the first.
        let group = self.names.attribute_groups.entry(number).or_insert(AttrSet::EMPTY);
        *group = cx.intern([&cx[*group], &cx[set]].concat().as_slice());
        Ok(())
    }

    fn summary_entry(&mut self, item: &Item) {
        let text = &self.env.text[..item.end as usize];
        let tokens =
            std::iter::successors(Some(lex(text, item.start)), |token| Some(lex(text, token.end)));
        let last = tokens.take_while(|token| token.kind != Kind::End).last();
        let entry = &text[item.start as usize..last.map_or(item.end, |token| token.end) as usize];
        self.module.summary.push(self.env.cx.name(entry));
    }
}
