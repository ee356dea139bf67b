//! Finds out whether a call wants something that the driver makes itself, but not under `-###`.

use std::{env, fs};

use bstr::ByteSlice;

use crate::command::ToolCommand;

/// How the options start that ask for a compilation database, resource usage or a reproducer.
const OPTION_STARTS: [&str; 4] =
    ["-MJ", "-gen-cdb-fragment-path", "-fproc-stat-report", "-gen-reproducer"];

const VERBOSE_OPTIONS: [&str; 2] = ["-v", "--verbose"];

const VARIABLES: [&str; 3] =
    ["CC_PRINT_OPTIONS", "CC_PRINT_PROC_STAT", "FORCE_CLANG_DIAGNOSTICS_CRASH"];

/// Response files can name each other, also in a cycle.
const DEEPEST_RESPONSE_FILE: usize = 8;

/// May say yes to the value of another option, which only costs time.
pub(super) fn are_asked_for(call: &ToolCommand) -> bool {
    VARIABLES.iter().any(|variable| env::var_os(variable).is_some())
        || call.arguments.iter().any(|word| asks(word.as_encoded_bytes(), 0))
}

fn asks(word: &[u8], depth: usize) -> bool {
    if let Some(file) = word.strip_prefix(b"@").or_else(|| word.strip_prefix(b"--config=")) {
        return depth < DEEPEST_RESPONSE_FILE && file_asks(file, depth + 1);
    }
    let word =
        word.strip_prefix(b"/clang:").or_else(|| word.strip_prefix(b"-clang:")).unwrap_or(word);
    VERBOSE_OPTIONS.iter().any(|option| word == option.as_bytes())
        || OPTION_STARTS.iter().any(|start| word.starts_with_str(start))
}

fn file_asks(name: &[u8], depth: usize) -> bool {
    // Opening a named pipe would block.
    let path = name.to_path().ok().filter(|path| path.is_file());
    let content = path.and_then(|path| fs::read(path).ok()).unwrap_or_default();
    let is_separator = |byte: &u8| byte.is_ascii_whitespace() || b"\"'".contains(byte);
    content.split(is_separator).any(|word| asks(word, depth))
}

#[cfg(test)]
mod tests {
    use super::are_asked_for;
    use crate::command::command;

    #[test]
    fn an_option_counts_in_a_response_file_too() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("flags");
        let call = command(&format!("clang @{} a.c", file.display()));

        std::fs::write(&file, format!("-MD -version @{}", file.display())).unwrap();
        assert!(!are_asked_for(&call));
        std::fs::write(&file, "-c\n\"-MJ\" a.json").unwrap();
        assert!(are_asked_for(&call));
    }
}
