//! The steps of a link that take IR and give IR. This crate starts no process and reads no file.
//!
//! | Step | Does |
//! |---|---|
//! | [`merge`] | Joins modules as `llvm-link` does |
//! | [`merge_resolved`] | Joins them as a linker decided, and internalizes what nothing else sees |
//! | [`internalize`] | Makes local all that is not exported |
//! | [`Partitions`] | Splits a program into parts whose bytes depend on their content alone |
//! | [`Partitions::rejoin`] | Joins the parts again, after LLVM has optimized each |

mod assembly;
mod internalize;
mod merge;
mod resolution;
mod split;

pub use self::internalize::internalize;
pub use self::merge::names::suffix_for_locals;
pub use self::merge::program::is_emitted;
pub use self::merge::{Input, MergeError, Merged, TypeNames, merge};
pub use self::resolution::{Resolution, ResolvedInput, linker_name, merge_resolved};
pub use self::split::units::source_file;
pub use self::split::{ALIAS_SUFFIX, PartitionCount, Partitions, Purpose};
