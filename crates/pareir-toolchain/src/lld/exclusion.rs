//! Finds the symbols of bitcode that `--exclude-libs` keeps from being exported.
//!
//! lld goes by the file that defines a symbol. In the last link that is one of our objects, and no
//! longer a member of an archive.

use std::path::Path;

use anyhow::Result;
use globset::{Glob, GlobSet};

use super::script::tokens;
use super::{LinkJob, scratch};

pub(super) struct Exclusion<'a> {
    /// File names, or `ALL`.
    libraries: Vec<&'a str>,
    /// For bitcode, a version script that matches a symbol overrides the option.
    versioned: GlobSet,
}

impl<'a> Exclusion<'a> {
    pub(super) fn of(job: &'a LinkJob) -> Result<Self> {
        let lists = job.values(&["exclude-libs"]);
        let libraries = Vec::from_iter(lists.flat_map(|list| list.split([',', ':'])));
        let mut patterns = Vec::new();
        if !libraries.is_empty() {
            for name in job.values(&["version-script"]) {
                let path = job.search(name).filter(|_| !Path::new(name).is_file());
                let script = scratch::read(path.unwrap_or(name.into()))?;
                let script = String::from_utf8_lossy(&script);
                let script = script.replace("global:", " ").replace("local:", " ");
                patterns.extend(tokens(&script).into_iter().flat_map(Glob::new));
            }
        }
        Ok(Self { libraries, versioned: GlobSet::new(patterns)? })
    }

    pub(super) fn names(&self, archive: &str) -> bool {
        let file_name = Path::new(archive).file_name().unwrap_or_default();
        self.libraries.iter().any(|&library| library == "ALL" || library == file_name)
    }

    /// `symbol` is of an archive that the option [names](Self::names).
    pub(super) fn hides(&self, symbol: &[u8]) -> bool {
        if self.versioned.is_empty() {
            return true;
        }
        // Patterns under `extern "C++"` are for demangled names.
        let demangled =
            cpp_demangle::Symbol::new(symbol).ok().and_then(|name| name.demangle().ok());
        !self.versioned.is_match(&*String::from_utf8_lossy(symbol))
            && !demangled.is_some_and(|name| self.versioned.is_match(name))
    }
}
