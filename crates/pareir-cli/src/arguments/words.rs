//! Accepts the spellings of Bazel and of LLVM's tools, by rewriting the words that clap parses.

use std::ffi::OsString;
use std::path::Path;
use std::{fs, iter};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use super::{Command, Options};
use crate::ui::diagnostic::BadUsage;

/// The commands whose arguments belong to another tool, and must stay as they are.
const TOOL_COMMANDS: [&str; 3] = ["cc", "link", "cargo"];

/// Parses the arguments of a process.
pub(crate) fn parse(mut words: Vec<OsString>) -> Result<Command> {
    if words.first().is_some_and(|first| TOOL_COMMANDS.iter().any(|tool| first == tool)) {
        return parse_verbatim(words);
    }
    rewrite_worker_flag(&mut words);
    parse_words(words)
}

/// Parses a command line that lacks the program's name.
pub(crate) fn parse_words(mut words: Vec<OsString>) -> Result<Command> {
    expand_flag_file(&mut words)?;
    rewrite_llvm_options(&mut words);
    parse_verbatim(words)
}

fn parse_verbatim(words: Vec<OsString>) -> Result<Command> {
    let mut command = Command::try_parse_from(iter::once("pareir".into()).chain(words))?;
    let links_nothing = match &command {
        Command::Opt(opt) | Command::Watch(opt) => Some(&opt.options),
        Command::Cc(cc) => Some(&cc.options),
        _ => None,
    };
    let needs_a_link = BadUsage(
        "--report, --map, --max-bytes and --max-stack need `pareir link` or `cargo pareir`",
    );
    ensure!(!links_nothing.is_some_and(Options::needs_a_program), needs_a_link);
    match &mut command {
        Command::Opt(opt) | Command::Watch(opt) => opt.options = opt.options.with_environment()?,
        Command::Cc(cc) => cc.options = cc.options.with_build_environment()?,
        Command::Link(link) => link.options = link.options.with_build_environment()?,
        _ => {}
    }
    Ok(command)
}

/// Bazel starts a worker with `--persistent_worker` and the arguments that precede each request's.
fn rewrite_worker_flag(words: &mut Vec<OsString>) {
    if let Some(flag) = words.iter().position(|word| word == "--persistent_worker") {
        words.remove(flag);
        if words.first().is_none_or(|first| first != "worker") {
            words.splice(..0, ["worker", "--"].map(OsString::from));
        }
    }
}

/// A last word `@FILE` stands for the lines of that file, as Bazel passes them.
fn expand_flag_file(words: &mut Vec<OsString>) -> Result<()> {
    let file = words.last().and_then(|last| last.to_str()?.strip_prefix('@'));
    if let Some(path) = file.filter(|path| Path::new(path).is_file()) {
        let lines = fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
        words.pop();
        words.extend(lines.lines().map(OsString::from));
    }
    Ok(())
}

/// LLVM's tools spell long options with one dash.
fn rewrite_llvm_options(words: &mut [OsString]) {
    for word in words.iter_mut().take_while(|word| *word != "--") {
        if let Some(text) = word.to_str()
            && matches!(text.split('=').next(), Some("-passes" | "-verify-each"))
        {
            *word = format!("-{text}").into();
        }
    }
}
