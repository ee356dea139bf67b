//! Joins modules into one.

use pareir_ir::{Context, Module};

pub struct Input {
    /// What messages call the module.
    pub name: String,
    pub module: Module,
}

/// What to call structs of one layout, which become one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeNames {
    /// The name in the first input that has the layout.
    First,
    /// A digest of the layout, which no edit to another type or input can change.
    ByLayout,
}

pub struct Merged {
    pub module: Module,
    pub warnings: Vec<String>,
}

/// Why the inputs cannot be one program. It names the inputs and the symbol or flag at fault.
#[derive(Clone, Debug)]
pub struct MergeError(pub String);

pub fn merge(_: &Context, _inputs: Vec<Input>, _: TypeNames) -> Result<Merged, MergeError> {
    todo!()
}
