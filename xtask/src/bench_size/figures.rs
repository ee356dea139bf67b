//! What is measured of a linked file.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use xshell::{Shell, cmd};

use crate::llvm::Llvm;
use crate::{cache, process, project};

const UNWIND_SECTIONS: [&str; 4] = [".eh_frame", ".eh_frame_hdr", ".ARM.exidx", ".ARM.extab"];

/// With the features that clang uses by default, since a stripped file does not list them.
const WASM_OPT_FLAGS: &[&str] = &[
    "-Oz",
    "--enable-bulk-memory",
    "--enable-multivalue",
    "--enable-mutable-globals",
    "--enable-nontrapping-float-to-int",
    "--enable-reference-types",
    "--enable-sign-ext",
];

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Format {
    Elf,
    Wasm,
}

/// All in bytes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Sizes {
    /// For ELF, `text` + `data` without unwind tables. For wasm, the file after `wasm-opt -Oz`.
    pub(super) code_and_data: u64,
    /// Only for ELF.
    pub(super) unwind_tables: Option<u64>,
    /// Only for wasm.
    pub(super) gzip: Option<u64>,
    /// Only for wasm.
    pub(super) brotli: Option<u64>,
}

impl Format {
    pub(super) fn measure(self, file: &Path) -> Result<Sizes> {
        match self {
            Format::Elf => measure_elf(file),
            Format::Wasm => measure_wasm(file),
        }
    }

    /// For a recipe: all that [`Format::measure`] depends on besides the file.
    pub(super) fn recipe(self) -> Result<String> {
        Ok(match self {
            Format::Elf => format!("{UNWIND_SECTIONS:?}"),
            Format::Wasm => format!("{WASM_OPT_FLAGS:?} {}", cache::version_of(&wasm_opt()?)?),
        })
    }
}

fn measure_elf(file: &Path) -> Result<Sizes> {
    let sh = Shell::new()?;
    let size = Llvm::CURRENT.tool("llvm-size")?;
    let listing = process::run(cmd!(sh, "{size} --format=sysv {file}"))?;
    let unwind_tables = unwind_bytes(&listing)?;
    let code_and_data = Llvm::CURRENT.text_and_data(file)? - unwind_tables;
    Ok(Sizes { code_and_data, unwind_tables: Some(unwind_tables), ..Sizes::default() })
}

/// Each line of `listing` has a section's name, then its size.
fn unwind_bytes(listing: &str) -> Result<u64> {
    let mut total = 0;
    for line in listing.lines() {
        let mut cells = line.split_whitespace();
        if cells.next().is_some_and(|name| UNWIND_SECTIONS.contains(&name)) {
            total += cells.next().context("llvm-size printed no size")?.parse::<u64>()?;
        }
    }
    Ok(total)
}

fn measure_wasm(file: &Path) -> Result<Sizes> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    let wasm_opt = wasm_opt()?;
    let gzip = process::tool("gzip", "gzip")?;
    let brotli = process::tool("brotli", "brotli")?;
    let optimized = scratch.path().join("program.wasm");
    process::run(cmd!(sh, "{wasm_opt} {WASM_OPT_FLAGS...} {file} -o {optimized}"))?;
    process::run(cmd!(sh, "{gzip} -9 --no-name --keep {optimized}"))?;
    process::run(cmd!(sh, "{brotli} --best --keep {optimized}"))?;

    let size_of = |name: &str| fs::metadata(scratch.path().join(name)).map(|file| file.len());
    Ok(Sizes {
        code_and_data: size_of("program.wasm")?,
        unwind_tables: None,
        gzip: Some(size_of("program.wasm.gz")?),
        brotli: Some(size_of("program.wasm.br")?),
    })
}

/// It is kept off the `PATH`, where clang would find it and run it after every other check's link.
fn wasm_opt() -> Result<PathBuf> {
    let prefix = project::target_dir().join("binaryen");
    let path = prefix.join("bin/wasm-opt");
    ensure!(
        path.exists(),
        "wasm-opt is missing; install it with `micromamba create --yes --prefix {} \
         --channel conda-forge binaryen=121`",
        prefix.display()
    );
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::unwind_bytes;

    #[test]
    fn adds_up_only_the_unwind_tables() {
        let listing = "app :\nsection size addr\n.eh_frame_hdr 20 64\n.eh_frame 100 88\n.text 7 0";
        assert_eq!(unwind_bytes(listing).unwrap(), 120);
    }
}
