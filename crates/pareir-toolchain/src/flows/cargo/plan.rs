//! How one crate becomes a program: the tools, their settings, and the form of its modules.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::llc::Llc;
use crate::lld::{self, LinkJob};
use crate::rustc::{CodeGeneration, CrateJob, ModuleForm, TargetSpec, TextModules, Toolchain};

const LLC_VARIABLE: &str = "PAREIR_LLC";

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Plan {
    pub(super) form: ModuleForm,
    pub(super) code_generation: CodeGeneration,
    pub(super) is_wasm: bool,
    /// Whether rustc compiles the crate in many units, and keeps them for the next build.
    pub(super) is_incremental: bool,
    /// The command of lld with no input. `None` only if the form is [`ModuleForm::Merged`].
    pub(super) lld: Option<Vec<String>>,
    /// Generates the code in place of lld.
    pub(super) llc: Option<PathBuf>,
    /// The linker that rustc would have run.
    pub(super) linker: String,
    /// The user links bitcode from C too, so the linker's plugin needs its options.
    pub(super) keeps_plugin_options: bool,
    pub(super) out_dir: PathBuf,
    pub(super) file_stem: String,
    /// What the user calls the artifact. Its file has a hash in its name until Cargo copies it.
    pub(super) public_stem: String,
    /// Holds the standard library, as it came with the toolchain.
    pub(super) library_folder: PathBuf,
    /// A folder that lasts until rustc has ended.
    pub(super) scratch: PathBuf,
}

pub(super) enum Decision {
    Optimize(Box<Plan>),
    /// With the reason.
    LeaveAlone(String),
}

impl Plan {
    pub(super) fn decide(job: &CrateJob, scratch: &Path) -> Result<Decision> {
        let leave_alone = |reason: &str| Ok(Decision::LeaveAlone(reason.to_owned()));
        let toolchain = Toolchain::of(job)?;
        let target = &toolchain.target;
        if let Some(reason) = obstacle(job, target) {
            return leave_alone(reason);
        }

        let lld = target.suits_lld().then(|| find_lld(&toolchain)).flatten();
        let llc = match env::var_os(LLC_VARIABLE) {
            Some(named) => Some(check_llc(named, &toolchain)?),
            None if lld.is_none() => find_llc(&toolchain),
            None => None,
        };
        if lld.is_none() && llc.is_none() {
            return leave_alone("it needs llc; run `rustup component add llvm-tools`");
        }
        if lld.is_none() && (job.makes("staticlib") || job.makes_rlib()) {
            return leave_alone("a static library or an rlib needs lld, and ELF or wasm");
        }

        let code_generation = CodeGeneration::of(job, target, toolchain.llvm_version)?;
        if llc.is_none() && !code_generation.has_function_sections {
            bail!("lld cannot turn off `-Z function-sections`; name an llc in {LLC_VARIABLE}");
        }
        let form = match lld {
            None => ModuleForm::Merged,
            Some(_) if job.makes_rlib() => ModuleForm::Embedded,
            Some(_) if code_generation.assembly_prologue.is_empty() => ModuleForm::Bitcode,
            Some(_) => ModuleForm::Text,
        };
        // The other targets are mostly firmware, which compiles quickly and grows in many units.
        let has_large_programs = target.is_x86() || target.is_like_wasm || target.arch == "aarch64";
        let default_linker = || target.default_linker(job.codegen("linker-flavor"));
        Ok(Decision::Optimize(Box::new(Self {
            form,
            code_generation,
            is_wasm: target.is_like_wasm,
            is_incremental: has_large_programs && form != ModuleForm::Merged,
            lld,
            llc,
            linker: job.codegen("linker").unwrap_or_else(default_linker).to_owned(),
            keeps_plugin_options: job.codegen("linker-plugin-lto").is_some(),
            out_dir: job.out_dir().to_owned(),
            file_stem: job.file_stem(),
            public_stem: match env::var("CARGO_BIN_NAME") {
                _ if job.is_test() => job.file_stem(),
                Ok(name) => name,
                Err(_) => job.crate_name().to_owned(),
            },
            library_folder: toolchain.library_folder.clone(),
            scratch: scratch.to_owned(),
        })))
    }

    pub(super) fn text_modules(&self) -> TextModules<'_> {
        TextModules { out_dir: &self.out_dir, file_stem: &self.file_stem }
    }

    /// Where the `.dwo` files go.
    pub(super) fn split_dwarf_folder(&self) -> PathBuf {
        self.out_dir.join(format!("{}_dwo", self.file_stem))
    }

    /// Where the linker leaves the lines that the wrapper is to print.
    pub(super) fn messages_file(&self) -> PathBuf {
        self.scratch.join("messages")
    }

    /// Where the linker names the file that it made.
    pub(super) fn output_note(&self) -> PathBuf {
        self.scratch.join("output")
    }
}

fn obstacle(job: &CrateJob, target: &TargetSpec) -> Option<&'static str> {
    if job.makes("dylib") || job.prefers_dynamic() {
        Some("Rust code that is linked dynamically is not a whole program")
    } else if target.is_like_msvc {
        Some("pareir cannot drive Microsoft's linker")
    } else if target.obj_is_bitcode {
        Some("this target's linker generates the code")
    } else if target.llvm_target.contains("emscripten") {
        Some("Emscripten chooses how the code is generated")
    } else {
        None
    }
}

/// rustup's `rust-lld` is built on rustc's own LLVM. A distribution's rustc has none.
fn find_lld(toolchain: &Toolchain) -> Option<Vec<String>> {
    let flavor = if toolchain.target.is_like_wasm { "wasm" } else { "gnu" };
    let command = |program: &Path| {
        vec![program.display().to_string(), "-flavor".to_owned(), flavor.to_owned()]
    };
    let [own, system @ ..] = toolchain.candidates("rust-lld", "lld");
    if own.is_file() {
        return (toolchain.llvm_version >= lld::OLDEST_VERSION).then(|| command(&own));
    }
    let oldest = toolchain.llvm_version.max(lld::OLDEST_VERSION);
    system.iter().map(|program| command(program)).find(|words| {
        lld::Lld::of(&LinkJob::from_words(words)).is_some_and(|lld| lld.version >= oldest)
    })
}

fn find_llc(toolchain: &Toolchain) -> Option<PathBuf> {
    let mut candidates = toolchain.candidates("llc", "llc").into_iter();
    candidates.find_map(|program| check_llc(program.into(), toolchain).ok())
}

fn check_llc(program: OsString, toolchain: &Toolchain) -> Result<PathBuf> {
    let wanted = toolchain.llvm_version;
    let version = Llc::new(program.clone()).llvm_version().filter(|&version| version >= wanted);
    version.map(|_| program.into()).with_context(|| {
        format!("this rustc needs the llc of LLVM {wanted} or later, which {LLC_VARIABLE} is not")
    })
}
