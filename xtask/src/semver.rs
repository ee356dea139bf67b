//! `cargo xtask semver-checks`: the public library has lost nothing since its last release.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::project;

const LAST_RELEASE: &str = "dc3b0b7";

/// It reads rustdoc's JSON, so it must know the format of the Rust in use.
const TOOL_VERSION: &str = "0.51.0";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The commit to compare with
    #[arg(long, value_name = "COMMIT", default_value = LAST_RELEASE)]
    baseline: String,
}

pub(crate) fn run(Options { baseline }: &Options) -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(project::root());
    let prefix = project::target_dir().join("semver-tool");
    // Optimizing the tool takes longer than it would save.
    cmd!(sh, "cargo install cargo-semver-checks --locked --debug --version {TOOL_VERSION} --root {prefix}")
        .run()
        .context("cannot install cargo-semver-checks")?;

    // Under version 0, the tool would otherwise take any new version for leave to break things.
    let tool = prefix.join("bin/cargo-semver-checks");
    cmd!(sh, "{tool} semver-checks --package pareir --release-type minor --baseline-rev {baseline}")
        .run()
        .context("the library is not compatible")
}
