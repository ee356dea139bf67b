//! What rustc knows of a target. The names and defaults are those of its JSON for targets.

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct TargetSpec {
    pub(crate) arch: String,
    pub(crate) llvm_target: String,
    pub(super) cpu: Option<String>,
    pub(super) features: String,
    pub(super) relocation_model: String,
    pub(super) code_model: Option<String>,
    pub(super) tls_model: Option<String>,
    pub(super) panic_strategy: String,
    pub(super) llvm_abiname: Option<String>,
    pub(super) llvm_floatabi: Option<String>,
    pub(super) llvm_args: Vec<String>,
    pub(super) function_sections: bool,
    pub(super) generate_arange_section: bool,
    pub(super) relax_elf_relocations: bool,
    pub(super) singlethread: bool,
    pub(super) trap_unreachable: bool,
    pub(super) use_ctors_section: bool,
    pub(crate) is_like_wasm: bool,
    is_like_darwin: bool,
    /// What rustc called `is-like-darwin` before 1.88.
    is_like_osx: bool,
    is_like_windows: bool,
    is_like_aix: bool,
    pub(crate) is_like_msvc: bool,
    /// The linker gets bitcode in any build, and generates the code itself.
    pub(crate) obj_is_bitcode: bool,
    linker: Option<String>,
    linker_flavor: String,
}

impl Default for TargetSpec {
    fn default() -> Self {
        Self {
            arch: String::new(),
            llvm_target: String::new(),
            cpu: None,
            features: String::new(),
            relocation_model: "pic".into(),
            code_model: None,
            tls_model: None,
            panic_strategy: "unwind".into(),
            llvm_abiname: None,
            llvm_floatabi: None,
            llvm_args: Vec::new(),
            function_sections: true,
            generate_arange_section: true,
            relax_elf_relocations: false,
            singlethread: false,
            trap_unreachable: true,
            use_ctors_section: false,
            is_like_wasm: false,
            is_like_darwin: false,
            is_like_osx: false,
            is_like_windows: false,
            is_like_aix: false,
            is_like_msvc: false,
            obj_is_bitcode: false,
            linker: None,
            linker_flavor: "gnu-cc".into(),
        }
    }
}

impl TargetSpec {
    /// Whether its objects are ELF or wasm, the two formats for which lld can be a back end.
    pub(crate) fn suits_lld(&self) -> bool {
        let is_mach_o = self.is_like_darwin || self.is_like_osx;
        let is_coff = self.is_like_windows || self.llvm_target.contains("cygwin");
        !is_mach_o && !is_coff && !self.is_like_aix
    }

    pub(crate) fn is_x86(&self) -> bool {
        matches!(self.arch.as_str(), "x86" | "x86_64")
    }

    /// The program that rustc links with if no linker is named. `flavor` is `-C linker-flavor`.
    pub(crate) fn default_linker(&self, flavor: Option<&str>) -> &str {
        if let (None, Some(linker)) = (flavor, &self.linker) {
            return linker;
        }
        match flavor.unwrap_or(&self.linker_flavor) {
            "em" | "em-cc" => "emcc",
            flavor if flavor.ends_with("cc") => "cc",
            flavor if flavor.ends_with("lld") || flavor == "wasm-ld" => "lld",
            _ => "ld",
        }
    }
}
