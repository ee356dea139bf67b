//! How a program is linked and started on each target.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

use crate::corpus::{Module, Target};
use crate::{cache, process, project};

/// qemu-user 7.2 aborts when it starts an M-profile processor. Its default one runs the same Thumb
/// code, given the C library that is common to all of ARMv7.
const ARMV7_LIBRARIES: &[&str] = &["-mthumb", "-march=armv7"];

/// What `--specs=rdimon.specs` makes GCC link: newlib, with semihosting for its system calls.
const SEMIHOSTED_RUNTIME: [&str; 7] =
    ["crti.o", "rdimon-crt0.o", "libm.a", "libc.a", "librdimon.a", "libgcc.a", "crtn.o"];

/// newlib's start file uses the names of GNU ld's default script, and lld defines others.
const GNU_LD_SYMBOLS: &str =
    "-Wl,--defsym=__bss_start__=__bss_start,--defsym=__bss_end__=_end,--defsym=__end__=_end";

/// A command that takes objects and C files, and links them with the C library.
pub(super) fn linker<'a>(sh: &'a Shell, module: &Module) -> Result<Cmd<'a>> {
    let clang = module.llvm.tool("clang")?;
    let flags = module.target.clang_flags()?;
    Ok(match module.target {
        Target::X86_64 => sh.cmd(module.llvm.tool("clang++")?),
        Target::Wasm32 => cmd!(sh, "{clang} {flags...}"),
        Target::Aarch64 | Target::Riscv64 => cmd!(sh, "{clang} {flags...} -fuse-ld=lld -static"),
        Target::CortexM => {
            let gcc = arm_gcc()?;
            let environment = environment_object()?;
            cmd!(sh, "{gcc} {ARMV7_LIBRARIES...} --specs=rdimon.specs {environment}")
        }
    })
}

/// What clang needs besides its defaults, so that lld links a program that [`launcher`] can start.
pub(crate) fn lld_runtime_arguments(target: Target) -> Result<Vec<String>> {
    match target {
        Target::X86_64 | Target::Wasm32 => Ok(Vec::new()),
        Target::Aarch64 | Target::Riscv64 => Ok(vec!["-static".to_owned()]),
        Target::CortexM => {
            let sh = Shell::new()?;
            let gcc = arm_gcc()?;
            let mut arguments = vec![GNU_LD_SYMBOLS.to_owned()];
            arguments.push(environment_object()?.display().to_string());
            for file in SEMIHOSTED_RUNTIME {
                let ask = cmd!(sh, "{gcc} {ARMV7_LIBRARIES...} -print-file-name={file}");
                arguments.push(process::run(ask)?.trim().to_owned());
            }
            Ok(arguments)
        }
    }
}

fn arm_gcc() -> Result<PathBuf> {
    process::tool("arm-none-eabi-gcc", "gcc-arm-none-eabi")
}

/// Gives a Cortex-M program the variables that its workload sets, and a `rename` that works.
fn environment_object() -> Result<PathBuf> {
    let path = project::reference_dir().join("bare-metal.o");
    let recipe = cache::hash_files(&super::targets_dir(), &["bare-metal.c"])?;
    cache::ensure(&path, &format!("{ARMV7_LIBRARIES:?}\n{recipe}\n"), |object| {
        let sh = Shell::new()?;
        let gcc = arm_gcc()?;
        let source = super::targets_dir().join("bare-metal.c");
        process::run(cmd!(sh, "{gcc} {ARMV7_LIBRARIES...} -c {source} -o {object}")).map(drop)
    })?;
    Ok(path)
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
