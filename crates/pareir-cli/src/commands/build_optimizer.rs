//! The optimizing step of `pareir cc`.

use std::fs::{self, File};
use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::{Context, Result};
use pareir::unstable::{Moment, expect_no_edits};
use pareir::{Pipeline, Session};
use pareir_toolchain::{CodeRules, Optimizer};

use super::opt::run_passes;
use crate::arguments::Options;
use crate::files::output::Outputs;
use crate::files::reports::{Reports, keep_module};
use crate::ui::progress::ProgressLine;

pub(super) struct BuildOptimizer {
    pub(super) options: Options,
}

impl Optimizer for BuildOptimizer {
    fn optimize(&self, name: &str, input: &Path, output: &Path, rules: CodeRules) -> Result<()> {
        let options = &self.options;
        let source = Path::new(name);
        let mut pipeline = options.pipeline(Pipeline::smallest())?;
        if rules.forbids_outlining {
            pipeline = pipeline.without_shared_code();
        }
        // The system reclaims a session's memory much faster than dropping it would.
        let mut session = ManuallyDrop::new(Session::with_threads(options.thread_count())?);
        expect_no_edits(&mut session);
        session.set_cache(options.cache());
        load(&mut session, name, input)?;

        keep_module(options, source, Moment::BeforePasses, |out| session.write_bitcode(out))?;
        run_passes(&mut session, &pipeline, options).with_context(|| name.to_owned())?;
        keep_module(options, source, Moment::AfterPasses, |out| session.write_bitcode(out))?;
        save(&session, name, output)?;

        let mut outputs = Outputs::new(ProgressLine::hidden());
        let mut reports = Reports::new(options, source, &mut outputs);
        reports.remarks(|| session.remarks())?;
        reports.stats(|| session.take_stats().to_json())?;
        outputs.publish()?;

        // This is part of code generation, so nothing that the user skips or bisects affects it.
        if rules.is_single_threaded {
            load(&mut session, name, output)?;
            session.optimize(&Pipeline::for_single_thread())?;
            save(&session, name, output)?;
        }
        Ok(())
    }
}

fn load(session: &mut Session, name: &str, path: &Path) -> Result<()> {
    let bitcode = fs::read(path).with_context(|| format!("cannot read the bitcode of {name}"))?;
    Ok(session.load(name, &bitcode)?)
}

fn save(session: &Session, name: &str, path: &Path) -> Result<()> {
    let written = File::create(path).and_then(|mut file| session.write_bitcode(&mut file));
    written.with_context(|| format!("cannot write the bitcode of {name}"))
}
