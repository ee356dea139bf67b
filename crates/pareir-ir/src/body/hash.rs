//! Lets a body be the key of a query, at no cost after the first lookup.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::OnceLock;

use rustc_hash::FxBuildHasher;

use super::Body;

/// A hash of a body's operands, worked out when first needed. Whatever changes an operand must
/// reset it. It holds interned ids, and so differs from run to run.
#[derive(Clone, Debug, Default)]
pub(crate) struct CodeHash(OnceLock<u64>);

/// The hash follows from the code, so comparing bodies ignores it.
impl PartialEq for CodeHash {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for CodeHash {}

/// The facts tell functions apart by name, and the operands nearly all versions of one function.
impl Hash for Body {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let operands =
            self.code_hash.0.get_or_init(|| FxBuildHasher.hash_one(&self.code.storage.operands));
        (self.facts, self.inst_count(), operands).hash(state);
    }
}
