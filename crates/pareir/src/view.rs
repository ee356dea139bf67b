//! Read-only views of a module, its functions and their analyses.
//!
//! Start from [`Session::module`](crate::Session::module),
//! [`Session::function`](crate::Session::function) or
//! [`Session::functions`](crate::Session::functions). An analysis is computed when it is
//! first asked for, and kept until an edit changes what it depends on. Blocks, instructions and
//! values are cheap to copy, can be keys of a map, and display as they do in the IR.
//!
//! ```
//! let mut session = pareir::Session::new();
//! session.load("example.ll", b"
//!     declare i1 @more()
//!     define void @drain() {
//!     entry:
//!       br label %again
//!     again:
//!       %go = call i1 @more()
//!       br i1 %go, label %again, label %done
//!     done:
//!       ret void
//!     }")?;
//!
//! // Which calls are in a loop?
//! let function = session.function("drain")?;
//! let loops = function.loops();
//! let calls: Vec<String> = function
//!     .instructions()
//!     .filter(|inst| inst.callee().is_some() && loops.loop_of(inst.block()).is_some())
//!     .map(|inst| inst.to_string())
//!     .collect();
//! assert_eq!(calls, ["%go = call i1 @more()"]);
//! # Ok::<(), pareir::Error>(())
//! ```
//!
//! # Panics
//!
//! An analysis panics if it is given a block of another function.

/// Makes a view equal to any other of the same entity, and debug as it displays.
macro_rules! identified_by_id {
    ($view:ident) => {
        impl PartialEq for $view<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.function.is(other.function) && self.id == other.id
            }
        }

        impl Eq for $view<'_> {}

        impl std::hash::Hash for $view<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                (self.function.id, self.id).hash(state);
            }
        }

        impl std::fmt::Debug for $view<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}

mod attributes;
mod call;
mod call_graph;
mod code;
mod constant;
mod control_flow;
mod flags;
mod function;
mod gep_classes;
mod keywords;
mod kind;
mod location;
mod loops;
mod module;
mod own_code;
mod regions;
mod scalar_evolution;
mod symbol;
mod types;

pub use self::attributes::{Attribute, Attributes};
pub use self::call::Call;
pub use self::call_graph::CallGraph;
pub use self::code::{Block, BlockSummary, Instruction, Value};
pub use self::constant::{Constant, ConstantKind, Constants};
pub use self::control_flow::{Cfg, Dominators, PostDominators};
pub use self::flags::Flags;
pub use self::function::Function;
pub use self::gep_classes::{GepClass, GepClasses};
pub use self::keywords::{
    AtomicOrdering, BinaryOp, CastOp, FloatKind, FloatPredicate, IntPredicate, Linkage, RmwOp,
    Visibility,
};
pub use self::kind::{Access, InstructionKind, Pairs, Values};
pub use self::location::Location;
pub use self::loops::{Loop, Loops};
pub use self::module::Module;
pub use self::regions::Region;
pub use self::scalar_evolution::{Expression, Induction, ScalarEvolution};
pub use self::symbol::{Symbol, SymbolKind};
pub use self::types::{Type, TypeKind, Types};
