//! Finds the symbols that a linker script places by their names.
//!
//! LLVM gives each symbol a section such as `.text.erase`, and a script can send that one to RAM.
//! Code that `erase` shared with other functions would get another name, and stay in flash.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use globset::{Glob, GlobSet, GlobSetBuilder};
use indexmap::IndexSet;
use object::FileKind;

use super::{LinkJob, scratch};

/// What LLVM puts before a symbol's name to name its section.
const SECTION_PREFIXES: &[&str] = &[
    ".text.",
    ".text.hot.",
    ".text.unlikely.",
    ".text.startup.",
    ".rodata.",
    ".srodata.",
    ".data.",
    ".data.rel.ro.",
    ".sdata.",
    ".bss.",
    ".sbss.",
];

/// Stands for the names of new functions, which no script knows.
const UNKNOWN_NAME: &str = "\u{1}";

/// Where the scripts of a link send the sections of LLVM's objects.
#[derive(Debug, Default)]
pub struct Placement {
    rules: Vec<Rule>,
    /// The patterns of `rules`, in the same order.
    patterns: GlobSet,
    /// For each of [`SECTION_PREFIXES`], the output section of a name that no rule mentions.
    usual_sections: Vec<Option<usize>>,
    has_regions: bool,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Script {
    /// As the command or another script has it.
    pub(super) name: String,
    pub(super) path: String,
}

#[derive(Debug, PartialEq, Hash)]
struct Rule {
    pattern: String,
    output_section: usize,
}

impl Placement {
    /// `files_read` may have anything else among the scripts.
    pub(super) fn read(job: &LinkJob, files_read: &[String]) -> Result<Self> {
        let mut scripts = String::new();
        for file in files_read.iter().filter(|file| may_be_script(Path::new(file))) {
            scripts.push_str(&String::from_utf8_lossy(&scratch::read(file)?));
            // The file's last rule and the next file's first are not in one output section.
            scripts.push_str("\n{}\n");
        }
        Self::parse(&scripts, &format!("{}.lto.o", job.output()))
    }

    fn parse(scripts: &str, object_name: &str) -> Result<Self> {
        let mut rules = Vec::new();
        let mut patterns = GlobSetBuilder::new();
        let tokens = tokens(scripts);
        let has_regions = tokens.contains(&"MEMORY");
        for rule in rules_for(&tokens, object_name) {
            if let Ok(glob) = Glob::new(&rule.pattern) {
                patterns.add(glob);
                rules.push(rule);
            }
        }
        let mut placement =
            Self { rules, patterns: patterns.build()?, usual_sections: Vec::new(), has_regions };
        placement.usual_sections = placement.output_sections(UNKNOWN_NAME).collect();
        Ok(placement)
    }

    /// Whether the symbol `name` may end up elsewhere than one with any other name.
    pub fn is_placed_by_name(&self, name: &str) -> bool {
        !self.rules.is_empty()
            && !self.output_sections(name).eq(self.usual_sections.iter().copied())
    }

    /// Whether a script divides memory into regions, such as flash and RAM.
    pub(super) fn has_regions(&self) -> bool {
        self.has_regions
    }

    /// The first rule that matches a section decides.
    fn output_sections(&self, name: &str) -> impl Iterator<Item = Option<usize>> {
        SECTION_PREFIXES.iter().map(move |prefix| {
            let first_match = self.patterns.matches(format!("{prefix}{name}")).into_iter().min()?;
            Some(self.rules[first_match].output_section)
        })
    }
}

impl LinkJob {
    /// The scripts that `-T` names, and those that they include.
    pub(super) fn scripts(&self) -> Vec<Script> {
        let words = self.arguments.iter().flat_map(|argument| &argument.words);
        let joined = words.filter_map(|word| word.strip_prefix("-T"));
        let names = self.values(&["T", "script"]).chain(joined);
        let mut scripts =
            IndexSet::<Script>::from_iter(names.filter_map(|name| self.find_script(name)));
        let mut next = 0;
        while let Some(script) = scripts.get_index(next) {
            let text = fs::read(&script.path).unwrap_or_default();
            let text = String::from_utf8_lossy(&text);
            let tokens = tokens(&text);
            let included = tokens.windows(2).filter(|pair| pair[0] == "INCLUDE");
            scripts.extend(included.filter_map(|pair| self.find_script(pair[1])));
            next += 1;
        }
        scripts.into_iter().collect()
    }

