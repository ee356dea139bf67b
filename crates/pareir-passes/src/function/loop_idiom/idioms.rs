//! Decides which candidates of a loop become which call.

use pareir_analysis::{Algebra, Expr, Touch};
use pareir_ir::{Align, Inst, Use, Value};

use super::candidates::{Candidate, Content, Operand};
use super::events::{Refusal, Routine};
use super::survey::Site;
use super::sweeps::{Memory, Rounds, Sweep};
use crate::Report;

/// The widest element that the atomic `memcpy` has a library routine for.
const MAX_ATOMIC_BYTES: u64 = 16;

/// A call, and what it replaces.
pub(super) struct Idiom {
    pub(super) routine: Routine,
    pub(super) writes: Vec<Inst>,
    /// The instructions whose accesses the call makes.
    pub(super) accesses: Vec<Inst>,
    pub(super) before: Inst,
    pub(super) destination: Start,
    pub(super) source: Source,
    pub(super) length: Expr,
    /// The bytes of one round.
    pub(super) element: Expr,
}

/// The lowest address that a call reads or writes.
#[derive(Clone, Copy)]
pub(super) struct Start {
    pub(super) address: Expr,
    pub(super) align: Option<Align>,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Byte(Value),
    Memory(Start),
}

pub(super) fn find(
    algebra: &mut Algebra,
    memory: &Memory,
    site: &Site,
    report: &mut Report,
) -> Vec<Idiom> {
    let cx = algebra.cx;
    let body = algebra.body;
    let loops = algebra.loops;
    let id = loops.loop_of(site.header).expect("a site is a loop");
    let mut refuse = |refusal: Refusal, write| refusal.note(report, body.inst(write));
    let mut rounds = match Rounds::new(algebra, memory, id) {
        Ok(rounds) => rounds,
        Err(refusal) => {
            site.writes.iter().for_each(|&write| refuse(refusal, write));
            return Vec::new();
        }
    };

    let mut idioms = Vec::new();
    let mut fills = Vec::new();
    for &write in &site.writes {
        let in_loop = |inst| loops.contains(id, body.block_of(inst));
        // A copy stops being one if its load has moved out of the loop.
        let Some(candidate) = Candidate::new(cx, body, write, in_loop) else {
            refuse(Refusal::SourceNotInStep, write);
            continue;
        };
        match (rounds.sweep(candidate.destination), candidate.content) {
            (None, _) => refuse(Refusal::NotStrided, write),
            (Some(sweep), Content::Byte(byte)) => fills.push((sweep, byte)),
            (Some(sweep), Content::Copy(source)) => match copy(&mut rounds, sweep, source) {
                Ok(idiom) => idioms.push(idiom),
                Err(refusal) => refuse(refusal, write),
            },
        }
    }
    while let Some(&(first, byte)) = fills.first() {
        let group = take_neighbours(rounds.algebra, &mut fills);
        match fill(&mut rounds, &group, byte) {
            Ok(idiom) => idioms.push(idiom),
            Err(refusal) => refuse(refusal, first.operand.inst),
        }
    }
    idioms
}

/// Takes the first fill, and those with the same byte that adjoin it until the stride is full.
/// The lowest comes first.
fn take_neighbours(algebra: &mut Algebra, fills: &mut Vec<(Sweep, Value)>) -> Vec<Sweep> {
    let (first, byte) = fills.remove(0);
    let mut group = vec![first];
    let mut length = first.length;
    while direction(algebra, first, length).is_none() {
        let lowest = group[0];
        let highest = group[group.len() - 1];
        let found = fills.iter().enumerate().find_map(|(position, &(other, other_byte))| {
            let key = |sweep: Sweep| (sweep.address.step, sweep.executions);
            if other_byte != byte || key(other) != key(first) {
                return None;
            }
            let mut adjoins = |low: Sweep, high: Sweep| {
                algebra.difference(high.address.start, low.address.start) == Some(low.length)
                    && algebra.signed_constant(low.length) > Some(0)
            };
            let place = adjoins(highest, other).then_some(group.len());
            Some((position, place.or_else(|| adjoins(other, lowest).then_some(0))?))
        });
        let Some((position, place)) = found else { break };
        let (neighbour, _) = fills.remove(position);
        group.insert(place, neighbour);
        length = algebra.add(length, group[place].length);
    }
    group
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Up,
    Down,
}

/// Which way `sweep` goes; `None` unless `length` bytes in each round exactly fill the stride.
fn direction(algebra: &mut Algebra, sweep: Sweep, length: Expr) -> Option<Direction> {
    let step = sweep.address.step;
    if algebra.signed_constant(length).is_some_and(|length| length <= 0) {
        None
    } else if step == length {
        Some(Direction::Up)
    } else {
        (algebra.mul_constant(step, -1) == length).then_some(Direction::Down)
    }
}

