//! What a session tells about its work.

mod progress;
mod remarks;
mod stats;

pub(crate) use self::progress::ProgressCallback;
pub use self::progress::{Phase, Progress};
pub use self::remarks::{Remark, SourceLocation};
pub use self::stats::Stats;
pub(crate) use self::stats::Work;
