//! Questions about a set of attributes.

use std::borrow::Borrow;
use std::ops::Deref;
use std::sync::OnceLock;

use crate::{AttrKind, AttrSet, AttrValue, Attribute, Context, StringRoles, Type};

/// An attribute set with a summary of its kinds. Passes ask about each call several times, and most
/// answers are no.
pub(crate) struct StoredAttributes {
    list: Box<[Attribute]>,
    /// The union of the [`bit`]s of the attributes in `list`.
    kinds: u128,
    /// The roles of the string attributes, worked out when first asked for.
    string_roles: OnceLock<StringRoles>,
}

/// The bit for `kind` in a set of kinds. `None` stands for every unknown keyword.
#[inline]
fn bit(kind: Option<AttrKind>) -> u128 {
    const { assert!(AttrKind::ALL.len() < u128::BITS as usize) };
    1 << kind.map_or(AttrKind::ALL.len(), |kind| kind as usize)
}

impl From<Vec<Attribute>> for StoredAttributes {
    fn from(list: Vec<Attribute>) -> Self {
        let keywords = list.iter().filter(|attribute| !matches!(attribute, Attribute::String(..)));
        let kinds = keywords.fold(0, |all, attribute| all | bit(attribute.kind()));
        Self { kinds, list: list.into(), string_roles: OnceLock::new() }
    }
}

impl Deref for StoredAttributes {
    type Target = [Attribute];

    #[inline]
    fn deref(&self) -> &[Attribute] {
        &self.list
    }
}

impl Borrow<[Attribute]> for StoredAttributes {
    fn borrow(&self) -> &[Attribute] {
        self
    }
}

impl AttrSet {
    #[inline]
    pub fn get(self, cx: &Context, kind: AttrKind) -> Option<&AttrValue> {
        cx[self].iter().find_map(|attribute| match attribute {
            Attribute::Known(found, value) if *found == kind => Some(value),
            _ => None,
        })
    }

    #[inline]
    pub fn has(self, cx: &Context, kind: AttrKind) -> bool {
        self.has_any(cx, &[kind])
    }

    #[inline]
    pub fn has_any(self, cx: &Context, kinds: &[AttrKind]) -> bool {
        self.stored(cx).kinds & kinds.iter().fold(0, |all, &kind| all | bit(Some(kind))) != 0
    }

    #[inline]
    pub fn has_unknown(self, cx: &Context) -> bool {
        self.stored(cx).kinds & bit(None) != 0
    }

    pub fn string_roles(self, cx: &Context) -> StringRoles {
        *self.stored(cx).string_roles.get_or_init(|| StringRoles::of(cx, self))
    }

    pub fn int(self, cx: &Context, kind: AttrKind) -> Option<u64> {
        match self.get(cx, kind)? {
            AttrValue::Int(value) => Some(*value),
            _ => None,
        }
    }

    pub fn ty(self, cx: &Context, kind: AttrKind) -> Option<Type> {
        match self.get(cx, kind)? {
            AttrValue::Type(ty) => Some(*ty),
            _ => None,
        }
    }

    /// The value of the string attribute `key`; empty if it has none.
    pub fn string<'cx>(self, cx: &'cx Context, key: &str) -> Option<&'cx [u8]> {
        cx[self].iter().find_map(|attribute| match *attribute {
            Attribute::String(found, value) if &cx[found] == key.as_bytes() => {
                Some(value.map_or(&[][..], |value| &cx[value]))
            }
            _ => None,
        })
    }

    pub fn with_flag(self, cx: &Context, kind: AttrKind) -> Self {
        if self.has(cx, kind) {
            return self;
        }
        cx.intern([&cx[self], &[Attribute::flag(kind)]].concat().as_slice())
    }

    pub fn filtered(self, cx: &Context, keep: impl FnMut(&&Attribute) -> bool) -> Self {
        let kept = Vec::from_iter(cx[self].iter().filter(keep).cloned());
        if kept.is_empty() { Self::EMPTY } else { cx.intern(kept.as_slice()) }
    }
}
