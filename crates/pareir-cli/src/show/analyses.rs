//! Describes each analysis as a graph.

use std::fmt::Display;

use pareir::view::{Block, Function, GepClass, Induction};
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

/// Each loop's header, then the exits and the values of the blocks that are in no inner loop.
fn scalar_evolution(function: &Function) -> Vec<Node> {
    let (loops, evolution) = (function.loops(), function.scalar_evolution());
    let inductions: FxHashMap<_, _> = loops
        .iter()
        .flat_map(|it| evolution.inductions(it))
        .map(|it| (it.phi.index(), it))
        .collect();
    let mut nodes = Vec::new();
    for it in loops.iter() {
        let blocks = || it.blocks().take_while(|&block| loops.loop_of(block) == Some(it));
        let counts = blocks()
            .filter_map(|block| Some(format!("{} at {block}", evolution.exit_count(block)?)));
        let fields = vec![
            one("kind", Some("loop"), Role::Implied),
            one("loop", it.parent(), Role::EdgesIn),
            one("back_edges", evolution.back_edge_count(it), Role::Label),
            many("exit_counts", counts, Role::Label),
        ];
        nodes.push(Node { name: it.to_string(), fields });
        for instruction in blocks().flat_map(Block::instructions) {
            let Some((value, expression)) =
                instruction.result().zip(evolution.expression(instruction))
            else {
                continue;
            };
            let flag = |key, is_set: fn(&Induction) -> bool| {
                let value =
                    FieldValue::Flag(inductions.get(&instruction.index()).is_some_and(is_set));
                Field { key, value, role: Role::Label }
            };
            let fields = vec![
                one("kind", Some("value"), Role::Implied),
                one("loop", Some(it), Role::EdgesIn),
                one("expression", Some(expression), Role::Label),
                flag("no_unsigned_wrap", |it| it.no_unsigned_wrap),
                flag("no_signed_wrap", |it| it.no_signed_wrap),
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
    let count = |key, count| Field { key, value: FieldValue::Number(count), role: Role::Label };
    let nodes = function.regions().enumerate().map(|(index, region)| Node {
        name: format!("#{index}"),
        fields: vec![
            one("first", region.instructions().next(), Role::Label),
            one("last", region.instructions().next_back(), Role::Label),
            count("instructions", region.instructions().len()),
            count("outputs", region.output_count()),
            many("blocks", region.blocks(), Role::Label),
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
