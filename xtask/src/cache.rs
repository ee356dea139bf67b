//! Files that are slow to make, kept until their recipe changes.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

use crate::project;

/// Makes sure that `path`, a file or a directory, was made from `recipe`: a description of all
/// that its content depends on. If not, `make` writes it elsewhere and it is renamed into place.
///
/// `make` runs under a lock, so it must not wait for rayon jobs, which may want the same lock.
pub(crate) fn ensure(
    path: &Path,
    recipe: &str,
    make: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    let name = path.file_name().context("a cached file needs a name")?;
    let recipes = path.with_file_name(".recipes");
    fs::create_dir_all(&recipes)?;
    let recorded = recipes.join(name);
    let lock = File::options().create(true).append(true).open(&recorded)?;
    lock.lock()?;
    if path.exists() && fs::read_to_string(&recorded)? == recipe {
        return Ok(());
    }

    let scratch = project::scratch_dir()?;
    let draft = scratch.path().join(name);
    make(&draft)?;
    // An interruption from here on must not leave the new content under the old recipe.
    fs::write(&recorded, "")?;
    if path.is_dir() {
        fs::remove_dir_all(path)?;
    }
    fs::rename(draft, path)?;
    Ok(fs::write(recorded, recipe)?)
}

/// Like [`ensure`], for a value that is kept in `path` as JSON.
pub(crate) fn value<T: Serialize + DeserializeOwned>(
    path: &Path,
    recipe: &str,
    compute: impl FnOnce() -> Result<T>,
) -> Result<T> {
    ensure(path, recipe, |draft| Ok(fs::write(draft, serde_json::to_string(&compute()?)?)?))?;
    Ok(serde_json::from_str(&fs::read_to_string(path)?)?)
}

/// For a recipe: what changes when a large file is written again, without reading it.
pub(crate) fn version_of(file: &Path) -> Result<String> {
    let metadata = fs::metadata(file)?;
    Ok(format!("{} bytes, {:?}", metadata.len(), metadata.modified()?))
}

/// For a recipe: a hash of the names and contents of `inputs`, files or directories under `base`.
pub(crate) fn hash_files(base: &Path, inputs: &[&str]) -> Result<String> {
    let mut hasher = Xxh3::new();
    for input in inputs {
        for file in project::files_under(&base.join(input))? {
            hasher.update(file.strip_prefix(base)?.as_os_str().as_encoded_bytes());
            hasher.update(&fs::read(&file)?);
        }
    }
    Ok(format!("{:016x}", hasher.digest()))
}
