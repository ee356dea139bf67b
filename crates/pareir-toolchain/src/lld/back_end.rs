//! lld as LLVM's optimizer and code generator, for one partition at a time.
//!
//! A job is a relocatable link of one module. It takes the link's own settings for LLVM, so no
//! option has to be translated, and no other tool has to be installed.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use anyhow::Result;
use xxhash_rust::xxh3::Xxh3Default;

use super::argument::{Argument, Kind};
use super::{Link, bindings, scratch, tool};
use crate::command::{ToolCommand, check_status};
use crate::llc::Llc;

const INPUT_FILE: &str = "partition.bc";
const REMARKS_FILE: &str = "remarks";
const FRAME_SIZES: &str = "-stack-size-section";

/// The linker's own options that a job needs.
const LINKER_OPTIONS: &[&str] =
    &["flavor", "m", "fatal-warnings", "no-fatal-warnings", "w", "no-warnings"];

/// Settings that each job gets with a value of its own, or that only concern lld's own threads.
const REPLACED: &[&str] = &["opt-remarks-filename", "dwo_dir", "partitions", "jobs", "thinlto"];

/// Settings under which LLVM's optimizer has to see the whole program.
const WHOLE_PROGRAM: &[&str] = &[
    "load-pass-plugin",
    "sample-profile",
    "cs-profile-generate",
    "cs-profile-file",
    "cs-profile-path",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Task {
    /// Bitcode to bitcode, by LLVM's link-time pipeline.
    Optimize,
    /// Bitcode to an object.
    GenerateCode,
}

/// All that a job leaves behind.
#[derive(Clone, Debug, Default)]
pub struct JobOutput {
    /// The bitcode or the object.
    pub product: Vec<u8>,
    /// Warnings, and whatever else LLVM printed.
    pub messages: Vec<u8>,
    /// Optimization records, if the link asks for them.
    pub remarks: Vec<u8>,
    /// The `.dwo` file, if the link asks for one.
    pub split_dwarf: Vec<u8>,
}

impl JobOutput {
    /// The names that the product, if it is an object, defines for other objects.
    pub fn definitions(&self) -> Result<Vec<Vec<u8>>> {
        let definitions = bindings::definitions(&self.product)?;
        Ok(definitions.into_iter().map(|definition| definition.name).collect())
    }
}

pub struct BackEnd<'a> {
    link: &'a Link,
    /// What all jobs have in common.
    command: ToolCommand,
    identity: u128,
    adds_frame_sizes: bool,
}

impl<'a> BackEnd<'a> {
    pub fn new(link: &'a Link) -> Self {
        let job = &link.job;
        let keeps_visibility = has_only_hidden_vtables(link);
        let is_passed_on = |argument: &Argument| match argument.kind {
            Kind::Input => false,
            Kind::LinkerOption => argument.is_option(LINKER_OPTIONS),
            Kind::LlvmSetting if argument.name() == "whole-program-visibility" => keeps_visibility,
            Kind::LlvmSetting => !argument.is_option(REPLACED),
        };
        let mut command = job.command_with(is_passed_on);
        command.arguments.extend(["-r", "--threads=1"].map(OsString::from));
        // Under `-r`, lld would take the relocation model from the module. wasm-ld always does.
        let has_own_model = job.values(&["mllvm"]).any(|flag| flag.contains("-relocation-model"));
        if let Some(is_independent) = job.is_position_independent()
            && !link.is_wasm()
            && !has_own_model
        {
            let model = if is_independent { "pic" } else { "static" };
            command
                .arguments
                .extend(["-mllvm".into(), format!("-relocation-model={model}").into()]);
        }

        let mut hasher = Xxh3Default::new();
        let wants_remarks = job.has("opt-remarks-filename");
        let settings = (&link.lld.identity, job.flavor, &command.arguments, wants_remarks);
        hasher.update(format!("{settings:?} {:?}", job.value("dwo_dir")).as_bytes());
        if let Some(llc) = link.llc.as_ref().map(Llc::bare_command) {
            hasher.update(format!("{llc:?} {:?}", tool::identify(llc.clone())).as_bytes());
        }
        let passed_on = job.arguments.iter().filter(|argument| is_passed_on(argument));
        for file in passed_on.filter_map(Argument::value).flat_map(files_named_in) {
            hasher.update(&fs::read(file).unwrap_or_default());
        }
        Self { link, command, identity: hasher.digest128(), adds_frame_sizes: false }
    }

