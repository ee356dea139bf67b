//! Finds why each symbol is in the program: a shortest path of references from a root.

use std::collections::VecDeque;

use crate::decode::Flow;
use crate::image::{Image, Root, SymbolId, Target};

const UNREFERENCED: &str = "nothing refers to it but perhaps an unwind table or the linker script";

#[derive(Clone, Copy)]
pub(super) enum Cause {
    User(SymbolId),
    Root(&'static str),
}

/// Each symbol that is kept or keeps another, with its cause. A user comes before what it keeps.
pub(super) fn causes(image: &Image) -> Vec<(SymbolId, Cause)> {
    let used = Vec::from_iter((0..image.symbols.len()).map(|user| used_by(image, user)));
    let mut has_user = vec![false; used.len()];
    used.iter().flatten().for_each(|&symbol| has_user[symbol] = true);

    let known = image.roots.iter().map(|&(symbol, root)| match root {
        Root::Entry => (symbol, "it is the entry point"),
        Root::Vector => (symbol, "it is in the vector table"),
        Root::Export => (symbol, "it is exported"),
    });
    let matters =
        |&symbol: &SymbolId| !image.symbols[symbol].names.is_empty() || !used[symbol].is_empty();
    let others = || (0..used.len()).filter(matters).map(|symbol| (symbol, UNREFERENCED));
    // What is left after those that have no user is in cycles.
    let rounds = [known.collect(), others().filter(|&(symbol, _)| !has_user[symbol]).collect()];
    let rounds = rounds.into_iter().chain(others().map(|root| vec![root]));

    let mut causes = Vec::new();
    let mut is_reached = vec![false; used.len()];
    for roots in rounds {
        let mut queue =
            VecDeque::from_iter(roots.into_iter().map(|(symbol, why)| (symbol, Cause::Root(why))));
        while let Some((symbol, cause)) = queue.pop_front() {
            if !std::mem::replace(&mut is_reached[symbol], true) {
                causes.push((symbol, cause));
                queue.extend(used[symbol].iter().map(|&next| (next, Cause::User(symbol))));
            }
        }
    }
    causes
}

/// A call within one section of an object has no relocation, so the code counts too.
fn used_by(image: &Image, user: SymbolId) -> Vec<SymbolId> {
    let symbol = &image.symbols[user];
    let referenced = symbol.references.iter().filter_map(|reference| match reference.target {
        Target::Symbol(id) => Some(id),
        Target::Import(_) => None,
    });
    let steps = symbol.code.iter().flat_map(|code| code.steps.iter().flatten());
    let called = steps.filter_map(|step| match step.effect.flow {
        Flow::Call(target) | Flow::Jump(target) => {
            image.symbol_at(target).filter(|&id| image.symbols[id].code.is_some())
        }
        _ => None,
    });
    referenced.chain(called).filter(|&id| id != user).collect()
}
