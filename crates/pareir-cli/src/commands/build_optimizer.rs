//! The optimizing step of `pareir cc`.

use std::fs::{self, File};
use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::{Context, Result};
use pareir::unstable::Moment;
use pareir::{Pipeline, Session};
use pareir_toolchain::Optimizer;

use super::opt::run_passes;
use crate::arguments::Options;
use crate::files::output::Outputs;
use crate::files::reports::{Reports, keep_module};
use crate::ui::progress::ProgressLine;

pub(super) struct BuildOptimizer {
    pub(super) options: Options,
}

impl Optimizer for BuildOptimizer {
    const VARIABLES: &[&str] = &["PAREIR_PASSES"];

    fn optimize(&self, name: &str, input: &Path, output: &Path) -> Result<()> {
        let options = &self.options;
        let source = Path::new(name);
        let pipeline = options.pipeline(Pipeline::smallest())?;
        // The system reclaims a session's memory much faster than dropping it would.
        let mut session = ManuallyDrop::new(Session::with_threads(options.thread_count())?);
        session.set_cache(options.cache());
        let bitcode =
            fs::read(input).with_context(|| format!("cannot read the bitcode of {name}"))?;
        session.load(name, &bitcode)?;
        drop(bitcode);

        keep_module(options, source, Moment::BeforePasses, |out| session.write_bitcode(out))?;
        run_passes(&mut session, &pipeline, options).with_context(|| name.to_owned())?;
        keep_module(options, source, Moment::AfterPasses, |out| session.write_bitcode(out))?;
        let written = File::create(output).and_then(|mut file| session.write_bitcode(&mut file));
        written.with_context(|| format!("cannot write the bitcode of {name}"))?;

        let mut outputs = Outputs::new(ProgressLine::hidden());
        let mut reports = Reports::new(options, source, &mut outputs);
        reports.remarks(|| session.remarks())?;
        reports.stats(|| session.take_stats().to_json())?;
        outputs.publish()
    }
}
