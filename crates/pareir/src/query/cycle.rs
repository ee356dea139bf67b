//! Settles questions that ask each other, as those about recursive functions do.
//!
//! All start from the initial answer, never from an old one: two functions that call each other
//! would go on confirming a fact whose cause an edit has removed.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::answers::{Key, Run};
use super::question::Panicked;
use super::solve::{Blocked, Solver};
use super::tracker::{Guesses, Setting};
use super::{Answer, Input};

const MOST_CHANGES: u32 = 1000;

/// One member of a cycle, over all its runs. Each has led to the result, so an edit to what any of
/// them read can change it.
#[derive(Default)]
struct Member {
    inputs: IndexSet<Input, FxBuildHasher>,
    asked: IndexMap<Key, Answer, FxBuildHasher>,
    /// The positions of the members that have asked this one.
    askers: Vec<usize>,
    changes: u32,
    has_run: bool,
    is_up_to_date: bool,
}

impl Solver<'_> {
    pub(super) fn settle_cycle(&self, keys: &[Key]) -> Result<(), Vec<Blocked>> {
        let answers = self.world.answers;
        if self.is_as_it_was(keys) {
            answers.publish(keys.iter().map(|&key| (key, self.drafts[&key].run.clone())), true);
            return Ok(());
        }

        let initial = |key: Key| answers.questions.get(key.question).initial.clone();
        let mut guesses: Guesses =
            keys.iter().map(|&key| (key, initial(key).expect("it has asked its type"))).collect();
        let mut members = Vec::from_iter(keys.iter().map(|_| Member::default()));
        self.iterate(&mut guesses, &mut members)?;

        let runs = guesses.iter().zip(members).map(|((&key, answer), member)| {
            let last_answer = |(asked, seen)| (asked, guesses.get(&asked).cloned().unwrap_or(seen));
            let asked = member.asked.into_iter().map(last_answer).collect();
            let inputs = member.inputs.into_iter().collect();
            (key, Run { answer: answer.clone(), inputs, asked })
        });
        answers.publish(runs, true);
        Ok(())
    }

    /// Whether the edits have reached no member, nor changed an answer that one got.
    fn is_as_it_was(&self, keys: &[Key]) -> bool {
        let drafts = || keys.iter().map(|key| (*key, &self.drafts[key]));
        drafts().all(|(_, draft)| draft.is_old) && {
            let old = drafts().map(|(key, draft)| (key, draft.run.answer.clone())).collect();
            drafts().all(|(key, draft)| self.holds(key, &draft.run, &old))
        }
    }

    /// Runs members until no guess changes.
    fn iterate(&self, guesses: &mut Guesses, members: &mut [Member]) -> Result<(), Vec<Blocked>> {
        let answers = self.world.answers;
        let mut blocked = Vec::new();
        let mut queue = VecDeque::from_iter(0..members.len());
        while let Some(position) = queue.pop_front() {
            let (&key, _) = guesses.get_index(position).expect("each member has a guess");
            let run = self.next_run(key, guesses, members[position].has_run);
            members[position].has_run = true;
            members[position].is_up_to_date = true;
            if !self.is_sure(&run, guesses) {
                blocked.push((key, run));
                continue;
            }

            members[position].inputs.extend(run.inputs);
            for (asked, seen) in run.asked {
                let is_new = members[position].asked.insert(asked, seen).is_none();
                if is_new && let Some(asked) = guesses.get_index_of(&asked) {
                    members[asked].askers.push(position);
                }
            }

            let entry = answers.questions.get(key.question);
            if entry.is_same(&guesses[position], &run.answer) {
                continue;
            }
            guesses[position] = run.answer;
            members[position].changes += 1;
            if members[position].changes > MOST_CHANGES {
                let message = format!("`{}` never settles on a recursion", entry.name);
                let answer: Answer = Arc::new(Panicked(message));
                guesses.values_mut().for_each(|guess| *guess = answer.clone());
                break;
            }
            for asker in members[position].askers.clone() {
                if std::mem::take(&mut members[asker].is_up_to_date) {
                    queue.push_back(asker);
                }
            }
        }
        if blocked.is_empty() { Ok(()) } else { Err(blocked) }
    }

    /// A member's draft can serve as its first run.
    fn next_run(&self, key: Key, guesses: &Guesses, has_run: bool) -> Run {
        let draft = &self.drafts[&key].run;
        if !has_run && self.holds(key, draft, guesses) {
            return draft.clone();
        }
        self.world.run(key, Setting { guesses: Some(guesses), ..Setting::new(self.waiting) }).0
    }

    /// Whether all that `run` got from outside the cycle is final.
    fn is_sure(&self, run: &Run, guesses: &Guesses) -> bool {
        let answers = self.world.answers;
        run.asked.iter().filter(|(asked, _)| !guesses.contains_key(asked)).all(|(asked, seen)| {
            let entry = answers.questions.get(asked.question);
            answers.final_answer(*asked).is_some_and(|answer| entry.is_same(seen, &answer))
        })
    }
}
