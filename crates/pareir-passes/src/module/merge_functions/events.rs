//! What the pass reports.

use pareir_analysis::HOT;
use pareir_ir::{GlobalId, Module};

use super::census::{Candidate, Census};
use super::{Fate, Merge};
use crate::{ModuleReport, Remark};

/// Why a function takes part in no merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    Excluded,
    Hot,
    NoMerge,
    NoOutline,
    Pinned,
    Marked,
    LocalInComdat,
    SpecialEntry,
    Tied(pareir_analysis::Refusal),
}

impl Obstacle {
    fn reason(self) -> &'static str {
        match self {
            Self::Excluded => "it is skipped, optnone or naked",
            Self::Hot => HOT,
            Self::NoMerge => "it is noipa, or it or one of its calls is nomerge",
            Self::NoOutline => "it is nooutline",
            Self::Pinned => "llvm.used, metadata, a string or the key of a constructor names it",
            Self::Marked => "it has metadata, a prefix, a prologue or a collector of its own",
            Self::LocalInComdat => {
                "it is or uses a local symbol that the linker may drop with its comdat"
            }
            Self::SpecialEntry => "it is not entered by an ordinary call",
            Self::Tied(refusal) => refusal.reason(),
        }
    }
}

pub(super) fn note_merges(report: &mut ModuleReport, module: &Module, merges: &[Merge]) {
    const FOLDED: Remark = Remark::passed("Folded", "another function is equal to it");
    const SHARED: Remark =
        Remark::passed("Shared", "another function differs only in constants and callees");
    for merge in merges {
        let is_fold = merge.parameters.is_empty();
        let counter = if is_fold { "folded" } else { "shared" };
        let remark = if is_fold { FOLDED } else { SHARED };
        report.count("parameters", merge.members[0].arguments.len() as u32);
        for member in &merge.members {
            if matches!(member.fate, Fate::Host | Fate::Kept) {
                continue;
            }
            report.remark(module, member.id, remark);
            report.count(counter, 1);
            report.count("stubs", (member.fate == Fate::Stub).into());
            report.count("aliases", (member.fate == Fate::Alias).into());
        }
    }
}

/// A function that is left with the same operations as another.
struct Miss {
    function: GlobalId,
    remark: Remark,
    /// The most that merging could have saved.
    bytes: Option<u32>,
}

pub(super) fn note_misses(report: &mut ModuleReport, module: &Module, census: &Census) {
    let refused = census.refused.iter().map(|&(function, obstacle, bytes)| Miss {
        function,
        remark: Remark::missed("NotMerged", obstacle.reason()),
        bytes: Some(bytes),
    });
    let unshared = census.families.iter().flatten().map(not_shared);
    let mut misses = Vec::from_iter(refused.chain(unshared));
    misses.sort_by_key(|miss| miss.function);
    for Miss { function, remark, bytes } in misses {
        report.remark(module, function, remark).bytes = bytes;
    }
}

fn not_shared(Candidate { id, form, .. }: &Candidate) -> Miss {
    let reason = if !form.can_forward {
        "its arguments cannot be passed on"
    } else if !form.has_room {
        pareir_analysis::Refusal::TooManyParameters.reason()
    } else {
        "sharing would save no bytes, or what differs cannot be a parameter"
    };
    let bytes = (!form.can_forward).then_some(form.bytes);
    Miss { function: *id, remark: Remark::missed("NotShared", reason), bytes }
}
