//! Translates rustc's settings for LLVM's back end into flags that lld and `llc` both take.
//!
//! Most settings are in the IR by the time that rustc hands it over. These are the others.

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::{CrateJob, TargetSpec};

/// The `-C` options that act on the IR, on the linker's command or on rustc itself.
const NOT_FOR_THE_BACK_END: &str = "
    ar codegen-units collapse-macro-debuginfo control-flow-guard debug-assertions debuginfo
    default-linker-libraries dlltool dwarf-version embed-bitcode extra-filename
    force-frame-pointers force-unwind-tables incremental inline-threshold instrument-coverage
    jump-tables link-arg link-args link-dead-code link-self-contained linker linker-features
    linker-flavor linker-plugin-lto lto metadata no-redzone no-stack-check overflow-checks passes
    prefer-dynamic profile-generate profile-use relro-level rpath save-temps strip
    symbol-mangling-version unsafe-allow-abi-mismatch";

/// The `-C` options that [`CodeGeneration::of`] reads.
const TRANSLATED: &str = "
    code-model llvm-args no-prepopulate-passes no-vectorize-loops no-vectorize-slp opt-level panic
    relocation-model remark soft-float split-debuginfo target-cpu target-feature";

/// The `-Z` options that reach the back end and have no flag there, or that need rustc's own LTO.
const UNSTABLE_WITHOUT_FLAG: &str = "
    autodiff codegen-backend debuginfo-compression llvm-plugins llvm-time-trace offload
    remark-dir split-dwarf-kind split-dwarf-out-dir virtual-function-elimination";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct CodeGeneration {
    /// Options of LLVM, each with its dash.
    pub(crate) flags: Vec<String>,
    /// From 0 to 3.
    pub(crate) optimizer_level: u32,
    pub(crate) code_generator_level: u32,
    pub(crate) size_level: Option<SizeLevel>,
    pub(crate) is_position_independent: bool,
    pub(crate) has_function_sections: bool,
    /// Whether debug information goes to `.dwo` files.
    pub(crate) splits_dwarf: bool,
    /// Whether the linker is to throw all debug information away.
    pub(crate) strips_debug_information: bool,
    /// See [`CrateJob::ask_extension_directives`].
    pub(crate) assembly_prologue: Vec<String>,
}

/// How much a build asks for size.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum SizeLevel {
    /// `opt-level = "s"`
    Small,
    /// `opt-level = "z"`
    Smallest,
}

impl CodeGeneration {
    /// Fails, and names the option, if one cannot be passed on.
    pub(crate) fn of(job: &CrateJob, target: &TargetSpec, llvm_version: u32) -> Result<Self> {
        refuse_unknown(job)?;
        let settings = Settings { job, target };
        let relocation_model = settings.relocation_model();
        let mut flags = vec![format!("-relocation-model={relocation_model}")];
        flags.extend(settings.processor_flags()?);
        flags.extend(settings.switches(llvm_version).into_iter().map(String::from));
        flags.extend(settings.listed_flags());

        let level = job.codegen("opt-level").unwrap_or("0");
        let code_generator_level = level.parse().unwrap_or(2);
        let has_debug_information = !matches!(job.codegen("debuginfo"), None | Some("0" | "none"));
        let is_split = matches!(job.codegen("split-debuginfo"), Some("packed" | "unpacked"));
        let splits_dwarf = has_debug_information && is_split;
        let is_stripped = matches!(job.codegen("strip"), Some("debuginfo" | "symbols"));
        let runs_passes = !settings.is_on("no-prepopulate-passes");
        Ok(Self {
            flags,
            optimizer_level: if runs_passes { code_generator_level } else { 0 },
            code_generator_level,
            size_level: match level {
                "s" => Some(SizeLevel::Small),
                "z" => Some(SizeLevel::Smallest),
                _ => None,
            },
            is_position_independent: relocation_model == "pic",
            has_function_sections: settings
                .unstable_switch("function-sections")
                .unwrap_or(target.function_sections),
            splits_dwarf,
            strips_debug_information: is_stripped && !splits_dwarf,
            assembly_prologue: if needs_assembly_prologue(job, target) {
                job.ask_extension_directives()?
            } else {
                Vec::new()
            },
        })
    }
}

