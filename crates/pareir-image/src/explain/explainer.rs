//! Finds the copies that an address stands for, and the one that its callers lead to.
//!
//! Each copy of shared code records where it starts, and the call that runs it has that place. So
//! a backtrace is read from the outside in: the sources of each call pick those of the next.

use std::collections::BTreeSet;

use pareir_origins::{Frame, demangle, source_names};
use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::path_of;
use super::map::{Call, SourceMap};
use super::rows::sources_of;
use super::{Answer, Source};
use crate::image::is_outlined;

/// Calls in outlined code are followed to their own callers this far.
const MOST_NESTING: usize = 4;

/// Frames from the innermost outwards.
pub(super) type Chain<'a> = Vec<Frame<'a>>;

pub struct Explainer<'a> {
    pub(super) map: &'a SourceMap,
    /// The functions with each mangled name.
    by_name: FxHashMap<&'a str, Vec<usize>>,
    /// The calls and jumps that lead to each function.
    callers: FxHashMap<usize, Vec<&'a Call>>,
}

/// A call that is under way.
pub(super) struct Caller<'a> {
    call: &'a Call,
    /// All that it may be in the source.
    chains: Vec<Chain<'a>>,
}

impl<'a> Explainer<'a> {
    pub fn new(map: &'a SourceMap) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (position, function) in map.functions.iter().enumerate() {
            function
                .names
                .iter()
                .for_each(|name| by_name.entry(name.as_str()).or_default().push(position));
        }
        let mut callers = FxHashMap::<_, Vec<_>>::default();
        for call in &map.calls {
            if let Some(callee) = call.target.and_then(|target| map.function_at(target)) {
                callers.entry(callee).or_default().push(call);
            }
        }
        Self { map, by_name, callers }
    }

    /// The first address in each function that stands for the source function `query`, or for the
    /// line that it gives as `FILE:LINE`. If it names a symbol, that alone is explained.
    pub fn find(&self, query: &str) -> Vec<Answer> {
        let has_name =
            |name: &str| name == query || source_names(name).iter().any(|name| name == query);
        let functions = self.map.functions.iter().enumerate();
        let named =
            functions.filter(|(_, function)| function.names.iter().any(|name| has_name(name)));
        let answers = Vec::from_iter(named.map(|(position, _)| self.whole_function(position)));
        if !answers.is_empty() {
            return answers;
        }

        let place =
            query.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse::<u32>().ok()?)));
        let mut known = FxHashMap::<&str, bool>::default();
        let mut matches = |frame: &Frame<'a>| match place {
            Some((file, line)) => {
                frame.line == line && std::path::Path::new(&path_of(frame)).ends_with(file)
            }
            None => *known.entry(frame.function).or_insert_with(|| has_name(frame.function)),
        };
        let mut answers: Vec<Answer> = Vec::new();
        let mut done = FxHashSet::default();
        for &(address, _) in &self.map.lines {
            let Some(function) =
                self.map.function_at(address).filter(|function| !done.contains(function))
            else {
                continue;
            };
            let mut chains = self.copies_at(function, address, 0);
            let copies = chains.len();
            chains.retain(|chain| chain.iter().any(&mut matches));
            if !chains.is_empty() {
                done.insert(function);
                answers.push(self.answer(function, address, copies, &chains));
            }
        }
        answers
    }

    /// Where the symbol with the mangled `name` starts, if there is exactly one.
    pub(super) fn address_of(&self, name: &str) -> Option<u64> {
        let [only] = self.by_name.get(name)?[..] else { return None };
        Some(self.map.functions[only].range.start)
    }

    pub(super) fn is_shared(&self, function: usize) -> bool {
        let function = &self.map.functions[function];
        function.origins.is_some() || is_outlined(&function.names[0])
    }

    /// The call that returns to `address`, if it can be why `callee` is running.
    pub(super) fn call_before(&self, address: u64, callee: Option<usize>) -> Option<&'a Call> {
        let calls = &self.map.calls;
        // wasm's engines give the address of the call itself.
        let near = &calls[calls.partition_point(|call| call.range.end < address)..];
        let leads_there = |call: &&Call| match (
            call.target.and_then(|target| self.map.function_at(target)),
            callee,
        ) {
            (Some(target), Some(callee)) => self.jump_targets(target).contains(&callee),
            _ => true,
        };
        near.iter()
            .take_while(|call| call.range.start <= address)
            .filter(|call| !call.is_jump)
            .find(leads_there)
    }

    /// Explains `address`, and says what a function that is called from there should know of it.
    pub(super) fn explain(
        &self,
        address: u64,
        caller: Option<&Caller<'a>>,
    ) -> Option<(Answer, Vec<Chain<'a>>)> {
        let function = self.map.function_at(address)?;
        let copies = self.copies_at(function, address, 0).len();
        let entries = caller.map(|caller| self.entries(caller, function)).unwrap_or_default();
        let chains = self.narrowed(function, address, &entries);
        Some((self.answer(function, address, copies, &chains), chains))
    }

    /// `chains` are the sources of `call`.
    pub(super) fn as_caller(&self, call: &'a Call, mut chains: Vec<Chain<'a>>) -> Caller<'a> {
        // In shared code, only the line table may have the frame of a function that was merged later.
        chains.push(self.own_chain(call.range.start));
        Caller { call, chains }
    }

    pub(super) fn whole_function(&self, position: usize) -> Answer {
        let function = &self.map.functions[position];
        let start = function.range.start;
        let Some(origins) = &function.origins else {
            let chains = self.copies_at(position, start, 0);
            return self.answer(position, start, chains.len(), &chains);
        };
        let starts =
            Vec::from_iter(origins.copies.iter().map(|copy| origins.frames.chain(copy.start)));
        let mut answer = self.answer(position, start, starts.len(), &starts);
        for (copy, source) in answer.sources.iter_mut().enumerate() {
            let places = origins.rows.iter().filter_map(|row| row[copy]);
            let lines = places.filter_map(|place| Some(origins.frames.chain(place).last()?.line));
            source.lines =
                BTreeSet::from_iter(lines.filter(|&line| line > 0)).into_iter().collect();
        }
        answer
    }

    fn answer(&self, function: usize, address: u64, copies: usize, chains: &[Chain<'_>]) -> Answer {
        let function = &self.map.functions[function];
        Answer {
            address,
            symbols: function.names.iter().map(|name| demangle(name)).collect(),
            offset: address - function.range.start,
            copies,
            sources: chains.iter().map(|chain| Source::new(chain)).collect(),
        }
    }

    /// What the line table says. Without one, that is the function's symbol.
    fn own_chain(&self, address: u64) -> Chain<'a> {
        let map = self.map;
        let row = map.lines.partition_point(|&(start, _)| start <= address).checked_sub(1);
        let place = row.and_then(|row| map.lines[row].1);
        let mut chain =
            place.map_or_else(|| vec![Frame::default()], |place| map.frames.chain(place));
        if let Some(outermost) = chain.last_mut().filter(|frame| frame.function.is_empty()) {
            outermost.function =
                map.function_at(address).map_or("", |function| &map.functions[function].names[0]);
        }
        chain
    }

    /// A chain for each copy of `function`, in the order of its table or else of its callers.
    fn copies_at(&self, function: usize, address: u64, nesting: usize) -> Vec<Chain<'a>> {
        let own = self.own_chain(address);
        let Some(origins) = &self.map.functions[function].origins else {
            let Some(calls) = self.calls_of_unrecorded(function).filter(|_| nesting < MOST_NESTING)
            else {
                return vec![own];
            };
            let sources = |call: &&Call| {
                let caller = self.map.function_at(call.range.start);
                caller.map(|caller| self.copies_at(caller, call.range.start, nesting + 1))
            };
            return calls.iter().filter_map(sources).flatten().collect();
        };
        sources_of(origins, &own)
    }

    /// The calls of an outlined function that has no table: LLVM made it, or there was no `-g`.
    fn calls_of_unrecorded(&self, function: usize) -> Option<&[&'a Call]> {
        let calls = self.callers.get(&function).filter(|_| self.is_shared(function))?;
        self.map.functions[function].origins.is_none().then_some(calls)
    }

    /// Those of [`Self::copies_at`] that one of `entries` leads to, or all if none is known to.
    fn narrowed(&self, function: usize, address: u64, entries: &[Caller<'a>]) -> Vec<Chain<'a>> {
        let all = self.copies_at(function, address, 0);
        let calls = || entries.iter().flat_map(|entry| &entry.chains);
        let Some(origins) = &self.map.functions[function].origins else {
            let is_known = self.calls_of_unrecorded(function).is_some() && !entries.is_empty();
            let sources = entries.iter().flat_map(|entry| &entry.chains[..entry.chains.len() - 1]);
            return if is_known { sources.cloned().collect() } else { all };
        };
        let starts =
            Vec::from_iter(origins.copies.iter().map(|copy| origins.frames.chain(copy.start)));
        let tests: [fn(&Chain<'_>, &Chain<'_>) -> bool; 3] = [
            // The call of an outlined function has all the frames of its copy's start.
            |start, call| {
                start.len() == call.len()
                    && start[0].discriminator == call[0].discriminator
                    && starts_at(start, call)
            },
            starts_at,
            // The back end may have merged two calls into one that has no line.
            |start, call| {
                start.last().zip(call.last()).is_some_and(|(start, call)| is_function(start, call))
            },
        ];
        for test in tests {
            let entered =
                all.iter().zip(&starts).filter(|(_, start)| calls().any(|call| test(start, call)));
            let entered = Vec::from_iter(entered.map(|(chain, _)| chain.clone()));
            if !entered.is_empty() {
                return entered;
            }
        }
        all
    }

    /// The calls and jumps by which `caller` can have entered `function`. A tail call leaves no
    /// frame, so the jumps in between are followed.
    fn entries(&self, caller: &Caller<'a>, function: usize) -> Vec<Caller<'a>> {
        let mut entries = Vec::new();
        let mut pending = vec![Caller { call: caller.call, chains: caller.chains.clone() }];
        let mut followed = FxHashSet::default();
        while let Some(entry) = pending.pop() {
            let Some(target) = entry.call.target.and_then(|target| self.map.function_at(target))
            else {
                continue;
            };
            if target == function {
                entries.push(entry);
                continue;
            }
            for jump in self
                .jumps_in(target)
                .filter(|jump| followed.insert((entry.call.range.start, jump.range.start)))
            {
                let chains = self.narrowed(target, jump.range.start, std::slice::from_ref(&entry));
                pending.push(self.as_caller(jump, chains));
            }
        }
        entries
    }

    fn jumps_in(&self, function: usize) -> impl Iterator<Item = &'a Call> + use<'a> {
        let range = self.map.functions[function].range.clone();
        let calls = &self.map.calls
            [self.map.calls.partition_point(|call| call.range.start < range.start)..];
        calls
            .iter()
            .take_while(move |call| call.range.start < range.end)
            .filter(|call| call.is_jump)
    }

    /// `start`, and all functions that it can end in.
    fn jump_targets(&self, start: usize) -> FxHashSet<usize> {
        let mut reached = FxHashSet::from_iter([start]);
        let mut pending = vec![start];
        while let Some(function) = pending.pop() {
            let targets =
                self.jumps_in(function).filter_map(|jump| self.map.function_at(jump.target?));
            pending.extend(targets.filter(|&target| reached.insert(target)));
        }
        reached
    }
}

/// Whether the innermost frames of `call` are those of `start`.
fn starts_at(start: &Chain<'_>, call: &Chain<'_>) -> bool {
    let agree = |(start, call): (&Frame<'_>, &Frame<'_>)| {
        (start.line, start.column) == (call.line, call.column) && is_function(start, call)
    };
    start.len() <= call.len() && start.iter().zip(call).all(agree)
}

/// The name in `found` may be that of a symbol, with a suffix.
fn is_function(recorded: &Frame<'_>, found: &Frame<'_>) -> bool {
    let is_stem = |name: &str| {
        found
            .function
            .strip_prefix(name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    is_stem(recorded.function) || is_stem(recorded.name)
}
