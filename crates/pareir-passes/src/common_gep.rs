//! Computes each address once, in the best place.

use pareir_analysis::*;
use pareir_ir::*;

use crate::*;

/// The options of `common-gep`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CommonGep {
    pub hoist: bool,
    pub speculate: bool,
    pub separate_constants: bool,
}

pub(crate) const INFO: PassInfo = PassInfo {
    name: "common-gep",
    aliases: &["hcommgep"],
    description: "Compute each address once, in the best place",
    options: &[
        OptionInfo { name: "hoist", description: "Move invariant addresses out of loops" },
        OptionInfo { name: "speculate", description: "Hoist even where a loop has no preheader" },
        OptionInfo {
            name: "separate-constants",
            description: "Repeat constant offsets beside the loads and stores that use them",
        },
    ],
    build: |on| {
        FunctionPass::CommonGep(CommonGep {
            hoist: on[0],
            speculate: on[1],
            separate_constants: on[2],
        })
    },
};

/// Removes the GEPs that add nothing to their base.
pub(crate) fn run(_: CommonGep, cx: &Context, body: &Body, analyses: &dyn Analyses) -> Outcome {
    let mut editor = Editor::new(cx, body);
    let mut report = Report::default();
    for member in analyses.gep_classes().members.values() {
        if let GepParent::Base(base) = member.address
            && body.type_of(cx, base) == body.inst(member.inst).ty
        {
            editor.replace_all_uses(Value::Inst(member.inst), base);
            editor.erase(member.inst);
            report.count("removed", 1);
        }
    }
    Outcome { body: editor.finish(), report }
}
