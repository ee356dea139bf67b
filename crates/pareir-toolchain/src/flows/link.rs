//! Carries out a command of clang, and hands its link over if there is bitcode in it.

use std::path::PathBuf;
use std::thread;

use anyhow::{Result, bail, ensure};

use crate::clang::DriverJobs;
use crate::command::ToolCommand;
use crate::lld::{self, Flavor, Link, LinkJob, Lld, Trial};

const LLD_IS_MISSING: &str = "invalid linker name in argument '-fuse-ld=lld'";

/// Carries out `call`, a command of clang. `link_bitcode` has to [finish](lld::LastLink::finish)
/// the link that it gets. If the linker ran without it, this returns the file that it made.
pub fn link(
    call: &ToolCommand,
    mut link_bitcode: impl FnMut(&Link) -> Result<()>,
) -> Result<Option<PathBuf>> {
    let driver = DriverJobs::ask(call, &["-fuse-ld=lld"])?;
    ensure!(!driver.diagnostics.contains(LLD_IS_MISSING), advice(&driver));
    let Some(link) = driver.jobs.iter().rfind(|job| lld::runs_linker(job)) else {
        return call.run().map(|()| None);
    };
    eprint!("{}", driver.diagnostics);

    // Compilers may come before the linker, and `wasm-opt` after it.
    for (position, job) in driver.jobs.iter().enumerate() {
        let resolved = if job == link { resolve(&driver, &LinkJob::parse(job))? } else { None };
        match resolved {
            Some(link) => {
                link_bitcode(&link.followed_by(&driver.jobs[position + 1..]))?;
                return Ok(None);
            }
            None => driver.run(job)?,
        }
    }
    // With `--version` or `--help`, a linker makes nothing.
    Ok(Some(PathBuf::from(LinkJob::parse(link).output())).filter(|output| output.is_file()))
}

/// `None` if the linker is to run as it is.
fn resolve(driver: &DriverJobs, job: &LinkJob) -> Result<Option<Link>> {
    match job.flavor {
        Flavor::MachO => return refuse_bitcode(job, "makes ELF and wasm files, not Mach-O"),
        Flavor::Coff => return refuse_bitcode(job, "makes ELF and wasm files, not COFF"),
        Flavor::Elf | Flavor::Wasm => {}
    }
    let option_left_to_lld = job.option_left_to_lld();
    // Each start of lld takes a twentieth of a relink, so these two overlap.
    let (lld, trial) = thread::scope(|scope| {
        let lld = scope.spawn(|| Lld::of(job));
        let trial = option_left_to_lld.is_none().then(|| Trial::run(job));
        (lld.join().expect("asking for a version does not panic"), trial)
    });
    let Some(lld) = lld else {
        let linker = job.command.name();
        return refuse_bitcode(job, &format!("needs lld, not {linker}; use -fuse-ld=lld"));
    };
    ensure!(lld.version >= wanted_version(driver), advice(driver));

    if let Some(option) = option_left_to_lld.filter(|_| job.names_bitcode()) {
        warn_of_plain_link(job, &format!("pareir link does not support {option}"));
    }
    let Some(trial) = trial else { return Ok(None) };
    let link = Link::new(job, lld, trial?)?;
    if link.as_ref().is_some_and(Link::needs_archive_index) {
        warn_of_plain_link(job, "pareir link needs wasm-ld 18 or later for bitcode in archives");
        return Ok(None);
    }
    Ok(link)
}

fn refuse_bitcode(job: &LinkJob, reason: &str) -> Result<Option<Link>> {
    if job.names_bitcode() {
        bail!("pareir link {reason}");
    }
    Ok(None)
}

fn warn_of_plain_link(job: &LinkJob, reason: &str) {
    eprintln!("warning: {reason}, so lld links {} without pareir", job.output());
}

fn wanted_version(driver: &DriverJobs) -> u32 {
    driver.clang_version.max(lld::OLDEST_VERSION)
}

fn advice(driver: &DriverJobs) -> String {
    let wanted = wanted_version(driver);
    format!("pareir link needs lld {wanted} or later; on Debian, install lld-{wanted}")
}
