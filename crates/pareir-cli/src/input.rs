//! Reads a file or standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use memmap2::Mmap;
use pareir::Session;

/// For a file that a build may write again at any moment, which a map would not survive.
pub(crate) fn load_copy(session: &mut Session, path: &Path) -> Result<()> {
    let name = path.display().to_string();
    Ok(session.load(&name, &std::fs::read(path).with_context(|| format!("cannot read {name}"))?)?)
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
        let (name, content) = if path == "-" {
            ("<stdin>".to_owned(), Content::read(io::stdin()))
        } else {
            (path.display().to_string(), File::open(path).and_then(Content::of_file))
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
