//! What the programs of a recipe or a real project run on.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::corpus::Target;
use crate::llvm::Llvm;
use crate::{process, project};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Machine {
    Host,
    Wasi,
    CortexM0,
    CortexM3,
}

impl Machine {
    /// Fails with the install command unless the machine's emulator and C library are there.
    pub(crate) fn check_installed(self) -> Result<()> {
        match self {
            Machine::Host => {}
            Machine::Wasi => _ = process::tool("node", "nodejs")?,
            Machine::CortexM0 | Machine::CortexM3 => {
                process::tool("qemu-system-arm", "qemu-system-arm")?;
            }
        }
        self.clang_flags().map(drop)
    }

    /// For compiling and linking.
    pub(crate) fn clang_flags(self) -> Result<String> {
        let Some(cpu) = self.arm_cpu() else {
            let target = if self == Machine::Wasi { Target::Wasm32 } else { Target::X86_64 };
            return Ok(target.clang_flags()?.join(" "));
        };
        let corpus_flags = Target::CortexM.clang_flags()?;
        let headers = corpus_flags.iter().find(|flag| flag.starts_with("-isystem"));
        let headers = headers.context("the corpus names no headers for Cortex-M")?;
        Ok(format!("--target=arm-none-eabi -mcpu={cpu} {headers}"))
    }

    pub(crate) fn linker_flags(self) -> Result<String> {
        if self == Machine::Wasi {
            // A wasm file is measured whole, so it must not hold names. clang would run `wasm-opt`
            // only on machines that happen to have it.
            return Ok("-Wl,--strip-all --no-wasm-opt".to_owned());
        }
        let mut flags = "-fuse-ld=lld".to_owned();
        if let Some(cpu) = self.arm_cpu() {
            // GCC knows where the libraries for each processor are.
            let gcc = process::tool("arm-none-eabi-gcc", "gcc-arm-none-eabi")?;
            let sh = Shell::new()?;
            for library in ["libc_nano.a", "libgcc.a"] {
                let ask = cmd!(sh, "{gcc} -mcpu={cpu} -print-file-name={library}");
                let folder = process::run(ask)?.trim().replace(library, "");
                flags += &format!(" -L{folder}");
            }
        }
        Ok(flags)
    }

    /// What comes before a program's path, in a shell command that runs it.
    pub(crate) fn runner(self) -> String {
        let qemu = "qemu-system-arm -display none -semihosting";
        match self {
            Machine::Host => String::new(),
            Machine::Wasi => {
                let script = project::workloads_dir().join("targets/wasi.mjs");
                format!(
                    "node --no-warnings --experimental-wasi-unstable-preview1 {}",
                    script.display()
                )
            }
            // The board's own 16 KiB of memory are too few.
            Machine::CortexM0 => {
                format!("{qemu} -machine microbit -global nrf51-soc.sram-size=65536 -kernel")
            }
            Machine::CortexM3 => format!("{qemu} -machine mps2-an385 -kernel"),
        }
    }

    /// `text` + `data`, or the whole file for wasm.
    pub(crate) fn size_of(self, artifact: &Path) -> Result<u64> {
        match self {
            Machine::Wasi => Ok(fs::metadata(artifact)?.len()),
            _ => Llvm::CURRENT.text_and_data(artifact),
        }
    }

    pub(crate) fn arm_cpu(self) -> Option<&'static str> {
        match self {
            Machine::Host | Machine::Wasi => None,
            Machine::CortexM0 => Some("cortex-m0"),
            Machine::CortexM3 => Some("cortex-m3"),
        }
    }
}
