//! Moves a region, or several copies of one, into a new function.
//!
//! ```text
//! work:                             work:
//!   %sum = add i32 %a, %b             %r = call { i32, i1 } @f.extract(i32 %a, i32 %b)
//!   %big = icmp ugt i32 %sum, 9  =>   %sum = extractvalue { i32, i1 } %r, 0
//!   br i1 %big, label %x, label %y    %exit = extractvalue { i32, i1 } %r, 1
//!                                     br i1 %exit, label %x, label %y
//! ```
//!
//! A [`SharedRegion`] settles the parameters and results. From it come the [`NewFunction`] and one
//! [`CallPlan`] for each copy, which [`ReplaceRegions`] carries out.

mod build;
mod call;
mod content_hash;
mod function;
mod heritage;
mod layout;
mod lines;
mod metadata;
mod replace;
mod results;
mod shared;
pub(crate) mod variables;

use pareir_analysis::RegionInterface;
use pareir_ir::{Body, CallingConvention, Definition, GlobalId, InstData, Metadata, Value};

pub use self::call::CallPlan;
pub use self::function::{Callee, NewFunction};
pub use self::heritage::Heritage;
pub use self::replace::ReplaceRegions;
pub use self::shared::SharedRegion;
use crate::utils::copies::Instance;
pub use crate::utils::shared_debug::Sources;

/// One place where a region occurs. Every slot of the definition must be bound.
#[derive(Clone, Copy)]
pub struct RegionCopy<'a> {
    pub function: GlobalId,
    pub definition: &'a Definition,
    pub interface: &'a RegionInterface,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The new function is there to be read or called, so values and blocks keep their names.
    Extract,
    /// The new function is there to save bytes.
    Outline { convention: CallingConvention },
}

impl<'a> RegionCopy<'a> {
    fn body(&self) -> &'a Body {
        &self.definition.body
    }

    /// The instruction at `position` of the region's code.
    fn inst(&self, position: usize) -> &'a InstData {
        self.body().inst(self.interface.code[position])
    }

    /// The location of each instruction of the region's code.
    fn locations(&self) -> impl Iterator<Item = Option<Metadata>> {
        let slots = self.interface.code.iter().map(|&inst| self.body().inst(inst).location);
        slots.map(|slot| Some(self.definition.bindings.metadata[slot?]))
    }

    fn instance(&self, position: usize) -> Instance<'a> {
        let bindings = Some(&*self.definition.bindings);
        Instance { data: self.inst(position), code: self.body(), bindings }
    }

    /// Where the region's code makes `value`, if it does.
    fn position_of(&self, value: Value) -> Option<usize> {
        self.interface.code.get_index_of(&value.as_inst()?)
    }
}
