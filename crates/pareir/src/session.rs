//! A module and everything computed from it.

mod bisect;
mod driver;
mod edit;
mod extract;
mod faults;
mod jobs;
mod output;
mod renewal;
mod stages;

use std::any::TypeId;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use pareir_cache::{Pack, Product};
use pareir_db::{self as db, Database, Version};
use pareir_ir::{Body, Context, Definition, GlobalId, Label, Module, Table};
use pareir_text::{FunctionPrinter, Scope};
use rayon::{ThreadPool, ThreadPoolBuilder};

use self::bisect::Bisection;
use self::renewal::Growth;
use self::stages::{StageInputs, Staged};
use crate::extension::Memos;
use crate::progress::ProgressCallback;
use crate::stats::Work;
use crate::view::Function;
use crate::{Cache, Error, ErrorKind, Pipeline, Progress, Stats};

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
    pool: Arc<ThreadPool>,
    pub(crate) cx: Arc<Context>,
    /// Locked only to be cloned: a handle cannot be shared between threads.
    db: Mutex<Database>,
    /// As it was read. Optimized bodies are in `states`.
    module: Module,
    scope: Scope,
    has_use_list_orders: bool,
    definition_count: usize,
    states: Table<GlobalId, FunctionState>,
    /// The functions whose state does not hold the result of `pipeline`. May have repeats.
    dirty: Vec<GlobalId>,
    pipeline: Pipeline,
    is_optimized: bool,
    /// Present if `pipeline` last ran up to a limit.
    bisection: Option<Bisection>,
    /// Present after a pipeline with module passes, and stale unless `is_optimized`.
    staged: Option<Staged>,
    stage_inputs: StageInputs,
    pub(crate) own_analyses: Memos<TypeId>,
    /// By the position of the pass among those that `pipeline` has from outside.
    own_passes: Memos<usize>,
    cache: Option<Cache>,
    /// The module's part of the cache, while it is being optimized.
    pack: Option<Pack>,
    is_cancelled: Arc<AtomicBool>,
    growth: Growth,
    work: Mutex<Work>,
    pub(crate) progress: Option<ProgressCallback>,
}

