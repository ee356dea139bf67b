//! Analyses and passes from outside this crate.

use crate::Edits;
use crate::view::Function;

/// Something that you compute from a function, and that the session keeps until the function
/// changes. [`Function::analysis`] asks for it.
pub trait Analysis: Send + Sync + 'static {
    /// The result must depend on nothing but what `function` shows, other analyses included.
    fn compute(function: &Function<'_>) -> Self;
}

/// A change to one function at a time, for [`Pipeline::then_pass`](crate::Pipeline::then_pass).
///
/// It runs on all threads, and again only on the functions that changed. Like any pass it leaves
/// out those that are skipped, `optnone` or `naked`. Its result is always verified. If that
/// fails or the pass panics, [`Session::optimize`](crate::Session::optimize) returns an error that
/// names the pass and the function.
pub trait Pass: Send + Sync + 'static {
    /// For messages, and for the text of a pipeline.
    fn name(&self) -> &'static str;

    /// The edits must depend on nothing but `self` and what `function` shows. They take effect
    /// once this returns.
    fn run<'f>(&self, function: &'f Function<'f>, edits: &mut Edits<'f>);
}
