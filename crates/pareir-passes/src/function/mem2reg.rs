//! Keeps in SSA values what a frontend keeps in memory.
//!
//! ```llvm
//! %x = alloca i32
//! store i32 1, ptr %x      ; in %a
//! store i32 2, ptr %x      ; in %b
//! %v = load i32, ptr %x                =>  %x = phi i32 [ 1, %a ], [ 2, %b ]
//! ```

use pareir_analysis::Analyses;
use pareir_ir::{Body, Context};

use crate::framework::Build;
use crate::utils::scalar;
use crate::{FunctionPass, Outcome, PassInfo, Remark, Report};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "mem2reg",
    aliases: &[],
    description: "Turn allocations that are only loaded and stored whole into SSA values",
    options: &[],
    build: Build::Function(|_| Box::new(Mem2Reg)),
};

struct Mem2Reg;

impl FunctionPass for Mem2Reg {
    fn run(&self, cx: &Context, body: &Body, analyses: &dyn Analyses) -> Outcome {
        let mut report = Report::default();
        let promoted = scalar::promote(cx, body, analyses, &mut report);
        note_refusals(cx, promoted.as_ref().unwrap_or(body), &mut report);
        Outcome { body: promoted, report }
    }
}

/// Reports why each allocation that is still in `body` stays in memory.
fn note_refusals(cx: &Context, body: &Body, report: &mut Report) {
    for (_, blocker) in scalar::survey(cx, body) {
        let Some((user, refusal)) = blocker else { continue };
        let reason = refusal.reason();
        let location = body.inst(user).location;
        report.remarks.push(Remark { passed: false, name: "NotPromoted", reason, location });
    }
}
