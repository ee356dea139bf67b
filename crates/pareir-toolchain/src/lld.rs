//! lld, in the three roles that it has in an incremental link.
//!
//! 1. It resolves the symbols, in a run that stops before any code is made, and gives a [`Link`].
//! 2. It optimizes and compiles each partition, as a [`BackEnd`].
//! 3. It links the objects, in a run that resolves every symbol as the first did: [`LastLink::finish`].
//!
//! For [Rust](RustModules) it has only the second.

mod archive;
mod argument;
mod back_end;
mod bindings;
mod exclusion;
mod inputs;
mod job;
mod last_link;
mod rehearsal;
mod resolution;
mod roomy_scripts;
mod rust;
mod scratch;
mod script;
mod side_files;
mod stock;
mod tool;

use anyhow::Result;

pub(crate) use self::argument::{expand_response_files, takes_value};
pub use self::back_end::{BackEnd, JobOutput, Task};
pub use self::inputs::BitcodeInput;
pub(crate) use self::job::{Flavor, LinkJob, runs_linker};
pub(crate) use self::last_link::remove_aliases;
pub use self::last_link::{Object, Products};
pub(crate) use self::rehearsal::rehearse;
pub use self::rehearsal::{LastLink, Rehearsal, Rehearsed};
pub use self::resolution::ResolvedSymbol;
pub(crate) use self::resolution::Trial;
pub use self::rust::RustModules;
use self::scratch::Scratch;
pub use self::script::Placement;
use self::script::Script;
pub(crate) use self::tool::{Lld, OLDEST_VERSION};
use crate::command::ToolCommand;
use crate::llc::Llc;

/// Ends the name of a symbol that only stubs mention. See [`Products::stubs`].
pub const STUB_SUFFIX: &str = ".pareir-stub";

/// Options under which a link exports more than the symbols that it names.
const EXPORTING: &[&str] =
    &["shared", "Bshareable", "E", "export-dynamic", "export-dynamic-symbol", "dynamic-list"];

/// A link with bitcode in it, ready for the stages between the first and the last.
pub struct Link {
    job: LinkJob,
    lld: Lld,
    /// Generates the code in place of lld.
    llc: Option<Llc>,
    scratch: Scratch,
    /// In the order in which lld hands them to LLVM.
    inputs: Vec<BitcodeInput>,
    placement: Placement,
    scripts: Vec<Script>,
    rust: Option<RustModules>,
    /// What the compiler runs on the linked program, such as `wasm-opt`.
    later_jobs: Vec<ToolCommand>,
}

impl Link {
    /// `None` if the link takes in no bitcode.
    pub(crate) fn new(job: &LinkJob, lld: Lld, trial: Trial) -> Result<Option<Self>> {
        let Some(resolution) = trial.resolution(job)? else { return Ok(None) };
        let placement = Placement::read(job, &resolution.files_read)?;
        let inputs = inputs::read(job, resolution.inputs)?;
        Ok(Some(Self {
            job: job.clone(),
            lld,
            llc: None,
            scratch: trial.scratch,
            inputs,
            placement,
            scripts: job.scripts(),
            rust: None,
            later_jobs: Vec::new(),
        }))
    }

    pub(crate) fn followed_by(self, later_jobs: &[ToolCommand]) -> Self {
        Self { later_jobs: later_jobs.to_vec(), ..self }
    }

    /// What messages call the program.
    pub fn name(&self) -> &str {
        self.job.output()
    }

    pub fn inputs(&self) -> &[BitcodeInput] {
        &self.inputs
    }

    pub fn placement(&self) -> &Placement {
        &self.placement
    }

    pub fn is_wasm(&self) -> bool {
        self.job.flavor == Flavor::Wasm
    }

    /// Whether the output can be loaded at any address. `None` if a later link decides that.
    pub fn is_position_independent(&self) -> Option<bool> {
        self.job.is_position_independent()
    }

    /// Whether the output is an object or a library, which a later link takes in.
    pub fn is_relocatable(&self) -> bool {
        self.job.is_relocatable()
    }

    /// Whether hidden symbols reach the output, so that none may be added to tie partitions.
    pub fn shows_hidden_symbols(&self) -> bool {
        self.job.is_relocatable() || self.job.has("export-all")
    }

    /// Whether a symbol that the code generator makes up could be seen outside the program.
    pub fn exports_new_symbols(&self) -> bool {
        self.shows_hidden_symbols()
            || self.job.arguments.iter().any(|option| option.is_option(EXPORTING))
    }

    /// Whether lld would merge even the modules that are made for ThinLTO.
    pub fn merges_all_modules(&self) -> bool {
        self.job.value("lto") == Some("full")
    }

    /// wasm-ld 17 finds members by an archive's index, which the archives of stubs lack.
    pub(crate) fn needs_archive_index(&self) -> bool {
        let has_members = self.inputs.iter().any(|input| input.member_offset.is_some());
        self.is_wasm() && self.lld.version < 18 && has_members
    }
}
