//! Turns loops that fill or copy memory into `memset`, `memcpy` and `memmove`.
//!
//! ```llvm
//! test:
//!   %i = phi i64 [ 0, %entry ], [ %next, %body ]
//!   %more = icmp ult i64 %i, %n
//!   br i1 %more, label %body, label %done           %bytes = shl i64 %n, 2
//! body:                                         =>  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %bytes, i1 false)
//!   %at = getelementptr i32, ptr %p, i64 %i         br label %done
//!   store i32 0, ptr %at
//!   %next = add i64 %i, 1
//!   br label %test
//! ```

mod candidates;
mod delete;
mod emit;
mod events;
mod idioms;
mod invariants;
mod prepare;
mod survey;
mod sweeps;

use pareir_analysis::{Algebra, Analyses, FreshAnalyses};
use pareir_ir::{Block, Body, Context, Editor};

use self::events::Refusal;
use self::survey::Site;
use self::sweeps::Memory;
use crate::framework::Build;
use crate::utils::dead_code;
use crate::{Driver, Expander, FunctionPass, Outcome, PassInfo, Report};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "loop-idiom",
    aliases: &[],
    description: "Turn loops that fill or copy memory into memset, memcpy and memmove",
    options: &[],
    build: Build::Function(|_| Box::new(LoopIdiom)),
};

/// Each level of a nest takes a walk over the function, once the level inside it has gone.
const MAX_LEVELS: usize = 8;

/// The function being optimized.
#[derive(Clone, Copy)]
struct Input<'a> {
    cx: &'a Context,
    body: &'a Body,
    analyses: &'a dyn Analyses,
}

/// A body in which idioms have been formed.
struct Formed {
    body: Body,
    /// The headers of the loops that lost a store.
    headers: Vec<Block>,
}

struct LoopIdiom;

impl FunctionPass for LoopIdiom {
    fn run(&self, cx: &Context, body: &Body, analyses: &dyn Analyses) -> Outcome {
        let mut outcome = Outcome::default();
        let mut goes_on = run_level(Input { cx, body, analyses }, &mut outcome);
        for _ in 1..MAX_LEVELS {
            let Some(body) = outcome.body.take_if(|_| goes_on) else { break };
            // What is still refused is about to be reported again.
            outcome.report.remarks.retain(|remark| remark.passed);
            let analyses = &FreshAnalyses::new(cx, &body);
            goes_on = run_level(Input { cx, body: &body, analyses }, &mut outcome);
            outcome.body.get_or_insert(body);
        }
        outcome
    }
}

/// Returns whether a loop inside another has gone, which may expose an idiom in the outer one.
fn run_level(input: Input, outcome: &mut Outcome) -> bool {
    let (cx, report) = (input.cx, &mut outcome.report);
    let sites = survey::find_sites(input, report);
    let Some(Formed { body, headers }) = prepare_and_form(input, sites, report) else {
        return false;
    };
    let analyses = &FreshAnalyses::new(cx, &body);
    let (shorter, was_nested) =
        delete::idle_loops(Input { cx, body: &body, analyses }, &headers, report);
    outcome.body = Some(shorter.unwrap_or(body));
    was_nested
}

/// Preparing a loop is kept only if it pays off, so the loops where it did not are dropped and the
/// rest start again from the input.
fn prepare_and_form(input: Input, mut sites: Vec<Site>, report: &mut Report) -> Option<Formed> {
    while !sites.is_empty() {
        let Some((body, moved)) = prepare::loops(input, &sites) else {
            let (formed, reports) = form(input, &sites);
            reports.into_iter().for_each(|part| report.absorb(part));
            return formed;
        };
        let analyses = &FreshAnalyses::new(input.cx, &body);
        let (formed, reports) = form(Input { body: &body, analyses, ..input }, &moved);
        let paid_off = |report: &Report| !report.counters.is_empty();
        if reports.iter().all(paid_off) {
            reports.into_iter().for_each(|part| report.absorb(part));
            return formed;
        }
        for (site, part) in std::mem::take(&mut sites).into_iter().zip(reports) {
            if paid_off(&part) { sites.push(site) } else { report.absorb(part) }
        }
    }
    None
}

/// Also gives a report for each site.
fn form(input: Input, sites: &[Site]) -> (Option<Formed>, Vec<Report>) {
    let Input { cx, body, analyses } = input;
    let (mut algebra, memory) = (Algebra::new(cx, body, analyses), Memory::new(cx, body));
    let (mut editor, mut headers, mut reports) = (None, Vec::new(), Vec::new());
    let mut orphans = Vec::new();
    for site in sites {
        let mut report = Report::default();
        for idiom in idioms::find(&mut algebra, &memory, site, &mut report) {
            let editor = editor.get_or_insert_with(|| Editor::new(cx, body));
            match emit::replace(Expander::new(editor, &mut algebra), &idiom) {
                Some(operands) => {
                    orphans.extend(operands);
                    idiom.routine.note(&mut report, body.inst(idiom.writes[0]));
                    headers.push(site.header);
                }
                None => Refusal::NotAvailable.note(&mut report, body.inst(idiom.writes[0])),
            }
        }
        reports.push(report);
    }
    headers.dedup();
    // Only now, since a later expansion may name any value of the input.
    editor
        .iter_mut()
        .for_each(|editor| dead_code::erase_unused(editor, std::mem::take(&mut orphans)));
    (editor.and_then(Editor::finish).map(|body| Formed { body, headers }), reports)
}
