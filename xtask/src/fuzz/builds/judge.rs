//! Builds programs with and without pareir, and compares the two builds.
//!
//! As in `pareir cc`, clang optimizes a program to IR, pareir rewrites that, and clang generates
//! code with its optimizer off. The plain build leaves out the middle step.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Error, Result, anyhow};

use super::Draw;
use super::configuration::Configuration;
use super::toolchain::Commands;
use crate::fuzz::pipelines;
use crate::fuzz::script::Script;
use crate::pareir::Pareir;

/// The linker defines these itself, so needing one asks nothing of any library.
const LINKER_SYMBOLS: [&str; 3] =
    ["_GLOBAL_OFFSET_TABLE_", "__indirect_function_table", "__stack_pointer"];

/// `-msave-restore` asks for these routines, one for each number of registers that a function saves.
const SAVE_RESTORE_PREFIXES: [&str; 2] = ["__riscv_save_", "__riscv_restore_"];

pub(super) enum Problem {
    /// The program does not build or run even without pareir.
    Baseline(Error),
    /// pareir broke it.
    Fault(Error),
}

#[derive(Clone, Copy)]
enum Side {
    Plain,
    Optimized,
}

impl Side {
    fn name(self) -> &'static str {
        match self {
            Side::Plain => "plain",
            Side::Optimized => "optimized",
        }
    }

    fn file(self, draw: &Draw, extension: &str) -> String {
        format!("{}-{}.{extension}", self.name(), draw.seed)
    }
}

/// Draws of one configuration, which are compiled by one process and linked into one program.
pub(super) struct Trial<'a> {
    pub(super) pareir: &'a Pareir,
    pub(super) configuration: &'a Configuration,
    pub(super) commands: &'a Commands,
    pub(super) draws: &'a [Draw],
    pub(super) script: Script,
}

