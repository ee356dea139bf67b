//! `--measure`: gives the library's search for the smallest result an `llc` to measure with.

use anyhow::{Context, Result, anyhow};
use pareir::unstable::{self, Measurement, Smallest};
use pareir::{Pipeline, Session};
use pareir_toolchain::{Llc, LlcFailed, ObjectSizes};

use crate::ui::diagnostic::BadUsage;

const FLAGS_ADVICE: &str =
    "if your build needs flags such as -function-sections, give them with --llc";

/// `llc_option` is the value of `--llc`.
pub(super) fn find_smallest(
    session: &mut Session,
    pipeline: &Pipeline,
    llc_option: Option<&str>,
) -> Result<Smallest> {
    let llc = match llc_option {
        Some(line) => Llc::parse(line)
            .ok_or(BadUsage("--llc takes a program and its flags, quoted as for a shell"))?,
        None => Llc::find().context("--measure needs llc; install LLVM, or name it with --llc")?,
    };
    unstable::find_smallest(session, pipeline, |session| measure(&llc, session))
}

fn measure(llc: &Llc, session: &Session) -> Result<Measurement> {
    let mut text = Vec::new();
    session.write_text(&mut text)?;
    match llc.measure(&text) {
        Ok(ObjectSizes { bytes, functions }) => Ok(Measurement { bytes, functions }),
        Err(error) if error.is::<LlcFailed>() => Err(anyhow!("{error}\n{FLAGS_ADVICE}")),
        Err(error) => Err(error),
    }
}
