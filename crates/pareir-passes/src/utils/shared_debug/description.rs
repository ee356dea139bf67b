//! Lays the locations of all copies side by side.

use indexmap::{IndexMap, IndexSet};
use pareir_ir::{GlobalId, Location, Metadata};
use pareir_origins::{Origins, Place, SHARED_MARK, SourceCopy, discriminator_of};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Sources;
use super::sources::mangled_name;

/// A shared function's name lists this many of those that it serves.
const MOST_NAMES: usize = 3;

/// One of the pieces of code that are to become one.
pub(crate) struct CodeCopy {
    pub(crate) function: GlobalId,
    /// The location of the call that will replace it. `None` for a whole function.
    pub(crate) call: Option<Metadata>,
    /// The location of each instruction.
    pub(crate) locations: Vec<Option<Metadata>>,
}

/// What the debug information of a shared function has to say about its copies.
pub(crate) struct Description {
    pub(super) origins: Origins,
    /// For each instruction, what leads to its row.
    pub(crate) discriminators: Vec<u32>,
    /// The leader's inlined subprograms that some copy does not have, each with its new name.
    pub(super) renamed: Vec<(Metadata, String)>,
}

type Names<'a> = IndexSet<&'a str, FxBuildHasher>;

impl Description {
    /// The shared code gets the locations of the first of `copies`.
    pub(crate) fn new(sources: &Sources<'_>, copies: &[CodeCopy]) -> Self {
        let mut origins = Origins::default();
        for chain in copies.iter().flat_map(|copy| sources.starts(copy.function, copy.call)) {
            let start = origins.frames.add(&chain).expect("a start has a frame");
            origins.copies.push(SourceCopy { start });
        }

        let mut rows = IndexSet::<Vec<Option<Place>>, FxBuildHasher>::default();
        let mut seen = IndexMap::<Vec<Option<Metadata>>, usize, FxBuildHasher>::default();
        let mut discriminators = Vec::new();
        for position in 0..copies[0].locations.len() {
            let locations = copies.iter().map(|copy| copy.locations[position]).collect();
            let row = *seen.entry(locations).or_insert_with(|| {
                let chains_of =
                    |copy: &CodeCopy| sources.chains(copy.function, copy.locations[position]);
                let chains = copies.iter().flat_map(chains_of);
                rows.insert_full(chains.map(|chain| origins.frames.add(&chain)).collect()).0
            });
            discriminators.push(discriminator_of(row));
        }
        origins.rows = rows.into_iter().collect();

        let leading = seen.iter().filter_map(|(locations, &row)| Some((locations[0]?, row)));
        let renamed = uncommon_subprograms(sources, &origins, leading);
        Self { origins, discriminators, renamed }
    }

    /// The functions in which the copies begin.
    pub(crate) fn function_names(&self) -> impl Iterator<Item = &str> {
        let Origins { frames, copies, .. } = &self.origins;
        copies.iter().map(|copy| frames.chain(copy.start)[0].name)
    }
}

/// `leading` has each location of the leader, with the number of its row.
fn uncommon_subprograms(
    sources: &Sources<'_>,
    origins: &Origins,
    leading: impl Iterator<Item = (Metadata, usize)>,
) -> Vec<(Metadata, String)> {
    let cx = sources.cx;
    let nodes = &*sources.module.nodes;
    let mut alternatives = IndexMap::<Metadata, Names<'_>, FxBuildHasher>::default();
    for (location, row) in leading {
        let frames = Location::chain(cx, nodes, location).map(|(_, frame)| frame);
        let inlined = frames.filter(|frame| frame.inlined_at.is_some());
        let inlined = Vec::from_iter(inlined.filter_map(|frame| frame.subprogram(cx, nodes)));
        let Some(ours) = origins.rows[row][0].filter(|_| !inlined.is_empty()) else { continue };
        let ours = origins.frames.chain(ours);

        let mut compared = FxHashSet::default();
        for &place in origins.rows[row].iter().flatten().filter(|&&place| compared.insert(place)) {
            let theirs = origins.frames.chain(place);
            // Without a line, the frames of inlined functions are lost too.
            for &(id, node) in inlined.iter().filter(|_| theirs[0].line > 0) {
                let function = mangled_name(cx, node);
                if let Some(depth) = ours.iter().position(|frame| frame.function == function)
                    && theirs.iter().all(|frame| frame.function != function)
                {
                    let counterpart = theirs[depth.min(theirs.len() - 1)];
                    alternatives
                        .entry(id)
                        .or_default()
                        .extend([ours[depth].name, counterpart.name]);
                }
            }
        }
    }
    alternatives.into_iter().map(|(id, names)| (id, shared_name(names))).collect()
}

/// As in `f or g [shared]`.
pub(crate) fn shared_name<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names = Vec::from_iter(Names::from_iter(names));
    let listed = match names.len().checked_sub(MOST_NAMES) {
        Some(0) | None => names.join(" or "),
        Some(more) => format!("{} or {more} more", names[..MOST_NAMES].join(" or ")),
    };
    listed + SHARED_MARK
}
