//! Loads a module from a file or from standard input.

use std::fs::{self, File};
use std::io::{self, Read};
use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::{Context, Result};
use memmap2::Mmap;
use pareir::Session;

use crate::arguments::Source;
use crate::ui::progress::ProgressLine;

/// Starts a session for a command that runs once. The session is never dropped, since the system
/// reclaims its memory much faster.
pub(crate) fn load(source: &Source) -> Result<(ManuallyDrop<Session>, ProgressLine)> {
    let input = Input::open(&source.input)?;
    let mut session = ManuallyDrop::new(Session::with_threads(source.thread_count())?);
    let progress = ProgressLine::follow(&mut session);
    session.load(&input.name, input.bytes())?;
    Ok((session, progress))
}

/// Loads a file that a build may write again at any moment, which a memory map would not survive.
pub(crate) fn load_copy(session: &mut Session, path: &Path) -> Result<()> {
    let name = path.display().to_string();
    let bytes = fs::read(path).with_context(|| format!("cannot read {name}"))?;
    Ok(session.load(&name, &bytes)?)
}

pub(crate) struct Input {
    pub(crate) name: String,
    content: Content,
}

enum Content {
    Mapped(Mmap),
    Read(Vec<u8>),
}

impl Input {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let is_stdin = path == "-";
        let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
        let content = if is_stdin {
            Content::read(io::stdin())
        } else {
            File::open(path).and_then(Content::of_file)
        };
        let content = content.with_context(|| format!("cannot read {name}"))?;
        Ok(Self { name, content })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Mapped(map) => map,
            Content::Read(bytes) => bytes,
        }
    }
}

impl Content {
    fn of_file(file: File) -> io::Result<Self> {
        if !file.metadata()?.is_file() {
            return Self::read(file);
        }
        // SAFETY: like any compiler that maps its input, this trusts that the file is not changed
        // while it is read. The map is gone before any output is written.
        unsafe { Mmap::map(&file) }.map(Self::Mapped)
    }

    fn read(mut stream: impl Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes)?;
        Ok(Self::Read(bytes))
    }
}
