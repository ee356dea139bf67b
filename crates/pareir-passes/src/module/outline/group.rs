//! Checks that the copies of a repeat may share one function, and prices them exactly.

use std::collections::BTreeMap;
use std::sync::Arc;

use pareir_analysis::{ArgumentKind, Destination, MarkerPlan, Refusal, RegionInterface};
use pareir_ir::{CallingConvention, Context, Module, Op, Value};

use super::price::{Boundary, Prices, Tally};
use super::sequence::{Site, TokenSequence};
use crate::utils::extract::{RegionCopy, SharedRegion};
use crate::{Driver, ModuleReport, Remark};

/// A slot that loses a lifetime marker may no longer share its place in the frame.
const BYTES_PER_LOST_MARKER: u32 = 2;
/// A repeat with this many would keep the other threads waiting, unless they help.
const MANY_SITES: usize = 256;

/// Regions that become calls to one function.
pub(super) struct Group {
    pub(super) sites: Vec<Site>,
    pub(super) sharing: Arc<Sharing>,
}

/// How one function serves some regions.
pub(super) struct Sharing {
    /// The regions, as indices into the sites that were compared.
    rows: Vec<usize>,
    interfaces: Vec<Arc<RegionInterface>>,
    pub(super) shared: SharedRegion,
    pub(super) convention: CallingConvention,
    pub(super) gain: u64,
}

/// What came of comparing some sites. It names them by their indices, so it holds wherever their
/// functions move.
#[derive(Clone)]
pub(super) struct Comparison {
    sharing: Option<Arc<Sharing>>,
    refused: Refused,
}

type Refused = Vec<(usize, Refusal)>;

impl Comparison {
    /// `sites` and `length` are those that were compared.
    pub(super) fn into_group(
        self,
        sites: &[Site],
        length: usize,
        refusals: &mut Refusals,
    ) -> Option<Group> {
        refusals.extend(self.refused.iter().map(|&(row, why)| (sites[row], (why, length))));
        let sharing = self.sharing?;
        Some(Group { sites: sharing.rows.iter().map(|&row| sites[row]).collect(), sharing })
    }
}

impl Group {
    pub(super) fn copies<'a>(&'a self, sequences: &'a [TokenSequence]) -> Vec<RegionCopy<'a>> {
        self.sites
            .iter()
            .zip(&self.sharing.interfaces)
            .map(|(&site, interface)| copy(sequences, site, interface))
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

/// Compares the regions of a repeat in the IR itself.
#[derive(Clone, Copy)]
pub(super) struct Matcher<'a> {
    pub(super) cx: &'a Context,
    pub(super) module: &'a Module,
    pub(super) driver: &'a dyn Driver,
    pub(super) sequences: &'a [TokenSequence],
    pub(super) prices: &'a Prices<'a>,
}

/// Why the region at a site was not outlined, and the length of that region.
pub(super) type Refusals = BTreeMap<Site, (Refusal, usize)>;

/// A region that may be extracted.
struct Member {
    row: usize,
    site: Site,
    interface: Arc<RegionInterface>,
}

impl Matcher<'_> {
    pub(super) fn compare(self, sites: &[Site], length: usize) -> Comparison {
        let mut refused = Refused::new();
        let sharing = self.sharing(sites, length, &mut refused).map(Arc::new);
        Comparison { sharing, refused }
    }

