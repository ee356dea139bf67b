//! Reads just enough of a piece of assembly to tell what it shares with the rest of its file.

use pareir_analysis::{ASSEMBLER_PREFIXES, ends_word};
use rustc_hash::FxHashSet;

/// Directives that give their first word a meaning.
const DEFINING: &[&[u8]] = &[
    b".comm",
    b".equ",
    b".equiv",
    b".eqv",
    b".lcomm",
    b".macro",
    b".set",
    b".thumb_set",
    b".weakref",
];

/// Directives that change what their first word refers to, even where it is global.
const REDIRECTING: &[&[u8]] = &[b".symver", b".weakref"];

#[derive(Default)]
pub(super) struct Assembly<'t> {
    pub(super) words: FxHashSet<&'t [u8]>,
    /// Labels, macros and other words that have their meaning only in this object file.
    pub(super) private_words: Vec<&'t [u8]>,
    /// The sections that it adds to.
    pub(super) sections: Vec<&'t [u8]>,
    /// A second copy would define something twice.
    pub(super) defines_words: bool,
    /// Another file's text can define any word.
    pub(super) includes_file: bool,
}

impl<'t> Assembly<'t> {
    pub(super) fn read(texts: impl Iterator<Item = &'t [u8]>) -> Self {
        let mut this = Self::default();
        let mut defined = Vec::new();
        let mut global = FxHashSet::default();
        let mut weak = Vec::new();
        for statement in texts.flat_map(|text| text.split(|byte| b"\n;".contains(byte))) {
            this.words.extend(words(statement));
            let (labels, directive, rest) = parse_statement(statement);
            defined.extend(labels);
            let subject = words(rest).next();
            if REDIRECTING.contains(&directive) {
                this.private_words.extend(subject);
            }
            match directive {
                b".globl" | b".global" => global.extend(words(rest)),
                b".weak" => weak.extend(words(rest)),
                b".section" | b".pushsection" => this.sections.extend(section_name(rest)),
                b".include" => this.includes_file = true,
                _ if DEFINING.contains(&directive) => defined.extend(subject),
                _ if rest.starts_with(b"=") => defined.push(directive),
                _ => {}
            }
        }
        // A numbered label can be defined again and again.
        defined.retain(|word| word.first().is_some_and(|first| !first.is_ascii_digit()));
        this.defines_words = !defined.is_empty();

        // `.weak` exports a definition, but weakens only this file's references to anything else.
        let is_defined = FxHashSet::from_iter(defined.iter().copied());
        let (exported, weakened): (Vec<_>, Vec<_>) =
            weak.into_iter().partition(|word| is_defined.contains(word));
        global.extend(exported);
        this.private_words.extend(weakened);
        this.private_words.extend(defined.into_iter().filter(|word| !global.contains(word)));
        this
    }

    /// Whether the assembly may mention the symbol `name`.
    pub(super) fn may_name(&self, name: &[u8]) -> bool {
        ASSEMBLER_PREFIXES.iter().any(|prefix| {
            let spelling = [prefix, name.strip_prefix(b"\x01").unwrap_or(name)].concat();
            words(&spelling).all(|word| self.words.contains(word))
        })
    }
}

/// What the name of a symbol can start with, if the assembler's name starts with `word`.
pub(super) fn without_prefix(word: &[u8]) -> impl Iterator<Item = &[u8]> {
    ASSEMBLER_PREFIXES.iter().filter_map(move |prefix| word.strip_prefix(*prefix))
}

pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(ends_word).filter(|word| !word.is_empty())
}

/// The labels of a statement, its directive or mnemonic, and the text after that.
fn parse_statement(statement: &[u8]) -> (Vec<&[u8]>, &[u8], &[u8]) {
    let mut labels = Vec::new();
    let mut rest = statement.trim_ascii_start();
    loop {
        let is_in_token = |&&byte: &&u8| !ends_word(&byte) || b"$\"".contains(&byte);
        let (token, after) = rest.split_at(rest.iter().take_while(is_in_token).count());
        let after = after.trim_ascii_start();
        let Some(after_label) = after.strip_prefix(b":") else { return (labels, token, after) };
        labels.extend(words(token));
        rest = after_label.trim_ascii_start();
    }
}

fn section_name(operands: &[u8]) -> Option<&[u8]> {
    operands.split(|byte| b"\", \t".contains(byte)).find(|name| !name.is_empty())
}
