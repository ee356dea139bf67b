//! Finds the functions in which a new call would cost too much time.

use pareir_ir::{AttrKind, Context, Definition, GlobalId, Metadata, Module, Node};
use rustc_hash::FxHashSet;

/// The reason that a remark gives for sparing a hot function.
pub const HOT: &str = "the function is hot";

/// Code is hot if it is needed to cover this many millionths of all that the profile counted.
const HOT_CUTOFF: u64 = 990_000;

/// The functions marked `hot`, and those that the module's profile shows to be entered often or to hold a
/// branch that runs often.
pub fn hot_functions(cx: &Context, module: &Module) -> FxHashSet<GlobalId> {
    let profile = Profile { cx, module };
    let threshold = profile.least_hot_count();
    let is_hot = |&(id, definition): &(GlobalId, &Definition)| {
        definition.body.signature(cx).function.has(cx, AttrKind::Hot)
            || threshold.is_some_and(|least| profile.highest_count(id, definition) >= least)
    };
    module.definitions().filter(is_hot).map(|(id, _)| id).collect()
}

#[derive(Clone, Copy)]
struct Profile<'a> {
    cx: &'a Context,
    module: &'a Module,
}

impl<'a> Profile<'a> {
    fn least_hot_count(self) -> Option<u64> {
        let Profile { cx, module } = self;
        let (_, summary) = module.flags(cx).find(|(key, _)| *key == b"ProfileSummary")?;
        let mut sections = self.operands(summary);
        let rows = sections.find_map(|section| self.tagged(section, "DetailedSummary")?.next())?;
        self.operands(rows).find_map(|row| {
            let mut numbers = self.operands(row).filter_map(|cell| cell.as_int(cx));
            let cutoff = numbers.next()?;
            let least_count = numbers.next()?;
            (cutoff >= HOT_CUTOFF).then_some(least_count.max(1))
        })
    }

    fn highest_count(self, id: GlobalId, definition: &Definition) -> u64 {
        let number = |operand: Metadata| operand.as_int(self.cx);
        let mut attachments = self.module.globals[id].attachments.iter();
        let entries = attachments
            .find_map(|&(_, node)| number(self.tagged(node, "function_entry_count")?.next()?));
        // In a function that never ran, weights are guesses, such as those of `__builtin_expect`.
        let Some(entries @ 1..) = entries else { return 0 };
        let weights = definition.bindings.metadata.values().iter().filter_map(|&node| {
            let mut weights = self.tagged(node, "branch_weights")?;
            weights.try_fold(0u64, |sum, weight| Some(sum.saturating_add(number(weight)?)))
        });
        weights.fold(entries, u64::max)
    }

    fn operands(self, tuple: Metadata) -> impl Iterator<Item = Metadata> + use<'a> {
        self.module.nodes.get(self.cx, tuple).into_iter().flat_map(Node::operands)
    }

    /// The rest of a tuple that starts with `tag`.
    fn tagged(
        self,
        tuple: Metadata,
        tag: &str,
    ) -> Option<impl Iterator<Item = Metadata> + use<'a>> {
        let mut operands = self.operands(tuple);
        (operands.next()?.as_bytes(self.cx)? == tag.as_bytes()).then_some(operands)
    }
}
