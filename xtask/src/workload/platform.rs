//! How a program is linked and started on each target.

use std::ffi::OsString;

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

use crate::corpus::{Module, Target};
use crate::process;

/// A command that takes objects and C files, and links them with the C library.
pub(super) fn linker<'a>(sh: &'a Shell, module: &Module) -> Result<Cmd<'a>> {
    let clang = module.llvm.tool("clang")?;
    let flags = module.target.clang_flags()?;
    Ok(match module.target {
        Target::X86_64 => sh.cmd(module.llvm.tool("clang++")?),
        Target::Wasm32 => cmd!(sh, "{clang} {flags...}"),
        Target::Aarch64 | Target::Riscv64 => cmd!(sh, "{clang} {flags...} -fuse-ld=lld -static"),
        Target::CortexM => {
            // qemu-user 7.2 aborts when it starts an M-profile processor. Its default one runs the
            // same Thumb code, given the C library that is common to all of ARMv7.
            let gcc = process::tool("arm-none-eabi-gcc", "gcc-arm-none-eabi")?;
            cmd!(sh, "{gcc} -mthumb -march=armv7 --specs=rdimon.specs")
        }
    })
}

/// What comes before a program on its command line.
pub(crate) fn launcher(target: Target) -> Result<Vec<OsString>> {
    let qemu = |name| Ok(vec![process::tool(name, "qemu-user")?.into()]);
    match target {
        Target::X86_64 => Ok(Vec::new()),
        Target::Wasm32 => Ok(vec![
            process::tool("node", "nodejs")?.into(),
            // Needed before node 20.
            "--experimental-wasi-unstable-preview1".into(),
            super::targets_dir().join("wasi.mjs").into(),
        ]),
        Target::Aarch64 => qemu("qemu-aarch64"),
        Target::Riscv64 => qemu("qemu-riscv64"),
        Target::CortexM => qemu("qemu-arm"),
    }
}