#[derive(Default)]
struct FunctionState {
    /// Made by the first query, so that reading and writing alone never touch the database.
    input: OnceLock<db::Function>,
    /// `None` if the pipeline left the body as it was.
    optimized: Option<Arc<Body>>,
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
        let cx = Arc::new(Context::default());
        let module = pool.install(|| pareir_text::read(&cx, b"")).expect("no text is a module");
        Self {
            pool,
            db: Mutex::new(Database::new(cx.clone())),
            scope: Scope::new(&cx, &module),
            cx,
            module,
            has_use_list_orders: false,
            definition_count: 0,
            states: Table::default(),
            dirty: Vec::new(),
            pipeline: Pipeline::default(),
            is_optimized: false,
            bisection: None,
            staged: None,
            stage_inputs: StageInputs::default(),
            own_analyses: Memos::default(),
            own_passes: Memos::default(),
            work: Mutex::default(),
            progress: None,
            cache: None,
            pack: None,
            is_cancelled: Arc::default(),
            growth: Growth::default(),
        }
    }

    /// Has [`Self::optimize`] take results from `cache`, and keep new ones there.
    pub fn set_cache(&mut self, cache: Option<Cache>) {
        self.cache = cache;
    }

    /// Lets another thread stop [`Self::optimize`], which fails soon after `flag` is set and for
    /// as long as it stays so. The work that was done is kept.
    pub fn set_cancel_flag(&mut self, flag: Arc<AtomicBool>) {
        self.is_cancelled = flag;
    }

    /// Has `callback` called when a phase begins, and as optimizing advances. Calls come from any
    /// thread and can overtake each other.
    pub fn on_progress(&mut self, callback: impl Fn(Progress) + Send + Sync + 'static) {
        self.progress = Some(Box::new(callback));
    }

    /// A view of the function defined as `@name`, for asking about it.
    pub fn function(&self, name: &str) -> Result<Function<'_>, Error> {
        Ok(Function::new(self, self.find_definition(name)?))
    }

    /// A view of each function that the module defines, in the module's order.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.shown().definitions().map(|(id, _)| Function::new(self, id))
    }

    /// The work done since the last call, or since the session was made.
    pub fn take_stats(&self) -> Stats {
        let work = std::mem::take(&mut *self.work());
        let is_defined = |&label: &Label| {
            self.scope
                .symbol(label)
                .is_some_and(|id| self.module.globals[id].definition().is_some())
        };
        let functions_recomputed = work.functions().filter(is_defined).count();
        Stats {
            cx: self.cx.clone(),
            functions_total: self.definition_count,
            functions_recomputed,
            work,
        }
    }

    fn check_cancelled(&self) -> Result<(), Error> {
        match self.is_cancelled.load(Ordering::Relaxed) {
            true => Err(Error::new(ErrorKind::Cancelled, "the request was cancelled")),
            false => Ok(()),
        }
    }

    /// What `work`, which `compute` does, makes of `body`.
    fn through_cache<Failure>(
        &self,
        work: &str,
        body: &Body,
        compute: impl FnOnce() -> Result<Product, Failure>,
    ) -> Result<Product, Failure> {
        let Some(pack) = &self.pack else { return compute() };
        let (product, is_hit) = pack.get_or_compute(&self.cx, work, body, compute)?;
        let mut work = self.work();
        *(if is_hit { &mut work.cache_hits } else { &mut work.cache_misses }) += 1;
        Ok(product)
    }

    fn find_definition(&self, name: &str) -> Result<GlobalId, Error> {
        let (module, scope) = (self.shown(), self.shown_scope());
        let named = scope.symbol(Label::Name(self.cx.name(name)));
        let problem = match named.or_else(|| scope.symbol(Label::Number(name.parse().ok()?))) {
            Some(id) if module.globals[id].definition().is_some() => return Ok(id),
            Some(id) if module.globals[id].function().is_some() => "is only declared",
            Some(_) => "is not a function",
            None => "is not in the module",
        };
        Err(Error::new(ErrorKind::NotFound, format!("`@{name}` {problem}")))
    }

    fn staged(&self) -> Option<&Staged> {
        self.staged.as_ref().filter(|_| self.is_optimized)
    }

    /// The module whose symbols a reader sees. For their bodies, ask [`Self::current_body`].
    pub(crate) fn shown(&self) -> &Module {
        self.staged().map_or(&self.module, |staged| &staged.module)
    }

    fn shown_scope(&self) -> &Scope {
        let Some(staged) = self.staged() else { return &self.scope };
        staged.scope.get_or_init(|| Scope::new(&self.cx, &staged.module))
    }

    pub(crate) fn shown_definition(&self, id: GlobalId) -> &Definition {
        self.shown().globals[id].definition().expect("the symbol is a defined function")
    }

    fn definition(&self, id: GlobalId) -> &Definition {
        self.module.globals[id].definition().expect("the symbol is a defined function")
    }

    fn optimized_body(&self, id: GlobalId) -> Option<&Arc<Body>> {
        self.states[id].optimized.as_ref().filter(|_| self.is_optimized)
    }

    pub(crate) fn current_body(&self, id: GlobalId) -> &Arc<Body> {
        let optimized = self.staged().is_none().then(|| self.optimized_body(id)).flatten();
        optimized.unwrap_or(&self.shown_definition(id).body)
    }

    pub(crate) fn printer<'a>(&'a self, id: GlobalId, body: &'a Body) -> FunctionPrinter<'a> {
        FunctionPrinter::new(&self.cx, self.shown(), self.shown_scope(), id, body)
    }

    /// Puts a question about a function's current body to the database.
    pub(crate) fn query<Answer>(
        &self,
        id: GlobalId,
        ask: impl for<'db> FnOnce(&'db Database, Version<'db>) -> Answer,
    ) -> Answer {
        let db = self.database();
        let version = match self.staged() {
            Some(staged) => {
                let input = || db::Function::new(&db, self.shown_definition(id).body.clone());
                db::original(&db, *staged.inputs[id].get_or_init(input))
            }
            None => {
                let mut version = self.original(&db, id);
                for pass in self.pipeline.passes() {
                    // A limit may have skipped the other passes.
                    if self.optimized_body(id).is_none_or(|body| body == version.body(&db)) {
                        break;
                    }
                    version = db::run_pass(&db, version, pass).version;
                }
                version
            }
        };
        let answer = ask(&db, version);
        self.work().record(self.shown().globals[id].label, db.take_executions());
        answer
    }

    fn original<'db>(&self, db: &'db Database, id: GlobalId) -> Version<'db> {
        let input = || db::Function::new(db, self.definition(id).body.clone());
        db::original(db, *self.states[id].input.get_or_init(input))
    }

    /// The clone must not outlive the borrow of `self`, or the next edit would wait for ever.
    fn database(&self) -> Database {
        self.db.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn work(&self) -> MutexGuard<'_, Work> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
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
            .field("threads", &self.pool.current_num_threads())
            .field("functions", &self.definition_count)
            .finish_non_exhaustive()
    }
}
