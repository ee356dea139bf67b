//! Describes each analysis as a graph.

use std::fmt::Display;

use pareir::view::{Block, Function, GepClass};

use super::{Field, FieldValue, Graph, Node, Role};
use crate::arguments::Analysis;

pub(super) fn describe(function: &Function, analysis: Analysis) -> Graph {
    let (noun, nodes) = match analysis {
        Analysis::Cfg => ("blocks", cfg(function)),
        Analysis::Dominators => ("blocks", dominators(function)),
        Analysis::PostDominators => ("blocks", post_dominators(function)),
        Analysis::Loops => ("loops", loops(function)),
        Analysis::GepClasses => ("classes", gep_classes(function)),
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
        let unreachable = FieldValue::Flag(!tree.is_reachable(block));
        vec![
            one("immediate_dominator", tree.immediate_dominator(block), Role::EdgesIn),
            Field { key: "unreachable", value: unreachable, role: Role::Label },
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
    let nodes = loops.iter().map(|it| Node {
        name: it.header().to_string(),
        fields: vec![
            Field { key: "depth", value: FieldValue::Number(it.depth()), role: Role::Implied },
            one("parent", it.parent(), Role::EdgesIn),
            one("preheader", it.preheader(), Role::Label),
            many("blocks", it.blocks(), Role::Label),
            many("latches", it.latches(), Role::Label),
            many("exits", it.exits(), Role::Label),
        ],
    });
    nodes.collect()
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

fn each_block(function: &Function, fields: impl Fn(Block) -> Vec<Field>) -> Vec<Node> {
    function.blocks().map(|block| Node { name: block.to_string(), fields: fields(block) }).collect()
}

fn one(key: &'static str, item: Option<impl Display>, role: Role) -> Field {
    Field { key, value: FieldValue::One(item.map(|it| it.to_string())), role }
}

fn many(key: &'static str, items: impl Iterator<Item: Display>, role: Role) -> Field {
    Field { key, value: FieldValue::Many(items.map(|it| it.to_string()).collect()), role }
}