impl Trial<'_> {
    /// Returns, for each draw, the passes that fired.
    pub(super) fn judge(&mut self) -> Result<Vec<Vec<String>>, Problem> {
        self.emit_ir().map_err(Problem::Baseline)?;
        let fired = self.draws.iter().map(|draw| self.optimize(draw));
        let fired = fired.collect::<Result<_>>().map_err(Problem::Fault)?;
        if self.generate_code(&[Side::Plain, Side::Optimized]).is_err() {
            self.generate_code(&[Side::Plain]).map_err(Problem::Baseline)?;
            self.generate_code(&[Side::Optimized]).map_err(Problem::Fault)?;
        }
        let expected = self.link_and_run(Side::Plain).map_err(Problem::Baseline)?;
        self.check_symbols().map_err(Problem::Fault)?;
        self.check_indirect_calls().map_err(Problem::Fault)?;
        self.check_output(&expected).map_err(Problem::Fault)?;
        Ok(fired)
    }

    fn ir_extension(&self) -> &'static str {
        if self.configuration.uses_text() { "ll" } else { "bc" }
    }

    fn files(&self, sides: &[Side], extension: &str) -> Vec<String> {
        let files_of = |side: &Side| {
            self.draws.iter().map(|draw| side.file(draw, extension)).collect::<Vec<_>>()
        };
        sides.iter().flat_map(files_of).collect()
    }

    /// Given several inputs, `clang -cc1` names each output after its input.
    fn compile(&mut self, options: &[&str], inputs: &[String]) -> Result<()> {
        let mut arguments = options.to_vec();
        arguments.extend(inputs.iter().map(String::as_str));
        self.script.run(&self.commands.compile, &arguments).map(drop)
    }

    fn emit_ir(&mut self) -> Result<()> {
        let language = self.configuration.language();
        let sources = self.files(&[Side::Plain], language);
        for (draw, source) in self.draws.iter().zip(&sources) {
            fs::write(self.script.directory().join(source), &draw.source)?;
        }
        let action = if self.configuration.uses_text() { "-emit-llvm" } else { "-emit-llvm-bc" };
        self.compile(&[action, "-x", language], &sources).context("the source does not compile")
    }

    fn optimize(&mut self, draw: &Draw) -> Result<Vec<String>> {
        let input = Side::Plain.file(draw, self.ir_extension());
        let output = Side::Optimized.file(draw, self.ir_extension());
        let stats = Side::Optimized.file(draw, "json");
        let pareir = [self.pareir.binary.display().to_string()];
        let mut arguments = vec!["opt", &input, "-o", &output, "-j1", "--stats", &stats];
        arguments.extend(&draw.pareir_options);
        self.script.run(&pareir, &arguments).context("pareir fails")?;
        pipelines::passes_that_counted(&self.script.directory().join(stats))
    }

    fn generate_code(&mut self, sides: &[Side]) -> Result<()> {
        let modules = self.files(sides, self.ir_extension());
        let options = ["-emit-obj", "-disable-llvm-passes", "-x", "ir"];
        self.compile(&options, &modules).context("the IR does not compile")
    }

    fn link_and_run(&mut self, side: Side) -> Result<String> {
        let objects = self.files(&[side], "o");
        let program = format!("./{}", side.name());
        let mut arguments = vec!["-o", &program];
        arguments.extend(objects.iter().map(String::as_str));
        self.script.run(&self.commands.link, &arguments).context("the program does not link")?;
        let output = self.script.run(&self.commands.launch, &[&program]);
        self.script.redirect(&format!("{}.txt", side.name()));
        let output = output.context("the program fails")?;
        if output.lines().count() != self.draws.len() {
            return Err(anyhow!("the program prints {output:?}, not one line for each draw"));
        }
        Ok(output)
    }

    fn check_output(&mut self, expected: &str) -> Result<()> {
        let actual = self.link_and_run(Side::Optimized)?;
        if actual != expected {
            self.script.add_check("diff plain.txt optimized.txt".to_owned());
            return Err(anyhow!("the output differs: {actual:?}, not {expected:?}"));
        }
        Ok(())
    }

    fn check_symbols(&mut self) -> Result<()> {
        let objects = self.files(&[Side::Plain, Side::Optimized], "o");
        let mut arguments = vec!["--undefined-only", "--print-file-name"];
        arguments.extend(objects.iter().map(String::as_str));
        let listing =
            self.script.run(std::slice::from_ref(&self.commands.list_symbols), &arguments)?;
        self.script.redirect("undefined.txt");
        for draw in self.draws {
            let before = symbols_of(&listing, &Side::Plain.file(draw, "o"));
            let after = symbols_of(&listing, &Side::Optimized.file(draw, "o"));
            let mut added = after.difference(&before);
            if let Some(symbol) = added.find(|symbol| !is_always_provided(symbol)) {
                let count = |side| format!("$(grep -c '^{side}.* {symbol}$' undefined.txt)");
                self.script.add_check(format!("(({} <= {}))", count("optimized"), count("plain")));
                return Err(anyhow!("a new undefined symbol: {symbol}"));
            }
        }
        Ok(())
    }

    fn check_indirect_calls(&mut self) -> Result<()> {
        if !self.configuration.checks_indirect_calls() {
            return Ok(());
        }
        for draw in self.draws {
            let [plain, optimized] =
                [Side::Plain, Side::Optimized].map(|side| side.file(draw, "ll"));
            let before = fs::read_to_string(self.script.directory().join(plain))?;
            let after = fs::read_to_string(self.script.directory().join(&optimized))?;
            // clang does not check the calls of virtual functions, so the input may have some.
            let allowed = unchecked_calls(&before).len();
            let found = unchecked_calls(&after);
            if found.len() > allowed {
                let calls = format!("grep -E '(call|invoke) [^@]*%[-.[:alnum:]_]+\\(' {optimized}");
                self.script.add_check(format!("(($({calls} | grep -vc '\"kcfi\"') <= {allowed}))"));
                return Err(anyhow!("an unchecked indirect call: {}", found.join("\n")));
            }
        }
        Ok(())
    }
}

fn is_always_provided(symbol: &str) -> bool {
    LINKER_SYMBOLS.contains(&symbol)
        || SAVE_RESTORE_PREFIXES.iter().any(|prefix| symbol.starts_with(prefix))
}

/// The symbols that `llvm-nm --print-file-name` lists for one object.
fn symbols_of<'a>(listing: &'a str, object: &str) -> BTreeSet<&'a str> {
    let lines = listing.lines().filter(|line| line.starts_with(object));
    lines.filter_map(|line| line.split_whitespace().last()).collect()
}

/// The calls through a pointer that have no `kcfi` operand bundle.
fn unchecked_calls(module: &str) -> Vec<&str> {
    let is_unchecked = |line: &&str| is_indirect_call(line) && !line.contains("\"kcfi\"(");
    module.lines().filter(is_unchecked).map(str::trim).collect()
}

/// Only a callee is a local value with a parenthesis right after its name.
fn is_indirect_call(line: &str) -> bool {
    let is_call = line.contains(" call ") || line.contains(" invoke ");
    is_call && line.split(' ').any(|word| word.starts_with('%') && word.contains('('))
}

#[cfg(test)]
mod tests {
    use super::unchecked_calls;

    #[test]
    fn finds_only_indirect_calls_without_a_check() {
        let module = r#"
  %1 = tail call i32 @direct(ptr dereferenceable(4) %0)
  %2 = call i32 %checked(i32 %1) [ "kcfi"(i32 7) ]
  call void asm sideeffect "", ""()
  invoke void %3(i32 %2)
  call void (i32, ...) %variadic(i32 1)"#;
        let expected = ["invoke void %3(i32 %2)", "call void (i32, ...) %variadic(i32 1)"];
        assert_eq!(unchecked_calls(module), expected);
    }
}
