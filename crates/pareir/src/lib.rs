//! An incremental, parallel optimizer and compiler database for LLVM IR.
//!
//! A [`Session`] holds a module. It runs a [`Pipeline`] of passes on all cores, and after an edit
//! redoes only the functions that changed.
//!
//! ```
//! use pareir::{Pipeline, Session};
//!
//! let module = "
//!     define i32 @twice(ptr %table, i64 %i) {
//!       %a = getelementptr i32, ptr %table, i64 %i
//!       %x = load i32, ptr %a
//!       %b = getelementptr i32, ptr %table, i64 %i
//!       store i32 0, ptr %b
//!       ret i32 %x
//!     }
//!     define i32 @answer() {
//!       ret i32 41
//!     }";
//! let pipeline: Pipeline = "common-gep".parse()?;
//!
//! let mut session = Session::new();
//! session.load("example.ll", module.as_bytes())?;
//! session.optimize(&pipeline)?;
//! assert_eq!(session.function_text("twice")?.matches("getelementptr").count(), 1);
//! assert_eq!(session.take_stats().functions_recomputed(), 2);
//!
//! // A whole new module, in which one function differs.
//! session.load("example.ll", module.replace("41", "42").as_bytes())?;
//! session.optimize(&pipeline)?;
//! assert_eq!(session.take_stats().functions_recomputed(), 1);
//!
//! // Or that function alone.
//! session.replace_function("define i32 @answer() { ret i32 43 }")?;
//! session.optimize(&pipeline)?;
//! assert_eq!(session.take_stats().functions_recomputed(), 1);
//!
//! let mut output = Vec::new();
//! session.write_text(&mut output)?;
//! assert!(String::from_utf8(output)?.contains("ret i32 43"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Read a module | The [`view`] module |
//! | Keep an analysis of your own up to date | [`Query`], [`ModuleQuery`] |
//! | Change code | [`Pass`], [`Builder`], [`ModulePass`] |
//! | Take several files as one program | [`Session::load_program`] |
//! | Link incrementally | [`Linker`] |

#![warn(missing_docs, missing_debug_implementations)]

mod cache;
mod edit;
mod engine;
mod error;
mod extension;
mod link;
mod pipeline;
mod query;
mod report;
mod session;
mod snapshot;
pub mod view;

pub use cache::{Cache, CacheUsage};
pub use edit::{BlockRef, Builder, Edits, ModuleEdits, Operand};
pub use error::{Error, ErrorKind, Position};
pub use extension::{Analysis, ModulePass, Pass};
pub use link::{Linked, Linker};
pub use pipeline::{PassInfo, Pipeline};
pub use query::{ModuleQuery, Query, Storage};
pub use report::{Phase, Progress, Remark, SourceLocation, Stats};
pub use session::{Changes, Session};

/// What the `pareir` command line needs beyond the public API. It promises nothing: any release
/// may change or remove any of it.
#[doc(hidden)]
pub mod unstable {
    pub use crate::link::merge::load_merged;
    pub use crate::link::split::split;
    pub use crate::link::{
        Effort, Inspection, LinkOptions, LinkProgress, LinkReport, LinkSession, LinkStats, Moment,
        Objective, SearchStep, Stage, link, link_rust,
    };
    pub use crate::report::measure::{Measurement, Smallest, find_smallest};
    pub use crate::report::size::{
        FunctionSize, MissedChance, RepeatedRegion, SizeReport, SourcePlace,
    };
    pub use crate::session::{expect_no_edits, expect_reloads, load_in_parts};
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct ExamplesInTheManual;