    /// Has each object record the frames of its functions. Those of wasm show in their code.
    pub fn with_frame_sizes(self) -> Self {
        Self {
            adds_frame_sizes: !self.link.is_wasm() && !self.has_llvm_option(FRAME_SIZES),
            ..self
        }
    }

    /// Whether objects have records of frames that the user did not ask for.
    pub fn adds_frame_sizes(&self) -> bool {
        self.adds_frame_sizes
    }

    /// A digest of all that decides a job's output, apart from its task and its partition: the
    /// tool, its environment, its options, and the files that they name.
    pub fn identity(&self) -> u128 {
        self.identity
    }

    /// Whether a job's output depends on the identity of its partition, besides its content.
    pub fn names_files_by_partition(&self) -> bool {
        self.link.job.has("dwo_dir")
    }

    pub fn needs_whole_program(&self) -> bool {
        WHOLE_PROGRAM.iter().any(|setting| self.link.job.has(setting))
    }

    /// Whether an option turns LLVM's machine outliner on or off.
    pub fn machine_outliner(&self) -> Option<bool> {
        let flags = self.link.job.values(&["mllvm"]);
        let choice = flags.filter(|flag| flag.contains("-enable-machine-outliner")).last()?;
        Some(!choice.ends_with("=never"))
    }

    /// The version of LLVM, or 0 if it is not lld's.
    pub fn version(&self) -> u32 {
        self.link.lld.version
    }

    /// Whether the link itself gives LLVM the option `flag`, with any value.
    pub fn has_llvm_option(&self, flag: &str) -> bool {
        let name = |flag: &str| flag.trim_start_matches('-').split('=').next().map(String::from);
        self.link.job.values(&["mllvm"]).any(|given| name(given) == name(flag))
    }

    /// `flags` are further options for LLVM. If the job fails, its messages are printed.
    pub fn run(
        &self,
        task: Task,
        partition: u64,
        bitcode: &[u8],
        flags: &[&str],
    ) -> Result<JobOutput> {
        let cause = match self.attempt(task, partition, bitcode, flags)? {
            Ok(output) => return Ok(output),
            Err(failure) if flags.is_empty() => return Err(failure.report()),
            Err(failure) => failure.first_line(),
        };
        // A newer LLVM may have dropped an option, and a simpler allocator can run out of registers.
        let mut output = self.run(task, partition, bitcode, &[])?;
        let flags = flags.join(" ");
        writeln!(
            output.messages,
            "warning: pareir does without `{flags}`, since LLVM says: {cause}"
        )?;
        Ok(output)
    }