    fn find_script(&self, name: &str) -> Option<Script> {
        let path = if Path::new(name).is_file() { name.into() } else { self.search(name)? };
        Some(Script { name: name.to_owned(), path: path.display().to_string() })
    }
}

impl Hash for Placement {
    fn hash<State: Hasher>(&self, state: &mut State) {
        self.rules.hash(state);
    }
}

fn may_be_script(path: &Path) -> bool {
    let mut start = Vec::new();
    let is_read = path.is_file()
        && File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok();
    is_read && FileKind::parse(&start[..]).is_err() && !start.contains(&0)
}

/// The words and brackets of a script, without its comments.
pub(super) fn tokens(script: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = script.trim_start();
    while let Some(first) = rest.chars().next() {
        if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/").map_or("", |(_, after)| after);
        } else if first == '#' {
            rest = rest.split_once('\n').map_or("", |(_, after)| after);
        } else if first == '"' {
            let (word, after) = rest[1..].split_once('"').unwrap_or((&rest[1..], ""));
            tokens.push(word);
            rest = after;
        } else {
            let ends_word = |letter: char| letter.is_whitespace() || "(){};,".contains(letter);
            let length = rest.find(ends_word).unwrap_or(rest.len()).max(first.len_utf8());
            tokens.push(&rest[..length]);
            rest = &rest[length..];
        }
        rest = rest.trim_start();
    }
    tokens
}

/// The section patterns, as in `KEEP(*(SORT(.text.a*) .text.b))`, that apply to the object.
fn rules_for(tokens: &[&str], object_name: &str) -> Vec<Rule> {
    let mut rules = Vec::new();
    let mut output_section = 0;
    // The word before each open bracket.
    let mut openers: Vec<&str> = Vec::new();
    for (position, &token) in tokens.iter().enumerate() {
        match token {
            "{" | "}" => output_section += 1,
            "(" => openers.push(position.checked_sub(1).map_or("", |before| tokens[before])),
            ")" => _ = openers.pop(),
            _ if tokens.get(position + 1) == Some(&"(") => {}
            _ if applies_to(&openers, object_name) => {
                rules.push(Rule { pattern: token.to_owned(), output_section });
            }
            _ => {}
        }
    }
    rules
}

/// Whether a word inside the brackets of `openers` is a pattern for the object's sections.
fn applies_to(openers: &[&str], object_name: &str) -> bool {
    let is_keyword =
        |word: &str| word.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    if openers.iter().any(|&opener| matches!(opener, "EXCLUDE_FILE" | "INPUT_SECTION_FLAGS")) {
        return false;
    }
    match openers.iter().rfind(|opener| !is_keyword(opener)) {
        None => false,
        // The second stands for a sorted pattern of files, as in `SORT(*)(.text)`.
        Some(&("*" | ")")) => true,
        Some(files) => {
            let files = Glob::new(files).and_then(|glob| GlobSet::new([glob]));
            files.is_ok_and(|files| files.is_match(object_name))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Placement;

    #[test]
    fn only_a_name_that_changes_the_output_section_counts() {
        let script = r#"
            SECTIONS {
              .ram : ALIGN(4 * 2) {
                *flash.o(.text*)  /* *(.text.comment) */
                KEEP(*(SORT(.text.isr_*), ".text.erase"))
                *.o(EXCLUDE_FILE(*) .rodata.table)
                *crt.o(.text.other_file)
              } > RAM
              .text : { *(.text.first) *(.text .text.*) *(.rodata*) }
              .late : { *(.text.too_late) }
            }"#;
        let placement = Placement::parse(script, "image.lto.o").unwrap();
        for name in ["erase", "isr_uart", "table"] {
            assert!(placement.is_placed_by_name(name), "{name}");
        }
        for name in ["main", "first", "comment", "other_file", "too_late", "erase2"] {
            assert!(!placement.is_placed_by_name(name), "{name}");
        }
    }
}
