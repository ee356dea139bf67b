//! What a body with extra parameters saves, in bytes.

use pareir_analysis::{ArgumentKind, CostModel};
use pareir_ir::Context;

use super::census::{Candidate, Cell};
use super::policy::Resolution;
use super::{Fate, Redirect};

/// How one function reaches the host, and the bytes that this takes.
pub(super) struct Route {
    pub(super) fate: Fate,
    pub(super) redirect: Redirect,
    pub(super) bytes: u32,
}

/// Estimates the sizes of hosts, stubs and call sites.
#[derive(Clone, Copy)]
pub(super) struct Scales<'a> {
    pub(super) cx: &'a Context,
    pub(super) model: CostModel,
}

impl Scales<'_> {
    /// The cheaper of a stub, and more arguments at every call.
    pub(super) fn route(
        self,
        member: &Candidate,
        is_needed: bool,
        extra: &[ArgumentKind],
    ) -> Route {
        let signature = &self.cx[member.signature];
        let kinds = extra.iter().copied();
        let stub = self.model.stub(self.cx, signature.function, signature.params.len(), kinds);
        let at_calls = member.usage.calls.saturating_mul(self.passing(member, extra));
        if is_needed || stub < at_calls {
            Route { fate: Fate::Stub, redirect: Redirect::Nothing, bytes: stub }
        } else {
            Route { fate: Fate::Erased, redirect: Redirect::Calls, bytes: at_calls }
        }
    }

    /// The size of the host that is made from `leader`. `growth` is what the operands that become
    /// parameters add to it.
    pub(super) fn host(self, leader: &Candidate, parameters: usize, growth: i64) -> i64 {
        let registers = vec![ArgumentKind::Register; parameters];
        let passing = self.passing(leader, &registers);
        let kept =
            if leader.form.makes_calls { self.model.live_across_call(parameters) } else { 0 };
        let recursion = passing * own_calls(leader).count() as u32;
        i64::from(leader.form.bytes + passing + kept + recursion + self.model.margin()) + growth
    }

    /// What `extra` arguments add to a call of `member`.
    fn passing(self, member: &Candidate, extra: &[ArgumentKind]) -> u32 {
        let own =
            std::iter::repeat_n(ArgumentKind::Register, self.cx[member.signature].params.len());
        self.model.call(own.clone().chain(extra.iter().copied())) - self.model.call(own)
    }
}

/// The holes at which a function calls itself.
pub(super) fn own_calls(candidate: &Candidate) -> impl Iterator<Item = usize> {
    let Candidate { id, form, cells, resolution, .. } = candidate;
    (0..cells.len()).filter(move |&hole| {
        form.holes[hole].is_callee
            && *resolution != Resolution::Unknown
            && matches!(cells[hole], Cell::Symbol(callee, _) if callee == *id)
    })
}
