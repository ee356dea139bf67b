//! Splits each structured allocation of an aggregate into one for every member in use.
//!
//! ```llvm
//! %s = call elementtype({ i8, i32 }) ptr @llvm.structured.alloca.p0()
//! %f = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype({ i8, i32 }) %s, i32 1)
//! store i32 7, ptr %f
//! ; becomes
//! %s.1 = call elementtype(i32) ptr @llvm.structured.alloca.p0()
//! store i32 7, ptr %s.1
//! ```

mod alignment;
mod demand;
mod events;
mod rewrite;
mod survey;
mod tree;
mod whole_values;

use pareir_analysis::Analyses;
use pareir_ir::{Body, Context, Editor, Intrinsic};

use self::survey::Survey;
use crate::framework::Build;
use crate::utils::scalar::speculate::Speculator;
use crate::utils::structured;
use crate::{FunctionPass, Outcome, PassInfo, Report};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "logical-sroa",
    aliases: &[],
    description: "Split structured allocations into their members",
    options: &[],
    build: Build::Function(|_| Box::new(LogicalSroa)),
};

struct LogicalSroa;

impl FunctionPass for LogicalSroa {
    fn run(&self, cx: &Context, body: &Body, _: &dyn Analyses) -> Outcome {
        let mut report = Report::default();
        if !structured::mentions(cx, body, Intrinsic::StructuredAlloca) {
            return Outcome { body: None, report };
        }
        let mut survey = Survey::new(cx, body);
        let speculated = speculate(&survey, &mut report);
        if let Some(body) = &speculated {
            survey = Survey::new(cx, body);
        }
        events::note(&survey, &mut report);
        let body = rewrite::apply(&survey).or(speculated);
        Outcome { body, report }
    }
}

/// Moves loads up through phis and selects, which would otherwise keep members whole and in memory.
fn speculate(survey: &Survey, report: &mut Report) -> Option<Body> {
    let mut speculator = Speculator::new(survey.cx, survey.body);
    let mut editor = None;
    for &join in &survey.joins {
        let uses = survey.uses[join].iter().copied();
        let verdict = speculator.check(join, uses, |address, ty| survey.safe_align(address, ty));
        events::note_speculation(report, survey.body.inst(join), verdict.as_ref().err().copied());
        if let Ok(speculation) = verdict {
            speculation.apply(editor.get_or_insert_with(|| Editor::new(survey.cx, survey.body)));
        }
    }
    editor?.finish()
}
