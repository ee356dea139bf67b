//! Whatever happens to the cache, the output is that of a run without one.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;
use xshell::{Shell, cmd};

use super::{Job, Options};
use crate::pareir::Pareir;
use crate::{compare, corpus, process, project};

const PIPELINE: &str = "sroa,loop-idiom,common-gep";
const PROCESSES: usize = 8;
const NOBODY: u32 = 65534;

type Fault = fn(&Trial) -> Result<String>;

pub(super) fn jobs(_: &Options) -> Result<Vec<Job>> {
    let faults: [(&str, Fault); 4] =
        [("killed", killed), ("damaged", damaged), ("full", full), ("read-only", read_only)];
    let job = |(name, fault): (&str, Fault)| {
        Job::new(name.into(), move |pareir| fault(&Trial::new(pareir)?))
    };
    Ok(faults.map(job).into())
}

/// A folder that any user can read, with pareir, an input and the right output.
struct Trial(TempDir);

impl Trial {
    fn new(pareir: &Pareir) -> Result<Trial> {
        let trial = Trial(tempfile::tempdir()?);
        fs::set_permissions(&trial.0, Permissions::from_mode(0o777))?;
        fs::copy(&pareir.binary, trial.path("pareir"))?;
        fs::copy(corpus::select(&["sqlite.fe"])?[0].build()?, trial.path("in.ll"))?;
        pareir.opt(&trial.path("in.ll"), &trial.path("cold.ll"), &["-p", PIPELINE])?;
        Ok(trial)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, name: &str) -> Command {
        let mut command = Command::new(self.path("pareir"));
        command.current_dir(&self.0).stderr(Stdio::piped());
        command.args(["opt", "in.ll", "-p", PIPELINE, "--cache", "cache", "-o", name]);
        command.arg("--stats").arg(format!("{name}.json"));
        command
    }

    /// How many functions `child`, which writes `name`, recomputed.
    fn finish(&self, name: &str, child: Child) -> Result<u64> {
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "{name}: {}", process::describe_failure(&output));
        compare::same_bytes(&self.path("cold.ll"), &self.path(name)).context(name.to_owned())?;
        let stats: Value = serde_json::from_slice(&fs::read(self.path(&format!("{name}.json")))?)?;
        stats["functions"]["recomputed"].as_u64().context("the statistics have no count")
    }

    fn run(&self, name: &str) -> Result<u64> {
        self.finish(name, self.command(name).spawn()?)
    }

    fn pack(&self) -> Result<PathBuf> {
        project::files_under(&self.path("cache"))?.pop().context("the cache is empty")
    }
}

fn is_draft(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "pareir-draft")
}

fn killed(trial: &Trial) -> Result<String> {
    let is_writing = |child: &Child| {
        let files = fs::read_dir(format!("/proc/{}/fd", child.id())).into_iter().flatten();
        files.flatten().any(|file| fs::read_link(file.path()).is_ok_and(|target| is_draft(&target)))
    };
    // A writer can be quicker than the one who watches it.
    for _ in 0..20 {
        let names: Vec<_> = (0..PROCESSES).map(|number| format!("{number}.ll")).collect();
        let children = names.iter().map(|name| trial.command(name).spawn());
        let mut children = children.collect::<Result<Vec<_>, _>>()?;
        let mut victims = children.split_off(PROCESSES / 2);
        while victims
            .iter_mut()
            .any(|victim| victim.try_wait().is_ok_and(|status| status.is_none()))
        {
            victims.iter_mut().filter(|victim| is_writing(victim)).try_for_each(Child::kill)?;
        }
        for (name, child) in names.iter().zip(children) {
            trial.finish(name, child)?;
        }
        ensure!(trial.run("after")? == 0, "the survivors left no whole pack");
        let files = project::files_under(&trial.path("cache"))?;
        match files.iter().filter(|file| is_draft(file)).count() {
            0 => fs::remove_dir_all(trial.path("cache"))?,
            drafts => return Ok(format!("{drafts} of {PROCESSES} killed while writing")),
        }
    }
    anyhow::bail!("no process was caught writing")
}

fn damaged(trial: &Trial) -> Result<String> {
    let total = trial.run("first")?;
    let pack = trial.pack()?;
    let mut random = fastrand::Rng::with_seed(1);
    let whole = fs::read(&pack)?;
    fs::write(&pack, &whole[..whole.len() / 2])?;
    let lost = trial.run("truncated")?;
    ensure!((1..total).contains(&lost), "half a pack cost {lost} of {total} functions");
    for _ in 0..5 {
        let mut bytes = whole.clone();
        bytes[random.usize(..whole.len())] ^= 1 << random.u8(..8);
        fs::write(&pack, bytes)?;
        ensure!(trial.run("flipped")? > 0, "a flipped bit went unnoticed");
    }
    ensure!(trial.run("healed")? == 0, "the pack was not made whole again");
    Ok(format!("half a pack cost {lost} of {total} functions; each flipped bit was noticed"))
}

/// A limit on the size of files fails a write part of the way, as a full disk does.
fn full(trial: &Trial) -> Result<String> {
    let sh = Shell::new()?;
    sh.change_dir(&trial.0);
    let script =
        format!("trap '' XFSZ; ulimit -f 64; exec ./pareir opt in.ll -p {PIPELINE} --cache cache");
    let output = process::run(cmd!(sh, "bash -c {script}"))?;
    ensure!(output == sh.read_file("cold.ll")?, "the output is not a cold run's");
    ensure!(sh.read_dir("cache")?.is_empty(), "the failed write left a file");
    Ok("nothing left behind".into())
}

fn read_only(trial: &Trial) -> Result<String> {
    trial.run("first")?;
    let pack = trial.pack()?;
    let folder = trial.path("cache");
    let whole = fs::read(&pack)?;
    let half = &whole[..whole.len() / 2];
    fs::write(&pack, half)?;
    fs::set_permissions(&folder, Permissions::from_mode(0o555))?;
    let mut command = trial.command("second");
    // Permissions do not bind root.
    if folder.metadata()?.uid() == 0 {
        command.uid(NOBODY).gid(NOBODY);
    }
    let recomputed = trial.finish("second", command.spawn()?);
    fs::set_permissions(&folder, Permissions::from_mode(0o755))?;
    ensure!(fs::read(&pack)? == half, "the folder was written to");
    Ok(format!("{} functions recomputed, the others read", recomputed?))
}
