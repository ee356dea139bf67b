//! What `pareir explain` says about one address.

use std::path::Path;

use pareir_origins::{Frame, demangle};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Answer {
    /// As in the program's file. For a return address, it is that of the call.
    pub address: u64,
    /// Demangled. There are several if the linker has folded them.
    pub symbols: Vec<String>,
    pub offset: u64,
    /// How many places in the source the code serves.
    pub copies: usize,
    /// Those of them that the callers leave possible.
    pub sources: Vec<Source>,
}

#[derive(Debug, Serialize)]
pub struct Source {
    /// The innermost first, and then the functions that it was inlined in.
    pub frames: Vec<SourceFrame>,
    /// For a question about a whole shared function, all its lines in the outermost frame.
    pub lines: Vec<u32>,
}

#[derive(Debug, Serialize)]
pub struct SourceFrame {
    pub function: String,
    /// Empty if it is not known, as the numbers are zero.
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Source {
    pub(super) fn new(chain: &[Frame<'_>]) -> Self {
        let frame = |frame: &Frame<'_>| SourceFrame {
            function: demangle(frame.function),
            file: path_of(frame),
            line: frame.line,
            column: frame.column,
        };
        Self { frames: chain.iter().map(frame).collect(), lines: Vec::new() }
    }
}

pub(super) fn path_of(frame: &Frame<'_>) -> String {
    Path::new(frame.directory).join(frame.file).display().to_string()
}
