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
use crate::{Expander, FunctionPass, Outcome, PassInfo, Report};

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

/// What came of looking for idioms in one loop.
#[derive(Default)]
struct Attempt {
    /// Whether at least one store of the loop became a call.
    formed_idiom: bool,
    report: Report,
}

struct LoopIdiom;

impl FunctionPass for LoopIdiom {
    fn run(&self, cx: &Context, body: &Body, analyses: &dyn Analyses) -> Outcome {
        let mut outcome = Outcome::default();
        let mut goes_on = run_level(Input { cx, body, analyses }, &mut outcome);
        for _ in 1..MAX_LEVELS {
            let Some(body) = outcome.body.take_if(|_| goes_on) else { break };
            // The next level reports again whatever is still refused.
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
    let cx = input.cx;
    let report = &mut outcome.report;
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

/// A loop stays prepared only if an idiom is then formed in it. So the loops without one are
/// dropped, and the rest start again from the input.
fn prepare_and_form(input: Input, mut sites: Vec<Site>, report: &mut Report) -> Option<Formed> {
    while !sites.is_empty() {
        let Some((body, moved)) = prepare::loops(input, &sites) else {
            let (formed, attempts) = form(input, &sites);
            report_all(attempts, report);
            return formed;
        };
        let analyses = &FreshAnalyses::new(input.cx, &body);
        let (formed, attempts) = form(Input { body: &body, analyses, ..input }, &moved);
        if attempts.iter().all(|attempt| attempt.formed_idiom) {
            report_all(attempts, report);
            return formed;
        }
        for (site, attempt) in std::mem::take(&mut sites).into_iter().zip(attempts) {
            if attempt.formed_idiom {
                sites.push(site);
            } else {
                report.absorb(attempt.report);
            }
        }
    }
    None
}

fn report_all(attempts: Vec<Attempt>, report: &mut Report) {
    for attempt in attempts {
        report.absorb(attempt.report);
    }
}

/// Replaces the idioms of each site with calls. The attempts are in the order of `sites`.
fn form(input: Input, sites: &[Site]) -> (Option<Formed>, Vec<Attempt>) {
    let Input { cx, body, analyses } = input;
    let mut algebra = Algebra::new(cx, body, analyses);
    let memory = Memory::new(cx, body);
    let mut editor = None;
    let mut headers = Vec::new();
    let mut attempts = Vec::new();
    let mut orphans = Vec::new();
    for site in sites {
        let mut attempt = Attempt::default();
        for idiom in idioms::find(&mut algebra, &memory, site, &mut attempt.report) {
            let editor = editor.get_or_insert_with(|| Editor::new(cx, body));
            let write = body.inst(idiom.writes[0]);
            match emit::replace(Expander::new(editor, &mut algebra), &idiom) {
                Some(operands) => {
                    orphans.extend(operands);
                    headers.push(site.header);
                    attempt.formed_idiom = true;
                    idiom.routine.note(&mut attempt.report, write);
                }
                None => Refusal::NotAvailable.note(&mut attempt.report, write),
            }
        }
        attempts.push(attempt);
    }
    headers.dedup();
    // Dead code is erased last, since an expansion may name any value of the input.
    if let Some(editor) = &mut editor {
        dead_code::erase_unused(editor, orphans);
    }
    let formed = editor.and_then(Editor::finish).map(|body| Formed { body, headers });
    (formed, attempts)
}
