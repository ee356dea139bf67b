//! Marks the runs that edits may have outdated, before the first question after them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::PoisonError;
use std::sync::atomic::Ordering;

use pareir_ir::{Label, Target};
use rustc_hash::FxHashSet;

use super::answers::{Key, Run, State};
use super::tracker::Setting;
use super::{Answers, Input, Part, World};

/// A trial that fails was in vain, so only a small edit gets any.
const MOST_TRIALS: usize = 16;

/// The edits since the last refresh.
#[derive(Default)]
pub(super) struct Pending {
    symbols: FxHashSet<Label>,
    pub(super) is_everything: bool,
    /// The target at the last refresh. Sizes depend on it, and nothing records who read those.
    target: Option<Target>,
    /// The outdated nodes, while a thread is still finding out which of them need marking.
    on_trial: Option<Vec<Key>>,
}

impl Pending {
    pub(super) fn add(&mut self, label: Label) {
        self.symbols.insert(label);
    }
}

impl World<'_> {
    #[inline]
    pub(super) fn refresh(self) {
        if !self.answers.is_refreshed.load(Ordering::Acquire) {
            self.take_in_edits();
        }
    }

    /// Users' code runs without the lock, since a thread pool could hand it a job that asks. No
    /// other asker waits for the trials: it marks all, and they count for nothing.
    fn take_in_edits(self) {
        let answers = self.answers;
        let lock = || answers.pending.lock().unwrap_or_else(PoisonError::into_inner);
        let mut pending = lock();
        let mut outdated = pending.on_trial.take().unwrap_or_default();
        let newly_outdated = self.find_outdated(&mut pending);
        if (1..=MOST_TRIALS).contains(&newly_outdated.len()) {
            pending.on_trial = Some(newly_outdated.clone());
            drop(pending);
            let trial = |key: Key| (key, self.run_on_trial(key));
            let trials = Vec::from_iter(newly_outdated.into_iter().map(trial));
            pending = lock();
            if pending.on_trial.take().is_none() {
                return;
            }
            for (key, passed) in trials {
                match passed {
                    Some(run) => answers.nodes.get_mut(&key).expect("it has been tried").run = run,
                    None => outdated.push(key),
                }
            }
        } else {
            outdated.extend(newly_outdated);
        }
        answers.mark(outdated);
        answers.is_refreshed.store(true, Ordering::Release);
    }

    /// Takes the edits out of `pending`, and gives the nodes that have read what those changed.
    fn find_outdated(self, pending: &mut Pending) -> Vec<Key> {
        let answers = self.answers;
        let target = Some(self.module().target);
        let Pending { symbols, is_everything, target: old_target, .. } =
            std::mem::replace(pending, Pending { target, ..Pending::default() });

        let mut changed = Vec::new();
        if old_target != target {
            answers.nodes.clear();
            answers.watches.clear();
            answers.gaps.clear();
            answers.save();
        } else if is_everything {
            answers.gaps.clear();
            changed.extend(answers.watches.iter().filter_map(|watch| {
                (!watch.stamp.matches(&watch.key().stamp(self))).then_some(*watch.key())
            }));
        } else if !symbols.is_empty() {
            let parts = |label| Part::ALL.map(|part| Input::Of(label, part));
            let inputs = symbols.into_iter().flat_map(parts).chain([Input::Everything]);
            changed.extend(inputs.filter(|input| {
                let watch = answers.watches.get(input);
                watch.is_some_and(|watch| !watch.stamp.matches(&input.stamp(self)))
            }));
        }
        answers.take_readers(&changed)
    }

    /// Most edits change no answer. Finding that out at once saves marking all callers. Gives the new
    /// run if the answer has stayed.
    ///
    /// The run gets the old answers. If one of those changes after all, the key is marked as any
    /// other asker is. In a cycle that would not do: an old answer may rest on the key's own.
    fn run_on_trial(self, key: Key) -> Option<Run> {
        let answers = self.answers;
        let entry = answers.questions.get(key.question);
        let is_of_its_type = |other: &Key| answers.questions.get(other.question).ty == entry.ty;
        let old = answers.nodes.get(&key).and_then(|node| {
            let is_worth_it = node.state == State::Final
                && !node.is_in_cycle
                && node.askers.iter().any(is_of_its_type)
                && node.run.asked.iter().all(|(asked, _)| is_of_its_type(asked));
            is_worth_it.then(|| node.run.clone())
        })?;

        let other_types = Answers { questions: answers.questions.clone(), ..Answers::scratch() };
        let setting = Setting { trial: Some(&other_types), ..Setting::new(&[]) };
        let (run, _) = catch_unwind(AssertUnwindSafe(|| self.run(key, setting))).ok()?;
        let were_asked = FxHashSet::from_iter(old.asked.iter().map(|&(asked, _)| asked));
        let passes = run.asked.iter().all(|(asked, _)| were_asked.contains(asked))
            && entry.is_same(&old.answer, &run.answer);
        passes.then_some(Run { answer: old.answer, ..run })
    }
}

impl Answers {
    /// Stops watching the `changed` inputs, and gives the nodes that have read any.
    fn take_readers(&self, changed: &[Input]) -> Vec<Key> {
        let watches = changed.iter().filter_map(|input| self.watches.remove(input));
        let readers = FxHashSet::from_iter(watches.flat_map(|(_, watch)| watch.readers));
        let changed = FxHashSet::from_iter(changed);
        let has_read_one = |key: &Key| {
            let node = self.nodes.get(key);
            node.is_some_and(|node| node.run.inputs.iter().any(|input| changed.contains(input)))
        };
        readers.into_iter().filter(has_read_one).collect()
    }

    /// Marks `outdated`, and all that have asked those, directly or not.
    fn mark(&self, outdated: Vec<Key>) {
        let mut stack = Vec::from_iter(outdated.into_iter().map(|key| (key, State::Outdated)));
        while let Some((key, state)) = stack.pop() {
            let mut node = self.nodes.get_mut(&key).expect("readers and askers have nodes");
            if node.state == State::Final {
                if let Some(mut gaps) = self.gaps.get_mut(&key.question) {
                    gaps.push(key);
                }
                stack.extend(node.askers.drain(..).map(|asker| (asker, State::Suspect)));
            }
            if node.state != State::Outdated {
                node.state = state;
            }
        }
    }
}
