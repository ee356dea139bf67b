//! Tells whether a build compiled or linked anything, whatever its build system prints.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, bail, ensure};
use walkdir::WalkDir;

/// The first bytes of ELF, bitcode, wasm, an archive and a thin archive.
const MAGIC_NUMBERS: [&[u8; 4]; 5] = [b"\x7fELF", b"BC\xc0\xde", b"\0asm", b"!<ar", b"!<th"];

/// Fails if `build` writes or removes an object, a library or a program under `dir`.
pub(crate) fn stay_untouched(dir: &Path, build: impl FnOnce() -> Result<()>) -> Result<()> {
    let before = modification_times(dir)?;
    ensure!(!before.is_empty(), "nothing was built in {}", dir.display());
    build()?;
    let after = modification_times(dir)?;
    let mut files = before.keys().chain(after.keys());
    let touched = files.find(|&file| before.get(file) != after.get(file));
    match touched {
        Some(file) => bail!("a second build with no edit changed {}", file.display()),
        None => Ok(()),
    }
}

fn modification_times(dir: &Path) -> Result<BTreeMap<PathBuf, SystemTime>> {
    let mut times = BTreeMap::new();
    for entry in WalkDir::new(dir) {
        let entry = entry?;
        if entry.file_type().is_file() && is_compiled(entry.path())? {
            let modified = entry.metadata()?.modified()?;
            times.insert(entry.into_path(), modified);
        }
    }
    Ok(times)
}

fn is_compiled(file: &Path) -> Result<bool> {
    let mut start = Vec::new();
    File::open(file)?.take(4).read_to_end(&mut start)?;
    Ok(MAGIC_NUMBERS.iter().any(|magic| start == *magic))
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::time::SystemTime;

    use super::{Result, stay_untouched};

    #[test]
    fn a_log_may_change_but_not_a_program() -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let dir = scratch.path();
        assert!(stay_untouched(dir, || Ok(())).is_err());

        fs::write(dir.join("program"), b"\x7fELF")?;
        stay_untouched(dir, || Ok(fs::write(dir.join("log"), "no work to do")?))?;

        let relink = || Ok(File::open(dir.join("program"))?.set_modified(SystemTime::UNIX_EPOCH)?);
        assert!(stay_untouched(dir, relink).is_err());
        assert!(stay_untouched(dir, || Ok(fs::write(dir.join("new.o"), b"BC\xc0\xde")?)).is_err());
        Ok(())
    }
}
