//! The machine and the dialect that a module is written for.

use crate::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetData {
    pub triple: Option<Name>,
    /// As written in the module.
    pub layout_text: Option<Name>,
    pub layout: DataLayout,
    pub typed_pointers: bool,
    /// The module flag `require-logical-pointer`, which forbids plain `alloca` and GEP.
    pub logical_pointers: bool,
}

impl TargetData {
    /// For a module that says nothing about its target.
    pub fn generic(typed_pointers: bool) -> Self {
        let layout = DataLayout::default();
        Self { triple: None, layout_text: None, layout, typed_pointers, logical_pointers: false }
    }

    /// Fails with what is wrong with `layout_text`.
    pub fn new(
        cx: &Context,
        triple: Option<Name>,
        layout_text: Option<Name>,
        typed_pointers: bool,
    ) -> Result<Self, String> {
        let non_empty = |name: Option<Name>| name.filter(|&name| !cx[name].is_empty());
        let layout = match (non_empty(layout_text), non_empty(triple)) {
            (Some(text), _) => DataLayout::parse(&cx.text(text))?,
            (None, Some(triple)) => DataLayout::implied_by(&cx.text(triple)),
            (None, None) => DataLayout::default(),
        };
        Ok(Self { triple, layout_text, layout, ..Self::generic(typed_pointers) })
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
        let (mut reached, mut model) = (source, base);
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
