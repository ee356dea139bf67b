//! What the IR says about a program's functions, and their machine code does not.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::image::Symbol;

/// Stands for a function's type. Equal types have equal numbers.
pub(crate) type Signature = u32;

#[derive(Debug, Default)]
pub struct ProgramFacts {
    /// By name. A function that was machine code from the start has none.
    pub functions: FxHashMap<String, FunctionFacts>,
}

#[derive(Debug, Default)]
pub struct FunctionFacts {
    pub signature: Signature,
    pub is_interrupt_handler: bool,
    /// It has an `alloca` of no fixed size, or one in a loop.
    pub has_dynamic_frame: bool,
    /// It has inline assembly that may call anything.
    pub has_assembly: bool,
    /// The types of its calls through pointers that are its parameters.
    pub parameter_calls: Vec<Signature>,
    /// The types of its other calls through pointers.
    pub other_indirect_calls: Vec<Signature>,
    /// The functions that it calls by name.
    pub callees: FxHashSet<String>,
    /// The functions whose address it uses in another way.
    pub addresses: FxHashSet<String>,
    /// For each callee that calls some of its parameters, what this function passes for those.
    pub passed: FxHashMap<String, PassedFunctions>,
}

#[derive(Debug, Default)]
pub struct PassedFunctions {
    pub names: Vec<String>,
    /// Whether it also passes parameters of its own.
    pub has_parameters: bool,
    /// Whether it also passes pointers that may be anything.
    pub has_others: bool,
}

impl ProgramFacts {
    pub(crate) fn of(&self, symbol: &Symbol) -> Option<&FunctionFacts> {
        symbol.names.iter().find_map(|name| self.functions.get(name))
    }

    /// A linker that folds equal functions gives one symbol the names of them all.
    pub(crate) fn all_of<'a>(
        &'a self,
        symbol: &'a Symbol,
    ) -> impl Iterator<Item = &'a FunctionFacts> {
        symbol.names.iter().filter_map(|name| self.functions.get(name))
    }
}
