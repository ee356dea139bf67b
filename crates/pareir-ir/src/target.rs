//! The machine and the build that a module is written for.
//!
//! Passes never look at a triple or a feature string. They ask a [`Target`], which says yes only to
//! what is known to work there.

mod build;
mod calls;
pub(crate) mod data_layout;
mod string_attributes;
mod subtarget;
mod triple;

pub use self::build::BuildSettings;
pub use self::calls::Unpassable;
pub use self::string_attributes::{StringRole, StringRoles};
pub use self::subtarget::Subtarget;
pub use self::triple::{Architecture, ArmProfile, ObjectFormat, System, Triple};
use crate::{AttrSet, Context, DataLayout, Name, Target, Type, TypeData};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetData {
    /// The triple as it is written in the module.
    pub triple_text: Option<Name>,
    pub triple: Triple,
    /// The data layout as it is written in the module.
    pub layout_text: Option<Name>,
    pub layout: DataLayout,
    pub typed_pointers: bool,
    pub build: BuildSettings,
}

impl Target {
    /// What the processor can do for a function with these `attributes`.
    pub fn subtarget(self, cx: &Context, attributes: AttrSet) -> Subtarget {
        let key = (self, attributes);
        let known = cx.subtargets.get(&key).map(|entry| *entry);
        known.unwrap_or_else(|| {
            let subtarget = Subtarget::new(cx, self, attributes);
            cx.subtargets.insert(key, subtarget);
            subtarget
        })
    }
}

impl TargetData {
    /// The target of a module that states neither a triple nor a layout.
    pub fn generic(typed_pointers: bool) -> Self {
        Self {
            triple_text: None,
            triple: Triple::HOST,
            layout_text: None,
            layout: DataLayout::default(),
            typed_pointers,
            build: BuildSettings::default(),
        }
    }

    /// Fails with what is wrong with `layout_text`.
    pub fn new(
        cx: &Context,
        triple_text: Option<Name>,
        layout_text: Option<Name>,
        typed_pointers: bool,
    ) -> Result<Self, String> {
        let triple = triple_text.map_or(Triple::HOST, |text| Triple::parse(&cx.text(text)));
        let layout = match layout_text.filter(|&text| !cx[text].is_empty()) {
            Some(text) => DataLayout::parse(&cx.text(text))?,
            None => DataLayout::implied_by(triple),
        };
        Ok(Self { triple_text, triple, layout_text, layout, ..Self::generic(typed_pointers) })
    }

    /// A pointer to `pointee` as this dialect spells it.
    #[inline]
    pub fn pointer_to(&self, cx: &Context, pointee: Type, space: u32) -> Type {
        match (self.typed_pointers, space) {
            (false, 0) => Type::PTR,
            (typed, _) => {
                cx.intern(&TypeData::Pointer { pointee: typed.then_some(pointee), space })
            }
        }
    }

    /// The type of a GEP. Each index comes with its type, and its value if it can select a field.
    #[inline]
    pub fn gep_type(
        &self,
        cx: &Context,
        source: Type,
        base: Type,
        indices: impl IntoIterator<Item = (Type, Option<u64>)>,
    ) -> Option<Type> {
        let space = cx.address_space(cx.scalar_type(base))?;
        let mut reached = source;
        let mut model = base;
        for (position, (ty, constant)) in indices.into_iter().enumerate() {
            if position > 0 {
                reached = cx.indexed_type(reached, constant)?;
            }
            if matches!(cx[ty], TypeData::Vector { .. }) {
                model = ty;
            }
        }
        Some(cx.shaped_like(model, self.pointer_to(cx, reached, space)))
    }
}
