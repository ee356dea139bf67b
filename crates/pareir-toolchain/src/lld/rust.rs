//! A link of Rust modules, in which lld is only the back end.
//!
//! rustc's fat LTO asks no linker how symbols resolve. It merges all crates and keeps what has a C
//! name. Doing the same leaves the last link to whichever linker the user has.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::scratch::Scratch;
use super::{BitcodeInput, EXPORTING, Link, LinkJob, Lld, Placement};
use crate::llc::Llc;
use crate::rustc::{Member, SizeLevel};

/// What a link has to know about modules that come from rustc.
#[derive(Debug, Hash)]
pub struct RustModules {
    /// The names that machine code or the linker's command mentions.
    pub(crate) native_references: BTreeSet<Vec<u8>>,
    /// rustc has merged, internalized and optimized them already.
    pub is_merged: bool,
    /// What the profile asks of the crate that is linked.
    pub size_level: Option<SizeLevel>,
    /// Each crate that came compiled with the toolchain, with its hash.
    pub(crate) standard_crates: BTreeSet<String>,
    /// The linker would throw it away.
    pub drops_debug_information: bool,
    /// Directives that turn on the processor's extensions. They go before any module assembly.
    pub assembly_prologue: Vec<String>,
}

impl RustModules {
    /// Whether the module was compiled for speed, whatever the profile says.
    pub fn is_standard_library(&self, input: &BitcodeInput) -> bool {
        input.name.split('.').next().is_some_and(|stem| self.standard_crates.contains(stem))
    }

    /// Whether anything but the modules may need the symbol `name`.
    pub fn exports(&self, name: &[u8]) -> bool {
        self.is_merged || !is_rust_only(name) || self.native_references.contains(name)
    }
}

/// Whether rustc or LLVM made the name up, so that no other language can spell it.
fn is_rust_only(name: &[u8]) -> bool {
    let Ok(name) = str::from_utf8(name) else { return false };
    let is_promoted_local = name.starts_with("anon.") || name.contains(".llvm.");
    // Older names are valid C++ ones too, but end in a hash.
    let has_hash = |name: &str| {
        let hash = name.strip_suffix('E').and_then(|name| name.rsplit_once("17h"));
        hash.is_some_and(|(_, digits)| digits.len() == 16)
    };
    let is_mangled =
        (name.starts_with("_R") || has_hash(name)) && rustc_demangle::try_demangle(name).is_ok();
    is_promoted_local || is_mangled
}

impl Link {
    /// `job` has the settings for LLVM. `linker` is the real link, if there is one.
    pub(crate) fn of_rust(
        mut job: LinkJob,
        llc: Option<Llc>,
        linker: Option<&LinkJob>,
        members: Vec<Member>,
        mut modules: RustModules,
    ) -> Result<Self> {
        let mut placement = Placement::default();
        let scripts = linker.map(LinkJob::scripts).unwrap_or_default();
        if let Some(linker) = linker {
            placement = Placement::read(
                &job,
                &Vec::from_iter(scripts.iter().map(|script| script.path.clone())),
            )?;
            modules.native_references.extend(linker.mentioned_names().map(Vec::from));
            let shows_symbols = [&["r", "relocatable", "export-all"], EXPORTING].concat();
            let showing = linker.arguments.iter().filter(|option| option.is_option(&shows_symbols));
            job.arguments.extend(showing.cloned());
        }
        let lld = if modules.is_merged {
            Lld::absent()
        } else {
            Lld::of(&job).with_context(|| format!("cannot run {}", job.command.name()))?
        };
        Ok(Self {
            job,
            lld,
            llc,
            scratch: Scratch::new()?,
            inputs: members.into_iter().map(BitcodeInput::from).collect(),
            placement,
            scripts,
            rust: Some(modules),
            later_jobs: Vec::new(),
        })
    }

    /// `None` if lld has resolved the symbols of the inputs.
    pub fn rust_modules(&self) -> Option<&RustModules> {
        self.rust.as_ref()
    }
}

impl LinkJob {
    /// Each value of an option that keeps or renames a symbol.
    fn mentioned_names(&self) -> impl Iterator<Item = &str> {
        let words = self.arguments.iter().flat_map(|argument| &argument.words);
        let values = words.flat_map(|word| word.trim_start_matches("-u").split('='));
        values.filter(|value| is_rust_only(value.as_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::is_rust_only;

    #[test]
    fn only_names_that_rustc_made_up_are_rusts_alone() {
        for name in [
            "_ZN4core3fmt5write17h0123456789abcdefE",
            "_RNvCs1234_7___rustc12___rust_alloc",
            "anon.0123.4.llvm.567",
        ] {
            assert!(is_rust_only(name.as_bytes()), "{name}");
        }
        for name in ["main", "_Reset", "_ZN2ns5valueE", "_ZN2ns3getEv", "rust_eh_personality"] {
            assert!(!is_rust_only(name.as_bytes()), "{name}");
        }
    }
}
