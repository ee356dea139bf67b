//! The first role: runs Cargo, with us as the wrapper of rustc.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use anyhow::{Context, Result, ensure};
use cargo_config2::Config;
use serde::{Deserialize, Serialize};

use super::status;
use crate::cargo::{CargoBuild, Workspace};
use crate::command;
use crate::interruption::{self, ScratchFolder};

/// Holds the [`Build`], as JSON.
const BUILD_VARIABLE: &str = "PAREIR_CARGO_BUILD";

/// Holds a digest of all of pareir's settings. Each artifact depends on it.
pub(super) const SETTINGS_VARIABLE: &str = "PAREIR_CARGO_SETTINGS";

const WRAPPER_KEY: &str = "build.rustc-wrapper";

/// What the subcommand tells the other roles.
#[derive(Debug, Serialize, Deserialize)]
pub struct Build {
    /// pareir's options from the command line.
    pub options: Vec<String>,
    /// Where the user ran the command.
    pub folder: PathBuf,
    /// The program that plays the roles.
    pub(super) executable: PathBuf,
    /// The wrapper of rustc that ours replaced, such as sccache.
    pub(super) wrapper: Option<PathBuf>,
    pub(super) status_folder: PathBuf,
}

impl Build {
    /// `None` unless this process runs under the subcommand.
    pub fn from_environment() -> Option<Self> {
        serde_json::from_str(&env::var(BUILD_VARIABLE).ok()?).ok()
    }

    /// Prints a line in Cargo's style, unless the build is quiet.
    pub fn show(&self, verb: &str, subject: &str) {
        // A line that cannot be shown is no reason to fail a build.
        _ = status::post(&self.status_folder, &format!("{verb} {subject}"));
    }
}

/// Cargo links a program again when `settings` change. `options` go to the other roles.
pub fn run(
    cargo: CargoBuild,
    workspace: Option<&Workspace>,
    executable: &Path,
    options: Vec<String>,
    settings: u128,
) -> Result<()> {
    if cargo.asks_for_help() {
        return cargo.command().run();
    }
    ensure!(
        !cargo.configures(WRAPPER_KEY),
        "pareir would override `--config {WRAPPER_KEY}`; use RUSTC_WRAPPER"
    );
    let config = Config::load().context("cannot read Cargo's configuration")?;
    let scratch = ScratchFolder::new()?;
    let build = Build {
        options,
        folder: env::current_dir()?,
        executable: executable.to_owned(),
        // A build script that runs `cargo pareir` has us as its wrapper already.
        wrapper: config.build.rustc_wrapper.clone().filter(|wrapper| wrapper != executable),
        status_folder: scratch.path().to_owned(),
    };
    let is_quiet = cargo.is_quiet() || config.term.quiet == Some(true);
    let color = match cargo.color().or(config.term.color.map(|color| color.as_str())) {
        Some("always") => ColorChoice::Always,
        Some("never") => ColorChoice::Never,
        _ => ColorChoice::Auto,
    };

    let cargo = match workspace {
        Some(workspace) => cargo.apart_from_plain_builds(workspace),
        None => cargo.with_build_dir(&scratch.path().join("build")),
    };
    // Unlike a variable, a setting does not reach the programs that Cargo runs.
    let cargo = cargo.with_fat_lto().with_setting(WRAPPER_KEY, &executable.to_string_lossy());
    let mut process = cargo.command().process();
    process.env_remove("RUSTC_WRAPPER");
    process.env(BUILD_VARIABLE, serde_json::to_string(&build)?);
    process.env(SETTINGS_VARIABLE, format!("{settings:032x}"));
    let show = |line: &str| {
        if !is_quiet {
            print_status(line, color);
        }
    };
    interruption::leave_keyboard_to_tools();
    status::relay(scratch.path(), show, || command::run(&mut process))
}

/// Prints as Cargo does, over its progress bar.
fn print_status(line: &str, color: ColorChoice) {
    let erase_line = if io::stderr().is_terminal() { "\r\x1b[K" } else { "" };
    _ = write!(io::stderr(), "{erase_line}");
    let style = AnsiColor::BrightGreen.on_default().bold();
    let (verb, subject) = line.split_once(' ').unwrap_or_default();
    let text = format!("{style}{verb:>12}{style:#} {subject}\n");
    _ = AutoStream::new(io::stderr(), color).write_all(text.as_bytes());
}
