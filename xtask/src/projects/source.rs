//! Where a project's files come from. Downloads are kept in target/projects/downloads.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::{cache, process, project};

/// A stable release never changes the upstream archive of a package.
const DEBIAN_RELEASE: &str = "bookworm";

#[derive(Debug)]
pub(crate) enum Source {
    /// The upstream archive of a Debian source package, without Debian's patches.
    Debian {
        archive: &'static str,
        sha256: &'static str,
    },
    Crate {
        name: &'static str,
        version: &'static str,
        sha256: &'static str,
    },
    /// A folder of test-data.
    Own(&'static str),
}

impl Source {
    pub(super) fn unpack(&self, dir: &Path) -> Result<()> {
        let archive = match *self {
            Source::Own(folder) => return project::copy_files(&own_dir(folder), dir),
            Source::Debian { archive, sha256 } => {
                download(archive, sha256, |scratch| fetch_from_debian(archive, scratch))?
            }
            Source::Crate { name, version, sha256 } => {
                let archive = format!("{name}-{version}.crate");
                download(&archive, sha256, |_| fetch_crate(name, version, &archive))?
            }
        };
        let sh = Shell::new()?;
        sh.create_dir(dir)?;
        // tar keeps the files' times, so make does not try to generate `configure` again.
        process::run(cmd!(sh, "tar -xf {archive} -C {dir} --strip-components=1 --no-same-owner"))?;
        Ok(())
    }
}

pub(super) fn own_dir(folder: &str) -> PathBuf {
    project::root().join("test-data").join(folder)
}

/// `fetch` gets an empty folder, and returns where it left the archive.
fn download(
    archive: &str,
    sha256: &str,
    fetch: impl FnOnce(&Path) -> Result<PathBuf>,
) -> Result<PathBuf> {
    let path = project::target_dir().join("projects/downloads").join(archive);
    cache::ensure(&path, sha256, |draft| {
        let sh = Shell::new()?;
        let scratch = project::scratch_dir()?;
        sh.copy_file(fetch(scratch.path())?, draft)?;
        let listing = process::run(cmd!(sh, "sha256sum {draft}"))?;
        ensure!(listing.starts_with(sha256), "its SHA-256 is {listing:.64}, not {sha256}");
        Ok(())
    })
    .with_context(|| format!("cannot download {archive}"))?;
    Ok(path)
}

/// Uses the machine's Debian mirror with lists of its own, so it needs neither root nor a
/// `deb-src` line in the machine's settings.
fn fetch_from_debian(archive: &str, scratch: &Path) -> Result<PathBuf> {
    let sh = Shell::new()?;
    sh.change_dir(scratch);
    let apt = process::tool("apt-get", "apt")?;
    let mirrors =
        process::run(cmd!(sh, "{apt} indextargets --format $(REPO_URI) 'Label: Debian'"))?;
    let mirror =
        mirrors.lines().next().context("apt knows no Debian mirror; run `apt-get update`")?;
    sh.write_file("sources.list", format!("deb-src {mirror} {DEBIAN_RELEASE} main\n"))?;
    sh.create_dir("lists/partial")?;
    let own_state = &[
        format!("-oDir::Etc::SourceList={}/sources.list", scratch.display()),
        "-oDir::Etc::SourceParts=-".to_owned(),
        format!("-oDir::State::Lists={}/lists", scratch.display()),
        format!("-oDir::Cache={}", scratch.display()),
    ];
    let (package, _) = archive.split_once('_').context("the archive's name lacks a version")?;
    process::run(cmd!(sh, "{apt} {own_state...} update"))?;
    process::run(cmd!(sh, "{apt} {own_state...} source --download-only --only-source {package}"))?;
    Ok(scratch.join(archive))
}

/// `cargo info` downloads one crate into Cargo's cache, without its dependencies.
fn fetch_crate(name: &str, version: &str, archive: &str) -> Result<PathBuf> {
    let sh = Shell::new()?;
    process::run(cmd!(sh, "cargo info --registry crates-io {name}@{version}"))?;
    let cargo_home = match env::var_os("CARGO_HOME") {
        Some(dir) => PathBuf::from(dir),
        None => env::home_dir().context("there is no home folder")?.join(".cargo"),
    };
    let registries = sh.read_dir(cargo_home.join("registry/cache"))?;
    let mut candidates = registries.iter().map(|registry| registry.join(archive));
    candidates.find(|path| path.exists()).context("Cargo's cache lacks it")
}
