//! What is done to each build of a project: build, build again, edit, rebuild and test.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::build::{Build, Time};
use super::build_system::BuildSystem;
use super::catalog::Edit;
use super::exports::{self, Exports};
use super::test_suite;
use crate::{compare, compiled_files, project};

/// The edit puts this string in the program.
const MARKER: &str = "the one-line edit";

#[derive(Clone, Copy, Debug)]
pub(super) struct Steps {
    pub(super) rebuild: bool,
    pub(super) test: bool,
    pub(super) compare_clean: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Outcome {
    /// Before the edit.
    pub(super) size: u64,
    /// Of each artifact that is a shared library.
    pub(super) exports: BTreeMap<String, Exports>,
    pub(super) cold: Time,
    pub(super) rebuild: Option<Time>,
    pub(super) passed_tests: Option<BTreeSet<String>>,
}

pub(super) fn run(build: &Build<'_>, steps: Steps) -> Result<Outcome> {
    let cold = build.cold()?;
    compiled_files::stay_untouched(&build.source_dir(), || build.update("no-edit").map(drop))?;
    let size = build.size()?;
    eprintln!("{} {}: {size} bytes", build.project.name, build.settings.name);
    let exports = exports_of_libraries(build)?;

    let rebuild = steps.rebuild.then(|| rebuild_after_edit(build)).transpose()?;
    let rebuilt = steps.compare_clean.then(|| copy_artifacts(build)).transpose()?;
    // The tests come after the edit, so that they judge what an incremental link made.
    let passed_tests = steps.test.then(|| test_suite::passed_tests(build)).transpose()?;
    if let Some(rebuilt) = rebuilt {
        compare_with_clean_build(build, rebuilt.path())?;
    }
    Ok(Outcome { size, exports, cold, rebuild, passed_tests })
}

fn exports_of_libraries(build: &Build<'_>) -> Result<BTreeMap<String, Exports>> {
    let mut libraries = BTreeMap::new();
    for (name, path) in build.project.artifacts.iter().zip(build.artifacts()) {
        if name.ends_with(".so") {
            libraries.insert(name.to_string(), exports::of(&path)?);
        }
    }
    Ok(libraries)
}

fn rebuild_after_edit(build: &Build<'_>) -> Result<Time> {
    edit(build)?;
    let time = build.update("rebuild")?;
    let artifact = &build.artifacts()[0];
    let bytes = fs::read(artifact)?;
    let has_edit = bytes.windows(MARKER.len()).any(|window| window == MARKER.as_bytes());
    ensure!(has_edit, "{} lacks the edit", artifact.display());
    Ok(time)
}

/// Adds a statement that no optimizer may remove, and that changes nothing for a test.
fn edit(build: &Build<'_>) -> Result<()> {
    let statement = match build.project.build_system {
        BuildSystem::Cargo => format!("std::hint::black_box({MARKER:?});"),
        _ => format!("{{ const char *volatile marker = {MARKER:?}; (void)marker; }}"),
    };
    let Edit { file, after } = build.project.edit;
    project::replace_once(&build.source_dir().join(file), after, &format!("{after}\n{statement}"))
}

/// Each copy is named by the artifact's index.
fn copy_artifacts(build: &Build<'_>) -> Result<TempDir> {
    let copies = project::scratch_dir()?;
    for (index, artifact) in build.artifacts().iter().enumerate() {
        fs::copy(artifact, copies.path().join(index.to_string()))?;
    }
    Ok(copies)
}

/// The clean build is in the same folder, because its path can be in the artifacts.
fn compare_with_clean_build(build: &Build<'_>, rebuilt: &Path) -> Result<()> {
    build.start_over()?;
    edit(build)?;
    build.cold()?;
    for (index, artifact) in build.artifacts().iter().enumerate() {
        compare::same_bytes(artifact, &rebuilt.join(index.to_string()))
            .with_context(|| format!("the rebuild differs from {}", artifact.display()))?;
    }
    Ok(())
}
