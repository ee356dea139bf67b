//! LLVM IR as pareir holds it.
//!
//! A [`Module`] owns symbols and metadata. Each function's code is a [`Body`], which names nothing
//! outside itself: it reaches symbols and metadata through slots that [`Bindings`] tie to the
//! module. Types, constants and names are interned in a [`Context`]. An [`Editor`] makes one body
//! from another.

#[macro_use]
mod keywords;

mod attribute;
mod attribute_set;
mod bindings;
mod body;
mod call;
mod cfg;
mod constant;
mod context;
mod data_layout;
mod debug_schema;
mod dialect;
mod dominators;
mod editor;
mod facts;
mod global;
mod instruction;
mod intern;
mod intrinsic;
mod location;
mod metadata;
mod module;
mod named_types;
mod shape;
mod slots;
mod table;
mod target;
mod types;
mod uses;
mod verifier;

pub use attribute::*;
pub use bindings::*;
pub use body::*;
pub use call::*;
pub use cfg::*;
pub use constant::*;
pub use context::*;
pub use data_layout::*;
pub use debug_schema::*;
pub use dialect::Dialect;
pub use dominators::*;
pub use editor::*;
pub use facts::*;
pub use global::*;
pub use instruction::*;
pub use intrinsic::*;
pub use location::*;
pub use metadata::*;
pub use module::*;
pub use named_types::*;
pub use shape::*;
pub use slots::*;
pub use table::*;
pub use target::*;
pub use types::*;
pub use uses::*;
pub use verifier::*;

/// How deeply types, constants and inline metadata may nest. Code may recurse over them.
pub const MAX_NESTING: u32 = 256;
