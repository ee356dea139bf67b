//! Joins modules as a linker decided.

use pareir_ir::{Context, Name};
use rustc_hash::FxHashMap;

use crate::{Input, MergeError, Merged};

/// What the linker decided about one symbol of one input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resolution {
    /// The program uses this input's definition.
    pub prevails: bool,
    /// Nothing can replace the definition at run time.
    pub is_final: bool,
    /// Machine code, a linker script or the dynamic linker can name the symbol.
    pub is_visible: bool,
    /// The linker gives the name another meaning, as `--wrap` and `--defsym` do.
    pub is_redefined: bool,
}

pub struct ResolvedInput {
    pub input: Input,
    /// By the name that the linker sees. Symbols of module assembly are here too.
    pub symbols: FxHashMap<Name, Resolution>,
}

pub fn merge_resolved(_: &Context, _inputs: Vec<ResolvedInput>) -> Result<Merged, MergeError> {
    todo!()
}
