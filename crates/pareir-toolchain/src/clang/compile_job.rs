//! A `clang -cc1` job that makes machine code from source or IR.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::command::ToolCommand;

/// Options with a value that make the front end write something beside its output.
const REPORT_OPTIONS: [&str; 3] = ["-dependency-file", "-MT", "-serialize-diagnostic-file"];

/// What a job writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Object,
    Assembly,
    Bitcode,
}

#[derive(Clone, Debug)]
pub(crate) struct CompileJob {
    program: OsString,
    /// In their first order, which the job keeps through every operation.
    arguments: Vec<Argument>,
    action: Action,
    output: PathBuf,
    language: OsString,
    input: PathBuf,
}

/// A word of the command. A variant with no content stands for the job's field of that name.
#[derive(Clone, Debug)]
enum Argument {
    Action,
    Output,
    Language,
    Input,
    /// `-v`, or one of [`REPORT_OPTIONS`], or its value.
    Report(OsString),
    Other(OsString),
}

impl Action {
    fn flag(self) -> &'static str {
        match self {
            Self::Object => "-emit-obj",
            Self::Assembly => "-S",
            Self::Bitcode => "-emit-llvm-bc",
        }
    }
}

impl CompileJob {
    pub(crate) fn makes_machine_code(command: &ToolCommand) -> bool {
        find_code_action(command).is_some()
    }

    /// `None` unless `command` makes machine code, and has `-o OUTPUT` and `-x LANGUAGE INPUT`.
    pub(crate) fn parse(command: &ToolCommand) -> Option<Self> {
        let words = &command.arguments;
        let (action_position, action) = find_code_action(command)?;
        let output_position = command.value_position("-o")?;
        let language_position = command.value_position("-x")?;
        let input_position = language_position + 1;
        let input = words.get(input_position)?.into();

        let mut arguments = Vec::new();
        let mut follows_report_option = false;
        for word in words {
            let is_report_option = REPORT_OPTIONS.iter().any(|option| word == option);
            if is_report_option || follows_report_option || word == "-v" {
                arguments.push(Argument::Report(word.clone()));
            } else {
                arguments.push(Argument::Other(word.clone()));
            }
            follows_report_option = is_report_option;
        }
        arguments[action_position] = Argument::Action;
        arguments[output_position] = Argument::Output;
        arguments[language_position] = Argument::Language;
        arguments[input_position] = Argument::Input;
        Some(Self {
            program: command.program.clone(),
            arguments,
            action,
            output: words[output_position].clone().into(),
            language: words[language_position].clone(),
            input,
        })
    }

    pub(crate) fn input(&self) -> &Path {
        &self.input
    }

    pub(crate) fn output(&self) -> &Path {
        &self.output
    }

    pub(crate) fn with_action(self, action: Action) -> Self {
        Self { action, ..self }
    }

    pub(crate) fn with_output(self, output: &Path) -> Self {
        Self { output: output.to_owned(), ..self }
    }

    /// Reads IR in place of the source. The job's `-W` options may mean nothing for IR, which must
    /// not be a warning of its own.
    pub(crate) fn with_ir_input(self, input: &Path) -> Self {
        Self { language: "ir".into(), input: input.to_owned(), ..self }
            .with_flag("-Wno-unknown-warning-option")
    }

    /// Saves the order of each value's uses in the bitcode. Code generation depends on that order.
    pub(crate) fn with_use_lists(self) -> Self {
        self.with_flag("-emit-llvm-uselists")
    }

    /// Generates code from the IR as it is.
    pub(crate) fn without_llvm_passes(self) -> Self {
        self.with_flag("-disable-llvm-passes")
    }

    /// Writes no depfile and no file of diagnostics, and prints no banner.
    pub(crate) fn without_reports(mut self) -> Self {
        self.arguments.retain(|argument| !matches!(argument, Argument::Report(_)));
        self
    }

    pub(crate) fn command(&self) -> ToolCommand {
        let words = self.arguments.iter().map(|argument| match argument {
            Argument::Action => self.action.flag().into(),
            Argument::Output => self.output.clone().into(),
            Argument::Language => self.language.clone(),
            Argument::Input => self.input.clone().into(),
            Argument::Report(word) | Argument::Other(word) => word.clone(),
        });
        ToolCommand { program: self.program.clone(), arguments: words.collect() }
    }

    fn with_flag(mut self, flag: &str) -> Self {
        self.arguments.push(Argument::Other(flag.into()));
        self
    }
}

/// The action that makes machine code, and its position among the arguments.
fn find_code_action(command: &ToolCommand) -> Option<(usize, Action)> {
    if command.arguments.first()? != "-cc1" {
        return None;
    }
    command.arguments.iter().enumerate().find_map(|(position, word)| {
        let mut actions = [Action::Object, Action::Assembly].into_iter();
        Some((position, actions.find(|action| word == action.flag())?))
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::{Action, CompileJob};
    use crate::command::command;

    const JOB: &str = "clang -cc1 -emit-obj -v -dependency-file a.d -MT a.o -Oz -o a.o -x c a.c";

    fn job() -> CompileJob {
        CompileJob::parse(&command(JOB)).unwrap()
    }

    #[test]
    fn parsing_loses_nothing() {
        assert_eq!(job().command(), command(JOB));
        assert_eq!(job().input(), "a.c");
        assert_eq!(job().output(), "a.o");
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
        let front_end = job().with_action(Action::Bitcode).with_output(Path::new("a.bc"));
        let expected = "clang -cc1 -emit-llvm-bc -v -dependency-file a.d -MT a.o -Oz \
                        -o a.bc -x c a.c -emit-llvm-uselists";
        assert_eq!(front_end.with_use_lists().command(), command(expected));
    }

    #[test]
    fn a_back_end_reads_ir_and_reports_nothing() {
        let back_end = job().without_reports().without_llvm_passes();
        let expected = "clang -cc1 -emit-obj -Oz -o a.o -x ir a.bc \
                        -disable-llvm-passes -Wno-unknown-warning-option";
        assert_eq!(back_end.with_ir_input(Path::new("a.bc")).command(), command(expected));
    }
}
