//! A module and everything computed from it.

mod changes;
mod extract;
mod load;
mod optimize;
mod output;
mod reloads;
mod renewal;
mod write;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use pareir_ir::{GlobalId, Label};
use rayon::{ThreadPool, ThreadPoolBuilder};

use self::changes::ChangeLog;
pub use self::changes::Changes;
use self::load::Input;
pub use self::load::load_in_parts;
pub(crate) use self::load::read_module;
pub use self::optimize::expect_no_edits;
use self::output::Output;
use self::reloads::Reloads;
pub use self::reloads::expect_reloads;
use self::renewal::Growth;
use crate::engine::Engine;
use crate::query::{Answers, World};
use crate::snapshot::Snapshot;
use crate::view::{Function, Module};
use crate::{Cache, Error, ErrorKind, Progress, Stats};

/// Types, constants and metadata are walked recursively, down to their limit of nesting.
const STACK_BYTES: usize = 16 << 20;

/// Holds one module, and remembers what was computed from it so that an edit costs only what it
/// changed.
///
/// After [`Self::optimize`], whatever reads the module sees it optimized. After [`Self::load`] or
/// [`Self::replace_function`] it sees the input again, until the next `optimize`. Output depends
/// neither on the number of threads nor on what the session held earlier.
///
/// A session is `Send` and `Sync`. The [crate documentation](crate) has examples.
pub struct Session {
    pub(crate) engine: Engine,
    pub(crate) input: Input,
    /// To users' queries about the input.
    answers: Answers,
    changes: ChangeLog,
    /// What the last pipeline made of the input.
    output: Option<Output>,
    growth: Growth,
    reloads: Option<Reloads>,
}

impl Session {
    /// A session with an empty module, and one thread for each core.
    ///
    /// # Panics
    ///
    /// If the system cannot start the threads. [`Self::with_threads`] returns an error instead.
    pub fn new() -> Self {
        Self::with_threads(0).unwrap_or_else(|error| panic!("{error}"))
    }

    /// A session that does its work on `threads` threads of its own; 0 means one for each core.
    pub fn with_threads(threads: usize) -> Result<Self, Error> {
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK_BYTES)
            .thread_name(|index| format!("pareir-{index}"))
            .build()
            .map_err(|cause| {
                Error::new(ErrorKind::System, format!("cannot start threads: {cause}"))
            })?;
        Ok(Self::on_pool(Arc::new(pool)))
    }

    fn on_pool(pool: Arc<ThreadPool>) -> Self {
        let engine = Engine::new(pool);
        let read_nothing = || pareir_text::read(&engine.cx, b"").expect("no text is a module");
        let input = engine.pool.install(|| Input::new(&engine.cx, read_nothing()));
        Self {
            engine,
            input,
            answers: Answers::default(),
            changes: ChangeLog::default(),
            output: None,
            growth: Growth::default(),
            reloads: None,
        }
    }

    /// Has [`Self::optimize`] and queries take results from `cache`, and keep new ones there.
    pub fn set_cache(&mut self, cache: Option<Cache>) {
        self.answers.save();
        self.output.iter().for_each(|output| output.answers.save());
        self.engine.cache = cache;
    }

    /// Lets another thread stop [`Self::optimize`], which fails soon after `flag` is set and for
    /// as long as it stays so. The work that was done is kept.
    pub fn set_cancel_flag(&mut self, flag: Arc<AtomicBool>) {
        self.engine.is_cancelled = flag;
    }

    /// Has `callback` called when a phase begins, and as optimizing advances. Calls come from any
    /// thread and can overtake each other.
    pub fn on_progress(&mut self, callback: impl Fn(Progress) + Send + Sync + 'static) {
        self.engine.progress = Some(Box::new(callback));
    }

    /// A view of the whole module.
    pub fn module(&self) -> Module<'_> {
        let mut world = World::new(&self.engine, self.shown(), &self.answers);
        if let Some(output) = self.current_output() {
            world.answers = &output.answers;
            world.newer_bodies = output.snapshot().is_none().then_some(&output.leading_results);
        }
        Module::new(world)
    }

    /// A view of the function defined as `@name`, for asking about it.
    pub fn function(&self, name: &str) -> Result<Function<'_>, Error> {
        Ok(self.view(self.shown().find_definition(&self.engine.cx, name)?))
    }

    /// A view of each function that the module defines, in the module's order.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.module().functions()
    }

    /// The work done since the last call, or since the session was made.
    pub fn take_stats(&self) -> Stats {
        let cx = &self.engine.cx;
        let input = &self.input.snapshot;
        let work = std::mem::take(&mut *self.engine.work());
        let is_defined = |&label: &Label| {
            let id = input.scope(cx).symbol(label);
            id.is_some_and(|id| input.module.globals[id].definition().is_some())
        };
        Stats {
            cx: cx.clone(),
            functions_total: self.input.definition_count,
            functions_recomputed: work.functions().filter(is_defined).count(),
            work,
        }
    }

    /// The output, unless the input was edited since or the pipeline failed.
    fn current_output(&self) -> Option<&Output> {
        self.output.as_ref().filter(|output| output.is_current)
    }

    /// The module whose symbols a reader sees.
    fn shown(&self) -> &Snapshot {
        self.current_output().and_then(Output::snapshot).unwrap_or(&self.input.snapshot)
    }

    /// `id` is a function of [`Self::shown`].
    fn view(&self, id: GlobalId) -> Function<'_> {
        Function::new(self.module(), id)
    }
}

impl Default for Session {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("threads", &self.engine.pool.current_num_threads())
            .field("functions", &self.input.definition_count)
            .finish_non_exhaustive()
    }
}
