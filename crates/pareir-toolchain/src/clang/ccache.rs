//! Puts pareir behind a ccache that was named after it, so that a hit saves pareir's work as well.
//!
//! ```text
//! pareir cc ccache clang -c a.c  ->  ccache clang -c a.c  ->  on a miss: pareir cc clang -c a.c
//! ```
//!
//! ccache still sees clang as the compiler, and hashes it and its arguments as ever. pareir is its
//! prefix command, and an extra file in the hash keeps pareir's objects apart from all others.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use bstr::ByteSlice;

use super::launcher::{OwnCommand, is_assignment, is_called};
use crate::command::{self, ToolCommand};
use crate::interruption::ScratchFolder;

const PREFIX_SETTING: &str = "prefix_command";
const EXTRA_FILES_SETTING: &str = "extra_files_to_hash";

/// A call of ccache, ready to run with pareir behind it.
pub(crate) struct Ccache {
    process: Command,
    /// Holds the prefix command and the extra file.
    _scratch: ScratchFolder,
}

impl Ccache {
    /// `identity` must change whenever pareir would make another object. `None` if `call` does not
    /// start with ccache, or if pareir cannot get behind it.
    pub(crate) fn in_front_of(
        call: &ToolCommand,
        own: &OwnCommand,
        identity: &str,
    ) -> Result<Option<Self>> {
        let Some(ccache) = find_ccache(&call.program) else { return Ok(None) };
        let scratch = ScratchFolder::new()?;
        let listing = command::capture(Command::new(ccache).arg("--show-config"))?;
        let settings = listing.stdout.to_str_lossy();

        // ccache splits its settings at these, and knows no quotes.
        let has_separator = scratch.path().to_string_lossy().contains([' ', '\t', ':']);
        let is_enabled = setting(&settings, "disable") == Some("false");
        if !cfg!(unix) || has_separator || !is_enabled || overrides_our_settings(call) {
            return Ok(None);
        }

        let script = scratch.path().join("prefix");
        fs::write(&script, prefix_script(own))?;
        let own_prefix = setting(&settings, PREFIX_SETTING).unwrap_or_default();
        let prefix = format!("/bin/sh {} {own_prefix}", script.display());

        let identity_file = scratch.path().join("identity");
        fs::write(&identity_file, identity)?;
        let own_files = setting(&settings, EXTRA_FILES_SETTING).unwrap_or_default();
        let extra_files = env::split_paths(own_files).filter(|file| file != Path::new(""));
        let extra_files = env::join_paths(extra_files.chain([identity_file]))?;

        let mut process = call.process();
        process.env("CCACHE_PREFIX", prefix).env("CCACHE_EXTRAFILES", extra_files);
        Ok(Some(Self { process, _scratch: scratch }))
    }

    pub(crate) fn run(mut self) -> Result<()> {
        command::run(&mut self.process)
    }
}

/// Has `process` reach the real compiler, also if its program is ccache under clang's name.
pub(super) fn bypass(process: &mut Command) -> &mut Command {
    process.env("CCACHE_DISABLE", "1")
}

/// ccache also runs through links that have a compiler's name.
fn find_ccache(program: &OsStr) -> Option<PathBuf> {
    let found = which::which(program).ok()?;
    if is_called(&found, "ccache") {
        return Some(found);
    }
    found.canonicalize().ok().filter(|target| is_called(target, "ccache"))
}

/// A line of `ccache --show-config` is `(ORIGIN) NAME = VALUE`.
fn setting<'a>(listing: &'a str, name: &str) -> Option<&'a str> {
    let start = format!(") {name} =");
    listing.lines().find_map(|line| Some(line.split_once(&start)?.1.trim()))
}

/// A setting before the compiler's name, as in `ccache debug=true clang`, beats the environment.
fn overrides_our_settings(call: &ToolCommand) -> bool {
    let mut settings = call.arguments.iter().take_while(|word| is_assignment(word));
    settings.any(|word| {
        let names = [PREFIX_SETTING, EXTRA_FILES_SETTING, "disable"];
        names.iter().any(|name| word.as_encoded_bytes().starts_with_str(name))
    })
}

/// ccache takes only names of programs as a prefix, and no options for them.
fn prefix_script(own: &OwnCommand) -> Vec<u8> {
    let mut script = b"unset CCACHE_PREFIX\nexec".to_vec();
    for word in own.0.words() {
        let escaped = word.as_encoded_bytes().replace("'", r"'\''");
        script.extend([b" '", escaped.as_slice(), b"'"].concat());
    }
    script.extend(b" \"$@\"\n");
    script
}

#[cfg(test)]
mod tests {
    use super::{overrides_our_settings, setting};
    use crate::command::command;

    #[test]
    fn settings_are_found_by_their_whole_name() {
        let listing =
            "(default) prefix_command_cpp = \n(/etc/ccache.conf) prefix_command = distcc\n";
        assert_eq!(setting(listing, "prefix_command"), Some("distcc"));
        assert_eq!(setting(listing, "prefix_command_cpp"), Some(""));
        assert_eq!(setting(listing, "prefix"), None);
    }

    #[test]
    fn a_prefix_on_the_command_line_would_displace_pareir() {
        assert!(overrides_our_settings(&command("ccache debug=true prefix_command=distcc clang")));
        assert!(!overrides_our_settings(&command("ccache debug=true clang prefix_command.c")));
    }
}
