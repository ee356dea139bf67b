//! The shell commands that drive each build system, as docs/build-tools.md has them.
//!
//! They take the flags from the environment: `CFLAGS`, `CXXFLAGS` and `LDFLAGS`, or Cargo's profile.

use std::num::NonZero;
use std::thread;

use crate::toolbox::{self, Tool};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BuildSystem {
    /// Builds in the folder `build`.
    CMake,
    /// Builds in the folder `build`.
    Meson,
    /// A `configure` script, then make.
    Configure,
    Make,
    Cargo,
}

pub(super) struct Commands {
    /// Runs once. The project's options go after it.
    pub(super) configure: String,
    /// The project's targets go after it.
    pub(super) build: String,
    /// Where the artifacts are, relative to the project.
    pub(super) output_dir: &'static str,
}

impl BuildSystem {
    pub(super) fn tools(self) -> &'static [Tool] {
        match self {
            BuildSystem::CMake | BuildSystem::Meson => &[Tool::PinnedBuildSystems, toolbox::NINJA],
            BuildSystem::Configure | BuildSystem::Make => &[toolbox::MAKE],
            BuildSystem::Cargo => &[],
        }
    }

    pub(super) fn commands(self, with_pareir: bool) -> Commands {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let launcher = if with_pareir { "pareir link " } else { "" };
        let compilers = format!("CC='{launcher}clang' CXX='{launcher}clang++'");
        match self {
            BuildSystem::CMake => {
                let launcher = if with_pareir { "pareir;link" } else { "" };
                // The build type `None` adds no flags. CMake 4 refuses policies before 3.5.
                let configure = format!(
                    "CC=clang CXX=clang++ cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=None \
                     -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DCMAKE_C_LINKER_LAUNCHER='{launcher}' \
                     -DCMAKE_CXX_LINKER_LAUNCHER='{launcher}'"
                );
                let build = format!("ninja -C build -j {cores}");
                Commands { configure, build, output_dir: "build" }
            }
            BuildSystem::Meson => Commands {
                configure: format!("{compilers} meson setup build --buildtype=plain"),
                build: format!("ninja -C build -j {cores}"),
                output_dir: "build",
            },
            BuildSystem::Configure => Commands {
                configure: format!(
                    "{compilers} AR=llvm-ar NM=llvm-nm RANLIB=llvm-ranlib ./configure"
                ),
                build: format!("make -j {cores}"),
                output_dir: ".",
            },
            BuildSystem::Make => Commands {
                configure: "true".to_owned(),
                build: format!("make -j {cores} {compilers}"),
                output_dir: ".",
            },
            BuildSystem::Cargo => Commands {
                configure: "true".to_owned(),
                build: cargo("build", with_pareir),
                output_dir: if with_pareir { "target/pareir/release" } else { "target/release" },
            },
        }
    }
}

pub(super) fn cargo(subcommand: &str, with_pareir: bool) -> String {
    if with_pareir {
        format!("cargo pareir {subcommand} --locked")
    } else {
        format!("cargo {subcommand} --release --locked")
    }
}
