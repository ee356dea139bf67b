//! Counts of the queries that ran, as opposed to those answered from memory.

use std::collections::BTreeMap;
use std::ops::AddAssign;

macro_rules! queries {
    ($($query:ident = $name:literal,)*) => {
        /// A query or a module analysis that does real work.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Query { $($query,)* }

        const NAMES: &[&str] = &[$($name,)*];
    };
}

queries! {
    Blocks = "blocks",
    BlockSummary = "block_summary",
    BlockTokens = "block_tokens",
    RegionCandidates = "region_candidates",
    Cfg = "cfg",
    Dominators = "dominators",
    PostDominators = "post_dominators",
    Loops = "loops",
    ScalarEvolution = "scalar_evolution",
    GepClasses = "gep_classes",
    RunPass = "run_pass",
    Summary = "summary",
    Rewrite = "rewrite",
    Verify = "verify",
    CallGraph = "call_graph",
    CallComponents = "call_components",
    Usage = "usage",
    Pinned = "pinned",
    Profile = "profile",
    OwnAnalysis = "own_analysis",
    OwnPass = "own_pass",
}

/// Totals by pass and counter.
pub type Counters = BTreeMap<(&'static str, &'static str), u64>;

/// How often each query ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Executions([u32; NAMES.len()]);

impl Executions {
    pub fn record(&mut self, query: Query) {
        self.0[query as usize] += 1;
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Every query's name, with its count.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, u64)> {
        NAMES.iter().copied().zip(self.0.map(u64::from))
    }
}

impl AddAssign for Executions {
    fn add_assign(&mut self, other: Self) {
        for (count, more) in self.0.iter_mut().zip(other.0) {
            *count = count.saturating_add(more);
        }
    }
}
