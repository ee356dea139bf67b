//! What a session tells about its work.

pub(crate) mod measure;
mod progress;
mod remarks;
pub(crate) mod size;
mod stats;

pub(crate) use self::progress::ProgressCallback;
pub use self::progress::{Phase, Progress};
pub use self::remarks::{Remark, SourceLocation};
pub use self::stats::Stats;
pub(crate) use self::stats::{Work, counters_to_json};
