//! Frees the allocations whose addresses meet others in phis and selects that are only loaded from.

use pareir_ir::{Body, Value, uses_of_results};
use rustc_hash::FxHashMap;

use super::Refusal;
use super::shapes::Shapes;
use super::slices::Slices;
use crate::utils::scalar::speculate::{Speculation, Speculator};

/// The loads to move. An allocation with a merge that has to stay is refused instead.
pub(super) fn choose(shapes: Shapes, body: &Body, found: &mut Slices) -> Vec<Speculation> {
    if found.merges.is_empty() {
        return Vec::new();
    }
    let uses = uses_of_results(body);
    let mut speculator = Speculator::new(shapes.cx, body);
    let safe_align = |address: Value, ty| {
        let &(align, room) = found.merged_pointers.get(&address.as_inst()?)?;
        (shapes.sizes.size_of(ty)? <= room).then_some(align)
    };
    let mut verdicts = FxHashMap::default();
    let mut chosen = Vec::new();
    for merges in found.merges.chunk_by(|(allocation, _), (next, _)| allocation == next) {
        let (allocation, _) = merges[0];
        let obstacle = merges.iter().find_map(|&(_, merge)| {
            let check =
                || speculator.check(merge, uses[merge].iter().copied(), safe_align).map(Some);
            verdicts.entry(merge).or_insert_with(check).as_ref().err().copied()
        });
        match obstacle {
            Some(obstacle) => found.refused.push((allocation, Refusal::Merged(obstacle))),
            None => chosen.extend(
                (merges.iter())
                    .filter_map(|(_, merge)| verdicts.get_mut(merge)?.as_mut().ok()?.take()),
            ),
        }
    }
    chosen
}
