//! The names in module assembly, found without an assembler.

use pareir_ir::{Context, Module};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub(crate) struct AssemblyNames<'cx> {
    words: FxHashSet<&'cx [u8]>,
    /// The operands of `.globl` and `.weak`.
    global: FxHashSet<&'cx [u8]>,
    /// Labels, and the names that are given a value.
    defined: FxHashSet<&'cx [u8]>,
    /// Each `.symver`: a symbol, and its name with a version.
    pub(crate) versions: Vec<(&'cx [u8], &'cx [u8])>,
}

impl<'cx> AssemblyNames<'cx> {
    pub(crate) fn of(cx: &'cx Context, module: &Module) -> Self {
        let mut names = Self::default();
        for line in module.assembly_lines() {
            for statement in cx[line].split(|byte| b";\n".contains(byte)) {
                names.words.extend(words(statement));
                names.read_statement(statement);
            }
        }
        names
    }

    fn read_statement(&mut self, mut statement: &'cx [u8]) {
        while let Some(end) = statement.iter().position(|byte| b":=".contains(byte))
            && let [name] = *words(&statement[..end]).collect::<Vec<_>>()
        {
            self.defined.insert(name);
            statement = &statement[end + 1..];
        }
        let mut operands = words(statement);
        match operands.next() {
            Some(b".globl" | b".global" | b".weak") => self.global.extend(operands),
            Some(b".set" | b".equ" | b".equiv" | b".thumb_set") => {
                self.defined.extend(operands.next());
            }
            Some(b".symver") => {
                let versioned = statement.split(|&byte| byte == b',').nth(1);
                self.versions.extend(operands.next().zip(versioned.map(<[u8]>::trim_ascii)));
            }
            _ => {}
        }
    }

    /// Whether the assembly may refer to the symbol that IR calls `name`.
    pub(crate) fn mentions(&self, name: &[u8]) -> bool {
        !self.words.is_empty() && self.words.contains(name.strip_prefix(b"\x01").unwrap_or(name))
    }

    pub(crate) fn defines_global(&self, name: &[u8]) -> bool {
        self.defined.contains(name) && self.global.contains(name)
    }

    /// Whether the assembly can define symbols that [`Self::defines_global`] misses.
    pub(crate) fn has_macros(&self) -> bool {
        [&b".macro"[..], b".irp", b".include"].iter().any(|word| self.words.contains(word))
    }
}

/// A `$` can be part of a name, and before a name it marks an immediate operand on x86.
fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_in_name =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte) || *byte > 127;
    let words = text.split(move |byte| !is_in_name(byte));
    words.map(|word| word.strip_prefix(b"$").unwrap_or(word)).filter(|word| !word.is_empty())
}
