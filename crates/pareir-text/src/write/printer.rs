//! The buffer that every part of the writer prints into.

use std::ops::{Deref, DerefMut};

use pareir_ir::{Context, GlobalId, Label, Module, Name};
use rustc_hash::FxHashMap;

use super::body::CurrentFunction;
use super::templates::Hole;
use crate::lexer::is_name_byte;
use crate::scope::GroupNumbers;

/// Prints what needs no module: names, numbers and types.
pub(super) struct Text<'a> {
    pub(super) cx: &'a Context,
    pub(super) bytes: Vec<u8>,
}

pub(super) struct Printer<'a> {
    text: Text<'a>,
    pub(super) module: &'a Module,
    pub(super) groups: &'a GroupNumbers,
    pub(super) function: Option<&'a CurrentFunction<'a>>,
    /// Whether debug information is being printed, which alone may still mention an erased symbol.
    pub(super) in_debug_information: bool,
    /// How each function's address-taken blocks are spelled, for the functions met so far.
    pub(super) block_labels: FxHashMap<GlobalId, FxHashMap<Label, Vec<u8>>>,
    /// The holes so far, while a template is being made.
    pub(super) holes: Option<Vec<Hole>>,
}

impl<'a> Deref for Printer<'a> {
    type Target = Text<'a>;

    fn deref(&self) -> &Text<'a> {
        &self.text
    }
}

impl DerefMut for Printer<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.text
    }
}

impl<'a> Printer<'a> {
    pub(super) fn new(
        cx: &'a Context,
        module: &'a Module,
        groups: &'a GroupNumbers,
        bytes: Vec<u8>,
    ) -> Self {
        let block_labels = FxHashMap::default();
        Self {
            text: Text { cx, bytes },
            module,
            groups,
            function: None,
            in_debug_information: false,
            block_labels,
            holes: None,
        }
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.text.bytes
    }

    /// Prints with `function` as the one whose values and slots are meant.
    pub(super) fn inside<T>(
        &mut self,
        function: &CurrentFunction,
        print: impl FnOnce(&mut Printer) -> T,
    ) -> T {
        let mut inner = Printer {
            function: Some(function),
            block_labels: std::mem::take(&mut self.block_labels),
            ..Printer::new(self.cx, self.module, self.groups, std::mem::take(&mut self.bytes))
        };
        let answer = print(&mut inner);
        self.bytes = inner.text.bytes;
        self.block_labels = inner.block_labels;
        answer
    }

    /// Prints something that only describes the program.
    pub(super) fn describing(&mut self, print: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.in_debug_information, true);
        print(self);
        self.in_debug_information = outer;
    }

    #[inline]
    pub(super) fn list<Item>(
        &mut self,
        items: impl IntoIterator<Item = Item>,
        mut print: impl FnMut(&mut Self, Item),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            self.put_if(index > 0, ", ");
            print(self, item);
        }
    }
}

impl Text<'_> {
    #[inline(always)]
    pub(super) fn put(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    pub(super) fn put_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.put(text);
        }
    }

    /// A word and a space, if there is a word.
    #[inline]
    pub(super) fn word(&mut self, word: Option<&str>) {
        if let Some(word) = word {
            self.put(word);
            self.put(" ");
        }
    }

    #[inline]
    pub(super) fn int(&mut self, value: impl itoa::Integer) {
        self.put(itoa::Buffer::new().format(value));
    }

    #[inline]
    pub(super) fn numbered(&mut self, prefix: &str, value: impl itoa::Integer) {
        self.put(prefix);
        self.int(value);
    }

    pub(super) fn raw(&mut self, name: Name) {
        self.bytes.extend_from_slice(&self.cx[name]);
    }

    pub(super) fn string(&mut self, name: Name) {
        self.quoted(&self.cx[name]);
    }

    pub(super) fn quoted(&mut self, bytes: &[u8]) {
        self.put("\"");
        self.escaped(bytes, |byte| {
            (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\')
        });
        self.put("\"");
    }

    #[inline]
    pub(super) fn escaped(&mut self, bytes: &[u8], is_plain: impl Fn(u8) -> bool) {
        if all(bytes, &is_plain) {
            return self.bytes.extend_from_slice(bytes);
        }
        let hex = |digit: u8| b"0123456789ABCDEF"[usize::from(digit)];
        for &byte in bytes {
            if is_plain(byte) {
                self.bytes.push(byte)
            } else {
                self.bytes.extend([b'\\', hex(byte >> 4), hex(byte & 15)])
            }
        }
    }

    /// A name after its sigil, in quotes if it needs them.
    #[inline]
    pub(super) fn identifier(&mut self, name: &[u8]) {
        if name.first().is_some_and(|first| !first.is_ascii_digit()) && all(name, is_name_byte) {
            self.bytes.extend_from_slice(name);
        } else {
            self.quoted(name);
        }
    }

    #[inline]
    pub(super) fn label(&mut self, sigil: &str, label: Label) {
        self.put(sigil);
        match label {
            Label::Name(name) => self.identifier(&self.cx[name]),
            Label::Number(number) => self.int(number),
        }
    }
}

/// Whether all bytes pass `test`. It has no early exit, which lets the compiler test many bytes at
/// once.
#[inline]
fn all(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    bytes.iter().fold(true, |all, &byte| all & test(byte))
}
