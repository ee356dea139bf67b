//! Attributes of functions, results, parameters and calls.

use std::borrow::Cow;
use std::fmt;

use pareir_ir::{self as ir, AttrSet, AttrSyntax, AttrValue};

use super::{Module, Type};

/// The attributes in one place.
#[derive(Clone, Copy)]
pub struct Attributes<'s> {
    module: Module<'s>,
    id: AttrSet,
}

/// A keyword such as `nounwind` or `align 8`, or a string such as `"target-cpu"="generic"`. It
/// displays as it is written.
#[derive(Clone, Copy)]
pub struct Attribute<'s> {
    module: Module<'s>,
    data: &'s ir::Attribute,
}

impl<'s> Attributes<'s> {
    pub(super) fn new(module: Module<'s>, id: Option<AttrSet>) -> Self {
        Self { module, id: id.unwrap_or(AttrSet::EMPTY) }
    }

    /// In the order of the text.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Attribute<'s>> {
        self.module.cx()[self.id].iter().map(move |data| Attribute { module: self.module, data })
    }

    /// The attribute with this [name](Attribute::name).
    pub fn get(self, name: &str) -> Option<Attribute<'s>> {
        self.iter().find(|attribute| attribute.name() == name)
    }

    /// Whether one has this [name](Attribute::name).
    pub fn has(self, name: &str) -> bool {
        self.get(name).is_some()
    }
}

impl<'s> Attribute<'s> {
    /// The keyword, or the key without its quotes.
    pub fn name(self) -> Cow<'s, str> {
        match *self.data {
            ir::Attribute::Known(kind, _) => kind.keyword().into(),
            ir::Attribute::String(name, _) | ir::Attribute::Unknown(name, _) => {
                self.module.cx().text(name)
            }
        }
    }

    /// The value of a string attribute.
    pub fn string(self) -> Option<Cow<'s, str>> {
        let ir::Attribute::String(_, value) = *self.data else { return None };
        Some(self.module.cx().text(value?))
    }

    /// The number of one such as `align 8` or `dereferenceable(8)`.
    pub fn integer(self) -> Option<u64> {
        let ir::Attribute::Known(kind, AttrValue::Int(number)) = *self.data else { return None };
        let counts = [AttrSyntax::Alignment, AttrSyntax::Int, AttrSyntax::OptionalBytes];
        counts.contains(&kind.syntax()).then_some(number)
    }

    /// The type of one such as `byval(%T)`.
    pub fn ty(self) -> Option<Type<'s>> {
        let ir::Attribute::Known(_, AttrValue::Type(ty)) = *self.data else { return None };
        Some(Type::new(self.module, ty))
    }
}

impl fmt::Debug for Attributes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl fmt::Display for Attribute<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&pareir_text::attribute_text(self.module.cx(), self.module.world.module(), self.data))
    }
}

impl fmt::Debug for Attribute<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
