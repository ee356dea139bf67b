//! One argument of lld, whichever way it is spelled.

use std::fs;

/// Options whose value may be the next word. Only those matter that pareir looks at, or whose value
/// could be taken for an input.
const TAKES_VALUE: &[&str] = &[
    "o",
    "output",
    "m",
    "l",
    "library",
    "L",
    "library-path",
    "b",
    "format",
    "flavor",
    "z",
    "T",
    "script",
    "Map",
    "soname",
    "h",
    "dependency-file",
    "exclude-libs",
    "mllvm",
    "plugin",
    "plugin-opt",
    "load-pass-plugin",
    "lto-sample-profile",
    "opt-remarks-filename",
    "opt-remarks-passes",
    "opt-remarks-format",
    "opt-remarks-hotness-threshold",
    "remap-inputs",
    "remap-inputs-file",
    "reproduce",
    "retain-symbols-file",
    "oformat",
    "unresolved-symbols",
    "version-script",
    "why-extract",
];

/// Settings of LLVM whose option does not start with `--lto-`.
const LLVM_PREFIXES: &[&str] = &["mllvm=", "opt-remarks-", "disable-verify", "load-pass-plugin="];

/// A response file that names itself is left for lld to refuse.
const MOST_NESTED_FILES: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Argument {
    /// As they were written.
    pub(super) words: Vec<String>,
    pub(super) kind: Kind,
    /// For an option, `name` or `name=value`, with no dash before it.
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Input,
    LinkerOption,
    /// An option for LLVM. `--lto-O2` and `-plugin-opt=O2` are both called `O2`.
    LlvmSetting,
}

impl Argument {
    pub(super) fn name(&self) -> &str {
        self.text.split_once('=').map_or(&self.text, |(name, _)| name)
    }

    pub(super) fn value(&self) -> Option<&str> {
        self.text.split_once('=').map(|(_, value)| value)
    }

    pub(super) fn is_option(&self, names: &[&str]) -> bool {
        self.kind != Kind::Input && names.contains(&self.name())
    }

    fn option(words: Vec<String>, text: &str) -> Self {
        let (kind, text) = if let Some(flag) = text.strip_prefix("plugin-opt=-") {
            (Kind::LlvmSetting, format!("mllvm=-{flag}"))
        } else if let Some(setting) = text.strip_prefix("plugin-opt=") {
            (Kind::LlvmSetting, setting.strip_prefix("lto-").unwrap_or(setting).to_owned())
        } else if let Some(setting) = text.strip_prefix("lto-") {
            (Kind::LlvmSetting, setting.to_owned())
        } else if let Some(setting) = text.strip_prefix("no-lto-") {
            (Kind::LlvmSetting, format!("no-{setting}"))
        } else if LLVM_PREFIXES.iter().any(|prefix| text.starts_with(prefix)) {
            (Kind::LlvmSetting, text.to_owned())
        } else {
            (Kind::LinkerOption, text.to_owned())
        };
        Self { words, kind, text }
    }
}

/// Reads `words`, and the response files that they name.
pub(super) fn parse(words: impl IntoIterator<Item = String>) -> Vec<Argument> {
    let mut words = expand_response_files(words).into_iter();
    let mut arguments = Vec::new();
    while let Some(word) = words.next() {
        let Some(undashed) = word.strip_prefix("--").or_else(|| word.strip_prefix('-')) else {
            arguments.push(Argument { text: word.clone(), words: vec![word], kind: Kind::Input });
            continue;
        };
        let mut text = undashed.to_owned();
        let mut spelling = vec![word.clone()];
        if takes_value(undashed) {
            let value = words.next();
            text = format!("{undashed}={}", value.as_deref().unwrap_or_default());
            spelling.extend(value);
        } else if word.starts_with("-l") || word.starts_with("-L") {
            text.insert(1, '=');
        }
        arguments.push(Argument::option(spelling, &text));
    }
    arguments
}

/// Whether the word after `option`, which has no dashes, is its value.
pub(crate) fn takes_value(option: &str) -> bool {
    TAKES_VALUE.contains(&option)
}

/// Replaces each `@FILE` by the words of that file.
pub(crate) fn expand_response_files(words: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut expanded = Vec::new();
    for word in words {
        expand(word, 0, &mut expanded);
    }
    expanded
}

fn expand(word: String, depth: usize, expanded: &mut Vec<String>) {
    let file = word.strip_prefix('@').filter(|_| depth < MOST_NESTED_FILES);
    let content = file.and_then(|file| fs::read_to_string(file).ok());
    // To a shell a carriage return is part of a word, and to lld it is a space.
    match content.and_then(|content| shlex::split(&content.replace("\r\n", "\n"))) {
        Some(words) => words.into_iter().for_each(|word| expand(word, depth + 1, expanded)),
        None => expanded.push(word),
    }
}

#[cfg(test)]
mod tests {
    use super::{Kind, parse};

    fn read(line: &str) -> Vec<(Kind, String)> {
        let arguments = parse(line.split_whitespace().map(String::from));
        let words = Vec::from_iter(arguments.iter().flat_map(|argument| argument.words.clone()));
        assert!(line.contains('@') || words.join(" ") == line);
        arguments.into_iter().map(|argument| (argument.kind, argument.text)).collect()
    }

    #[test]
    fn all_spellings_of_an_option_read_alike() {
        for (spellings, kind, text) in [
            ("--lto-O3 -plugin-opt=O3 --plugin-opt O3", Kind::LlvmSetting, "O3"),
            ("-mllvm -a=1 --mllvm=-a=1 -plugin-opt=-a=1", Kind::LlvmSetting, "mllvm=-a=1"),
            ("--lto-partitions=2 -plugin-opt=lto-partitions=2", Kind::LlvmSetting, "partitions=2"),
            ("-Map x --Map=x -Map=x", Kind::LinkerOption, "Map=x"),
            ("-lz -l z", Kind::LinkerOption, "l=z"),
            ("a.o", Kind::Input, "a.o"),
        ] {
            for argument in read(spellings) {
                assert_eq!(argument, (kind, text.to_owned()), "{spellings}");
            }
        }
    }

    #[test]
    fn a_response_file_stands_for_its_words() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("words");
        std::fs::write(&file, "-o\r\n\"a b\"\r\nc.o\r\n").unwrap();
        let expected = [(Kind::LinkerOption, "o=a b".to_owned()), (Kind::Input, "c.o".to_owned())];
        assert_eq!(read(&format!("@{}", file.display())), expected);
    }
}
