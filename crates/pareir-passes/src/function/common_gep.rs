//! Computes each address once, in the best place.
//!
//! ```llvm
//! %x = getelementptr %P, ptr %a, i64 %i, i32 0      %cgep = getelementptr %P, ptr %a, i64 %i
//! %u = load i32, ptr %x                             %u = load i32, ptr %cgep
//! %y = getelementptr %P, ptr %a, i64 %i, i32 1  =>  %cgep1 = getelementptr i8, ptr %cgep, i64 4
//! %v = load i32, ptr %y                             %v = load i32, ptr %cgep1
//! ```

mod debug_uses;
mod events;
mod links;
mod place;
mod rewrite;
mod schedule;
mod separate;
mod spell;
mod uses;

use pareir_analysis::{Analyses, GepClasses, GepMember, GepNodeId, Sizes};
use pareir_ir::{Body, Context, Inst};

use self::events::Refusal;
use self::links::Links;
use self::schedule::Schedule;
use self::uses::Uses;
use crate::framework::Build;
use crate::{FunctionPass, OptionInfo, Outcome, PassInfo, Report};

/// The options of `common-gep`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct CommonGep {
    hoist: bool,
    speculate: bool,
    separate_constants: bool,
}

const HOIST: OptionInfo = OptionInfo::on("hoist", "Move invariant addresses out of loops");
const SPECULATE: OptionInfo =
    OptionInfo::on("speculate", "Hoist even where a loop has no preheader");
const SEPARATE_CONSTANTS: OptionInfo = OptionInfo::on(
    "separate-constants",
    "Repeat constant offsets beside the loads and stores that use them",
);

pub(crate) const INFO: PassInfo = PassInfo {
    name: "common-gep",
    aliases: &["hcommgep"],
    description: "Compute each address once, in the best place",
    options: &[HOIST, SPECULATE, SEPARATE_CONSTANTS],
    build: Build::Function(|options| {
        Box::new(CommonGep {
            hoist: options.is_on(&HOIST),
            speculate: options.is_on(&SPECULATE),
            separate_constants: options.is_on(&SEPARATE_CONSTANTS),
        })
    }),
};

/// The function being optimized.
#[derive(Clone, Copy)]
struct Input<'a> {
    cx: &'a Context,
    body: &'a Body,
    geps: &'a GepClasses,
    sizes: Sizes<'a>,
}

impl<'a> Input<'a> {
    fn member_of(self, node: GepNodeId) -> &'a GepMember {
        &self.geps.members[self.geps.nodes[node].member]
    }

    fn gep_of(self, node: GepNodeId) -> Inst {
        self.member_of(node).inst
    }
}

impl FunctionPass for CommonGep {
    fn run(&self, cx: &Context, body: &Body, analyses: &dyn Analyses) -> Outcome {
        let geps = analyses.gep_classes();
        let input = Input { cx, body, geps, sizes: Sizes::new(cx, body.target) };
        let mut report = Report::default();
        for &(gep, exclusion) in &geps.excluded {
            Refusal::Excluded(exclusion).note(&mut report, body.inst(gep));
        }
        if geps.members.is_empty() {
            return Outcome { body: None, report };
        }

        let mut uses = Uses::find(input, analyses.dominators());
        let accesses = if self.separate_constants {
            separate::take_accesses(input, &mut uses.code)
        } else {
            Vec::new()
        };
        let links = Links::new(input, &uses.code, &accesses);
        let places = place::place_all(input, *self, analyses, &links, &uses.code, &accesses);
        let schedule = Schedule::new(input, &links, &places, &mut report);
        let body = if schedule.changes_something {
            rewrite::apply(input, analyses.dominators(), &links, &schedule, &uses)
        } else {
            None
        };
        Outcome { body, report }
    }
}
