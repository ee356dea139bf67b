//! Where shared code came from.
//!
//! A line table gives an instruction one line, but an instruction of shared code stands for a line
//! in each *copy* that it replaced. So the passes give each instruction a discriminator, which
//! picks a row of a table:
//!
//! ```text
//!                    copy 0         copy 1
//! discriminator 2    f at a.c:4     g at b.c:17
//! discriminator 4    f at a.c:5     h at b.c:3, inlined in g at b.c:18
//! ```
//!
//! The table travels as annotations in the debug information, and `pareir explain` reads it from
//! the linked program.

mod frames;
mod names;
mod table;

pub use self::frames::{Frame, Frames, Place};
pub use self::names::{crate_of, demangle, source_names};
pub use self::table::{Origins, SYMBOL_ANNOTATION, SourceCopy, discriminator_of, is_annotation};

/// Ends the name that a debugger shows for code that serves several functions.
pub const SHARED_MARK: &str = " [shared]";
