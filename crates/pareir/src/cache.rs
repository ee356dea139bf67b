//! Results that outlast the process.

use std::io;
use std::path::{Path, PathBuf};

use pareir_cache::Folder;

const DEFAULT_SIZE_LIMIT: u64 = 1 << 30;

/// A folder that keeps what function passes made of each function, for
/// [`Session::set_cache`](crate::Session::set_cache).
///
/// Any number of processes may share one, and it may be copied to another machine. It never
/// changes the output: an entry that is damaged, or from another build of pareir, is not used, and
/// a folder that cannot be written is only read.
///
/// ```
/// use pareir::{Cache, Session};
///
/// let folder = tempfile::tempdir()?;
/// for recomputed in [1, 0] {
///     let mut session = Session::new();
///     session.set_cache(Some(Cache::new(folder.path())));
///     session.load("f.ll", b"define void @f() { alloca i8 ret void }")?;
///     session.optimize(&"sroa".parse()?)?;
///     assert_eq!(session.take_stats().functions_recomputed(), recomputed);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cache(pub(crate) Folder);

/// What a [`Cache`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheUsage {
    /// For how many pairs of a module and a pipeline it has results.
    pub modules: usize,
    /// How many results of `pareir link` it has.
    pub jobs: usize,
    /// The size of its files.
    pub bytes: u64,
}

impl Cache {
    /// A cache of up to 1 GiB. The folder is made when there is something to keep.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(Folder { path: folder.into(), size_limit: DEFAULT_SIZE_LIMIT })
    }

    /// Sets the size beyond which the results that were used longest ago are removed.
    #[must_use]
    pub fn with_size_limit(self, bytes: u64) -> Self {
        Self(Folder { size_limit: bytes, ..self.0 })
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.0.path
    }

    /// Looks at the folder. One that does not exist is empty.
    pub fn usage(&self) -> io::Result<CacheUsage> {
        let usage = self.0.usage()?;
        Ok(CacheUsage { modules: usage.packs, jobs: usage.jobs, bytes: usage.bytes })
    }

    /// Removes the cache's files, and no others.
    pub fn clear(&self) -> io::Result<()> {
        self.0.clear()
    }
}
