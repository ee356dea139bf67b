//! A `clang -cc1` job that makes machine code from source or IR, and its two halves.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use self::Spelling::{Flag, Joined, Separate};
use super::codeview::{OBJECT_NAME_OPTION, unrecorded};
use crate::command::ToolCommand;
use crate::optimizer::CodeRules;

const EMIT_BITCODE: &str = "-emit-llvm-bc";
const CODE_ACTIONS: [&str; 2] = ["-emit-obj", "-S"];

const SERIALIZED_DIAGNOSTICS: Spelling = Separate("-serialize-diagnostic-file");
const DIAGNOSTIC_LOG: Spelling = Separate("-diagnostic-log-file");
const STATISTICS: Spelling = Joined("-stats-file=");
const EMBED_BITCODE: Spelling = Joined("-fembed-bitcode=");

/// Reports of the front end, which the back end would overwrite or repeat.
const REPORTS: [Spelling; 3] = [SERIALIZED_DIAGNOSTICS, DIAGNOSTIC_LOG, STATISTICS];

/// What the front end has done, and the back end must not do again.
const FRONT_END_ONLY: [Spelling; 6] = [
    Separate("-mlink-bitcode-file"),
    Separate("-mlink-builtin-bitcode"),
    Joined("-fembed-offload-object="),
    Joined("-fmodule-output="),
    Joined("-fthinlto-index="),
    Flag("-ffat-lto-objects"),
];

/// From clang 22 on, the command that CodeView records lacks the input, whatever its name.
const FIRST_TO_RECORD_NO_INPUT: u32 = 22;

/// Before clang 21, a job that reads IR ignores `-exception-model`.
const FIRST_WITH_EXCEPTION_MODEL_FOR_IR: u32 = 21;

#[derive(Clone, Debug)]
pub(crate) struct CompileJob {
    program: OsString,
    /// In their first order, which the job keeps through every operation.
    arguments: Vec<Argument>,
    action: OsString,
    output: PathBuf,
    language: OsString,
    input: PathBuf,
    /// What the object is to name as the input, if it records its command.
    recorded_source: Option<Source>,
}

#[derive(Clone, Debug)]
struct Source {
    language: OsString,
    path: Option<PathBuf>,
}

/// A word of the command. A variant with no content stands for the job's field of that name.
#[derive(Clone, Debug)]
enum Argument {
    Action,
    Output,
    Language,
    Input,
    /// A flag that the driver did not pass.
    Added(OsString),
    Other(OsString),
}

