//! Reads what `clang -###` prints: a banner, the driver's diagnostics, and a line for each job.
//!
//! ```text
//! clang version 22.1.8
//! clang: warning: argument unused during compilation: '-s'
//!  "clang" "-cc1" "-D" "A=\"b c\"" "-o" "a.o" "-x" "c" "a.c"
//! ```

use std::ffi::OsString;

use bstr::{ByteSlice, ByteVec};

use crate::command::ToolCommand;

const JOB_START: &[u8] = b" \"";
const ERROR_MARK: &str = "error: ";
const DIAGNOSTIC_MARKS: [&str; 4] = [ERROR_MARK, "warning: ", "note: ", "remark: "];

/// How the lines start that only `-###` prints, apart from the one with the version.
const BANNER_STARTS: [&str; 8] = [
    "Target: ",
    "Thread model: ",
    "InstalledDir: ",
    "Build config: ",
    "Configuration file: ",
    "System configuration file directory: ",
    "User configuration file directory: ",
    " (in-process)",
];

#[derive(Debug, Default, PartialEq)]
pub(super) struct Answer {
    pub(super) jobs: Vec<ToolCommand>,
    pub(super) diagnostics: String,
    pub(super) has_error: bool,
    /// The driver said something that `diagnostics` lacks, or holds with other bytes.
    pub(super) has_other_text: bool,
}

impl Answer {
    /// `None` if a job is cut off.
    pub(super) fn parse(mut text: &[u8]) -> Option<Self> {
        let mut answer = Self::default();
        while !text.is_empty() {
            if text.starts_with(JOB_START) {
                answer.jobs.push(take_job(&mut text)?);
            } else {
                answer.add_line(take_line(&mut text));
            }
        }
        Some(answer)
    }

    fn add_line(&mut self, line: &[u8]) {
        // A warning can quote an argument that holds another mark, so the first one decides.
        let marks = DIAGNOSTIC_MARKS.iter().filter_map(|&mark| Some((line.find(mark)?, mark)));
        if let Some((_, mark)) = marks.min() {
            self.diagnostics.push_str(&line.to_str_lossy());
            self.diagnostics.push('\n');
            self.has_error |= mark == ERROR_MARK;
            self.has_other_text |= !line.is_utf8();
        } else {
            let is_banner = line.contains_str("clang version ")
                || BANNER_STARTS.iter().any(|start| line.starts_with_str(start));
            self.has_other_text |= !is_banner;
        }
    }
}

fn take_line<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let (line, rest) = text.split_once_str("\n").unwrap_or((text, &[]));
    *text = rest;
    line
}

fn take_job(text: &mut &[u8]) -> Option<ToolCommand> {
    let mut words = Vec::new();
    while let Some(rest) = text.strip_prefix(JOB_START) {
        *text = rest;
        words.push(take_quoted_word(text)?);
    }
    let rest_of_line = take_line(text);
    ToolCommand::from_words(words).filter(|_| rest_of_line.trim_ascii().is_empty())
}

/// A backslash escapes the next byte. Every other byte stands for itself, a newline too.
fn take_quoted_word(text: &mut &[u8]) -> Option<OsString> {
    let mut word = Vec::new();
    loop {
        match *text.split_off_first()? {
            b'"' => return word.into_os_string().ok(),
            b'\\' => word.push(*text.split_off_first()?),
            byte => word.push(byte),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Answer;
    use crate::command::{ToolCommand, command};

    #[test]
    fn jobs_and_diagnostics_are_told_from_the_banner() {
        let text = br#"clang version 22.1.8
Target: x86_64-pc-linux-gnu
clang: warning: argument unused during compilation: '-Lerror: '
 (in-process)
 "clang" "-cc1" "-D" "A=\"b c\""
 "ld" "a.o"
"#;
        let compile = ToolCommand::from_words(["clang", "-cc1", "-D", "A=\"b c\""]).unwrap();
        let expected = Answer {
            jobs: vec![compile, command("ld a.o")],
            diagnostics: "clang: warning: argument unused during compilation: '-Lerror: '\n".into(),
            has_error: false,
            has_other_text: false,
        };
        assert_eq!(Answer::parse(text), Some(expected));
    }

    #[test]
    #[cfg(unix)]
    fn a_word_can_hold_any_bytes() {
        let answer = Answer::parse(b" \"cc\" \"a\n \\\"error: \xe9\\$\" \"\"\n").unwrap();
        let words = answer.jobs[0].arguments.iter().map(|word| word.as_encoded_bytes());
        assert_eq!(Vec::from_iter(words), [&b"a\n \"error: \xe9$"[..], b""]);
        assert!(!answer.has_error);
    }

    #[test]
    fn errors_and_unknown_lines_are_noticed() {
        assert!(Answer::parse(b"clang: error: no input files\n").unwrap().has_error);
        assert!(Answer::parse(b"Selected multilib: .\n").unwrap().has_other_text);
    }

    #[test]
    fn a_job_that_is_cut_off_is_refused() {
        assert_eq!(Answer::parse(b" \"cc\" \"-c"), None);
    }
}
