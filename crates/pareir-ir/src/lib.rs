//! LLVM IR as pareir holds it.
//!
//! A [`Module`] owns symbols and metadata. Each function's code is a [`Body`], which names nothing
//! outside itself: it reaches symbols and metadata through slots that [`Bindings`] tie to the
//! module. Types, constants and names are interned in a [`Context`]. An [`Editor`] makes one body
//! from another.

#[macro_use]
mod keywords;

mod body;
mod context;
mod edit;
mod module;
mod table;
mod target;
mod verify;

pub use body::bindings::*;
pub use body::cfg::*;
pub use body::dominators::*;
pub use body::facts::*;
pub use body::instruction::*;
pub use body::shape::*;
pub use body::slots::*;
pub use body::uses::*;
pub use body::*;
pub use context::attribute::*;
pub use context::call::*;
pub use context::constant::*;
pub use context::intrinsic::*;
pub use context::named_types::*;
pub use context::types::*;
pub use context::*;
pub use edit::body::*;
pub use module::debug_schema::*;
pub use module::dialect::Dialect;
pub use module::global::*;
pub use module::location::*;
pub use module::metadata::*;
pub use module::*;
pub use table::*;
pub use target::data_layout::*;
pub use target::*;
pub use verify::*;

/// How deeply types, constants and inline metadata may nest. Code may recurse over them.
pub const MAX_NESTING: u32 = 256;
