//! `pareir completions`: prints a script that completes the commands in a shell.

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::arguments::Command;

pub(super) fn run(shell: Shell) -> Result<()> {
    // The script is buffered, since the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "pareir", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
