//! The installed versions of LLVM.

mod without_opt;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::{cache, process, project};

/// Makes `opt` run LLVM's common-GEP pass, which only the legacy pass manager offers.
pub(crate) const HCOMMGEP: &[&str] = &["-bugpoint-enable-legacy-pm", "-hcommgep"];

/// LLVM's counterpart of `-Oz`. Its output can be invalid, which would stop `opt`.
pub(crate) const SMALLEST: &[&str] = &[
    "-passes=constmerge,mergefunc,iroutliner",
    "-enable-linkonceodr-ir-outlining",
    "-disable-verify",
];

/// The flags that make `opt` verify. Without `-disable-upgrade-debug-info`, it strips broken debug
/// information and succeeds.
pub(crate) const VERIFY: &[&str] = &["-passes=verify", "-disable-upgrade-debug-info"];

/// A major version of LLVM.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Llvm(pub(crate) u8);

impl Llvm {
    /// The version that pareir is judged by and compared with.
    pub(crate) const CURRENT: Llvm = Llvm(22);

    /// The last version that pareir reads.
    pub(crate) const NEWEST: Llvm = Llvm(23);

    /// The last version with typed pointers by default, and so the one that checks their types.
    pub(crate) const TYPED_POINTERS: Llvm = Llvm(14);

    /// Whether Debian lacks this version. Its clang then comes from conda-forge, without `opt`,
    /// lld or LLVM's other tools.
    pub(crate) fn is_clang_only(self) -> bool {
        matches!(self.0, 17 | 18 | 20 | 21 | 23)
    }

    /// Finds a tool by its versioned name: a plain `opt` may be any version.
    pub(crate) fn tool(self, name: &str) -> Result<PathBuf> {
        if self.is_clang_only() {
            return self.conda_tool(name);
        }
        let version = self.0;
        let package = match name {
            "clang" | "clang++" => format!("clang-{version}"),
            "FileCheck" => format!("llvm-{version}-tools"),
            "lli" => format!("llvm-{version}-runtime"),
            "ld.lld" | "ld64.lld" | "wasm-ld" => format!("lld-{version}"),
            _ => format!("llvm-{version}"),
        };
        process::tool(&format!("{name}-{version}"), &package)
    }

    /// Finds `clang` or `clang++` in target/clang-N.
    fn conda_tool(self, name: &str) -> Result<PathBuf> {
        let version = self.0;
        ensure!(matches!(name, "clang" | "clang++"), "LLVM {version} comes without {name}");
        let prefix = project::target_dir().join(format!("clang-{version}"));
        let path = prefix.join("bin").join(name);
        ensure!(
            path.exists(),
            "{name} {version} is missing; install it with `micromamba create --yes --prefix {} \
             --channel conda-forge clang={version} clangxx={version}`",
            prefix.display()
        );
        Ok(path)
    }

    /// The line of a tool's `--version` that names its exact release.
    pub(crate) fn release_of(self, name: &str) -> Result<String> {
        let sh = Shell::new()?;
        let tool = self.tool(name)?;
        let banner = process::run(cmd!(sh, "{tool} --version"))?;
        Ok(banner.lines().find(|line| line.contains("version")).unwrap_or(&banner).to_owned())
    }

    /// The versions that must accept a module in this version's dialect. The current one is not
    /// enough: it reads typed pointers without checking their types. Nor can it read a later dialect.
    pub(crate) fn judges(self) -> Vec<Llvm> {
        if self.0 >= Llvm::CURRENT.0 { vec![self] } else { vec![Llvm::CURRENT, self] }
    }

    /// Fails unless the module is valid.
    pub(crate) fn verify(self, module: &Path) -> Result<()> {
        if self.is_clang_only() {
            return without_opt::print(self, module).map(drop);
        }
        let sh = Shell::new()?;
        let opt = self.tool("opt")?;
        // The flag that makes broken debug information an error is only for text. In bitcode it
        // gets a warning.
        let flags = if module.extension().is_some_and(|extension| extension == "bc") {
            &VERIFY[..1]
        } else {
            VERIFY
        };
        let output = process::capture(cmd!(sh, "{opt} {flags...} -disable-output {module}"))?;
        let is_valid = output.status.success() && (flags == VERIFY || output.stderr.is_empty());
        ensure!(is_valid, "invalid for LLVM {}: {}", self.0, process::describe_failure(&output));
        Ok(())
    }

    pub(crate) fn assemble(self, text: &Path, bitcode: &Path) -> Result<()> {
        if self.is_clang_only() {
            return without_opt::assemble(self, text, bitcode);
        }
        let sh = Shell::new()?;
        let assembler = self.tool("llvm-as")?;
        process::run(cmd!(sh, "{assembler} {text} -o {bitcode}")).map(drop)
    }

    /// Joins the bitcode files `parts` into one module, as text.
    pub(crate) fn link(self, parts: &[PathBuf], text: &Path) -> Result<()> {
        if self.is_clang_only() {
            return without_opt::link(self, parts, text);
        }
        let sh = Shell::new()?;
        let linker = self.tool("llvm-link")?;
        process::run(cmd!(sh, "{linker} -S {parts...} -o {text}")).map(drop)
    }

    /// The bytes of code and data in an object or a program.
    pub(crate) fn text_and_data(self, file: &Path) -> Result<u64> {
        let sh = Shell::new()?;
        let size = self.tool("llvm-size")?;
        let table = process::run(cmd!(sh, "{size} --format=berkeley {file}"))?;
        let row = table.lines().nth(1).context("llvm-size printed no row")?;
        row.split_whitespace().take(2).map(|cell| Ok(cell.parse::<u64>()?)).sum()
    }

    /// The module as `opt` prints it. Fails unless it is valid.
    pub(crate) fn print(self, module: &Path) -> Result<String> {
        if self.is_clang_only() {
            return without_opt::print(self, module);
        }
        self.print_with(VERIFY, module)
    }

    /// Like [`Llvm::print`], but outdated or broken debug information is dropped, not refused.
    /// A version without `opt` refuses it all the same.
    pub(crate) fn print_upgraded(self, module: &Path) -> Result<String> {
        if self.is_clang_only() {
            return without_opt::print(self, module);
        }
        self.print_with(&["-passes=verify"], module)
    }

    /// Like [`Llvm::print`], without the debug information, which must be valid too.
    pub(crate) fn print_stripped(self, module: &Path) -> Result<String> {
        self.verify(module)?;
        self.print_with(&["-strip-debug"], module)
    }

    /// What `count` finds in `input` after `opt` with `flags`. The answer is kept under `name`.
    pub(crate) fn count_after(
        self,
        name: &str,
        input: &Path,
        flags: &[&str],
        count: fn(&str) -> usize,
    ) -> Result<usize> {
        let path = project::reference_dir().join(name);
        let recipe = format!("{}\n{}\n", self.release_of("opt")?, cache::version_of(input)?);
        cache::ensure(&path, &recipe, |path| {
            Ok(fs::write(path, count(&self.print_with(flags, input)?).to_string())?)
        })?;
        Ok(fs::read_to_string(path)?.parse()?)
    }

    fn print_with(self, flags: &[&str], module: &Path) -> Result<String> {
        // The module goes in by standard input, or the file's name would become its default
        // `source_filename`.
        let input = File::open(module).with_context(|| format!("no {}", module.display()))?;
        let output = Command::new(self.tool("opt")?).args(flags).arg("-S").stdin(input).output()?;
        let version = self.0;
        let failure = process::describe_failure(&output);
        ensure!(output.status.success(), "invalid for LLVM {version}: {failure}");
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
