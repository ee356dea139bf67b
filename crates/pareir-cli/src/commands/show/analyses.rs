//! Describes each analysis as a graph.

use std::fmt::Display;

use pareir::view::{Block, Function, GepClass};
use rustc_hash::FxHashMap;

use super::{Field, FieldValue, Graph, Node, Role};
use crate::arguments::Analysis;

pub(super) fn describe(function: &Function, analysis: Analysis) -> Graph {
    let (noun, nodes) = match analysis {
        Analysis::Cfg => ("blocks", cfg(function)),
        Analysis::Dominators => ("blocks", dominators(function)),
        Analysis::PostDominators => ("blocks", post_dominators(function)),
        Analysis::Loops => ("loops", loops(function)),
        Analysis::ScalarEvolution => ("entries", scalar_evolution(function)),
        Analysis::GepClasses => ("classes", gep_classes(function)),
        Analysis::Regions => ("regions", regions(function)),
    };
    Graph { function: function.name().into_owned(), noun, nodes }
}

fn cfg(function: &Function) -> Vec<Node> {
    let cfg = function.cfg();
    each_block(function, |block| {
        vec![
            many("successors", cfg.successors(block), Role::EdgesOut),
            many("predecessors", cfg.predecessors(block), Role::Implied),
        ]
    })
}

fn dominators(function: &Function) -> Vec<Node> {
    let tree = function.dominators();
    each_block(function, |block| {
        vec![
            one("immediate_dominator", tree.immediate_dominator(block), Role::EdgesIn),
            flag("unreachable", !tree.is_reachable(block)),
        ]
    })
}

fn post_dominators(function: &Function) -> Vec<Node> {
    let tree = function.post_dominators();
    each_block(function, |block| {
        vec![one("immediate_post_dominator", tree.immediate_post_dominator(block), Role::EdgesIn)]
    })
}

fn loops(function: &Function) -> Vec<Node> {
    let loops = function.loops();
    let nodes = loops.iter().map(|natural_loop| Node {
        name: natural_loop.header().to_string(),
        fields: vec![
            number("depth", natural_loop.depth(), Role::Implied),
            one("parent", natural_loop.parent(), Role::EdgesIn),
            one("preheader", natural_loop.preheader(), Role::Label),
            many("blocks", natural_loop.blocks(), Role::Label),
            many("latches", natural_loop.latches(), Role::Label),
            many("exits", natural_loop.exits(), Role::Label),
        ],
    });
    nodes.collect()
}

/// A node for each loop, then one for each value that it computes outside its inner loops.
fn scalar_evolution(function: &Function) -> Vec<Node> {
    let loops = function.loops();
    let evolution = function.scalar_evolution();
    let inductions: FxHashMap<_, _> = loops
        .iter()
        .flat_map(|natural_loop| evolution.inductions(natural_loop))
        .map(|induction| (induction.phi.index(), induction))
        .collect();
    let mut nodes = Vec::new();
    for natural_loop in loops.iter() {
        let own_blocks = || {
            natural_loop.blocks().take_while(|&block| loops.loop_of(block) == Some(natural_loop))
        };
        let exit_counts = own_blocks()
            .filter_map(|block| Some(format!("{} at {block}", evolution.exit_count(block)?)));
        let fields = vec![
            one("kind", Some("loop"), Role::Implied),
            one("loop", natural_loop.parent(), Role::EdgesIn),
            one("back_edges", evolution.back_edge_count(natural_loop), Role::Label),
            many("exit_counts", exit_counts, Role::Label),
        ];
        nodes.push(Node { name: natural_loop.to_string(), fields });
        for instruction in own_blocks().flat_map(Block::instructions) {
            let Some(value) = instruction.result() else { continue };
            let Some(expression) = evolution.expression(instruction) else { continue };
            let induction = inductions.get(&instruction.index());
            let no_unsigned_wrap = induction.is_some_and(|induction| induction.no_unsigned_wrap);
            let no_signed_wrap = induction.is_some_and(|induction| induction.no_signed_wrap);
            let fields = vec![
                one("kind", Some("value"), Role::Implied),
                one("loop", Some(natural_loop), Role::EdgesIn),
                one("expression", Some(expression), Role::Label),
                flag("no_unsigned_wrap", no_unsigned_wrap),
                flag("no_signed_wrap", no_signed_wrap),
            ];
            nodes.push(Node { name: value.to_string(), fields });
        }
    }
    nodes
}

fn gep_classes(function: &Function) -> Vec<Node> {
    let classes = function.gep_classes();
    let name = |class: GepClass| format!("#{}", class.index());
    let nodes = classes.iter().map(|class| Node {
        name: name(class),
        fields: vec![
            one("base", class.base(), Role::Label),
            one("parent", class.parent().map(name), Role::EdgesIn),
            one("step", Some(class), Role::Label),
            many("geps", class.instructions().filter_map(|gep| gep.result()), Role::Label),
        ],
    });
    nodes.collect()
}

fn regions(function: &Function) -> Vec<Node> {
    let nodes = function.regions().enumerate().map(|(index, region)| Node {
        name: format!("#{index}"),
        fields: vec![
            one("first", region.instructions().next(), Role::Label),
            one("last", region.instructions().next_back(), Role::Label),
            number("instructions", region.instructions().len(), Role::Label),
            number("outputs", region.output_count(), Role::Label),
            many("blocks", region.blocks(), Role::Label),
        ],
    });
    nodes.collect()
}

fn each_block(function: &Function, fields: impl Fn(Block) -> Vec<Field>) -> Vec<Node> {
    function.blocks().map(|block| Node { name: block.to_string(), fields: fields(block) }).collect()
}

fn flag(key: &'static str, is_set: bool) -> Field {
    Field { key, value: FieldValue::Flag(is_set), role: Role::Label }
}

fn number(key: &'static str, number: usize, role: Role) -> Field {
    Field { key, value: FieldValue::Number(number), role }
}

fn one(key: &'static str, item: Option<impl Display>, role: Role) -> Field {
    Field { key, value: FieldValue::One(item.map(|item| item.to_string())), role }
}

fn many(key: &'static str, items: impl Iterator<Item: Display>, role: Role) -> Field {
    Field { key, value: FieldValue::Many(items.map(|item| item.to_string()).collect()), role }
}
