//! A `cargo build` or a `cargo run`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::command::ToolCommand;

#[derive(Debug)]
pub(crate) struct CargoBuild {
    cargo: OsString,
    subcommand: OsString,
    /// Ours go first, since the user's may end in `--` and the arguments of the program.
    added_arguments: Vec<OsString>,
    user_arguments: Vec<OsString>,
    profile: Option<String>,
    is_release: bool,
    manifest: Option<String>,
    has_target_dir: bool,
}

impl CargoBuild {
    pub(crate) fn parse(cargo: OsString, subcommand: &OsStr, arguments: &[OsString]) -> Self {
        let options = arguments.iter().take_while(|word| *word != "--");
        let options = Vec::from_iter(options.map(|word| word.to_string_lossy().into_owned()));
        Self {
            cargo,
            subcommand: subcommand.to_owned(),
            added_arguments: Vec::new(),
            user_arguments: arguments.to_vec(),
            profile: value_of(&options, "--profile"),
            is_release: options.iter().any(|word| word == "--release" || word == "-r"),
            manifest: value_of(&options, "--manifest-path"),
            has_target_dir: value_of(&options, "--target-dir").is_some(),
        }
    }

    pub(crate) fn has_target_dir(&self) -> bool {
        self.has_target_dir
    }

    /// Turns on fat LTO in the user's profile, or else in the release profile.
    pub(crate) fn with_fat_lto(mut self) -> Self {
        if self.profile.is_none() && !self.is_release {
            self.added_arguments.push("--release".into());
        }
        let profile = self.profile.as_deref().unwrap_or("release");
        let setting = format!("profile.{profile}.lto='fat'");
        self.added_arguments.extend(["--config".into(), setting.into()]);
        self
    }

    pub(crate) fn with_target_dir(mut self, folder: &Path) -> Self {
        self.added_arguments.extend(["--target-dir".into(), folder.into()]);
        self
    }

    /// Asks Cargo where it builds when no option says so.
    pub(crate) fn default_target_dir(&self) -> Result<PathBuf> {
        let mut cargo = Command::new(&self.cargo);
        cargo.args(["metadata", "--no-deps", "--format-version=1"]);
        if let Some(manifest) = &self.manifest {
            cargo.arg(format!("--manifest-path={manifest}"));
        }
        let answer = cargo.output().context("cannot run cargo")?;
        let message = String::from_utf8_lossy(&answer.stderr);
        ensure!(answer.status.success(), "{}", message.trim_start_matches("error: "));
        let metadata: serde_json::Value = serde_json::from_slice(&answer.stdout)?;
        let folder = metadata["target_directory"].as_str();
        Ok(folder.context("cargo names no target directory")?.into())
    }

    pub(crate) fn command(self) -> ToolCommand {
        let arguments = [vec![self.subcommand], self.added_arguments, self.user_arguments].concat();
        ToolCommand { program: self.cargo, arguments }
    }
}

/// The value of `OPTION=VALUE`, or else of `OPTION VALUE`.
fn value_of(words: &[String], option: &str) -> Option<String> {
    let joined = words.iter().find_map(|word| word.strip_prefix(option)?.strip_prefix('='));
    if let Some(value) = joined {
        return Some(value.to_owned());
    }
    let position = words.iter().position(|word| word == option)?;
    words.get(position + 1).cloned()
}

#[cfg(test)]
mod tests {
    use std::ffi::OsString;

    use super::CargoBuild;
    use crate::command::command;

    fn build(arguments: &str) -> CargoBuild {
        let arguments = Vec::from_iter(arguments.split_whitespace().map(OsString::from));
        CargoBuild::parse("cargo".into(), "run".as_ref(), &arguments)
    }

    #[test]
    fn fat_lto_goes_into_the_profile_that_is_built() {
        for (arguments, added) in [
            ("", "--release --config profile.release.lto='fat'"),
            ("-r", "--config profile.release.lto='fat'"),
            ("--profile small", "--config profile.small.lto='fat'"),
            ("--profile=small", "--config profile.small.lto='fat'"),
            ("-- --profile small", "--release --config profile.release.lto='fat'"),
        ] {
            let expected = command(&format!("cargo run {added} {arguments}"));
            assert_eq!(build(arguments).with_fat_lto().command(), expected);
        }
    }

    #[test]
    fn the_programs_arguments_are_not_cargos() {
        assert!(build("--target-dir=out").has_target_dir());
        assert!(!build("-- --target-dir=out").has_target_dir());
    }
}
