//! Chooses the source lines of the new function, and those of the calls of it.

use pareir_ir::{FieldKey, Location, Metadata};
use pareir_origins::discriminator_of;
use rustc_hash::FxHashMap;

use super::RegionCopy;
use crate::utils::shared_debug::{
    CodeCopy, Description, Sources, common_frame, discriminator, start_of, with_discriminator,
};

pub(super) struct Lines {
    /// The copy whose lines and variables the new function has.
    pub(super) leader: usize,
    /// The leader's.
    pub(super) subprogram: Metadata,
    pub(super) first_line: u32,
    /// `None` if there is only one copy.
    pub(super) description: Option<Description>,
    /// For each copy, the location of its call, if that is not the one that its interface has.
    pub(super) calls: Vec<Option<Metadata>>,
}

impl Lines {
    /// `None` if the new function can have no debug information.
    pub(super) fn new(sources: &Sources<'_>, copies: &[RegionCopy]) -> Option<Self> {
        let subprogram_of = |copy: &RegionCopy| sources.subprogram(copy.function);
        let is_described = |copy: &RegionCopy| subprogram_of(copy).is_some();
        let is_best = |copy: &RegionCopy| is_described(copy) && starts_at_a_line(sources, copy);
        let leader = copies.iter().position(is_best).or(copies.iter().position(is_described))?;
        // Between two subprograms a call must have a location.
        let can_call =
            |copy: &RegionCopy| copy.interface.location.is_some() || subprogram_of(copy).is_none();
        let subprogram = subprogram_of(&copies[leader]).filter(|_| copies.iter().all(can_call))?;
        let first_line = first_line(sources, subprogram, &copies[leader]);
        if copies.len() == 1 {
            return Some(Self {
                leader,
                subprogram,
                first_line,
                description: None,
                calls: vec![None],
            });
        }

        let mut earlier_calls = FxHashMap::default();
        let mut code_copies = Vec::from_iter(copies.iter().map(|copy| CodeCopy {
            function: copy.function,
            call: call_location(sources, copy, earlier_calls.entry(copy.function).or_default()),
            locations: copy.locations().collect(),
        }));
        let calls = code_copies.iter().map(|copy| copy.call).collect();
        code_copies.swap(0, leader);
        let description = Some(Description::new(sources, &code_copies));
        Some(Self { leader, subprogram, first_line, description, calls })
    }
}

/// Code that LLVM has merged from several places has line 0, which tells a debugger's user nothing.
fn starts_at_a_line(sources: &Sources<'_>, copy: &RegionCopy) -> bool {
    let first = copy.locations().flatten().next();
    let first = first.and_then(|first| Location::read(sources.cx, &sources.module.nodes, first));
    first.is_some_and(|first| first.line > 0)
}

/// The line at which the region begins, in the file of `subprogram`.
fn first_line(sources: &Sources<'_>, subprogram: Metadata, copy: &RegionCopy) -> u32 {
    let cx = sources.cx;
    let nodes = &*sources.module.nodes;
    let file_of = |scope| nodes.get(cx, scope)?.get(FieldKey::File);
    let outermost = |location| Some(Location::chain(cx, nodes, location).last()?.1);
    let mut frames = copy.locations().flatten().filter_map(outermost);
    let first = frames.find(|frame| frame.line > 0 && file_of(frame.scope) == file_of(subprogram));
    first.unwrap_or_else(|| start_of(cx, nodes, subprogram)).line
}

/// `earlier_calls` counts the copies in the same function. A macro can put several on one line, so
/// each after the first gets a discriminator.
fn call_location(
    sources: &Sources<'_>,
    copy: &RegionCopy,
    earlier_calls: &mut usize,
) -> Option<Metadata> {
    let cx = sources.cx;
    let nodes = &*sources.module.nodes;
    let subprogram = sources.subprogram(copy.function)?;
    let has_line = |&location: &Metadata| {
        Location::read(cx, nodes, location).is_some_and(|location| location.line > 0)
    };
    let mut with_lines = copy.locations().flatten().filter(has_line);
    let Some(first) = with_lines.next() else {
        return Some(Location { line: 0, ..start_of(cx, nodes, subprogram) }.to_metadata(cx));
    };
    let frame = common_frame(cx, nodes, first, with_lines)?;
    let discriminator = match sources.origins(copy.function) {
        // In shared code, it leads to the row of the region's first instruction.
        Some(_) => discriminator(cx, nodes, Location::read(cx, nodes, first)?),
        None => earlier_calls.checked_sub(1).map_or(0, discriminator_of),
    };
    *earlier_calls += 1;
    let scope = with_discriminator(cx, nodes, frame.scope, discriminator);
    Some(Location { scope, ..frame }.to_metadata(cx))
}
