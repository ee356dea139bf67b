//! Tests of the `pareir` binary.

mod cache;
mod errors;
#[cfg(debug_assertions)]
mod faults;
#[cfg(unix)]
mod files;
mod help;
mod merge;
mod opt;
#[cfg(target_os = "linux")]
mod resident;
mod show;
mod size;
mod split;
mod tools;
mod watch;
mod worker;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use expect_test::Expect;
use tempfile::TempDir;

const REDUNDANT: &str = "\
define void @f(ptr %p, i64 %i) {
  %a = getelementptr i32, ptr %p, i64 %i
  %b = getelementptr i32, ptr %p, i64 %i
  store ptr %a, ptr %b
  ret void
}
";

/// Functions called `f0`, `f1` and so on.
fn redundant_functions(count: usize) -> String {
    (0..count).map(|number| REDUNDANT.replace("@f", &format!("@f{number}"))).collect()
}

fn edit_first_function(module: &str) -> String {
    module.replacen("store ptr", "store volatile ptr", 1)
}

/// A folder to run in, which holds `in.ll`.
struct Sandbox {
    folder: TempDir,
}

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Sandbox {
    fn new(input: impl AsRef<[u8]>) -> Self {
        let sandbox = Self { folder: TempDir::new().unwrap() };
        fs::write(sandbox.path("in.ll"), input).unwrap();
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// How many functions were recomputed, according to `stats.json`.
    fn recomputed(&self) -> u64 {
        let stats: serde_json::Value = serde_json::from_str(&self.read("stats.json")).unwrap();
        stats["functions"]["recomputed"].as_u64().unwrap()
    }

    fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.folder).unwrap();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().display().to_string()));
        names.sort();
        names
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pareir"));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.folder)
            .env("XDG_RUNTIME_DIR", self.folder.path())
            .env_remove("PAREIR_CACHE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn pipe(&self, arguments: &str, stdin: &str) -> Outcome {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        Outcome {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Runs a command that must succeed with no message, and returns its standard output.
    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let Outcome { status, stdout, stderr } = self.pipe(arguments, "");
        assert_eq!(stderr, "");
        assert_eq!(status, 0);
        stdout
    }

    /// Runs a command that must fail, print no result and make no file.
    #[track_caller]
    fn check_failure(&self, arguments: &str, status: i32, message: Expect) {
        let files = self.files();
        let outcome = self.pipe(arguments, "");
        message.assert_eq(&outcome.stderr);
        assert_eq!(outcome.status, status);
        assert_eq!(outcome.stdout, "");
        assert_eq!(self.files(), files);
    }
}