/// The assemblers for x86 and wasm take every instruction, whatever the processor.
fn needs_assembly_prologue(job: &CrateJob, target: &TargetSpec) -> bool {
    let is_plain_aarch64 = target.arch == "aarch64" && job.values("-Ctarget-").next().is_none();
    !target.is_x86() && !target.is_like_wasm && !is_plain_aarch64
}

fn refuse_unknown(job: &CrateJob) -> Result<()> {
    let lists = |list: &str, name: &str| list.split_whitespace().any(|listed| listed == name);
    for (name, _) in job.settings("-C") {
        if !lists(NOT_FOR_THE_BACK_END, name) && !lists(TRANSLATED, name) {
            bail!("pareir does not know `-C {name}`, and so cannot pass it to the code generator");
        }
    }
    for (name, value) in job.settings("-Z") {
        if lists(UNSTABLE_WITHOUT_FLAG, name) || (name == "sanitizer" && value == "cfi") {
            bail!("pareir cannot pass `-Z {name}` to the code generator");
        }
    }
    Ok(())
}

struct Settings<'a> {
    job: &'a CrateJob,
    target: &'a TargetSpec,
}

impl Settings<'_> {
    fn relocation_model(&self) -> &str {
        match self.job.codegen("relocation-model").unwrap_or(&self.target.relocation_model) {
            // A flag of the module tells the two apart.
            "pie" => "pic",
            model => model,
        }
    }

    fn processor_flags(&self) -> Result<Vec<String>> {
        let Self { job, target } = self;
        let float_abi = target.llvm_floatabi.as_deref();
        let valued = [
            ("mcpu", job.codegen("target-cpu").or(target.cpu.as_deref())),
            ("mattr", Some(&self.features()?)),
            ("code-model", job.codegen("code-model").or(target.code_model.as_deref())),
            ("target-abi", target.llvm_abiname.as_deref()),
            ("float-abi", if self.is_on("soft-float") { Some("soft") } else { float_abi }),
            ("large-data-threshold", self.unstable("large-data-threshold")),
        ];
        let given = valued.iter().filter(|(_, value)| value.is_some_and(|value| !value.is_empty()));
        Ok(given.map(|(name, value)| format!("-{name}={}", value.unwrap_or_default())).collect())
    }

    /// rustc renames some features and adds those that they imply, so only it can list them.
    fn features(&self) -> Result<String> {
        let job = self.job;
        let adds_features = job.codegen("target-feature").is_some()
            || job.codegen("target-cpu") == Some("native")
            || ["fixed-x18", "retpoline", "retpoline-external-thunk"]
                .iter()
                .any(|name| self.unstable(name).is_some())
            || self.unwinds_on_wasm();
        if !adds_features {
            return Ok(self.target.features.clone());
        }
        job.ask_features().context("cannot pass `-C target-feature` to the code generator")
    }

    fn switches(&self, llvm_version: u32) -> Vec<&'static str> {
        let target = self.target;
        let chosen = |name: &str, default: bool| self.unstable_switch(name).unwrap_or(default);
        let traps = chosen("trap-unreachable", target.trap_unreachable);
        let has_aranges = !chosen("no-generate-arange-section", !target.generate_arange_section);
        let tls_model = self.unstable("tls-model").or(target.tls_model.as_deref());
        let relaxes = chosen("relax-elf-relocations", target.relax_elf_relocations);
        let never_relax = if llvm_version >= 19 {
            "-x86-relax-relocations=false"
        } else {
            "-relax-elf-relocations=false"
        };
        let switches = [
            ("-trap-unreachable", traps),
            ("-no-trap-after-noreturn", traps && llvm_version >= 18),
            ("-generate-arange-section", has_aranges),
            ("-emulated-tls", tls_model == Some("emulated")),
            ("-use-ctors", chosen("use-ctors-section", target.use_ctors_section)),
            ("-stack-size-section", chosen("emit-stack-sizes", false)),
            ("-unique-section-names=false", chosen("no-unique-section-names", false)),
            // The back end for wasm goes by the feature `atomics`.
            ("-thread-model=single", target.singlethread && !target.is_like_wasm),
            (never_relax, target.is_x86() && !relaxes),
            ("-wasm-enable-eh", self.unwinds_on_wasm()),
            ("-exception-model=wasm", self.unwinds_on_wasm()),
            ("-vectorize-loops=false", self.is_on("no-vectorize-loops")),
            ("-vectorize-slp=false", self.is_on("no-vectorize-slp")),
        ];
        switches.into_iter().filter_map(|(flag, is_on)| is_on.then_some(flag)).collect()
    }

    /// The options that the target or the user gives LLVM by name.
    fn listed_flags(&self) -> Vec<String> {
        let mut flags = self.target.llvm_args.clone();
        for (name, value) in self.job.settings("-C") {
            if name == "llvm-args" {
                flags.extend(value.split_whitespace().map(String::from));
            }
        }
        let remarks = self.job.settings("-C").filter(|&(name, _)| name == "remark");
        let passes = Vec::from_iter(remarks.flat_map(|(_, passes)| passes.split_whitespace()));
        if !passes.is_empty() {
            let pattern = if passes.contains(&"all") { ".*".to_owned() } else { passes.join("|") };
            let kinds = ["", "-missed", "-analysis"];
            flags.extend(kinds.map(|kind| format!("-pass-remarks{kind}=^({pattern})$")));
        }
        if let Some(bytes) = self.unstable("small-data-threshold") {
            let option = match self.target.arch.as_str() {
                "hexagon" => Some("hexagon-small-data-threshold"),
                "m68k" => Some("m68k-ssection-threshold"),
                arch if arch.starts_with("mips") => Some("mips-ssection-threshold"),
                // Elsewhere it is a flag of the module, or means nothing.
                _ => None,
            };
            flags.extend(option.map(|option| format!("-{option}={bytes}")));
        }
        flags
    }

    fn unwinds_on_wasm(&self) -> bool {
        let strategy = self.job.codegen("panic").unwrap_or(&self.target.panic_strategy);
        self.target.is_like_wasm && strategy == "unwind"
    }

    /// Whether the switch `-C name` is on.
    fn is_on(&self, name: &str) -> bool {
        self.job.codegen(name).is_some_and(is_yes)
    }

    fn unstable(&self, name: &str) -> Option<&str> {
        let settings = self.job.settings("-Z").filter(|&(listed, _)| listed == name);
        settings.last().map(|(_, value)| value)
    }

    fn unstable_switch(&self, name: &str) -> Option<bool> {
        self.unstable(name).map(is_yes)
    }
}

