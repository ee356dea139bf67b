//! Prints graphs as text, JSON and Graphviz.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{Field, FieldValue, Graph, Node, Role};

impl FieldValue {
    fn names(&self) -> &[String] {
        match self {
            Self::One(name) => name.as_slice(),
            Self::Many(names) => names,
            Self::Flag(_) | Self::Number(_) => &[],
        }
    }

    fn to_json(&self) -> Value {
        match self {
            Self::Flag(flag) => json!(flag),
            Self::Number(number) => json!(number),
            Self::One(name) => json!(name),
            Self::Many(names) => json!(names),
        }
    }
}

impl Field {
    /// `None` if there is nothing to say.
    fn to_text(&self) -> Option<String> {
        let key = self.key.replace('_', " ");
        match &self.value {
            FieldValue::Flag(flag) => flag.then_some(key),
            FieldValue::Number(number) => Some(format!("{key}: {number}")),
            value if value.names().is_empty() => None,
            value => Some(format!("{key}: {}", value.names().join(", "))),
        }
    }
}

impl Graph {
    fn title(&self) -> String {
        format!("@{}", self.function.escape_debug())
    }
}

pub(super) fn text(out: &mut impl Write, graphs: impl Iterator<Item = Graph>) -> io::Result<()> {
    // One long name should not push every row of its function aside.
    const WIDEST_COLUMN: usize = 24;
    for graph in graphs {
        writeln!(out, "{}", graph.title())?;
        if graph.nodes.is_empty() {
            writeln!(out, "  no {}", graph.noun)?;
        }
        let widths = graph.nodes.iter().map(|node| node.name.len());
        let width = widths.max().unwrap_or(0).min(WIDEST_COLUMN);
        for Node { name, fields } in &graph.nodes {
            let fields: Vec<String> = fields.iter().filter_map(Field::to_text).collect();
            let row = format!("  {name:width$}  {}", fields.join("; "));
            writeln!(out, "{}", row.trim_end())?;
        }
    }
    Ok(())
}

/// Writes an array with one function a line, so that no more than one is ever in memory.
pub(super) fn json(out: &mut impl Write, graphs: impl Iterator<Item = Graph>) -> io::Result<()> {
    write!(out, "[")?;
    for (index, Graph { function, noun, nodes }) in graphs.enumerate() {
        let nodes = nodes.iter().map(|node| {
            let fields = node.fields.iter().map(|field| (field.key, field.value.to_json()));
            Value::from_iter(fields.chain([("name", json!(node.name))]))
        });
        let nodes = Value::from_iter(nodes);
        let function = json!(function);
        let separator = if index == 0 { "" } else { "," };
        write!(out, "{separator}\n{{\"function\":{function},\"{noun}\":{nodes}}}")?;
    }
    writeln!(out, "\n]")
}

/// Writes one graph, with a cluster for each function. Nodes are numbered, so that names need
/// quoting only in labels.
pub(super) fn dot(out: &mut impl Write, graphs: impl Iterator<Item = Graph>) -> io::Result<()> {
    writeln!(out, "digraph {{\n  fontname=monospace\n  node [shape=box, fontname=monospace]")?;
    let mut next_id = 0..;
    for (index, graph) in graphs.enumerate() {
        writeln!(out, "  subgraph cluster{index} {{\n    label={}", label([graph.title()]))?;
        let ids: FxHashMap<&String, usize> =
            graph.nodes.iter().map(|node| &node.name).zip(&mut next_id).collect();
        for Node { name, fields } in &graph.nodes {
            let label_fields = fields.iter().filter(|field| field.role == Role::Label);
            let mut lines = vec![name.clone()];
            lines.extend(label_fields.filter_map(Field::to_text));
            let id = ids[name];
            writeln!(out, "    n{id} [label={}]", label(lines))?;
            for Field { value, role, .. } in fields {
                for other in value.names() {
                    match role {
                        Role::EdgesOut => writeln!(out, "    n{id} -> n{}", ids[other])?,
                        Role::EdgesIn => writeln!(out, "    n{} -> n{id}", ids[other])?,
                        Role::Label | Role::Implied => {}
                    }
                }
            }
        }
        writeln!(out, "  }}")?;
    }
    writeln!(out, "}}")
}

/// A quoted label that Graphviz shows as it is, with long lines folded.
fn label(lines: impl IntoIterator<Item = String>) -> String {
    const LINE_LENGTH: usize = 80;
    let mut label = String::from('"');
    for line in lines {
        for (column, character) in line.chars().enumerate() {
            if column > 0 && column % LINE_LENGTH == 0 {
                label.push_str("\\l");
            }
            match character {
                '"' | '\\' => label.extend(['\\', character]),
                '&' => label.push_str("&amp;"),
                _ => label.push(character),
            }
        }
        label.push_str("\\l");
    }
    label + "\""
}
