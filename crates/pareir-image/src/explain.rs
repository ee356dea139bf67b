//! Says which source an address of a program stands for.
//!
//! A [`SourceMap`] is made from a program's symbols and debug information, and can be kept in a
//! file for when the program is stripped. An [`Explainer`] answers from it.

mod answer;
mod backtrace;
mod dwarf;
mod explainer;
mod map;
mod rows;

pub use self::answer::{Answer, Source, SourceFrame};
pub use self::explainer::Explainer;
pub use self::map::SourceMap;
