//! `pareir show`: each analysis is described once, as a graph, and printed in any format.

mod analyses;
mod formats;

use std::io::{self, Write};

use pareir::view::Function;

use crate::arguments::{Analysis, Format};

/// One analysis of one function.
struct Graph {
    function: String,
    /// What the nodes are, in the plural.
    noun: &'static str,
    nodes: Vec<Node>,
}

struct Node {
    name: String,
    fields: Vec<Field>,
}

struct Field {
    key: &'static str,
    value: FieldValue,
    role: Role,
}

enum FieldValue {
    Flag(bool),
    Number(usize),
    One(Option<String>),
    Many(Vec<String>),
}

/// What a drawing makes of a field.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Label,
    EdgesOut,
    EdgesIn,
    /// Other nodes' edges show it already.
    Implied,
}

pub(crate) fn write<'s>(
    out: &mut impl Write,
    functions: impl Iterator<Item = Function<'s>>,
    analysis: Analysis,
    format: Format,
) -> io::Result<()> {
    let graphs = functions.map(|function| analyses::describe(&function, analysis));
    match format {
        Format::Text => formats::text(out, graphs),
        Format::Json => formats::json(out, graphs),
        Format::Dot => formats::dot(out, graphs),
    }
}
