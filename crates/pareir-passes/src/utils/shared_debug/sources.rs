//! Says which source an instruction stands for, even if its function is shared already.

use std::sync::OnceLock;

use pareir_ir::{Context, FieldKey, GlobalId, Location, Metadata, Module, Node, Nodes};
use pareir_origins::{Frame, Origins};
use rustc_hash::FxHashMap;

use super::discriminator;
use crate::utils::extract::variables::VariableIndex;

/// Reads what the debug information of some functions says, each at most once and on any thread.
pub struct Sources<'a> {
    pub(crate) cx: &'a Context,
    pub(crate) module: &'a Module,
    functions: FxHashMap<GlobalId, Known>,
}

#[derive(Default)]
struct Known {
    origins: OnceLock<Option<Origins>>,
    variables: OnceLock<VariableIndex>,
}

/// Frames from the innermost outwards. It is empty if the source is not known.
pub(super) type Chain<'a> = Vec<Frame<'a>>;

impl<'a> Sources<'a> {
    /// For questions about `functions` alone.
    pub fn new(
        cx: &'a Context,
        module: &'a Module,
        functions: impl IntoIterator<Item = GlobalId>,
    ) -> Self {
        let is_described = |&id: &GlobalId| module.globals[id].attachment(cx, b"dbg").is_some();
        let described = functions.into_iter().filter(is_described);
        Self { cx, module, functions: described.map(|id| (id, Known::default())).collect() }
    }

    pub(crate) fn subprogram(&self, function: GlobalId) -> Option<Metadata> {
        self.module.globals[function].attachment(self.cx, b"dbg")
    }

    /// The table of a function that is shared.
    pub(crate) fn origins(&self, function: GlobalId) -> Option<&Origins> {
        let read = || read_origins(self.cx, &self.module.nodes, self.subprogram(function)?);
        self.functions.get(&function)?.origins.get_or_init(read).as_ref()
    }

    /// The function must have a subprogram.
    pub(crate) fn variables(&self, function: GlobalId) -> &VariableIndex {
        let definition = self.module.globals[function].definition().expect("it has code");
        let index = || VariableIndex::new(self.cx, &self.module.nodes, definition);
        self.functions[&function].variables.get_or_init(index)
    }

    /// One chain for each copy that `function` stands for.
    pub(super) fn chains(&self, function: GlobalId, location: Option<Metadata>) -> Vec<Chain<'_>> {
        let cx = self.cx;
        let nodes = &*self.module.nodes;
        let Some(origins) = self.origins(function) else {
            return vec![location.map_or_else(Vec::new, |location| chain(cx, nodes, location))];
        };
        let location = location.and_then(|location| Location::read(cx, nodes, location));
        match location.and_then(|location| origins.row(discriminator(cx, nodes, location))) {
            Some(row) => {
                let chain_of = |place: &Option<_>| place.map(|place| origins.frames.chain(place));
                row.iter().map(|place| chain_of(place).unwrap_or_default()).collect()
            }
            None => vec![Vec::new(); origins.copies.len()],
        }
    }

    /// Like [`Self::chains`], but with at least the function of each copy. `None` is the start.
    pub(super) fn starts(&self, function: GlobalId, location: Option<Metadata>) -> Vec<Chain<'_>> {
        let cx = self.cx;
        let nodes = &*self.module.nodes;
        let mut chains = self.chains(function, location);
        for (copy, unknown) in chains.iter_mut().enumerate().filter(|(_, chain)| chain.is_empty()) {
            *unknown = match (self.origins(function), self.subprogram(function)) {
                (Some(origins), _) => origins.frames.chain(origins.copies[copy].start),
                (None, Some(own)) => vec![frame(cx, nodes, super::start_of(cx, nodes, own))],
                (None, None) => {
                    let label = self.module.globals[function].label.name();
                    let name = label.and_then(|name| str::from_utf8(&cx[name]).ok());
                    let name = name.unwrap_or_default();
                    vec![Frame { function: name, name, ..Frame::default() }]
                }
            };
        }
        chains
    }
}

fn read_origins(cx: &Context, nodes: &Nodes, subprogram: Metadata) -> Option<Origins> {
    let list = nodes.get(cx, nodes.get(cx, subprogram)?.get(FieldKey::Annotations)?)?;
    let text = |string: Metadata| str::from_utf8(string.as_bytes(cx)?).ok();
    let annotations = list.operands().filter_map(|pair| match *nodes.get(cx, pair)?.fields {
        [name, value] => text(name.value).zip(text(value.value)),
        _ => None,
    });
    Origins::from_annotations(&Vec::from_iter(annotations))
}

fn chain<'a>(cx: &'a Context, nodes: &'a Nodes, location: Metadata) -> Chain<'a> {
    let frames =
        Location::chain(cx, nodes, location).map(|(_, frame)| self::frame(cx, nodes, frame));
    let mut chain = Vec::from_iter(frames);
    // A line table has only the discriminator of the innermost frame.
    chain.iter_mut().skip(1).for_each(|outer| outer.discriminator = 0);
    chain
}

fn frame<'a>(cx: &'a Context, nodes: &'a Nodes, location: Location) -> Frame<'a> {
    let subprogram = location.subprogram(cx, nodes).map(|(_, node)| node);
    let file = location.file(cx, nodes);
    Frame {
        function: subprogram.map_or("", |node| mangled_name(cx, node)),
        name: subprogram.map_or("", |node| node.text(cx, FieldKey::Name)),
        directory: file.map_or("", |file| file.text(cx, FieldKey::Directory)),
        file: file.map_or("", |file| file.text(cx, FieldKey::Filename)),
        line: location.line,
        column: location.column,
        discriminator: discriminator(cx, nodes, location),
    }
}

/// A C function has only its plain name.
pub(super) fn mangled_name<'cx>(cx: &'cx Context, subprogram: &Node) -> &'cx str {
    match subprogram.text(cx, FieldKey::LinkageName) {
        "" => subprogram.text(cx, FieldKey::Name),
        name => name,
    }
}
