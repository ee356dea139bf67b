//! One copy of a project, built with one set of flags.
//!
//! ```ignore
//! let settings = Settings { clang_flags: "-Os -flto", ..Settings::for_size("Os", Some(&pareir)) };
//! let build = Build::prepare(project, settings)?;
//! build.cold()?;
//! println!("{:?} have {} bytes", build.artifacts(), build.size()?);
//! ```

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use wait4::Wait4;
use xshell::{Shell, cmd};

use super::build_system::{BuildSystem, Commands};
use super::catalog::Project;
use crate::pareir::Pareir;
use crate::{process, project, toolbox};

/// Far more than any step needs. It turns a hang into a failure.
const TIME_LIMIT_SECONDS: u32 = 3600;

#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    /// The build's folder is target/projects/PROJECT/NAME.
    pub(crate) name: &'a str,
    /// Without it, lld or rustc does the link-time optimization.
    pub(crate) pareir: Option<&'a Pareir>,
    /// For compiling and linking C and C++.
    pub(crate) clang_flags: &'a str,
    /// For compiling C, but not C++.
    pub(crate) c_flags: &'a str,
    /// For linking C and C++.
    pub(crate) linker_flags: &'a str,
    /// More variables for each command, such as those of Cargo's profile or of pareir.
    pub(crate) variables: &'a [(&'a str, &'a str)],
}

impl<'a> Settings<'a> {
    /// Full LTO, optimized for size.
    pub(crate) fn for_size(name: &'a str, pareir: Option<&'a Pareir>) -> Settings<'a> {
        let variables =
            &[("CARGO_PROFILE_RELEASE_OPT_LEVEL", "z"), ("CARGO_PROFILE_RELEASE_LTO", "fat")];
        Settings {
            name,
            pareir,
            clang_flags: "-Oz -flto",
            c_flags: "",
            linker_flags: "",
            variables,
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Time {
    pub(crate) seconds: f64,
    pub(crate) cpu_seconds: f64,
}

/// How a shell command ended.
pub(super) struct Step {
    pub(super) succeeded: bool,
    pub(super) time: Time,
    /// All that it printed.
    pub(super) log: PathBuf,
}

pub(crate) struct Build<'a> {
    pub(super) project: &'static Project,
    pub(super) settings: Settings<'a>,
    /// Holds the source, the tools, pareir's cache and the logs.
    dir: PathBuf,
    commands: Commands,
    sh: Shell,
}

impl<'a> Build<'a> {
    /// Unpacks a new copy of the project, in place of the last one with this name. Everything is
    /// downloaded here, so that no build's time includes that.
    pub(crate) fn prepare(project: &'static Project, settings: Settings<'a>) -> Result<Build<'a>> {
        let dir = project::target_dir().join("projects").join(project.name).join(settings.name);
        let commands = project.build_system.commands(settings.pareir.is_some());
        let build = Build { project, settings, dir, commands, sh: Shell::new()? };
        build.sh.remove_path(&build.dir)?;
        build.provide_tools()?;
        build.set_variables()?;
        build.start_over()?;
        Ok(build)
    }

    /// Leaves only the source as it was published, with nothing built and an empty cache.
    pub(super) fn start_over(&self) -> Result<()> {
        self.sh.remove_path(self.source_dir())?;
        self.sh.remove_path(self.cache_dir())?;
        self.sh.create_dir(self.source_dir())?;
        for (folder, source) in self.project.sources {
            source.unpack(&self.source_dir().join(folder))?;
        }
        self.sh.change_dir(self.source_dir());
        if self.project.build_system == BuildSystem::Cargo {
            self.prepare_cargo_package()?;
        }
        Ok(())
    }

    /// Configures and builds.
    pub(crate) fn cold(&self) -> Result<Time> {
        let configure = format!("{} {}", self.commands.configure, self.project.options);
        self.run_to_success("cold", &format!("{configure}\n{}", self.build_command()))
    }

    /// Builds what is out of date. `step_name` names the log.
    pub(crate) fn update(&self, step_name: &str) -> Result<Time> {
        self.run_to_success(step_name, &self.build_command())
    }

    pub(crate) fn source_dir(&self) -> PathBuf {
        self.dir.join("source")
    }

