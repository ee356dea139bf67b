//! Runs users' code once, and records what it reads and asks.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use pareir_ir::{GlobalId, Label};
use rustc_hash::FxBuildHasher;

use super::answers::{Key, Run};
use super::question::Panicked;
use super::{Answer, Answers, Input, Part, QuestionId, World, panic_message};
use crate::view::Module;

/// Values that a cycle has so far.
pub(super) type Guesses = IndexMap<Key, Answer, FxBuildHasher>;

/// What surrounds a run.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    /// The types of the questions that wait for this one.
    pub(super) waiting: &'a [TypeId],
    pub(super) guesses: Option<&'a Guesses>,
    /// During a refresh, where questions of other types are answered.
    pub(super) trial: Option<&'a Answers>,
}

pub(crate) struct Tracker<'a> {
    question: QuestionId,
    setting: Setting<'a>,
    inputs: RefCell<IndexSet<Input, FxBuildHasher>>,
    asked: RefCell<IndexMap<Key, Answer, FxBuildHasher>>,
    /// Whether it was given an answer that is not final.
    has_guessed: Cell<bool>,
}

/// Unwinds past all runs: it depends on who asks, so it is no answer to keep.
struct CircularTypes(&'static str);

impl<'a> Setting<'a> {
    pub(super) fn new(waiting: &'a [TypeId]) -> Self {
        Self { waiting, guesses: None, trial: None }
    }
}

impl<'a> Tracker<'a> {
    pub(super) fn new(question: QuestionId, setting: Setting<'a>) -> Self {
        Self {
            question,
            setting,
            inputs: RefCell::default(),
            asked: RefCell::default(),
            has_guessed: Cell::default(),
        }
    }

    pub(crate) fn read(&self, input: Input) {
        self.inputs.borrow_mut().insert(input);
    }

    /// Whether nothing but the body of `function` has been looked at.
    pub(crate) fn has_read_only_code_of(&self, function: Label) -> bool {
        let code = Input::Of(function, Part::Code);
        self.asked.borrow().is_empty() && self.inputs.borrow().iter().all(|&input| input == code)
    }

    pub(super) fn ask(&self, world: World<'_>, key: Key) -> Answer {
        // Another thread may finish it meanwhile, but one run must see one answer.
        if let Some(answer) = self.asked.borrow().get(&key) {
            return answer.clone();
        }
        let answer = match self.stand_in(world, key.question) {
            Some(initial) => world.answers.final_answer(key).unwrap_or_else(|| {
                self.has_guessed.set(true);
                let guess = self.setting.guesses.and_then(|guesses| guesses.get(&key));
                guess.unwrap_or(initial).clone()
            }),
            None => {
                let answers = self.setting.trial.unwrap_or(world.answers);
                World { answers, ..world }.settled(key, &self.waiting_for(world, key.question))
            }
        };
        self.asked.borrow_mut().insert(key, answer.clone());
        answer
    }

    /// The initial answer of `question`, if this run must not wait for it.
    fn stand_in<'w>(&self, world: World<'w>, question: QuestionId) -> Option<&'w Answer> {
        let questions = &world.answers.questions;
        let entry = questions.get(question);
        entry.initial.as_ref().filter(|_| entry.ty == questions.get(self.question).ty)
    }

    /// The types that wait while `question` is answered.
    fn waiting_for(&self, world: World<'_>, question: QuestionId) -> Vec<TypeId> {
        let questions = &world.answers.questions;
        let waiting = [self.setting.waiting, &[questions.get(self.question).ty]].concat();
        let entry = questions.get(question);
        if waiting.contains(&entry.ty) {
            resume_unwind(Box::new(CircularTypes(entry.name)));
        }
        waiting
    }

    /// The run, and whether it has guessed.
    pub(super) fn finish(self, answer: Answer) -> (Run, bool) {
        let inputs = self.inputs.into_inner().into_iter().collect();
        let asked = self.asked.into_inner().into_iter().collect();
        (Run { answer, inputs, asked }, self.has_guessed.get())
    }
}

impl World<'_> {
    /// Takes a run from the disk cache, or makes one. Also says whether it has guessed.
    pub(super) fn run(self, key: Key, setting: Setting<'_>) -> (Run, bool) {
        let shelf = setting.trial.is_none().then(|| self.shelf(key.question)).flatten();
        let stored = shelf.as_ref().and_then(|shelf| shelf.replay(self, key, setting));
        let (run, has_guessed) = stored.unwrap_or_else(|| {
            let (run, has_guessed) = self.compute(key, setting);
            shelf.iter().for_each(|shelf| shelf.keep(self, key, &run));
            (run, has_guessed)
        });
        run.inputs.iter().for_each(|&input| self.answers.watch(self, input, &[key]));
        (run, has_guessed)
    }

    fn compute(self, key: Key, setting: Setting<'_>) -> (Run, bool) {
        let tracker = Tracker::new(key.question, setting);
        key.function.iter().for_each(|&label| tracker.read(Input::Of(label, Part::Code)));
        let Some(function) = self.subject(key) else {
            return tracker.finish(Arc::new(Panicked("the function is gone".into())));
        };

        let question = &self.answers.questions.get(key.question).question;
        let module = Module::tracked(self, &tracker);
        let outcome = catch_unwind(AssertUnwindSafe(|| question.compute(module, function)));
        let answer = outcome.unwrap_or_else(|payload| {
            if payload.is::<CircularTypes>() {
                resume_unwind(payload);
            }
            // The cause may lie outside the module, so the next edit or `optimize` tries again.
            tracker.read(Input::Everything);
            Arc::new(Panicked(panic_message(&*payload).unwrap_or("a query panicked").to_owned()))
        });
        tracker.finish(answer)
    }

    /// What `key` is about. `None` for a function that an old run asked about, and that is gone.
    pub(super) fn subject(self, key: Key) -> Option<Option<GlobalId>> {
        let Some(label) = key.function else { return Some(None) };
        self.find(label).filter(|&id| self.body(id).is_some()).map(Some)
    }
}

impl Module<'_> {
    /// The answer about `function`, or about the module.
    pub(crate) fn answer(self, question: QuestionId, function: Option<Label>) -> Answer {
        let key = Key { question, function };
        match self.tracker {
            Some(tracker) => tracker.ask(self.world, key),
            None => self.as_first_asker(|| self.world.settled(key, &[])),
        }
    }

    /// Has `question` answered for all functions, on all threads.
    pub(crate) fn prepare_answers(self, question: QuestionId) {
        let world = self.world;
        match self.tracker {
            None => self.as_first_asker(|| world.settle_all(question, &[])),
            Some(tracker) if tracker.setting.trial.is_some() => {}
            Some(tracker) if tracker.stand_in(world, question).is_some() => {}
            Some(tracker) => world.settle_all(question, &tracker.waiting_for(world, question)),
        }
    }

    fn as_first_asker<T>(self, ask: impl FnOnce() -> T) -> T {
        self.world.refresh();
        catch_unwind(AssertUnwindSafe(ask)).unwrap_or_else(|payload| match payload.downcast_ref() {
            Some(CircularTypes(name)) => {
                panic!("`{name}` waits for its own type; only a `Query` can, by asking directly")
            }
            None => resume_unwind(payload),
        })
    }
}
