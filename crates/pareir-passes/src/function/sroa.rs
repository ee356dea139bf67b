//! Splits allocations by the bytes that are used, and promotes the pieces.
//!
//! ```llvm
//! %s = alloca i64
//! store i64 %both, ptr %s                            %0 = lshr i64 %both, 32
//! %high = getelementptr i8, ptr %s, i64 4      =>    %1 = trunc i64 %0 to i32
//! %v = load i32, ptr %high                           ret i32 %1
//! ret i32 %v
//! ```

mod allocate;
mod cuts;
mod events;
mod memory;
mod merges;
mod pieces;
mod rewrite;
mod shapes;
mod slices;
mod values;

use pareir_analysis::Analyses;
use pareir_ir::{Body, Context, Editor};

use self::events::Refusal;
use self::pieces::Pieces;
use self::shapes::Shapes;
use self::slices::Slices;
use crate::framework::Build;
use crate::utils::scalar;
use crate::{FunctionPass, Outcome, PassInfo, Report};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "sroa",
    aliases: &[],
    description: "Split local variables into scalars, and promote them to SSA values",
    options: &[],
    build: Build::Function(|_| Box::new(Sroa)),
};

/// Each round frees one more level of locals that point to locals. The limit keeps time linear.
const MAX_ROUNDS: usize = 16;

struct Sroa;

impl FunctionPass for Sroa {
    fn run(&self, cx: &Context, input: &Body, analyses: &dyn Analyses) -> Outcome {
        let shapes = Shapes::new(cx, input);
        let mut report = Report::default();
        // Promotion comes first: it takes most allocations, and shows where the others' addresses
        // go.
        let mut latest = scalar::promote(cx, input, analyses, &mut report);
        let mut missed = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let body = latest.as_ref().unwrap_or(input);
            let mut found = Slices::find(shapes, body);
            let split = split(shapes, body, &mut found, &mut report);
            missed = events::missed_remarks(body, &found);
            if split.is_none() && !found.has_promotable {
                break;
            }
            let promoted =
                scalar::promote(cx, split.as_ref().unwrap_or(body), analyses, &mut report);
            let Some(next) = promoted.or(split) else { break };
            latest = Some(next);
        }
        report.remarks.append(&mut missed);
        Outcome { body: latest, report }
    }
}

/// One round of splitting. Where loads can move up through phis and selects, the round does only
/// that, which frees more allocations for the next.
fn split(shapes: Shapes, body: &Body, found: &mut Slices, report: &mut Report) -> Option<Body> {
    let speculations = merges::choose(shapes, body, found);
    if !speculations.is_empty() {
        let mut editor = Editor::new(shapes.cx, body);
        for speculation in &speculations {
            speculation.apply(&mut editor);
        }
        report.count("speculated", speculations.len() as u32);
        return editor.finish();
    }
    if found.locals.is_empty() {
        return None;
    }

    let pieces = Pieces::new(shapes, found);
    let mut count = 0;
    for local in &found.locals {
        if pieces.keeps_whole(local) {
            found.refused.push((local.inst, Refusal::StaysInMemory));
        } else {
            report.remarks.push(events::split_remark(body.inst(local.inst)));
            count += 1;
        }
    }
    report.count("split", count);
    if count == 0 {
        return None;
    }
    rewrite::apply(shapes, body, found, &pieces)
}