fn is_yes(value: &str) -> bool {
    matches!(value, "" | "y" | "yes" | "on" | "true")
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::{CodeGeneration, refuse_unknown};
    use crate::rustc::crate_job::job;

    fn flags(arguments: &str) -> String {
        let job = job(arguments);
        CodeGeneration::of(&job, &job.ask_target_spec().unwrap(), 22).unwrap().flags.join(" ")
    }

    #[test]
    fn the_target_gives_the_defaults_and_options_override_them() {
        let target = "--target riscv32imac-unknown-none-elf";
        let expected = "-relocation-model=static -mcpu=generic-rv32 -mattr=+m,+a,+c \
                        -target-abi=ilp32 -trap-unreachable -no-trap-after-noreturn \
                        -generate-arange-section";
        assert_eq!(flags(target), expected);

        let options = "-Crelocation-model=pie -Ctarget-cpu=sifive-e31 -Ccode-model=medium \
                       -Ztrap-unreachable=no -Cno-vectorize-slp -Cllvm-args=-a=1";
        let expected = "-relocation-model=pic -mcpu=sifive-e31 -mattr=+m,+a,+c -code-model=medium \
                        -target-abi=ilp32 -generate-arange-section -vectorize-slp=false -a=1";
        assert_eq!(flags(&format!("{target} {options}")), expected);
    }

    #[test]
    fn every_option_of_this_rustc_is_known() {
        let help = Command::new("rustc").args(["-C", "help"]).output().unwrap().stdout;
        let help = String::from_utf8(help).unwrap();
        let options = help.lines().filter_map(|line| line.trim().strip_prefix("-C"));
        let names = Vec::from_iter(options.filter_map(|rest| rest.trim().split('=').next()));
        assert!(names.contains(&"target-cpu"));
        for name in names.into_iter().filter(|&name| name != "help") {
            refuse_unknown(&job(&format!("-C{name}"))).unwrap();
        }
    }

    #[test]
    fn an_option_that_cannot_be_passed_on_is_named() {
        for (arguments, name) in
            [("-Cnovel=1", "-C novel"), ("-Z llvm-plugins=a", "-Z llvm-plugins")]
        {
            assert!(refuse_unknown(&job(arguments)).unwrap_err().to_string().contains(name));
        }
    }
}
