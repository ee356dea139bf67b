//! A command of Cargo that builds: `build`, `run`, `test`, `bench` or `install`.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::command::ToolCommand;

#[derive(Debug)]
pub struct CargoBuild {
    cargo: OsString,
    subcommand: Subcommand,
    /// The user's options, and then ours, which so override them.
    options: Vec<String>,
    /// `--` and what follows it, which is for the program.
    program_arguments: Vec<OsString>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Subcommand {
    Build,
    Run,
    Test,
    Bench,
    Install,
}

/// What `cargo metadata` says about the packages that are built.
#[derive(Debug, Deserialize)]
pub struct Workspace {
    packages: Vec<Package>,
    target_directory: PathBuf,
    /// Where intermediate files go. Before Cargo 1.91 that is always the target directory.
    build_directory: Option<PathBuf>,
}

#[derive(Debug, Deserialize)]
struct Package {
    manifest_path: PathBuf,
}

impl Subcommand {
    fn name(self) -> &'static str {
        match self {
            Self::Build => "build",
            Self::Run => "run",
            Self::Test => "test",
            Self::Bench => "bench",
            Self::Install => "install",
        }
    }
}

impl CargoBuild {
    /// `None` unless the first of `words` is a subcommand that builds, and its options are text.
    pub fn parse(words: &[OsString]) -> Option<Self> {
        let (name, rest) = words.split_first()?;
        let subcommand = match name.to_str()? {
            "build" | "b" => Subcommand::Build,
            "run" | "r" => Subcommand::Run,
            "test" | "t" => Subcommand::Test,
            "bench" => Subcommand::Bench,
            "install" => Subcommand::Install,
            _ => return None,
        };
        let (options, program_arguments) = split_off_program_arguments(subcommand, rest);
        Some(Self {
            cargo: env::var_os("CARGO").unwrap_or("cargo".into()),
            subcommand,
            options: options
                .iter()
                .map(|word| word.to_str().map(String::from))
                .collect::<Option<_>>()?,
            program_arguments: program_arguments.to_vec(),
        })
    }

    pub(crate) fn asks_for_help(&self) -> bool {
        self.has("--help") || self.has_letter('h')
    }

    pub(crate) fn is_quiet(&self) -> bool {
        self.has("--quiet") || self.has_letter('q')
    }

    pub(crate) fn color(&self) -> Option<&str> {
        self.values("--color").last()
    }

    pub(crate) fn configures(&self, key: &str) -> bool {
        self.values("--config").any(|setting| setting.contains(key))
    }

    /// `None` if there is nothing to ask about yet, as when a package is installed from a registry.
    pub fn workspace(&self) -> Result<Option<Workspace>> {
        let manifest = match (self.subcommand, self.values("--path").last()) {
            _ if self.asks_for_help() => return Ok(None),
            (Subcommand::Install, None) => return Ok(None),
            (Subcommand::Install, Some(folder)) => Some(Path::new(folder).join("Cargo.toml")),
            _ => self.values("--manifest-path").last().map(PathBuf::from),
        };
        let mut cargo = Command::new(&self.cargo);
        cargo.args(["metadata", "--no-deps", "--format-version=1"]);
        if let Some(manifest) = manifest {
            cargo.arg("--manifest-path").arg(manifest);
        }
        for option in ["--config", "-Z"] {
            cargo.args(self.values(option).flat_map(|value| [option, value]));
        }
        if let Some(folder) = self.target_dir() {
            cargo.env("CARGO_TARGET_DIR", folder);
        }
        let answer = cargo.output().context("cannot run cargo")?;
        let message = String::from_utf8_lossy(&answer.stderr);
        ensure!(answer.status.success(), "{}", message.trim_start_matches("error: ").trim_end());
        serde_json::from_slice(&answer.stdout).context("cannot read Cargo's metadata")
    }

    /// Turns on fat LTO in the user's profile, or else in the one for releases. Cargo then tells
    /// rustc which crates are whole programs, and has it keep the bitcode of all that they use.
    pub(crate) fn with_fat_lto(mut self) -> Self {
        let profile = match (self.values("--profile").last(), self.subcommand) {
            (Some(profile), _) => profile.to_owned(),
            (None, Subcommand::Bench) => "bench".into(),
            (None, Subcommand::Install) if self.has("--debug") => "dev".into(),
            (None, Subcommand::Install) => "release".into(),
            (None, _) => {
                if !self.has("--release") && !self.has_letter('r') {
                    self.options.push("--release".into());
                }
                "release".into()
            }
        };
        self.with_setting(&format!("profile.{profile}.lto"), "fat")
    }

