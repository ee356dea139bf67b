//! `pareir show`: each analysis is described once, as a graph, and printed in any format.

mod analyses;
mod formats;

use std::iter;
use std::path::Path;

use anyhow::Result;
use pareir::view::Function;

use crate::arguments::{Format, Show};
use crate::files::input;
use crate::files::output::Outputs;

pub(super) fn run(arguments: &Show) -> Result<()> {
    let (session, progress) = input::load(&arguments.source)?;
    let functions: Box<dyn Iterator<Item = Function>> = match &arguments.function {
        Some(name) => Box::new(iter::once(session.function(name)?)),
        None => Box::new(session.functions()),
    };
    let graphs = functions.map(|function| analyses::describe(&function, arguments.analysis));
    let mut outputs = Outputs::new(progress);
    outputs.write(Path::new("-"), |out| match arguments.format {
        Format::Text => formats::text(out, graphs),
        Format::Json => formats::json(out, graphs),
        Format::Dot => formats::dot(out, graphs),
    })?;
    outputs.publish()
}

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
    /// The field is not drawn, since the edges already show it.
    Implied,
}
