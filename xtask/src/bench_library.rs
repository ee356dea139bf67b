//! `cargo xtask bench-library`: what the library's users pay, as xtask/library-user measures it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::llvm::Llvm;
use crate::{corpus, pareir, process, project, table, toolbox};

const LLVMLITE: &str = "llvmlite==0.50.0";
const FUNCTIONS: &str = "100000";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// `cargo xtask figures` gives this to every benchmark. The library is built from source.
    #[command(flatten)]
    _pareir: pareir::Options,
}

struct User<'a>(&'a Path);

pub(crate) fn run(_: &Options) -> Result<()> {
    let user = &project::build_release("library-user", "library-user")?;
    let user = User(user);
    user.visit()?;
    user.edits()?;
    user.sweeps()?;
    user.localize()
}

impl User<'_> {
    fn run(&self, command: &str, argument: impl AsRef<Path>) -> Result<Value> {
        let sh = Shell::new()?;
        Ok(serde_json::from_str(&process::run(
            sh.cmd(self.0).arg(command).arg(argument.as_ref()),
        )?)?)
    }

    fn visit(&self) -> Result<()> {
        let scratch = project::scratch_dir()?;
        let bitcode = scratch.path().join("sqlite.bc");
        Llvm::CURRENT.assemble(&corpus::select(&["sqlite.Oz"])?[0].build()?, &bitcode)?;
        let ours = self.run("visit", &bitcode)?;
        let theirs = visit_with_llvmlite(&bitcode)?;
        ensure!(ours["counts"] == theirs["counts"], "we saw {ours}, and llvmlite saw {theirs}");

        let columns = ["Instructions", "pareir", "llvmlite", "Ratio", "llvmlite's loading alone"];
        table::heading("Loading SQLite's bitcode, and looking at each instruction", &columns);
        let our_time = number(&ours["seconds"])?;
        let their_time = number(&theirs["seconds"])?;
        table::row(&[
            ours["counts"][0].to_string(),
            duration(our_time),
            duration(their_time),
            format!("{:.1}x", their_time / our_time),
            duration(number(&theirs["loading"])?),
        ]);
        Ok(())
    }

    fn edits(&self) -> Result<()> {
        let report = self.run("edits", FUNCTIONS)?;
        let loading = number(&report["loading"])?;
        let sweeping = number(&report["sweeping"])?;
        let title = format!(
            "`may_panic` on {FUNCTIONS} functions. Cold, loading takes {} and the answers {}",
            duration(loading),
            duration(sweeping)
        );
        let columns = [
            "Edit",
            "Median",
            "Of the cold answers",
            "Slowest",
            "Functions run",
            "Answers changed",
        ];
        table::heading(&title, &columns);
        for (position, name) in ["A constant", "A panic comes or goes"].into_iter().enumerate() {
            let figure = |key: &str| number(&report["kinds"][position][key]);
            table::row(&[
                name.to_owned(),
                duration(figure("median")?),
                format!("1/{:.0}", sweeping / figure("median")?),
                duration(figure("slowest")?),
                format!("{:.1}", figure("recomputed")?),
                format!("{:.1}", figure("changed")?),
            ]);
        }
        Ok(())
    }

    fn sweeps(&self) -> Result<()> {
        let columns =
            ["Sweep", "Anew", "Again", "After a load", "From disk", "From disk, one edit"];
        table::heading(
            "Asking about all functions. Cached times are shares of the first",
            &columns,
        );
        for module in corpus::select(&["sqlite.Oz", "rust.Oz"])? {
            let report = self.run("sweeps", module.build()?)?;
            for (key, name) in [
                ("analysis", "names, an `Analysis`"),
                ("names", "names, a `Query`"),
                ("may_panic", "`may_panic`"),
            ] {
                let anew = number(&report[key][0])?;
                let share = |position: usize| {
                    let seconds = report[key][position].as_f64();
                    seconds.map_or(String::new(), |seconds| format!("{:.2}", seconds / anew))
                };
                let start = [format!("{}: {name}", module.name()), duration(anew)];
                table::row(&Vec::from_iter(start.into_iter().chain((1..5).map(share))));
            }
        }
        Ok(())
    }

    fn localize(&self) -> Result<()> {
        let columns = ["Module", "Built in", "Public API", "Ratio", "Ratio, file to file"];
        table::heading("`localize`, with the same output", &columns);
        for module in corpus::select(&["sqlite.Oz", "zstd.Oz", "rust.Oz"])? {
            let report = self.run("localize", module.build()?)?;
            let time = |key: &str, side: usize| number(&report[key][side]);
            table::row(&[
                module.name(),
                duration(time("pass", 0)?),
                duration(time("pass", 1)?),
                format!("{:.2}", time("pass", 1)? / time("pass", 0)?),
                format!("{:.2}", time("whole", 1)? / time("whole", 0)?),
            ]);
        }
        Ok(())
    }
}

fn visit_with_llvmlite(bitcode: &Path) -> Result<Value> {
    let sh = Shell::new()?;
    let python = process::tool("python3", "python3-pip")?;
    toolbox::provide_python_packages(&sh, "llvmlite", &[LLVMLITE])?;
    let script = include_str!("bench_library/visit.py");
    let printed = process::run(cmd!(sh, "{python} -c {script} {bitcode}"))?;
    Ok(serde_json::from_str(&printed)?)
}

fn number(value: &Value) -> Result<f64> {
    value.as_f64().context("a figure is missing")
}

fn duration(seconds: f64) -> String {
    let milliseconds = 1000.0 * seconds;
    let decimals = if milliseconds < 1.0 { 3 } else { 1 };
    format!("{milliseconds:.decimals$} ms")
}