    fn attempt(
        &self,
        task: Task,
        partition: u64,
        bitcode: &[u8],
        flags: &[&str],
    ) -> Result<Result<JobOutput, Failure>> {
        let folder = self.link.scratch.new_folder()?;
        scratch::write(folder.join(INPUT_FILE), bitcode)?;

        let dwarf_folder = self.link.split_dwarf_folder(partition);
        let dwarf_folder = dwarf_folder.filter(|_| task == Task::GenerateCode);
        let Recipe { mut command, product, stop } = match (task, &self.link.llc) {
            (Task::GenerateCode, Some(llc)) => using_llc(llc, &folder, dwarf_folder.as_deref())?,
            (Task::GenerateCode, None) => self.generating_code(&folder, dwarf_folder.as_deref()),
            (Task::Optimize, _) => self.optimizing(&folder)?,
        };

        let is_llc = task == Task::GenerateCode && self.link.llc.is_some();
        let prefix = if is_llc { "" } else { "--mllvm=" };
        let frame_sizes =
            (self.adds_frame_sizes && task == Task::GenerateCode).then_some(&FRAME_SIZES);
        command
            .arguments
            .extend(flags.iter().chain(frame_sizes).map(|flag| format!("{prefix}{flag}").into()));

        let result = command.capture(&folder)?;
        let mut messages = [result.stdout, result.stderr].concat();
        let stop = stop.and_then(|stop| memchr::memmem::rfind(&messages, stop.as_bytes()));
        if let Some(stop) = stop {
            let line_start = memchr::memrchr(b'\n', &messages[..stop]).map_or(0, |end| end + 1);
            messages.truncate(line_start);
        }
        let has_stopped_as_planned =
            stop.is_some() && memchr::memmem::find(&messages, b"error: ").is_none();
        if !result.status.success() && !has_stopped_as_planned {
            return Ok(Err(Failure { tool: command.name(), status: result.status, messages }));
        }

        let split_dwarf = dwarf_folder.as_ref().map(|folder| scratch::read(folder.join("0.dwo")));
        // The last link writes the files of the objects that it takes, which may not be all.
        if let Some(dwarf_folder) = dwarf_folder {
            _ = fs::remove_dir_all(dwarf_folder);
        }
        let output = JobOutput {
            product: scratch::read(product)?,
            messages,
            remarks: fs::read(folder.join(REMARKS_FILE)).unwrap_or_default(),
            split_dwarf: split_dwarf.transpose()?.unwrap_or_default(),
        };
        _ = fs::remove_dir_all(folder);
        Ok(Ok(output))
    }

    /// lld, told to link the input in `folder` with these further `options`.
    fn command_in(&self, folder: &Path, options: Vec<OsString>) -> ToolCommand {
        let mut command = self.command.clone();
        let arguments = &mut command.arguments;
        arguments.extend([folder.join(INPUT_FILE).into(), "-o".into(), folder.join("out").into()]);
        if self.link.job.has("opt-remarks-filename") {
            arguments.extend(["--opt-remarks-filename".into(), folder.join(REMARKS_FILE).into()]);
        }
        arguments.extend(options);
        command
    }

    fn optimizing(&self, folder: &Path) -> Result<Recipe> {
        // Before lld 19, `--lto-emit-llvm` wrote the module as it was before the optimizer.
        if !self.link.is_wasm() && self.link.lld.version >= 19 {
            let command = self.command_in(folder, vec!["--lto-emit-llvm".into()]);
            return Ok(Recipe { command, product: folder.join("out"), stop: None });
        }
        // A folder in place of the next file that lld saves stops it before it generates code.
        let next_file = folder.join("out.0.5.precodegen.bc");
        scratch::make_folder(&next_file)?;
        Ok(Recipe {
            command: self.command_in(folder, vec!["--save-temps".into()]),
            product: folder.join("out.0.4.opt.bc"),
            stop: Some(format!("failed to open {}", next_file.display())),
        })
    }

    /// The object comes straight from LLVM, since a relocatable link would drop what `--icf=safe`
    /// needs.
    fn generating_code(&self, folder: &Path, dwarf_folder: Option<&Path>) -> Recipe {
        let product = folder.join("out.lto.o");
        let mut options: Vec<OsString> = Vec::new();
        options.extend(dwarf_folder.map(|folder| joined("--plugin-opt=dwo_dir=", folder)));
        // lld would go on to refuse an object that uses another one's thread-local data on wasm,
        // or that has split stacks. A folder in place of a report that it writes first stops it.
        let (report, stop) = if self.link.is_wasm() {
            ("--why-extract=", "cannot open --why-extract=")
        } else {
            ("--print-archive-stats=", "--print-archive-stats=: cannot open")
        };
        options.push(joined(report, folder));
        if self.link.is_wasm() {
            options.push("--lto-O0".into());
            options.push(format!("--lto-CGO{}", self.code_generator_level()).into());
        } else {
            options.push("--lto-newpm-passes=no-op-module".into());
        }
        if self.link.is_wasm() && self.link.lld.version < 22 {
            options.push("--save-temps".into());
        } else {
            options.push(joined("--lto-obj-path=", &product));
        }
        Recipe { command: self.command_in(folder, options), product, stop: Some(stop.into()) }
    }

