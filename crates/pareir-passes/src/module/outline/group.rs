//! Checks that the copies of a repeat may share one function, and prices them exactly.

use std::collections::BTreeMap;

use pareir_analysis::{ArgumentKind, Destination, MarkerPlan, Refusal, RegionInterface};
use pareir_ir::{CallingConvention, Context, Module, Op, Value};

use super::price::{Boundary, Prices, Tally};
use super::sequence::{Site, TokenSequence};
use crate::utils::extract::{RegionCopy, SharedRegion};
use crate::{Driver, ModuleReport, Remark};

/// A slot that loses a lifetime marker may no longer share its place in the frame.
const BYTES_PER_LOST_MARKER: u32 = 2;

/// Regions that become calls to one function.
pub(super) struct Group {
    pub(super) sites: Vec<Site>,
    interfaces: Vec<RegionInterface>,
    pub(super) shared: SharedRegion,
    pub(super) convention: CallingConvention,
    pub(super) gain: u64,
}

impl Group {
    pub(super) fn copies<'a>(&'a self, sequences: &'a [TokenSequence]) -> Vec<RegionCopy<'a>> {
        self.sites
            .iter()
            .zip(&self.interfaces)
            .map(|(&site, it)| copy(sequences, site, it))
            .collect()
    }
}

fn copy<'a>(
    sequences: &'a [TokenSequence],
    site: Site,
    interface: &'a RegionInterface,
) -> RegionCopy<'a> {
    let TokenSequence { id, definition, .. } = site.sequence(sequences);
    RegionCopy { function: *id, definition, interface }
}

#[derive(Clone, Copy)]
pub(super) struct Matcher<'a> {
    pub(super) cx: &'a Context,
    pub(super) module: &'a Module,
    pub(super) driver: &'a dyn Driver,
    pub(super) sequences: &'a [TokenSequence],
    pub(super) prices: &'a Prices<'a>,
}

/// Each with the length of the region.
pub(super) type Refusals = BTreeMap<Site, (Refusal, usize)>;

type Member = (Site, RegionInterface);

impl Matcher<'_> {
    pub(super) fn group(
        self,
        sites: &[Site],
        length: usize,
        refusals: &mut Refusals,
    ) -> Option<Group> {
        let member = |&site: &Site| {
            let interface = self.interface(site, length);
            Some((site, interface.map_err(|it| refusals.insert(site, (it, length))).ok()?))
        };
        let mut members: Vec<Member> = sites.iter().filter_map(member).collect();
        let mut shared = self.share(&mut members, length, refusals)?;
        let mut tally = Tally::default();
        let pays = |(index, member): (usize, &Member)| {
            let boundary = self.boundary(&shared, index, member);
            self.prices.add_copy(
                &mut tally,
                member.0.sequence(self.sequences),
                &member.0.positions(length),
                boundary,
            )
        };
        let mut pays = Vec::from_iter(members.iter().enumerate().map(pays)).into_iter();
        if tally.copies < members.len() {
            members.retain(|_| pays.next() == Some(true));
            shared = self.share(&mut members, length, refusals)?;
        }
        let (sequence, positions) =
            (members[0].0.sequence(self.sequences), members[0].0.positions(length));
        let boundary = self.boundary(&shared, 0, &members[0]);
        let gain = self.prices.gain(tally, sequence, &positions, boundary)?;
        let convention = self.prices.convention(sequence, &positions, boundary);
        let (sites, interfaces) = members.into_iter().unzip();
        Some(Group { sites, interfaces, shared, convention, gain })
    }

    pub(super) fn report_refusals(
        self,
        refusals: &Refusals,
        module: &Module,
        report: &mut ModuleReport,
    ) {
        for sequence in self.sequences {
            if let Some(refusal) = sequence.candidates().refusal {
                let reason = refusal.reason();
                let remark = Remark { passed: false, name: "Spared", reason, location: None };
                report.remark(module, sequence.id, remark);
            }
        }
        for (site, &(refusal, length)) in refusals {
            let sequence = site.sequence(self.sequences);
            let first = sequence.candidates().insts[site.start as usize].inst;
            let (reason, location) =
                (refusal.reason(), sequence.definition.body.inst(first).location);
            let remark = Remark { passed: false, name: "NotOutlined", reason, location };
            report.remark(module, sequence.id, remark).bytes =
                Some(sequence.measures.bytes(&site.positions(length)));
        }
    }

    fn interface(self, site: Site, length: usize) -> Result<RegionInterface, Refusal> {
        let (cx, sequence) = (self.cx, site.sequence(self.sequences));
        let region = sequence.candidates().region(site.positions(length));
        RegionInterface::new(
            cx,
            &sequence.definition.body,
            sequence.tables(self.module, self.driver),
            &region,
        )
    }

    /// Where the members differ in what their tokens do not show, keeps those that match the first.
    fn share(
        self,
        members: &mut Vec<Member>,
        length: usize,
        refusals: &mut Refusals,
    ) -> Option<SharedRegion> {
        let (cx, sequences) = (self.cx, self.sequences);
        let share = |members: &mut dyn Iterator<Item = &Member>| {
            let copies: Vec<_> = members.map(|(site, it)| copy(sequences, *site, it)).collect();
            if copies.len() < 2 {
                Err(Refusal::CopiesDiffer)
            } else {
                SharedRegion::new(cx, &copies)
            }
        };
        if let Ok(shared) = share(&mut members.iter()) {
            return Some(shared);
        }
        let (first, others) = members.split_first()?;
        let verdicts = others.iter().map(|other| {
            let refusal = share(&mut [first, other].into_iter()).err();
            refusals.extend(refusal.map(|refusal| (other.0, (refusal, length))));
            refusal.is_none()
        });
        let mut matches = Vec::from_iter([true].into_iter().chain(verdicts)).into_iter();
        members.retain(|_| matches.next() == Some(true));
        share(&mut members.iter()).ok()
    }

    fn boundary(self, shared: &SharedRegion, index: usize, (site, interface): &Member) -> Boundary {
        let (body, arguments) =
            (&site.sequence(self.sequences).definition.body, shared.arguments(index));
        let kind = |&argument: &Value| match argument.as_inst().map(|it| body.inst(it).op) {
            Some(Op::Alloca(_)) => ArgumentKind::Wide,
            _ => ArgumentKind::of(self.cx, argument),
        };
        let MarkerPlan { dropped, unmarked, .. } = &interface.markers;
        let lost_markers = (dropped.len() + 2 * unmarked.len()) as u32 * BYTES_PER_LOST_MARKER;
        let is_tail = matches!(&*interface.exits, [it] if it.destination == Destination::Return);
        Boundary {
            parameters: arguments.len(),
            call: self.prices.call(arguments.iter().map(kind)) + lost_markers,
            results: shared.result_count(),
            exits: if is_tail { 0 } else { shared.exit_count() },
        }
    }
}