fn fill(rounds: &mut Rounds, group: &[Sweep], byte: Value) -> Result<Idiom, Refusal> {
    let length =
        group[1..].iter().fold(group[0].length, |sum, sweep| rounds.algebra.add(sum, sweep.length));
    let whole = Sweep { length, ..group[0] };
    let direction = check_dense(rounds, whole)?;
    Routine::Memset.check_callable(rounds.algebra.cx, rounds.algebra.body)?;
    let writes: Vec<_> = group.iter().map(|sweep| sweep.operand.inst).collect();
    if group.iter().any(|&sweep| rounds.is_touched(sweep, Touch::all(), &writes)) {
        return Err(Refusal::DestinationTouched);
    }
    let idiom = idiom(rounds, Routine::Memset, whole, direction, Source::Byte(byte));
    Ok(Idiom { accesses: writes.clone(), writes, ..idiom })
}

fn copy(rounds: &mut Rounds, to: Sweep, source: Operand) -> Result<Idiom, Refusal> {
    let cx = rounds.algebra.cx;
    let body = rounds.algebra.body;
    let direction = check_dense(rounds, to)?;
    let from = rounds.sweep(source).filter(|from| from.address.step == to.address.step);
    let from = from.ok_or(Refusal::SourceNotInStep)?;
    let both = [to.operand.inst, source.inst];
    if rounds.is_touched(to, Touch::all(), &both) {
        return Err(Refusal::DestinationTouched);
    }
    if rounds.is_touched(from, Touch::WRITE, &both) {
        return Err(Refusal::SourceWritten);
    }
    let mut routine = if rounds.may_overlap(to, from) {
        check_reads_ahead(rounds, to, from, direction).map(|()| Routine::Memmove)?
    } else {
        Routine::Memcpy
    };
    if !(to.operand.access.is_simple() && source.access.is_simple()) {
        let bytes = rounds.algebra.unsigned_constant(to.length).and_then(Align::new);
        let element =
            bytes.filter(|size| size.bytes() <= MAX_ATOMIC_BYTES && routine == Routine::Memcpy);
        if element.is_none() || to.operand.access.align.min(source.access.align) < element {
            return Err(Refusal::AtomicElement);
        }
        routine = Routine::AtomicMemcpy;
    }
    routine.check_callable(cx, body)?;
    let start = start_of(rounds.algebra, Sweep { executions: to.executions, ..from }, direction);
    let idiom = idiom(rounds, routine, to, direction, Source::Memory(start));
    Ok(Idiom { accesses: both.to_vec(), ..idiom })
}

fn check_dense(rounds: &mut Rounds, sweep: Sweep) -> Result<Direction, Refusal> {
    let direction = direction(rounds.algebra, sweep, sweep.length).ok_or(Refusal::Gaps)?;
    // The length of a call that never runs may be poison, which the new call must not be given.
    let is_constant = rounds.algebra.unsigned_constant(sweep.length).is_some();
    let runs = rounds.runs_before_exit(sweep.operand.inst)
        || rounds.algebra.unsigned_constant(sweep.executions) > Some(0);
    if is_constant || runs { Ok(direction) } else { Err(Refusal::NotAvailable) }
}

/// Whether each round reads only what no earlier round has written, and uses it for nothing else.
fn check_reads_ahead(
    rounds: &mut Rounds,
    to: Sweep,
    from: Sweep,
    direction: Direction,
) -> Result<(), Refusal> {
    let algebra = &mut *rounds.algebra;
    let distance = algebra.difference(from.address.start, to.address.start);
    let distance = distance
        .and_then(|distance| algebra.signed_constant(distance))
        .ok_or(Refusal::MayOverlap)?;
    if matches!((direction, distance), (Direction::Up, ..0) | (Direction::Down, 1..)) {
        return Err(Refusal::ReadsBehindWrites);
    }
    let body = algebra.body;
    let is_other = |at: &Use| at.user != to.operand.inst && !body.inst(at.user).op.is_debug();
    if rounds.uses_of(from.operand.inst).iter().any(is_other) {
        Err(Refusal::LoadHasOtherUsers)
    } else {
        Ok(())
    }
}

fn idiom(
    rounds: &mut Rounds,
    routine: Routine,
    sweep: Sweep,
    direction: Direction,
    source: Source,
) -> Idiom {
    let algebra = &mut *rounds.algebra;
    let preheader = algebra.loops[rounds.id].preheader.expect("the loop has been prepared");
    Idiom {
        routine,
        writes: vec![sweep.operand.inst],
        accesses: Vec::new(),
        before: algebra.body.terminator(preheader),
        destination: start_of(algebra, sweep, direction),
        source,
        length: algebra.mul(sweep.executions, sweep.length),
        element: sweep.length,
    }
}

fn start_of(algebra: &mut Algebra, sweep: Sweep, direction: Direction) -> Start {
    let address = match direction {
        Direction::Up => sweep.address.start,
        Direction::Down => {
            let last_round = algebra.add_constant(sweep.executions, -1);
            algebra.at_round(sweep.address, last_round)
        }
    };
    Start { address, align: sweep.operand.access.align }
}