    /// Unless it is given, lld takes the optimizer's level, but at least 2.
    fn code_generator_level(&self) -> u32 {
        let level_after = |prefix: &str| {
            let arguments = self.link.job.arguments.iter().rev();
            let mut settings = arguments.filter(|argument| argument.kind == Kind::LlvmSetting);
            settings.find_map(|setting| setting.name().strip_prefix(prefix)?.parse::<u32>().ok())
        };
        level_after("CGO").unwrap_or_else(|| level_after("O").unwrap_or(2).max(2))
    }
}

fn using_llc(llc: &Llc, folder: &Path, dwarf_folder: Option<&Path>) -> Result<Recipe> {
    let product = folder.join("out.o");
    let mut command = llc.clone().command(&folder.join(INPUT_FILE), &product);
    if let Some(dwarf_folder) = dwarf_folder {
        scratch::make_folder(dwarf_folder)?;
        let options = ["-split-dwarf-file=", "-split-dwarf-output="];
        command.arguments.extend(options.map(|option| joined(option, &dwarf_folder.join("0.dwo"))));
    }
    Ok(Recipe { command, product, stop: None })
}

/// A job whose tool ended in an error.
struct Failure {
    tool: String,
    status: ExitStatus,
    messages: Vec<u8>,
}

impl Failure {
    fn first_line(&self) -> String {
        String::from_utf8_lossy(&self.messages).lines().next().unwrap_or_default().to_owned()
    }

    fn report(self) -> anyhow::Error {
        _ = io::stderr().write_all(&self.messages);
        check_status(&self.tool, self.status).expect_err("the tool has failed")
    }
}

/// How to have a tool do one task.
struct Recipe {
    command: ToolCommand,
    product: PathBuf,
    /// The message with which lld stops on purpose.
    stop: Option<String>,
}

impl Link {
    /// LLVM calls every split DWARF file `0.dwo`, so each partition has a folder for its own.
    pub(super) fn split_dwarf_folder(&self, partition: u64) -> Option<PathBuf> {
        Some(Path::new(self.job.value("dwo_dir")?).join(format!("{partition:016x}")))
    }
}

/// Whether no class can have a subclass outside the bitcode. lld works that out for each vtable,
/// which a job cannot: it sees neither the other inputs nor what is exported.
fn has_only_hidden_vtables(link: &Link) -> bool {
    let mut symbols = link.inputs.iter().flat_map(|input| &input.symbols);
    let shows_vtable = symbols
        .any(|symbol| symbol.prevails && symbol.is_visible && symbol.name.starts_with(b"_ZTV"));
    !shows_vtable && !link.job.has("validate-all-vtables-have-type-infos")
}

/// The files that an option's `value` may name, as in `a.prof` or `-flag=a.prof,b.prof`.
fn files_named_in(value: &str) -> impl Iterator<Item = &str> {
    let tails = value.match_indices('=').map(|(sign, _)| &value[sign + 1..]);
    let candidates = [value].into_iter().chain(tails).chain(value.split([',', '=', '@']));
    let files = candidates.filter(|path| Path::new(path).is_file());
    files.collect::<indexmap::IndexSet<_>>().into_iter()
}

fn joined(option: &str, path: &Path) -> OsString {
    let mut word = OsString::from(option);
    word.push(path);
    word
}
