//! Programs that stand before clang in a command, as in `ccache clang` or `nice -n 5 clang`.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use bstr::ByteSlice;

use crate::command::ToolCommand;

/// These read clang's arguments, to answer from a cache or from another machine.
const CACHES: [&str; 5] = ["buildcache", "ccache", "distcc", "icecc", "sccache"];

/// These run any program, in other surroundings.
const RUNNERS: [&str; 9] =
    ["chrt", "env", "ionice", "nice", "nohup", "stdbuf", "taskset", "time", "timeout"];

/// How this process was started, up to the compiler: `pareir cc --skip main`.
#[derive(Clone, Debug)]
pub struct OwnCommand(pub(super) ToolCommand);

impl OwnCommand {
    /// `call` must be the last words of the process's own command line.
    pub fn before(call: &ToolCommand) -> std::io::Result<Self> {
        let mut arguments = Vec::from_iter(env::args_os().skip(1));
        arguments.truncate(arguments.len().saturating_sub(call.words().count()));
        Ok(Self(ToolCommand { program: env::current_exe()?.into(), arguments }))
    }

    /// Turns `pareir cc env A=1 clang` into `env A=1 pareir cc clang`, so that every job runs in
    /// the surroundings that clang would have had. `None` unless `call` starts with such a program.
    pub fn behind_runner(&self, call: &ToolCommand) -> Option<ToolCommand> {
        let runner = RUNNERS.into_iter().find(|name| is_called(&call.program, name))?;
        let compiler_position = call.arguments.iter().position(|word| is_program(word))?;
        let (settings, compiler) = call.arguments.split_at(compiler_position);

        let mut arguments = settings.to_vec();
        if runner == "env" {
            // `env -i` would drop them.
            arguments.extend(own_variables());
        }
        arguments.extend(self.0.words().map(OsStr::to_owned));
        arguments.extend_from_slice(compiler);
        Some(ToolCommand { program: call.program.clone(), arguments })
    }
}

/// `call` from the compiler on, if one of [`CACHES`] stands before that.
pub(super) fn strip_caches(call: &ToolCommand) -> ToolCommand {
    if !CACHES.iter().any(|name| is_called(&call.program, name)) {
        return call.clone();
    }
    let rest = call.arguments.iter().skip_while(|word| is_assignment(word));
    match ToolCommand::from_words(rest) {
        Some(inner) if !is_option(&inner.program) => strip_caches(&inner),
        _ => call.clone(),
    }
}

pub(super) fn is_called(program: impl AsRef<Path>, name: &str) -> bool {
    program.as_ref().file_stem().is_some_and(|stem| stem == name)
}

pub(super) fn is_assignment(word: &OsStr) -> bool {
    let name = word.as_encoded_bytes().split_once_str("=").map(|(name, _)| name);
    name.is_some_and(|name| name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_'))
}

fn is_option(word: &OsStr) -> bool {
    word.as_encoded_bytes().starts_with(b"-")
}

/// Tells the program that a runner starts from the runner's own arguments, such as `-n 5`.
fn is_program(word: &OsStr) -> bool {
    // After `env PATH=...` or `env -C`, clang is not where we would look for it.
    let name = Path::new(word).file_name().unwrap_or_default().as_encoded_bytes();
    let is_clang = name.starts_with(b"clang") && !Path::new(word).is_dir();
    !is_option(word) && !is_assignment(word) && (is_clang || which::which(word).is_ok())
}

fn own_variables() -> impl Iterator<Item = OsString> {
    let variables = env::vars_os();
    let own = variables.filter(|(name, _)| name.as_encoded_bytes().starts_with(b"PAREIR_"));
    own.map(|(name, value)| [name, value].join(OsStr::new("=")))
}

#[cfg(test)]
mod tests {
    use super::{OwnCommand, strip_caches};
    use crate::command::command;

    #[test]
    fn a_runner_goes_first() {
        let own = OwnCommand(command("pareir cc --skip main"));
        let moved = own.behind_runner(&command("/bin/nice -n 5 clang-22 -c a.c"));
        assert_eq!(moved, Some(command("/bin/nice -n 5 pareir cc --skip main clang-22 -c a.c")));
        assert_eq!(own.behind_runner(&command("ccache clang -c a.c")), None);
        assert_eq!(own.behind_runner(&command("nice --version")), None);
    }

    #[test]
    fn caches_are_stripped_with_their_settings() {
        let call = command("/usr/bin/ccache debug=true distcc clang -DA=1 a.c");
        assert_eq!(strip_caches(&call), command("clang -DA=1 a.c"));
        assert_eq!(strip_caches(&command("distcc -c a.c")), command("distcc -c a.c"));
    }
}