    /// The regions at `sites` that can share one function and are larger than their calls, if that
    /// function pays.
    fn sharing(self, sites: &[Site], length: usize, refused: &mut Refused) -> Option<Sharing> {
        let mut members = Vec::new();
        let interface = |site: &Site| {
            site.sequence(self.sequences).interface(
                self.module,
                self.driver,
                site.positions(length),
            )
        };
        let interfaces = match sites.len() {
            MANY_SITES.. => self.driver.parallel_map(sites, interface),
            _ => sites.iter().map(interface).collect(),
        };
        for (row, (&site, interface)) in sites.iter().zip(interfaces).enumerate() {
            match interface {
                Ok(interface) => members.push(Member { row, site, interface }),
                Err(refusal) => refused.push((row, refusal)),
            }
        }
        let mut shared = self.share(&mut members, refused)?;

        let mut tally = Tally::default();
        let mut pays = Vec::with_capacity(members.len());
        for (index, member) in members.iter().enumerate() {
            let boundary = self.boundary(&shared, index, member);
            let sequence = member.site.sequence(self.sequences);
            let positions = member.site.positions(length);
            pays.push(self.prices.add_copy(&mut tally, sequence, &positions, boundary));
        }
        if tally.copies < members.len() {
            retain_marked(&mut members, &pays);
            shared = self.share(&mut members, refused)?;
        }

        let first = &members[0];
        let sequence = first.site.sequence(self.sequences);
        let positions = first.site.positions(length);
        let boundary = self.boundary(&shared, 0, first);
        let gain = self.prices.gain(tally, sequence, &positions, boundary)?;
        let convention = self.prices.convention(sequence, &positions, boundary);
        let (rows, interfaces) =
            members.into_iter().map(|member| (member.row, member.interface)).unzip();
        Some(Sharing { rows, interfaces, shared, convention, gain })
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
            let reason = refusal.reason();
            let location = sequence.definition.body.inst(first).location;
            let remark = Remark { passed: false, name: "NotOutlined", reason, location };
            report.remark(module, sequence.id, remark).bytes =
                Some(sequence.measures.bytes(&site.positions(length)));
        }
    }

    /// One function for `members`. If they differ in something that their tokens do not show, only
    /// those that match the first are kept.
    fn share(self, members: &mut Vec<Member>, refused: &mut Refused) -> Option<SharedRegion> {
        if let Ok(shared) = self.shared_region(members.iter()) {
            return Some(shared);
        }
        let (first, others) = members.split_first()?;
        let mut matches_first = vec![true];
        for other in others {
            let refusal = self.shared_region([first, other].into_iter()).err();
            refused.extend(refusal.map(|refusal| (other.row, refusal)));
            matches_first.push(refusal.is_none());
        }
        retain_marked(members, &matches_first);
        self.shared_region(members.iter()).ok()
    }

    fn shared_region<'m>(
        self,
        members: impl Iterator<Item = &'m Member>,
    ) -> Result<SharedRegion, Refusal> {
        let copies: Vec<_> =
            members.map(|member| copy(self.sequences, member.site, &member.interface)).collect();
        if copies.len() < 2 {
            return Err(Refusal::CopiesDiffer);
        }
        SharedRegion::new(self.cx, &copies)
    }

    /// What crosses the boundary of `member`, which is the copy `index` of `shared`.
    fn boundary(self, shared: &SharedRegion, index: usize, member: &Member) -> Boundary {
        let Member { site, interface, .. } = member;
        let body = &site.sequence(self.sequences).definition.body;
        let arguments = shared.arguments(index);
        let kind = |&argument: &Value| match argument.as_inst().map(|inst| body.inst(inst).op) {
            Some(Op::Alloca(_)) => ArgumentKind::Wide,
            _ => ArgumentKind::of(self.cx, argument),
        };
        let MarkerPlan { dropped, unmarked, .. } = &interface.markers;
        let lost_markers = (dropped.len() + 2 * unmarked.len()) as u32 * BYTES_PER_LOST_MARKER;
        let is_tail =
            matches!(&*interface.exits, [only] if only.destination == Destination::Return);
        Boundary {
            parameters: arguments.len(),
            call: self.prices.call(arguments.iter().map(kind)) + lost_markers,
            results: shared.result_count(),
            exits: if is_tail { 0 } else { shared.exit_count() },
        }
    }
}

/// `marks` has one flag for each of `members`.
fn retain_marked(members: &mut Vec<Member>, marks: &[bool]) {
    let mut marks = marks.iter();
    members.retain(|_| marks.next() == Some(&true));
}
