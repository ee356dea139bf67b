//! The interned values that all functions share.

pub(crate) mod attribute;
pub(crate) mod attribute_set;
pub(crate) mod call;
pub(crate) mod constant;
pub(crate) mod intern;
pub(crate) mod intrinsic;
pub(crate) mod named_types;
pub(crate) mod types;

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::ops::Index;
use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::context::attribute_set::StoredAttributes;
use crate::context::intern::Interner;
use crate::{
    Attachment, Attribute, CallData, ConstData, FactsData, Node, SignatureData, StructLayout,
    Subtarget, TargetData, TypeData,
};

/// Data that a [`Context`] can intern.
pub trait Intern {
    type Id;
    fn intern_in(&self, cx: &Context) -> Self::Id;
}

macro_rules! context {
    ($($(#[$meta:meta])* $table:ident: $id:ident => $data:ty, stored as $stored:ty;)*) => {
        /// Owns interned values: `cx.intern(&data)` gives an id and `cx[id]` gives the data back.
        ///
        /// Ids differ from run to run, so they have no order and are never printed or stored.
        pub struct Context {
            $($table: Interner<$stored>,)*
            pub(crate) struct_layouts:
                DashMap<(Target, Type), Option<Arc<StructLayout>>, FxBuildHasher>,
            pub(crate) subtargets: DashMap<(Target, AttrSet), Subtarget, FxBuildHasher>,
        }

        impl Context {
            fn empty() -> Self {
                Self {
                    $($table: Interner::default(),)*
                    struct_layouts: DashMap::default(),
                    subtargets: DashMap::default(),
                }
            }

            /// Roughly the memory that the values take. None is ever freed.
            pub fn interned_bytes(&self) -> usize {
                0 $(+ self.$table.bytes())*
            }
        }

        $(
            $(#[$meta])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct $id(pub(crate) NonZeroU32);

            impl Intern for $data {
                type Id = $id;

                #[inline]
                fn intern_in(&self, cx: &Context) -> $id {
                    $id(cx.$table.intern::<$data>(self, |data| data.to_owned().into()))
                }
            }

            impl Index<$id> for Context {
                type Output = $data;

                #[inline]
                fn index(&self, id: $id) -> &$data {
                    self.$table.get(id.0)
                }
            }
        )*
    };
}

context! {
    /// A string of bytes, which need not be UTF-8.
    names: Name => [u8], stored as Box<[u8]>;
    types: Type => TypeData, stored as TypeData;
    constants: Const => ConstData, stored as ConstData;
    /// The attributes of one function, result or parameter, in source order.
    attribute_sets: AttrSet => [Attribute], stored as StoredAttributes;
    signatures: Signature => SignatureData, stored as SignatureData;
    calls: Call => CallData, stored as CallData;
    /// The path of an `extractvalue` or `insertvalue`.
    indices: Indices => [u32], stored as Box<[u32]>;
    /// An instruction's metadata, apart from its location.
    attachments: Attachments => [Attachment], stored as Box<[Attachment]>;
    /// A metadata node that is written where it is used, and so has no number.
    inline_nodes: InlineNode => Node, stored as Node;
    facts: Facts => FactsData, stored as FactsData;
    targets: Target => TargetData, stored as TargetData;
}

impl AttrSet {
    pub const EMPTY: Self = Self(NonZeroU32::MIN);

    #[inline]
    pub(crate) fn stored(self, cx: &Context) -> &StoredAttributes {
        cx.attribute_sets.get(self.0)
    }
}

impl Attachments {
    pub const EMPTY: Self = Self(NonZeroU32::MIN);
}

impl Default for Context {
    fn default() -> Self {
        let cx = Self::empty();
        assert_eq!(cx.intern::<[Attribute]>(&[]), AttrSet::EMPTY);
        assert_eq!(cx.intern::<[Attachment]>(&[]), Attachments::EMPTY);
        Type::intern_common(&cx);
        cx
    }
}

impl Context {
    #[inline]
    pub fn intern<Data: Intern + ?Sized>(&self, data: &Data) -> Data::Id {
        data.intern_in(self)
    }

    #[inline]
    pub fn name(&self, text: impl AsRef<[u8]>) -> Name {
        self.intern(text.as_ref())
    }

    /// A name for people to read.
    pub fn text(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(&self[name])
    }
}

/// What follows the sigil of a symbol, a named type or a block: `@main` or `@0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    Name(Name),
    Number(u32),
}

impl Label {
    pub fn name(self) -> Option<Name> {
        match self {
            Self::Name(name) => Some(name),
            Self::Number(_) => None,
        }
    }

    pub fn text(self, cx: &Context) -> Cow<'_, str> {
        match self {
            Self::Name(name) => cx.text(name),
            Self::Number(number) => number.to_string().into(),
        }
    }
}
