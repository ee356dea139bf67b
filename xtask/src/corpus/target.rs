//! The machines that the corpus is compiled for.

use std::path::Path;

use anyhow::{Result, ensure};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Target {
    /// The host
    X86_64,
    Wasm32,
    Aarch64,
    Riscv64,
    /// thumbv7em-none-eabi
    CortexM,
}

impl Target {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Target::X86_64 => "x86-64",
            Target::Wasm32 => "wasm32",
            Target::Aarch64 => "aarch64",
            Target::Riscv64 => "riscv64",
            Target::CortexM => "cortex-m",
        }
    }

    /// Fails unless the target's C library is installed.
    pub(crate) fn clang_flags(self) -> Result<&'static [&'static str]> {
        let (headers, package, flags): (_, _, &[&str]) = match self {
            Target::X86_64 => return Ok(&[]),
            Target::Wasm32 => ("/usr/include/wasm32-wasi", "wasi-libc", &["--target=wasm32-wasi"]),
            Target::Aarch64 => (
                "/usr/aarch64-linux-gnu/include",
                "libc6-dev-arm64-cross libgcc-12-dev-arm64-cross",
                &["--target=aarch64-linux-gnu"],
            ),
            Target::Riscv64 => (
                "/usr/riscv64-linux-gnu/include",
                "libc6-dev-riscv64-cross libgcc-12-dev-riscv64-cross",
                &["--target=riscv64-linux-gnu"],
            ),
            Target::CortexM => (
                "/usr/include/newlib",
                "libnewlib-arm-none-eabi",
                // SQLite assumes Unix unless it is told otherwise.
                &[
                    "--target=thumbv7em-none-eabi",
                    "-isystem/usr/include/newlib",
                    "-DSQLITE_OS_OTHER",
                ],
            ),
        };
        ensure!(
            Path::new(headers).exists(),
            "{headers} is missing; install it with `apt-get install {package}`"
        );
        Ok(flags)
    }

    /// What makes `llc` write an object as clang would. Like clang, it runs the machine outliner on
    /// `minsize` functions where the target has that by default.
    pub(crate) fn llc_flags(self) -> &'static [&'static str] {
        match self {
            Target::X86_64 | Target::Aarch64 => &["-filetype=obj", "-relocation-model=pic"],
            Target::Wasm32 | Target::CortexM => &["-filetype=obj", "-relocation-model=static"],
            Target::Riscv64 => {
                &["-filetype=obj", "-relocation-model=pic", "-mattr=+m,+a,+f,+d,+c,+relax"]
            }
        }
    }
}
