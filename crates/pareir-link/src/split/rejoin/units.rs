//! Folds the partitions' copies of each compile unit back into one.

use std::sync::Arc;

use indexmap::IndexMap;
use pareir_ir::{Context, Field, FieldKey, Metadata, Module, Node, NodeId, NodeKind, Nodes};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::split::records::UNITS;
use crate::split::units::{LISTS, entries_of, field, listed_units};

/// The fields in which all copies of a unit agree, with the file's names in place of the file.
type Key = Vec<(FieldKey, Option<Metadata>)>;

pub(super) fn fold(cx: &Context, module: &mut Module) {
    let mut copies = IndexMap::<Key, Vec<Metadata>, FxBuildHasher>::default();
    for unit in listed_units(cx, module) {
        copies.entry(key(cx, module, unit)).or_default().push(unit);
    }
    if copies.values().all(|copies| copies.len() == 1) {
        return;
    }
    let mut lists = Vec::new();
    let mut firsts = FxHashMap::default();
    let mut folded = FxHashMap::default();
    for copies in copies.values() {
        firsts.extend(copies.iter().map(|&copy| (copy, copies[0])));
        folded.insert(copies[0], joined_unit(cx, module, copies, &mut lists));
    }
    let rewrite = |&(id, ref node): &(NodeId, Node)| {
        if node.kind == NodeKind::CompileUnit && firsts.contains_key(&Metadata::Node(id)) {
            // Nothing mentions the other copies any more, but nodes have no gaps in their numbers.
            let unused = || Node::positional(NodeKind::Tuple, []);
            return (id, folded.get(&Metadata::Node(id)).cloned().unwrap_or_else(unused));
        }
        let mut node = node.clone();
        for field in node.fields.iter_mut().filter(|field| matches!(field.value, Metadata::Node(_)))
        {
            field.value = firsts.get(&field.value).copied().unwrap_or(field.value);
        }
        (id, node)
    };
    let mut nodes: Vec<_> = module.nodes.par_iter().map(rewrite).collect();
    nodes.extend(lists);
    module.nodes = Arc::new(Nodes::new(nodes));
    for (_, units) in module.named_metadata.iter_mut().filter(|(name, _)| &cx[*name] == UNITS) {
        units.retain(|unit| folded.contains_key(unit));
    }
}

fn key(cx: &Context, module: &Module, unit: Metadata) -> Key {
    let file = field(cx, module, unit, FieldKey::File);
    let of_file = [FieldKey::Filename, FieldKey::Directory]
        .map(|key| (key, file.and_then(|file| field(cx, module, file, key))));
    let keys = NodeKind::CompileUnit.fields().iter().map(|schema| schema.key);
    let keys = keys.filter(|key| *key != FieldKey::File && !LISTS.contains(key));
    keys.map(|key| (key, field(cx, module, unit, key))).chain(of_file).collect()
}

/// The first of `copies`, with the entries of all. Its lists are added to `new_nodes`.
fn joined_unit(
    cx: &Context,
    module: &Module,
    copies: &[Metadata],
    new_nodes: &mut Vec<(NodeId, Node)>,
) -> Node {
    let first = module.nodes.get(cx, copies[0]).expect("a unit is a node");
    let entries = Vec::from_iter(copies.iter().flat_map(|&copy| entries_of(cx, module, copy)));
    let mut fields = first.fields.to_vec();
    fields.retain(|field| !LISTS.contains(&field.key));
    for key in LISTS {
        let listed = entries.iter().filter(|&&(list, _)| list == key).map(|&(_, entry)| entry);
        let list = Node::positional(NodeKind::Tuple, listed);
        if !list.fields.is_empty() {
            let id = NodeId(module.nodes.next_id().0 + new_nodes.len() as u32);
            new_nodes.push((id, list));
            fields.push(Field { key, value: Metadata::Node(id) });
        }
    }
    Node { fields: fields.into(), ..*first }
}
