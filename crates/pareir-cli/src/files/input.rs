//! Loads a module from a file or from standard input.

use std::fs::{self, File};
use std::io::{self, Read};
use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::{Context, Result};
use pareir::Session;
use pareir::unstable::{expect_no_edits, load_in_parts};

use super::mapped::MappedFile;
use crate::arguments::Source;
use crate::ui::progress::ProgressLine;

/// Starts a session for a command that runs once. The session is never dropped, since the system
/// reclaims its memory much faster.
pub(crate) fn load(source: &Source) -> Result<(ManuallyDrop<Session>, ProgressLine)> {
    let mut session = ManuallyDrop::new(Session::with_threads(source.thread_count())?);
    expect_no_edits(&mut session);
    let progress = load_into(&mut session, &source.input)?;
    Ok((session, progress))
}

pub(crate) fn load_into(session: &mut Session, path: &Path) -> Result<ProgressLine> {
    let progress = ProgressLine::follow(session);
    if path != "-" && path.is_file() {
        let name = path.display().to_string();
        let file = File::open(path).and_then(|file| MappedFile::new(file, &name));
        let file = file.with_context(|| format!("cannot read {name}"))?;
        let outcome = load_in_parts(session, &name, file.bytes(), &|part| file.give_back(part));
        // A change explains any other error, so it comes first.
        file.check_unchanged()?;
        outcome?;
    } else {
        load_copy(session, path)?;
    }
    Ok(progress)
}

/// Loads what cannot be mapped: a stream, or a file that a build may write again at any moment.
pub(crate) fn load_copy(session: &mut Session, path: &Path) -> Result<()> {
    let input = Input::read(path)?;
    Ok(session.load(&input.name, &input.bytes)?)
}

pub(crate) struct Input {
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
}

impl Input {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let is_stdin = path == "-";
        let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
        let bytes = if is_stdin { read_stdin() } else { fs::read(path) };
        let bytes = bytes.with_context(|| format!("cannot read {name}"))?;
        Ok(Self { name, bytes })
    }
}

fn read_stdin() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}
