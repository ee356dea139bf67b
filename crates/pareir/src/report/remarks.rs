//! Optimization remarks.

use std::borrow::Cow;
use std::fmt::{self, Write};

use pareir_ir::{Context, GlobalId, Location, Metadata, Module, Nodes};
use pareir_passes::ModuleRemark;

use crate::edit::OwnRemark;

/// Something that a pass did or declined to do.
///
/// It displays as one document of LLVM's YAML remarks, so a file of them is each in turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    passed: bool,
    pass: &'static str,
    name: Cow<'static, str>,
    reason: Cow<'static, str>,
    function: String,
    location: Option<SourceLocation>,
    callee: Option<String>,
    bytes: Option<u32>,
}

/// A place in the source that the module was compiled from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLocation {
    /// As the debug information spells it.
    pub file: String,
    /// Counts from 1. Code that serves several lines has line 0.
    pub line: u32,
    /// Counts from 1, or is 0 if unknown.
    pub column: u32,
}

impl SourceLocation {
    pub(crate) fn read(cx: &Context, nodes: &Nodes, metadata: Metadata) -> Option<Self> {
        let location = Location::read(cx, nodes, metadata)?;
        let file = cx.text(location.file_name(cx, nodes)?).into_owned();
        Some(Self { file, line: location.line, column: location.column })
    }
}

impl Remark {
    pub(crate) fn new(
        cx: &Context,
        nodes: &Nodes,
        pass: &'static str,
        made: &ModuleRemark,
    ) -> Self {
        Self {
            passed: made.remark.passed,
            pass,
            name: made.remark.name.into(),
            reason: made.remark.reason.into(),
            function: made.symbol.text(cx).into_owned(),
            location: made.location.and_then(|location| SourceLocation::read(cx, nodes, location)),
            callee: made.callee.map(|callee| callee.text(cx).into_owned()),
            bytes: made.bytes,
        }
    }

    /// `made` is about the symbol `id`.
    pub(crate) fn of_own_pass(
        cx: &Context,
        module: &Module,
        id: GlobalId,
        pass: &'static str,
        made: &OwnRemark,
    ) -> Self {
        let symbol = &module.globals[id];
        let location =
            made.location.and_then(|slot| symbol.definition()?.bindings.metadata.get(slot));
        Self {
            passed: made.is_passed,
            pass,
            name: cx.text(made.name).into_owned().into(),
            reason: cx.text(made.reason).into_owned().into(),
            function: symbol.label.text(cx).into_owned(),
            location: location.and_then(|&node| SourceLocation::read(cx, &module.nodes, node)),
            callee: None,
            bytes: None,
        }
    }

    /// Whether the pass changed the code.
    pub fn is_passed(&self) -> bool {
        self.passed
    }

    /// Whether the pass saw a chance and left it.
    pub fn is_missed(&self) -> bool {
        !self.passed
    }

    /// The name of the pass.
    pub fn pass(&self) -> &str {
        self.pass
    }

    /// A short identifier for this kind of remark.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The explanation, for people.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The name of the function, without the `@`.
    pub fn function(&self) -> &str {
        &self.function
    }

    /// Where in the source, if the module has debug information.
    pub fn location(&self) -> Option<&SourceLocation> {
        self.location.as_ref()
    }

    /// For a region that was outlined, the function that now holds it.
    pub fn callee(&self) -> Option<&str> {
        self.callee.as_deref()
    }

    /// An estimate of the bytes that were saved, or of the most that a missed chance was worth.
    pub fn estimated_bytes(&self) -> Option<u64> {
        self.bytes.map(u64::from)
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "--- !{}", if self.passed { "Passed" } else { "Missed" })?;
        writeln!(f, "Pass:            {}", Word(self.pass))?;
        writeln!(f, "Name:            {}", Word(&self.name))?;
        if let Some(SourceLocation { file, line, column }) = &self.location {
            let file = Quoted(file);
            writeln!(f, "DebugLoc:        {{ File: {file}, Line: {line}, Column: {column} }}")?;
        }
        writeln!(f, "Function:        {}", Quoted(&self.function))?;
        writeln!(f, "Args:\n  - String:          {}", Quoted(&self.reason))?;
        if let Some(callee) = &self.callee {
            writeln!(f, "  - Callee:          {}", Quoted(callee))?;
        }
        if let Some(bytes) = self.bytes {
            writeln!(f, "  - EstimatedBytes:  '{bytes}'")?;
        }
        writeln!(f, "...")
    }
}

/// A name, which is quoted only if a user's pass has put more than a word in it.
struct Word<'a>(&'a str);

impl fmt::Display for Word<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = self.0.starts_with(|first: char| first.is_ascii_alphabetic())
            && self.0.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if is_plain { f.write_str(self.0) } else { Quoted(self.0).fmt(f) }
    }
}

/// A YAML string. LLVM's reader strips single quotes only, so double ones are the last resort.
struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let needs_escape = |c: char| {
            c.is_control()
                || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
        };
        if !self.0.contains(needs_escape) {
            return write!(f, "'{}'", self.0.replace('\'', "''"));
        }
        f.write_char('"')?;
        for c in self.0.chars() {
            if needs_escape(c) || c == '"' || c == '\\' {
                write!(f, "\\u{:04X}", u32::from(c))?;
            } else {
                f.write_char(c)?;
            }
        }
        f.write_char('"')
    }
}

#[cfg(test)]
mod tests {
    use super::Quoted;

    #[test]
    fn what_would_stop_llvms_reader_is_escaped() {
        assert_eq!(Quoted("it's é").to_string(), "'it''s é'");
        assert_eq!(Quoted("a\u{feff}\"\n").to_string(), r#""a\uFEFF\u0022\u000A""#);
    }
}
