//! The runs of users' code on one module, and what each depends on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use dashmap::DashMap;
use dashmap::mapref::entry::Entry;
use pareir_ir::Label;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::disk::Shelves;
use super::input::Stamp;
use super::question::Questions;
use super::refresh::Pending;
use super::{Answer, Input, QuestionId, World};

/// A question about one function, or about the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) question: QuestionId,
    pub(super) function: Option<Label>,
}

/// It gives the same answer again for as long as its inputs and the answers that it got stay.
#[derive(Clone)]
pub(super) struct Run {
    pub(super) answer: Answer,
    pub(super) inputs: SmallVec<[Input; 2]>,
    pub(super) asked: Vec<(Key, Answer)>,
}

pub(super) struct Node {
    pub(super) run: Run,
    pub(super) state: State,
    pub(super) is_in_cycle: bool,
    /// May have repeats, and some that no longer ask.
    pub(super) askers: Vec<Key>,
}

/// A final node asks only final ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Final,
    /// Its inputs are as they were, but an answer that it got may not be.
    Suspect,
    Outdated,
}

pub(super) struct Watch {
    pub(super) stamp: Stamp,
    /// May have repeats, and some that no longer read the input.
    pub(super) readers: SmallVec<[Key; 1]>,
}

/// Between two edits a final answer never changes. So threads need no lock while they compute, and
/// at worst two do the same work.
#[derive(Default)]
pub(crate) struct Answers {
    pub(super) questions: Arc<Questions>,
    pub(super) nodes: DashMap<Key, Node, FxBuildHasher>,
    pub(super) watches: DashMap<Input, Watch, FxBuildHasher>,
    /// For each question that was asked of all functions, those whose answer is no longer final.
    pub(super) gaps: DashMap<QuestionId, Vec<Key>, FxBuildHasher>,
    pub(super) pending: Mutex<Pending>,
    pub(super) is_refreshed: AtomicBool,
    pub(super) shelves: Shelves,
    /// Has all work done on the asker's thread, and none looked up on disk.
    pub(super) is_scratch: bool,
}

impl Answers {
    /// For one run that must leave no trace in the cache.
    pub(crate) fn scratch() -> Self {
        Self { is_scratch: true, ..Self::default() }
    }

    pub(super) fn final_answer(&self, key: Key) -> Option<Answer> {
        let node = self.nodes.get(&key)?;
        (node.state == State::Final).then(|| node.run.answer.clone())
    }

    pub(super) fn is_final(&self, key: Key) -> bool {
        self.nodes.get(&key).is_some_and(|node| node.state == State::Final)
    }

    /// Has an edit to `input` outdate `readers`.
    pub(super) fn watch(&self, world: World<'_>, input: Input, readers: &[Key]) {
        // Taking a stamp can take long, so it holds no lock.
        let mut watch = self.watches.get_mut(&input).unwrap_or_else(|| {
            let new = Watch { stamp: input.stamp(world), readers: SmallVec::new() };
            self.watches.entry(input).or_insert(new)
        });
        if !watch.readers.ends_with(readers) {
            watch.readers.extend_from_slice(readers);
        }
    }

    /// Makes `runs` final. They may ask each other.
    pub(super) fn publish(&self, runs: impl IntoIterator<Item = (Key, Run)>, is_in_cycle: bool) {
        let mut edges = Vec::new();
        for (key, run) in runs {
            edges.extend(run.asked.iter().map(|&(asked, _)| (asked, key)));
            self.insert(key, run, is_in_cycle);
        }
        for (asked, asker) in edges {
            let mut node = self.nodes.get_mut(&asked).expect("what a final run asked is final");
            if node.askers.last() != Some(&asker) {
                node.askers.push(asker);
            }
        }
    }

    fn insert(&self, key: Key, mut run: Run, is_in_cycle: bool) {
        // An equal answer stays the very same one, which its askers then need not compare.
        let old = self.nodes.get(&key).map(|node| node.run.answer.clone());
        let entry = self.questions.get(key.question);
        if let Some(old) = old.filter(|old| entry.is_same(old, &run.answer)) {
            run.answer = old;
        }

        let node = Node { run, state: State::Final, is_in_cycle, askers: Vec::new() };
        match self.nodes.entry(key) {
            // Another thread has seen a part of the cycle final, and has taken this for no part of it.
            Entry::Occupied(mut other) if other.get().state == State::Final && is_in_cycle => {
                let other = other.get_mut();
                other.run = Run { answer: other.run.answer.clone(), ..node.run };
                other.is_in_cycle = true;
            }
            Entry::Occupied(other) if other.get().state == State::Final => {}
            place => _ = place.insert(node),
        }
    }

    /// Notes that the symbol `label`, and no other, may have changed.
    pub(crate) fn note_edit(&mut self, label: Label) {
        self.pending_mut().add(label);
    }

    /// Notes that any part of the module may have changed.
    pub(crate) fn note_new_module(&mut self) {
        self.pending_mut().is_everything = true;
    }

    fn pending_mut(&mut self) -> &mut Pending {
        self.is_refreshed.store(false, Ordering::Relaxed);
        self.shelves.forget_digests();
        self.pending.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}
