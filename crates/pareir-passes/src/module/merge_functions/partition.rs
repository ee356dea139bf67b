//! Splits classes of nodes until the members of each have their successors in the same classes.

use rustc_hash::{FxHashMap, FxHashSet};

/// Gives each node's final class. A class's number means nothing. The largest part of a split
/// keeps its number, so a node changes class a logarithmic number of times.
pub(super) fn refine(mut class_of: Vec<usize>, successors: &[Vec<usize>]) -> Vec<usize> {
    let mut members = vec![FxHashSet::default(); class_of.len()];
    let mut predecessors = vec![Vec::new(); class_of.len()];
    for (node, &class) in class_of.iter().enumerate() {
        members[class].insert(node);
        for (edge, &next) in successors[node].iter().enumerate() {
            predecessors[next].push((node, edge));
        }
    }

    // The edges whose target changed class, each as its node and its position there. The members of
    // a class agree on all other edges, so only these are compared.
    let mut changed: Vec<(usize, usize)> = predecessors.concat();
    while !changed.is_empty() {
        changed.sort_unstable();
        let mut splits = FxHashMap::<usize, FxHashMap<Vec<_>, FxHashSet<usize>>>::default();
        for edges in std::mem::take(&mut changed).chunk_by(|(node, _), (next, _)| node == next) {
            let (node, _) = edges[0];
            let reached = edges.iter().map(|&(_, edge)| (edge, class_of[successors[node][edge]]));
            let parts = splits.entry(class_of[node]).or_default();
            parts.entry(reached.collect()).or_default().insert(node);
        }
        for (class, parts) in splits {
            let mut rest = std::mem::take(&mut members[class]);
            for node in parts.values().flatten() {
                rest.remove(node);
            }
            let mut parts: Vec<_> = parts.into_values().chain([rest]).collect();
            parts.sort_by_key(FxHashSet::len);
            members[class] = parts.pop().expect("the rest is a part");
            for part in parts.into_iter().filter(|part| !part.is_empty()) {
                for &node in &part {
                    class_of[node] = members.len();
                    changed.extend(&predecessors[node]);
                }
                members.push(part);
            }
        }
    }
    class_of
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;

    use super::refine;

    #[test]
    fn agrees_with_comparing_all_pairs() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let count = random.usize(3..14);
            let classes: Vec<_> = (0..count).map(|_| random.usize(..3)).collect();
            let successors: Vec<Vec<_>> = classes
                .iter()
                .map(|&class| (0..class).map(|_| random.usize(..count)).collect())
                .collect();
            let pairs = || (0..count).flat_map(|a| (0..count).map(move |b| (a, b)));
            let mut equal: FxHashSet<_> =
                pairs().filter(|&(a, b)| classes[a] == classes[b]).collect();
            for _ in 0..count {
                let before = equal.clone();
                equal.retain(|&(a, b)| {
                    successors[a]
                        .iter()
                        .zip(&successors[b])
                        .all(|(&a, &b)| before.contains(&(a, b)))
                });
            }
            let refined = refine(classes, &successors);
            assert!(pairs().all(|(a, b)| (refined[a] == refined[b]) == equal.contains(&(a, b))));
        }
    }
}
