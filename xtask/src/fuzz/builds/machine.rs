//! The machines that programs are built for, and how a program is linked and started on each.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::corpus::Target;
use crate::{process, workload};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Machine {
    X86_64,
    I386,
    CortexM0,
    CortexM4,
    Aarch64,
    Riscv64,
    Wasm32,
}

impl Machine {
    pub(super) fn name(self) -> &'static str {
        match self {
            Machine::X86_64 => "x86-64",
            Machine::I386 => "i386",
            Machine::CortexM0 => "cortex-m0",
            Machine::CortexM4 => "cortex-m4",
            Machine::Aarch64 => "aarch64",
            Machine::Riscv64 => "riscv64",
            Machine::Wasm32 => "wasm32",
        }
    }

    pub(super) fn is_linux(self) -> bool {
        !matches!(self, Machine::CortexM0 | Machine::CortexM4 | Machine::Wasm32)
    }

    pub(super) fn clang_flags(self) -> &'static [&'static str] {
        match self {
            Machine::X86_64 => &["--target=x86_64-linux-gnu"],
            Machine::I386 => &["--target=i686-linux-gnu"],
            Machine::CortexM0 => &["--target=thumbv6m-none-eabi", "-mcpu=cortex-m0"],
            Machine::CortexM4 => &["--target=thumbv7em-none-eabihf", "-mcpu=cortex-m4"],
            Machine::Aarch64 => &["--target=aarch64-linux-gnu"],
            Machine::Riscv64 => &["--target=riscv64-linux-gnu"],
            Machine::Wasm32 => &["--target=wasm32-wasi"],
        }
    }

    /// What clang needs to link for this machine. Fails unless the libraries are installed.
    pub(super) fn link_flags(self) -> Result<Vec<String>> {
        match self {
            Machine::X86_64 => Ok(words(&["-no-pie", "-lsupc++"])),
            Machine::I386 => static_linux("i686", "i386"),
            Machine::Aarch64 => static_linux("aarch64", "arm64"),
            Machine::Riscv64 => static_linux("riscv64", "riscv64"),
            Machine::CortexM0 => newlib(&["-mcpu=cortex-m0"]),
            Machine::CortexM4 => newlib(&["-mcpu=cortex-m4", "-mfloat-abi=hard"]),
            Machine::Wasm32 => Target::Wasm32.clang_flags().map(words),
        }
    }

    /// What comes before a program on its command line.
    pub(super) fn launcher(self) -> Result<Vec<String>> {
        let mut launcher = match self {
            Machine::X86_64 => Vec::new(),
            Machine::I386 => vec![process::tool("qemu-i386", "qemu-user")?.into()],
            Machine::CortexM0 | Machine::CortexM4 => workload::launcher(Target::CortexM)?,
            Machine::Aarch64 => workload::launcher(Target::Aarch64)?,
            Machine::Riscv64 => workload::launcher(Target::Riscv64)?,
            Machine::Wasm32 => workload::launcher(Target::Wasm32)?,
        };
        if self == Machine::Aarch64 {
            // qemu signs pointers far faster with its own hash than with the architecture's.
            launcher.extend(["-cpu".into(), "max,pauth-impdef=on".into()]);
        }
        Ok(launcher.iter().map(|word| word.to_string_lossy().into_owned()).collect())
    }
}

fn static_linux(architecture: &str, debian_name: &str) -> Result<Vec<String>> {
    let library = format!("/usr/lib/gcc-cross/{architecture}-linux-gnu/12/libsupc++.a");
    let package = format!("libstdc++-12-dev-{debian_name}-cross");
    ensure!(
        Path::new(&library).exists(),
        "{library} is missing; install it with `apt-get install {package}`"
    );
    Ok(words(&["-static", &library]))
}

fn newlib(gcc_flags: &[&str]) -> Result<Vec<String>> {
    // This fails with the install command if newlib is missing.
    Target::CortexM.clang_flags()?;
    let sh = Shell::new()?;
    let gcc = process::tool("arm-none-eabi-gcc", "gcc-arm-none-eabi")?;
    let mut flags = words(&["-nostdlib"]);
    for library in ["libc.a", "libgcc.a"] {
        let path = process::run(cmd!(sh, "{gcc} {gcc_flags...} -print-file-name={library}"))?;
        flags.push(path.trim().to_owned());
    }
    Ok(flags)
}

pub(super) fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}