    /// In one folder, Cargo would take a plain build for ours, and the other way round.
    pub(crate) fn apart_from_plain_builds(mut self, workspace: &Workspace) -> Self {
        if self.target_dir().is_none() {
            let folder = workspace.target_directory.join("pareir");
            self.options.extend(["--target-dir".into(), folder.display().to_string()]);
        }
        match &workspace.build_directory {
            Some(folder) => self.with_build_dir(&folder.join("pareir")),
            None => self,
        }
    }

    pub(crate) fn with_build_dir(self, folder: &Path) -> Self {
        self.with_setting("build.build-dir", &folder.display().to_string())
    }

    /// Sets a key of Cargo's configuration.
    pub(crate) fn with_setting(mut self, key: &str, value: &str) -> Self {
        let setting = format!("{key}={}", toml::Value::from(value));
        self.options.extend(["--config".into(), setting]);
        self
    }

    pub(crate) fn command(self) -> ToolCommand {
        let words = [self.subcommand.name().to_owned()].into_iter().chain(self.options);
        let arguments = words.map(OsString::from).chain(self.program_arguments).collect();
        ToolCommand { program: self.cargo, arguments }
    }

    fn target_dir(&self) -> Option<&str> {
        self.values("--target-dir").last()
    }

    fn has(&self, flag: &str) -> bool {
        self.options.iter().any(|word| word == flag)
    }

    /// Whether a word such as `-qr` has the flag `letter`.
    fn has_letter(&self, letter: char) -> bool {
        let groups = self.options.iter().filter_map(|word| word.strip_prefix('-'));
        let mut letters =
            groups.flat_map(|group| group.chars().take_while(|&flag| "hqrvf".contains(flag)));
        letters.any(|flag| flag == letter)
    }

    /// The values of `--option=VALUE`, `--option VALUE`, `-OVALUE` or `-O VALUE`.
    fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        self.options.iter().enumerate().filter_map(move |(position, word)| {
            match word.strip_prefix(option)? {
                "" => self.options.get(position + 1).map(String::as_str),
                joined if option.starts_with("--") => joined.strip_prefix('='),
                joined => Some(joined),
            }
        })
    }
}

impl Workspace {
    /// The `Cargo.toml` of each member.
    pub fn manifests(&self) -> impl Iterator<Item = &Path> {
        self.packages.iter().map(|package| package.manifest_path.as_path())
    }
}

/// The options of `cargo run` whose value is the next word.
const RUN_OPTIONS_WITH_VALUE: &str = "
    --bin --color --config --example --features --jobs --manifest-path --message-format --package
    --profile --target --target-dir -F -Z -j -p";

/// `cargo run` needs no `--`: its first word that is no option begins the program's arguments.
fn split_off_program_arguments(
    subcommand: Subcommand,
    words: &[OsString],
) -> (&[OsString], &[OsString]) {
    let mut position = 0;
    while let Some(word) = words.get(position) {
        let is_option = word.as_encoded_bytes().starts_with(b"-");
        if word == "--" || (subcommand == Subcommand::Run && !is_option) {
            return words.split_at(position);
        }
        let has_value = RUN_OPTIONS_WITH_VALUE.split_whitespace().any(|option| word == option);
        position += if has_value { 2 } else { 1 };
    }
    (words, &[])
}

#[cfg(test)]
mod tests {
    use std::ffi::OsString;

    use super::CargoBuild;

    fn build(line: &str) -> CargoBuild {
        CargoBuild::parse(&Vec::from_iter(line.split_whitespace().map(OsString::from))).unwrap()
    }

    #[test]
    fn fat_lto_goes_into_the_profile_that_is_built() {
        for (line, expected) in [
            ("build", r#"build --release --config profile.release.lto="fat""#),
            ("t -qr", r#"test -qr --config profile.release.lto="fat""#),
            ("run --profile small", r#"run --profile small --config profile.small.lto="fat""#),
            ("bench --profile=small", r#"bench --profile=small --config profile.small.lto="fat""#),
            ("bench", r#"bench --config profile.bench.lto="fat""#),
            ("install hexyl", r#"install hexyl --config profile.release.lto="fat""#),
            ("install --debug", r#"install --debug --config profile.dev.lto="fat""#),
            (
                "run -p app -- -r",
                r#"run -p app --release --config profile.release.lto="fat" -- -r"#,
            ),
            ("run -p app a -r", r#"run -p app --release --config profile.release.lto="fat" a -r"#),
        ] {
            let arguments = build(line).with_fat_lto().command().arguments;
            assert_eq!(arguments.join(" ".as_ref()), expected);
        }
    }

    #[test]
    fn the_programs_arguments_are_not_cargos() {
        assert_eq!(build("run --target-dir=out").target_dir(), Some("out"));
        assert_eq!(build("run -- --target-dir=out").target_dir(), None);
        assert!(!build("run file --help").asks_for_help());
    }

    #[test]
    fn a_value_is_no_group_of_flags() {
        assert!(build("build -vq").is_quiet());
        assert!(!build("build -pquery").is_quiet());
    }
}