    pub(crate) fn artifacts(&self) -> Vec<PathBuf> {
        let output_dir = self.source_dir().join(self.commands.output_dir);
        self.project.artifacts.iter().map(|artifact| output_dir.join(artifact)).collect()
    }

    /// Of all artifacts together.
    pub(crate) fn size(&self) -> Result<u64> {
        self.artifacts().iter().map(|artifact| self.project.machine.size_of(artifact)).sum()
    }

    /// Runs shell commands in the project's folder, up to the first that fails.
    pub(super) fn run(&self, step_name: &str, script: &str) -> Result<Step> {
        let log = self.dir.join(format!("{step_name}.log"));
        let log_file = File::create(&log)?;
        let bash = process::with_time_limit(&self.sh, TIME_LIMIT_SECONDS, "bash");
        let mut command = Command::from(bash.args(["-exc", script]));
        command.stdin(Stdio::null()).stdout(log_file.try_clone()?).stderr(log_file);

        let start = Instant::now();
        let usage = command.spawn()?.wait4()?;
        let time = Time {
            seconds: start.elapsed().as_secs_f64(),
            cpu_seconds: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
        };
        eprintln!(
            "{} {} {step_name}: {:.1} s, {:.1} s of processor time",
            self.project.name, self.settings.name, time.seconds, time.cpu_seconds
        );
        Ok(Step { succeeded: usage.status.success(), time, log })
    }

    fn run_to_success(&self, step_name: &str, script: &str) -> Result<Time> {
        let step = self.run(step_name, script)?;
        let printed = step.printed()?;
        let lines: Vec<_> = printed.lines().map(|line| format!("{line:.300}")).collect();
        let last_lines = lines[lines.len().saturating_sub(20)..].join("\n");
        ensure!(step.succeeded, "the build failed; {} ends:\n{last_lines}", step.log.display());
        Ok(step.time)
    }

    fn cache_dir(&self) -> PathBuf {
        self.dir.join("cache")
    }

    fn build_command(&self) -> String {
        format!("{} {}", self.commands.build, self.project.targets)
    }

    fn provide_tools(&self) -> Result<()> {
        let tools_dir = self.dir.join("tools");
        toolbox::provide_llvm(&self.sh, &tools_dir)?;
        if let Some(pareir) = self.settings.pareir {
            toolbox::install_pareir(&self.sh, pareir, &tools_dir)?;
        }
        for tool in [self.project.build_system.tools(), self.project.tools].concat() {
            tool.provide(&self.sh)?;
        }
        self.project.machine.check_installed()
    }

    fn set_variables(&self) -> Result<()> {
        let sh = &self.sh;
        let machine = self.project.machine;
        if self.project.build_system == BuildSystem::Cargo {
            sh.set_var("CARGO_TARGET_DIR", self.source_dir().join("target"));
        } else {
            let machine_flags = machine.clang_flags()?;
            let flags =
                [&machine_flags, self.project.clang_flags, self.settings.clang_flags].join(" ");
            sh.set_var("CFLAGS", [&flags, self.settings.c_flags].join(" ").trim());
            sh.set_var("CXXFLAGS", flags.trim());
            let linker_flags = [&machine.linker_flags()?, self.settings.linker_flags].join(" ");
            sh.set_var("LDFLAGS", linker_flags.trim());
        }
        sh.set_var("PAREIR_CACHE", self.cache_dir());
        sh.set_var("BUILD", &self.commands.build);
        sh.set_var("RUN", machine.runner());
        // The wasm runner lets a program see this folder.
        sh.set_var("SCRATCH", self.source_dir());
        for (name, value) in self.settings.variables {
            sh.set_var(name, value);
        }
        Ok(())
    }

    fn prepare_cargo_package(&self) -> Result<()> {
        // Or Cargo would take the package for a stray member of pareir's workspace.
        let manifest = self.sh.read_file("Cargo.toml")?;
        if !manifest.contains("[workspace]") {
            self.sh.write_file("Cargo.toml", manifest + "\n[workspace]\n")?;
        }
        process::run(cmd!(self.sh, "cargo fetch --locked --target host-tuple")).map(drop)
    }
}

impl Step {
    pub(super) fn printed(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(&self.log)?).into_owned())
    }
}
