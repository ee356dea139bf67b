//! What the pass reports.

use pareir_ir::Module;

use super::census::Census;
use super::{Fate, Merge};
use crate::utils::profile::HOT;
use crate::{ModuleReport, Remark};

/// Why a function takes part in no merge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Refusal {
    Excluded,
    Hot,
    NoMerge,
    Pinned,
    Marked,
    LocalInComdat,
    SpecialEntry,
    Tied(pareir_analysis::Refusal),
}

impl Refusal {
    fn reason(self) -> &'static str {
        match self {
            Self::Excluded => "it is skipped, optnone or naked",
            Self::Hot => HOT,
            Self::NoMerge => "it is noipa, or it or one of its calls is nomerge",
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
    for merge in merges {
        let (counter, name, reason) = match merge.parameters[..] {
            [] => ("folded", "Folded", "another function is equal to it"),
            _ => ("shared", "Shared", "another function differs only in constants and callees"),
        };
        report.count("parameters", merge.members[0].arguments.len() as u32);
        for member in merge.members.iter().filter(|it| !matches!(it.fate, Fate::Host | Fate::Kept))
        {
            report.remark(module, member.id, Remark { passed: true, name, reason, location: None });
            report.count(counter, 1);
            report.count("stubs", (member.fate == Fate::Stub).into());
            report.count("aliases", (member.fate == Fate::Alias).into());
        }
    }
}

/// For the functions that are left with the same operations as another.
pub(super) fn note_misses(report: &mut ModuleReport, module: &Module, census: &Census) {
    let refused = census.refused.iter();
    let refused =
        refused.map(|&(id, refusal, bytes)| (id, "NotMerged", refusal.reason(), Some(bytes)));
    let left = census.families.iter().flatten().map(|it| {
        let reason = if !it.form.can_forward {
            "its arguments cannot be passed on"
        } else if !it.form.has_room {
            pareir_analysis::Refusal::TooManyParameters.reason()
        } else {
            "sharing would save no bytes, or what differs cannot be a parameter"
        };
        (it.id, "NotShared", reason, (!it.form.can_forward).then_some(it.form.bytes))
    });
    let mut misses: Vec<_> = refused.chain(left).collect();
    misses.sort_by_key(|&(id, ..)| id);
    for (id, name, reason, bytes) in misses {
        report.remark(module, id, Remark { passed: false, name, reason, location: None }).bytes =
            bytes;
    }
}
