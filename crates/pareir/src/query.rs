//! Users' own analyses, as queries that a session keeps up to date.
//!
//! Salsa checks every query that is asked for after an edit, and cannot run code that borrows the
//! module. So these have a small engine of their own, in which an edit marks what it outdates:
//!
//! | File | Job |
//! |---|---|
//! | [`question`] | Hides the types of users' code |
//! | [`input`] | Names the parts of a module that code can read |
//! | [`tracker`] | Records what one run reads and asks |
//! | [`answers`] | Keeps the runs |
//! | [`refresh`] | Marks the runs that an edit may have outdated |
//! | [`solve`], [`cycle`] | Runs what is missing, callees first |
//! | [`disk`] | Keeps runs in the disk cache |

mod answers;
mod cycle;
mod disk;
mod input;
mod question;
mod refresh;
mod solve;
mod tracker;
mod world;

use std::fmt;
use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::answers::Answers;
pub(crate) use self::input::{Input, Part};
pub(crate) use self::question::{Answer, Question, QuestionId, downcast, panic_message};
pub(crate) use self::tracker::Tracker;
pub(crate) use self::world::World;
use crate::view::{Function, Module};

/// A question about a function. The value holds the question's parameters.
///
/// [`Function::ask`] computes an answer once. The session notes what it read, and computes it again
/// only after an edit to that.
///
/// # Asking about callees
///
/// A query can ask itself about other functions, to any depth and through recursion. Until a
/// callee's answer is known, the default stands in for it, and `compute` then runs again. In a
/// recursion that goes on until no answer changes. So start from the default and let answers only
/// grow, as `false` does to `true`. One that still changes after 1,000 rounds is a panic.
///
/// Two types of query cannot ask each other. Make them one, with a parameter.
///
/// ```
/// use pareir::view::Function;
/// use pareir::{Query, Session};
///
/// #[derive(Clone, PartialEq, Eq, Hash)]
/// struct Reaches(&'static str);
///
/// impl Query for Reaches {
///     type Answer = bool;
///
///     fn compute(&self, function: &Function<'_>) -> bool {
///         let mut callees = function.calls().filter_map(|call| call.callee());
///         callees.any(|callee| callee.name() == self.0 || callee.ask(self).is_some_and(|reaches| *reaches))
///     }
/// }
///
/// let mut session = Session::new();
/// session.load("in.ll", b"
///     declare void @abort()
///     define void @even() { call void @odd()  ret void }
///     define void @odd() { call void @even()  call void @abort()  ret void }")?;
/// assert!(*session.function("even")?.ask(&Reaches("abort")));
///
/// session.replace_function("define void @odd() { call void @even()  ret void }")?;
/// assert!(!*session.function("even")?.ask(&Reaches("abort")));
/// # Ok::<(), pareir::Error>(())
/// ```
pub trait Query: Clone + Eq + Hash + Send + Sync + 'static {
    /// If an edit leaves it equal, the queries that asked for it do not run again.
    type Answer: Default + PartialEq + Send + Sync + 'static;

    /// The answer must depend on nothing but `self` and what can be reached from `function`. It can
    /// run on any thread. A panic goes on to whoever asks.
    fn compute(&self, function: &Function<'_>) -> Self::Answer;

    /// Has the answers kept in the session's [`Cache`](crate::Cache), unless it is `None`.
    fn storage(&self) -> Option<Storage<Self::Answer>> {
        None
    }
}

/// A question about the whole module, for [`Module::ask`]. It is kept up to date as a [`Query`] is,
/// and can ask those, but not a question of its own type.
///
/// ```
/// use pareir::view::Module;
/// use pareir::{ModuleQuery, Session};
///
/// #[derive(Clone, PartialEq, Eq, Hash)]
/// struct DataBytes;
///
/// impl ModuleQuery for DataBytes {
///     type Answer = u64;
///
///     fn compute(&self, module: Module<'_>) -> u64 {
///         module.symbols().filter_map(|symbol| symbol.initializer()?.ty().size()).sum()
///     }
/// }
///
/// let mut session = Session::new();
/// session.load("in.ll", b"@table = global [3 x i16] zeroinitializer")?;
/// assert_eq!(*session.module().ask(&DataBytes), 6);
/// # Ok::<(), pareir::Error>(())
/// ```
pub trait ModuleQuery: Clone + Eq + Hash + Send + Sync + 'static {
    /// If an edit leaves it equal, the queries that asked for it do not run again.
    type Answer: PartialEq + Send + Sync + 'static;

    /// The answer must depend on nothing but `self` and what can be reached from `module`.
    fn compute(&self, module: Module<'_>) -> Self::Answer;

    /// Has the answer kept in the session's [`Cache`](crate::Cache), unless it is `None`.
    fn storage(&self) -> Option<Storage<Self::Answer>> {
        None
    }
}

/// How the answers of a query are kept on disk.
pub struct Storage<Answer> {
    version: String,
    encode: fn(&Answer) -> Option<Vec<u8>>,
    decode: fn(&[u8]) -> Option<Answer>,
}

impl<Answer: Serialize + DeserializeOwned> Storage<Answer> {
    /// Change `version` whenever the query, or one that it asks, may answer differently. The name
    /// of the query's type and the hash of its value tell it from others.
    pub fn new(version: impl Into<String>) -> Self {
        Self {
            version: version.into(),
            encode: |answer| postcard::to_stdvec(answer).ok(),
            decode: |bytes| postcard::from_bytes(bytes).ok(),
        }
    }
}

impl<Answer> fmt::Debug for Storage<Answer> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Storage").field("version", &self.version).finish_non_exhaustive()
    }
}
