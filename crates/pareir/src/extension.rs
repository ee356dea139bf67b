//! Analyses and passes from outside this crate.

use crate::view::{Function, Module};
use crate::{Edits, ModuleEdits};

/// Something that you compute from a function, and that the session keeps until the function
/// changes. [`Function::analysis`] asks for it. A [`Query`](crate::Query) can do more: it has
/// parameters, asks about callees, and can be kept on disk.
pub trait Analysis: Send + Sync + 'static {
    /// The result must depend on nothing but what `function` shows, other analyses included.
    fn compute(function: &Function<'_>) -> Self;
}

/// A change to one function at a time, for [`Pipeline::then_pass`](crate::Pipeline::then_pass).
///
/// It runs on all threads, and again only where something that it read has changed. Like any pass it leaves
/// out those that are skipped, `optnone` or `naked`. Its result is always verified. If that
/// fails or the pass panics, [`Session::optimize`](crate::Session::optimize) returns an error that
/// names the pass and the function.
pub trait Pass: Send + Sync + 'static {
    /// For messages, and for the text of a pipeline.
    fn name(&self) -> &'static str;

    /// The edits must depend on nothing but `self` and what can be reached from `function`. They
    /// take effect once the pass has run on all functions.
    fn run<'f>(&self, function: &'f Function<'f>, edits: &mut Edits<'f>);

    /// Whether it also runs on `optnone` functions, as instrumentation has to.
    fn is_required(&self) -> bool {
        false
    }

    /// Whether it gives code effects that it did not have, as a counter or a trace does. All defined
    /// functions, and the calls that can reach them, then lose attributes such as `memory(none)`.
    fn adds_effects(&self) -> bool {
        false
    }

    /// Has the results kept in the session's [`Cache`](crate::Cache), unless it is `None`. It must
    /// differ whenever they may, so it includes any parameters of the pass.
    fn version(&self) -> Option<String> {
        None
    }
}

/// A change to the whole module, for
/// [`Pipeline::then_module_pass`](crate::Pipeline::then_module_pass).
///
/// It runs on one thread, each time that the pipeline does. The queries that it asks are parallel,
/// and are kept from one run to the next. Its result is always verified.
///
/// ```
/// use pareir::view::Module;
/// use pareir::{ModuleEdits, ModulePass, Operand, Pipeline, Session};
///
/// /// Defines `int function_count(void)`.
/// struct CountFunctions;
///
/// impl ModulePass for CountFunctions {
///     fn name(&self) -> &'static str {
///         "count-functions"
///     }
///
///     fn run<'m>(&self, module: Module<'m>, edits: &mut ModuleEdits<'m>) {
///         let int = module.types().integer(32);
///         let count = Operand::integer(int, module.functions().count() as i128);
///         let ty = module.types().function(int, &[], false);
///         edits.define_function("function_count", ty, |body| body.at_end(body.entry()).ret(count));
///     }
/// }
///
/// let mut session = Session::new();
/// session.load("in.ll", b"define void @f() { ret void }")?;
/// session.optimize(&Pipeline::default().then_module_pass(CountFunctions))?;
/// assert!(session.function_text("function_count")?.contains("ret i32 1"));
/// # Ok::<(), pareir::Error>(())
/// ```
pub trait ModulePass: Send + Sync + 'static {
    /// For messages, and for the text of a pipeline.
    fn name(&self) -> &'static str;

    /// The edits must depend on nothing but `self` and what can be reached from `module`. They take
    /// effect once this returns.
    fn run<'m>(&self, module: Module<'m>, edits: &mut ModuleEdits<'m>);

    /// See [`Pass::adds_effects`].
    fn adds_effects(&self) -> bool {
        false
    }

    /// Lets a [`Linker`](crate::Linker) reuse a whole link from another process, unless it is
    /// `None`. It must differ whenever the results may, so it includes any parameters of the pass.
    fn version(&self) -> Option<String> {
        None
    }
}