/// An option, and how it takes its value.
#[derive(Clone, Copy)]
enum Spelling {
    Flag(&'static str),
    /// The value is the rest of the word.
    Joined(&'static str),
    /// The value is the next word.
    Separate(&'static str),
}

impl CompileJob {
    pub(crate) fn makes_machine_code(command: &ToolCommand) -> bool {
        find_code_action(command).is_some()
    }

    /// `None` unless `command` makes machine code, and has `-o OUTPUT` and `-x LANGUAGE INPUT`.
    pub(crate) fn parse(command: &ToolCommand) -> Option<Self> {
        let words = &command.arguments;
        let action_position = find_code_action(command)?;
        let output_position = command.value_position("-o")?;
        let language_position = command.value_position("-x")?;
        let input_position = language_position + 1;
        let input = words.get(input_position)?.into();

        let mut arguments = Vec::from_iter(words.iter().cloned().map(Argument::Other));
        arguments[action_position] = Argument::Action;
        arguments[output_position] = Argument::Output;
        arguments[language_position] = Argument::Language;
        arguments[input_position] = Argument::Input;
        Some(Self {
            program: command.program.clone(),
            arguments,
            action: words[action_position].clone(),
            output: words[output_position].clone().into(),
            language: words[language_position].clone(),
            input,
            recorded_source: None,
        })
    }

    pub(crate) fn input(&self) -> &Path {
        &self.input
    }

    pub(crate) fn output(&self) -> &Path {
        &self.output
    }

    /// The half that runs LLVM's optimizer, and writes bitcode to `module`.
    pub(crate) fn front_end(&self, module: &Path) -> Self {
        Self { action: EMIT_BITCODE.into(), output: module.to_owned(), ..self.clone() }
            .without(&[EMBED_BITCODE])
            // Code generation depends on the order of each value's uses.
            .with_flag("-emit-llvm-uselists")
    }

    /// The half that generates code from `module` as it is.
    pub(crate) fn back_end(&self, module: &Path, clang_version: u32) -> Self {
        let source = self.has(Flag("-gcodeview")).then(|| Source {
            language: self.language.clone(),
            path: (clang_version < FIRST_TO_RECORD_NO_INPUT).then(|| self.input.clone()),
        });
        Self {
            language: "ir".into(),
            input: module.to_owned(),
            recorded_source: source,
            ..self.clone()
        }
        .without(&FRONT_END_ONLY)
        .without(&REPORTS)
        .with_flag("-disable-llvm-passes")
        // The job's `-W` options may mean nothing for IR, which must not be a warning.
        .with_flag("-Wno-unknown-warning-option")
    }

    pub(crate) fn without_warnings(self) -> Self {
        self.with_flag("-w")
    }

    /// What the job's options demand of the module, since the back end cannot see to it.
    pub(crate) fn rules(&self) -> CodeRules {
        let outliner = self.value(Joined("-enable-machine-outliner="));
        CodeRules {
            forbids_outlining: outliner.is_some_and(|choice| choice == "never"),
            // The back end for wasm goes by the `atomics` feature.
            is_single_threaded: self
                .value(Separate("-mthread-model"))
                .is_some_and(|model| model == "single")
                && !self.triple().starts_with(b"wasm"),
        }
    }

    /// Why the two halves would not make the code that the whole job makes.
    pub(crate) fn obstacle(&self, clang_version: u32) -> Option<&'static str> {
        let model = self.value(Joined("-exception-model="))?;
        let triple = self.triple();
        let is_the_targets_own = match model.to_str()? {
            "dwarf" => triple.starts_with(b"i686") || triple.starts_with(b"i386"),
            "sjlj" => triple.starts_with(b"thumb") && triple.contains_str("-apple-ios"),
            _ => true,
        };
        let is_lost = clang_version < FIRST_WITH_EXCEPTION_MODEL_FOR_IR && !is_the_targets_own;
        is_lost.then_some("this exception model needs clang 21 or later")
    }

    /// Whether the object holds the job's input, byte for byte.
    pub(crate) fn embeds_input(&self) -> bool {
        self.language == "ir" && self.has(EMBED_BITCODE)
    }

    /// Whether it writes a report on both halves that cannot be joined from two.
    pub(crate) fn has_indivisible_report(&self) -> bool {
        self.has(STATISTICS) || self.binary_optimization_record().is_some()
    }

    pub(super) fn binary_optimization_record(&self) -> Option<&Path> {
        self.optimization_record().filter(|_| !self.records_optimizations_as_yaml())
    }

    pub(super) fn optimization_record(&self) -> Option<&Path> {
        self.value(Separate("-opt-record-file")).map(Path::new)
    }

    pub(super) fn records_optimizations_as_yaml(&self) -> bool {
        self.value(Separate("-opt-record-format")).is_none_or(|format| format == "yaml")
    }

    pub(super) fn stack_usage(&self) -> Option<&Path> {
        self.value(Separate("-stack-usage-file")).map(Path::new)
    }

    pub(crate) fn time_trace(&self) -> Option<PathBuf> {
        // Older versions leave it to the job to name the file.
        let beside_output =
            || self.has(Flag("-ftime-trace")).then(|| self.output.with_extension("json"));
        self.value(Joined("-ftime-trace=")).map(PathBuf::from).or_else(beside_output)
    }

    pub(crate) fn command(&self) -> ToolCommand {
        let mut words = Vec::new();
        for argument in &self.arguments {
            match (argument, &self.recorded_source) {
                (Argument::Action, _) => words.push(self.action.clone()),
                (Argument::Output, _) => words.push(self.output.clone().into()),
                (Argument::Language, None) => words.push(self.language.clone()),
                (Argument::Language, Some(source)) => words.push(source.language.clone()),
                (Argument::Input, None) => words.push(self.input.clone().into()),
                (Argument::Input, Some(source)) => {
                    if let Some(path) = &source.path {
                        // As a folder of headers, the source is recorded but means nothing to IR.
                        words.extend(unrecorded("-I"));
                        words.push(path.into());
                    }
                    words.extend(unrecorded(OsString::from_iter(["-x".as_ref(), &*self.language])));
                    words.extend(unrecorded(&self.input));
                }
                (Argument::Added(flag), Some(_)) => words.extend(unrecorded(flag)),
                (Argument::Added(word) | Argument::Other(word), _) => words.push(word.clone()),
            }
        }
        if self.recorded_source.is_some() {
            let name = self.value(Joined(OBJECT_NAME_OPTION)).unwrap_or_default();
            words.push(OsString::from_iter([OBJECT_NAME_OPTION.as_ref(), name]));
        }
        ToolCommand { program: self.program.clone(), arguments: words }
    }

    fn triple(&self) -> &[u8] {
        self.value(Separate("-triple")).unwrap_or_default().as_encoded_bytes()
    }

    fn has(&self, option: Spelling) -> bool {
        self.value(option).is_some()
    }

    /// The last value of `option`. That of a flag is empty.
    fn value(&self, option: Spelling) -> Option<&OsStr> {
        (0..self.arguments.len()).rev().find_map(|position| self.value_at(position, option))
    }

    fn value_at(&self, position: usize, option: Spelling) -> Option<&OsStr> {
        let word = self.word(position)?;
        match option {
            Flag(name) => (word == name).then(Default::default),
            Joined(start) => {
                word.as_encoded_bytes().strip_prefix(start.as_bytes())?.to_os_str().ok()
            }
            Separate(name) => self.word(position + 1).filter(|_| word == name),
        }
    }

    fn word(&self, position: usize) -> Option<&OsStr> {
        match self.arguments.get(position)? {
            Argument::Added(word) | Argument::Other(word) => Some(word),
            _ => None,
        }
    }

    fn with_flag(mut self, flag: &'static str) -> Self {
        if !self.has(Flag(flag)) {
            self.arguments.push(Argument::Added(flag.into()));
        }
        self
    }

    fn without(mut self, options: &[Spelling]) -> Self {
        let mut position = 0;
        while position < self.arguments.len() {
            match options.iter().find(|&&option| self.value_at(position, option).is_some()) {
                Some(Separate(_)) => drop(self.arguments.drain(position..=position + 1)),
                Some(Flag(_) | Joined(_)) => drop(self.arguments.remove(position)),
                None => position += 1,
            }
        }
        self
    }
}

/// The position among the arguments of the action that makes machine code.
fn find_code_action(command: &ToolCommand) -> Option<usize> {
    if command.arguments.first()? != "-cc1" {
        return None;
    }
    command.arguments.iter().position(|word| CODE_ACTIONS.iter().any(|action| word == action))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::CompileJob;
    use crate::command::command;

    const OPTIONS: &str = "-target-feature -v -dependency-file a.d -MT a.o -stats-file=a.stats";

    fn job(options: &str) -> CompileJob {
        let line = format!("clang -cc1 -emit-obj {options} -o a.o -x c a.c");
        let job = CompileJob::parse(&command(&line)).unwrap();
        assert_eq!(job.command(), command(&line));
        job
    }

    #[test]
    fn only_cc1_makes_machine_code() {
        assert!(CompileJob::makes_machine_code(&command("clang -cc1 -S")));
        for other in ["clang -cc1 -E", "clang -cc1 -emit-llvm-bc", "ld -S", "clang"] {
            assert!(!CompileJob::makes_machine_code(&command(other)), "{other}");
        }
    }

    #[test]
    fn a_job_needs_an_input_and_an_output() {
        for partial in ["clang -cc1 -S -x c a.c", "clang -cc1 -S -o a.s -x c"] {
            assert!(CompileJob::parse(&command(partial)).is_none(), "{partial}");
        }
    }

    #[test]
    fn a_front_end_keeps_the_target_of_its_depfile() {
        let expected =
            format!("clang -cc1 -emit-llvm-bc {OPTIONS} -o a.bc -x c a.c -emit-llvm-uselists");
        assert_eq!(job(OPTIONS).front_end(Path::new("a.bc")).command(), command(&expected));
    }

    #[test]
    fn a_back_end_reads_ir_and_reports_nothing() {
        let expected = "clang -cc1 -emit-obj -target-feature -v -dependency-file a.d -MT a.o \
                        -o a.o -x ir a.bc -disable-llvm-passes -Wno-unknown-warning-option";
        assert_eq!(job(OPTIONS).back_end(Path::new("a.bc"), 22).command(), command(expected));
    }

    #[test]
    fn an_old_clang_keeps_only_the_exception_model_of_the_target() {
        let chosen = job("-triple x86_64-pc-linux-gnu -exception-model=sjlj");
        assert!(chosen.obstacle(20).is_some());
        assert_eq!(chosen.obstacle(21), None);
        assert_eq!(job("-triple i686-w64-windows-gnu -exception-model=dwarf").obstacle(20), None);
    }
}
