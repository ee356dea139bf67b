//! Gives all kinds of users' code one type, and a number for each value of its parameters.

use std::any::{Any, TypeId, type_name};
use std::hash::{BuildHasher, Hash};
use std::panic::resume_unwind;
use std::sync::Arc;

use dashmap::DashMap;
use pareir_db as db;
use pareir_ir::GlobalId;
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::Xxh3;

use super::{ModuleQuery, Query, Storage, World};
use crate::view::{Function, Module};

pub(crate) type Answer = Arc<dyn Any + Send + Sync>;

/// The answer of code that panicked. It is kept, since the engine may have asked in vain.
#[derive(PartialEq)]
pub(super) struct Panicked(pub(super) String);

/// `function` is `None` for a question about the module. `is_same` and `encode` get no [`Panicked`].
pub(crate) trait Question: Send + Sync + 'static {
    fn compute(&self, module: Module<'_>, function: Option<GlobalId>) -> Answer;

    fn is_same(&self, _first: &Answer, _second: &Answer) -> bool {
        false
    }

    /// What stands in for an answer that is not yet known. Only with one can it ask itself.
    fn initial(&self) -> Option<Answer> {
        None
    }

    /// What tells it from all other questions in any process, if its answers are stored.
    fn stored_name(&self) -> Option<String> {
        None
    }

    fn encode(&self, _: World<'_>, _function: Option<GlobalId>, _: &Answer) -> Option<Vec<u8>> {
        None
    }

    fn decode(&self, _: World<'_>, _function: Option<GlobalId>, _: &[u8]) -> Option<Answer> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct QuestionId(u32);

/// A question that has been asked.
pub(super) struct Entry {
    /// Questions of one type can ask each other.
    pub(super) ty: TypeId,
    pub(super) name: &'static str,
    pub(super) question: Box<dyn Question>,
    pub(super) initial: Option<Answer>,
    pub(super) stored_name: Option<String>,
    parameters: Box<dyn Any + Send + Sync>,
}

#[derive(Default)]
pub(super) struct Questions {
    entries: boxcar::Vec<Entry>,
    /// By the type of the question and the hash of its parameters.
    ids: DashMap<(TypeId, u64), Vec<QuestionId>, FxBuildHasher>,
}

impl Questions {
    /// `make` is called only for `parameters` that are new.
    pub(super) fn intern<Parameters: Clone + Eq + Hash + Send + Sync + 'static, Made: Question>(
        &self,
        parameters: &Parameters,
        make: impl FnOnce() -> Made,
    ) -> QuestionId {
        let ty = TypeId::of::<Made>();
        let key = (ty, FxBuildHasher.hash_one(parameters));
        let find = |ids: &[QuestionId]| {
            let mut ids = ids.iter().copied();
            ids.find(|&id| self.get(id).parameters.downcast_ref() == Some(parameters))
        };
        if let Some(id) = self.ids.get(&key).and_then(|ids| find(&ids)) {
            return id;
        }

        let question = make();
        let entry = Entry {
            ty,
            name: type_name::<Parameters>(),
            initial: question.initial(),
            stored_name: question.stored_name(),
            question: Box::new(question),
            parameters: Box::new(parameters.clone()),
        };
        let mut ids = self.ids.entry(key).or_default();
        find(&ids).unwrap_or_else(|| {
            let id = QuestionId(self.entries.push(entry) as u32);
            ids.push(id);
            id
        })
    }

    #[inline]
    pub(super) fn get(&self, id: QuestionId) -> &Entry {
        &self.entries[id.0 as usize]
    }
}

impl Entry {
    pub(super) fn is_same(&self, first: &Answer, second: &Answer) -> bool {
        Arc::ptr_eq(first, second)
            || match (first.downcast_ref::<Panicked>(), second.downcast_ref::<Panicked>()) {
                (None, None) => self.question.is_same(first, second),
                (first, second) => first == second,
            }
    }
}

/// The answer as its asker knows it. If computing it panicked, so does this.
pub(crate) fn downcast<Wanted: Any + Send + Sync>(answer: Answer) -> Arc<Wanted> {
    answer.downcast().unwrap_or_else(|other| {
        let Panicked(message) = other.downcast_ref().expect("a question has one type of answer");
        resume_unwind(Box::new(message.clone()))
    })
}

pub(crate) fn panic_message(payload: &(dyn Any + Send)) -> Option<&str> {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or(payload.downcast_ref::<&str>().copied())
}

struct OfFunction<Q: Query>(Q, Option<Storage<Q::Answer>>);

struct OfModule<Q: ModuleQuery>(Q, Option<Storage<Q::Answer>>);

impl Module<'_> {
    pub(crate) fn function_question<Q: Query>(self, query: &Q) -> QuestionId {
        self.question(query, || OfFunction(query.clone(), query.storage()))
    }

    pub(crate) fn module_question<Q: ModuleQuery>(self, query: &Q) -> QuestionId {
        self.question(query, || OfModule(query.clone(), query.storage()))
    }

    /// The number of the question that `make` makes of `parameters`.
    pub(crate) fn question<Made: Question>(
        self,
        parameters: &(impl Clone + Eq + Hash + Send + Sync + 'static),
        make: impl FnOnce() -> Made,
    ) -> QuestionId {
        self.world.answers.questions.intern(parameters, make)
    }
}

/// The methods that do not depend on what a query is about.
macro_rules! compared_and_stored {
    () => {
        fn is_same(&self, first: &Answer, second: &Answer) -> bool {
            first.downcast_ref::<Q::Answer>() == second.downcast_ref()
        }

        fn stored_name(&self) -> Option<String> {
            Some(self.1.as_ref()?.name_for(&self.0))
        }

        fn encode(&self, _: World<'_>, _: Option<GlobalId>, answer: &Answer) -> Option<Vec<u8>> {
            self.1.as_ref()?.encode_exactly(answer.downcast_ref()?)
        }

        fn decode(&self, _: World<'_>, _: Option<GlobalId>, bytes: &[u8]) -> Option<Answer> {
            Some(Arc::new((self.1.as_ref()?.decode)(bytes)?))
        }
    };
}

impl<Q: Query> Question for OfFunction<Q> {
    fn compute(&self, module: Module<'_>, function: Option<GlobalId>) -> Answer {
        module.world.count_run(db::Query::OwnAnalysis, function);
        let id = function.expect("it is asked about functions");
        Arc::new(self.0.compute(&Function::new(module, id)))
    }

    fn initial(&self) -> Option<Answer> {
        Some(Arc::new(Q::Answer::default()))
    }

    compared_and_stored!();
}

impl<Q: ModuleQuery> Question for OfModule<Q> {
    fn compute(&self, module: Module<'_>, _: Option<GlobalId>) -> Answer {
        module.world.count_run(db::Query::OwnAnalysis, None);
        Arc::new(self.0.compute(module))
    }

    compared_and_stored!();
}

impl<Stored: PartialEq> Storage<Stored> {
    fn name_for<Parameters: Hash>(&self, parameters: &Parameters) -> String {
        let mut hasher = Xxh3::new();
        parameters.hash(&mut hasher);
        format!("{} {:x} {}", type_name::<Parameters>(), hasher.digest128(), self.version)
    }

    /// `None` if it would not be read back as it is, as with a field that serde skips.
    fn encode_exactly(&self, answer: &Stored) -> Option<Vec<u8>> {
        (self.encode)(answer).filter(|bytes| (self.decode)(bytes).as_ref() == Some(answer))
    }
}
