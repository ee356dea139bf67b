//! Values as bytes that are the same in every process.
//!
//! An interned value is spelled out where it first appears, and numbered from then on.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::interned::{Extent, Interned};
use crate::{Context, Module, NodeId};

pub struct Encoder<'a> {
    pub(super) cx: &'a Context,
    /// Says what the ids of symbols and numbered nodes stand for. A body holds no such id.
    pub(super) module: Option<&'a Module>,
    bytes: Vec<u8>,
    /// The interned values that have been spelled out, each after its parts.
    pub(super) seen: IndexSet<Interned, FxBuildHasher>,
    /// The module's numbered nodes, in order of first mention.
    pub(super) nodes: IndexSet<NodeId, FxBuildHasher>,
    /// How many interned values are being spelled out, one inside another.
    pub(super) depth: u32,
    pub(super) is_encodable: bool,
}

/// Reads what an [`Encoder`] wrote. Damaged bytes can give values that are not well formed, so the
/// caller must check the result and the [`Self::new_values`].
pub struct Decoder<'a> {
    pub(super) cx: &'a Context,
    bytes: &'a [u8],
    /// The interned values that had their numbers before `bytes` was written.
    pub(super) inherited: &'a IndexSet<Interned, FxBuildHasher>,
    /// The interned values that `bytes` has spelled out, each after its parts.
    pub(super) seen: Vec<(Interned, Extent)>,
    /// The extent of the parts so far of the value that is being read.
    pub(super) inner: Extent,
    /// How many interned values are being read, one inside another.
    pub(super) depth: u32,
}

pub trait Encodable: Sized {
    fn encode(&self, out: &mut Encoder);
    fn decode(from: &mut Decoder) -> Option<Self>;
}

impl<'a> Encoder<'a> {
    pub fn new(cx: &'a Context) -> Self {
        Self {
            cx,
            module: None,
            bytes: Vec::with_capacity(4096),
            seen: IndexSet::with_capacity_and_hasher(128, FxBuildHasher),
            nodes: IndexSet::default(),
            depth: 0,
            is_encodable: true,
        }
    }

    /// Also encodes the symbols of `module`, by their labels.
    pub fn in_module(cx: &'a Context, module: &'a Module) -> Self {
        Self { module: Some(module), ..Self::new(cx) }
    }

    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    /// The bytes written since the last call; `None` if something had no encoding.
    pub fn take_bytes(&mut self) -> Option<Vec<u8>> {
        self.is_encodable.then(|| std::mem::take(&mut self.bytes))
    }

    /// Writes `number` seven bits at a time, from the lowest.
    #[inline]
    pub(super) fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    pub fn text(&mut self, text: &[u8]) {
        self.number(text.len() as u64);
        self.bytes.extend_from_slice(text);
    }

    #[inline]
    pub(super) fn list<T: Encodable>(&mut self, items: &[T]) {
        self.number(items.len() as u64);
        items.iter().for_each(|item| item.encode(self));
    }
}

impl<'a> Decoder<'a> {
    /// A decoder for `bytes` that were written after all that `encoder` has seen.
    pub fn after(encoder: &'a Encoder, bytes: &'a [u8]) -> Self {
        Self {
            cx: encoder.cx,
            bytes,
            inherited: &encoder.seen,
            seen: Vec::new(),
            inner: Extent::default(),
            depth: 0,
        }
    }

    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    /// The interned values that the bytes have spelled out so far, each after its parts.
    pub fn new_values(&self) -> impl Iterator<Item = Interned> {
        self.seen.iter().map(|&(value, _)| value)
    }

    #[inline]
    pub(super) fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let &byte = self.bytes.split_off_first()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    pub(super) fn text(&mut self) -> Option<&'a [u8]> {
        let length = usize::decode(self)?;
        self.bytes.split_off(..length)
    }

    pub(super) fn list<T: Encodable, List: FromIterator<T>>(&mut self) -> Option<List> {
        (0..self.number()?).map(|_| T::decode(self)).collect()
    }
}

/// Implements [`Encodable`] for types that are written as another type.
macro_rules! encoded_as {
    ($($ty:ty: $form:ty = $to:expr, $from:expr;)*) => {$(
        impl Encodable for $ty {
            #[inline]
            fn encode(&self, out: &mut Encoder) {
                let to: fn(&Self) -> $form = $to;
                to(self).encode(out);
            }

            #[inline]
            fn decode(from: &mut Decoder) -> Option<Self> {
                <$form>::decode(from).and_then($from)
            }
        }
    )*};
}
pub(super) use encoded_as;

impl Encodable for u64 {
    #[inline]
    fn encode(&self, out: &mut Encoder) {
        out.number(*self);
    }

    #[inline]
    fn decode(from: &mut Decoder) -> Option<Self> {
        from.number()
    }
}

encoded_as! {
    bool: u64 = |&value| value.into(), |value| Some(value != 0);
    u8: u64 = |&number| number.into(), |number| number.try_into().ok();
    u16: u64 = |&number| number.into(), |number| number.try_into().ok();
    u32: u64 = |&number| number.into(), |number| number.try_into().ok();
    usize: u64 = |&number| number as u64, |number| number.try_into().ok();
    i64: u64 = |&number| number as u64, |number| Some(number as i64);
    u128: (u64, u64) = |&number| ((number >> 64) as u64, number as u64), |(high, low)| Some(u128::from(high) << 64 | u128::from(low));
}

impl<A: Encodable, B: Encodable> Encodable for (A, B) {
    fn encode(&self, out: &mut Encoder) {
        let (first, second) = self;
        first.encode(out);
        second.encode(out);
    }

    fn decode(from: &mut Decoder) -> Option<Self> {
        Some((A::decode(from)?, B::decode(from)?))
    }
}

impl<T: Encodable> Encodable for Option<T> {
    #[inline]
    fn encode(&self, out: &mut Encoder) {
        out.list(self.as_slice());
    }

    #[inline]
    fn decode(from: &mut Decoder) -> Option<Self> {
        if bool::decode(from)? { T::decode(from).map(Some) } else { Some(None) }
    }
}

macro_rules! encoded_lists {
    ($($ty:ty,)*) => {$(
        impl<T: Encodable> Encodable for $ty {
            fn encode(&self, out: &mut Encoder) {
                out.list(self);
            }

            fn decode(from: &mut Decoder) -> Option<Self> {
                from.list()
            }
        }
    )*};
}

encoded_lists! { Vec<T>, Box<[T]>, SmallVec<[T; 8]>, }

macro_rules! encoded_pointers {
    ($($ty:ty,)*) => {$(
        impl<T: Encodable> Encodable for $ty {
            fn encode(&self, out: &mut Encoder) {
                T::encode(self, out);
            }

            fn decode(from: &mut Decoder) -> Option<Self> {
                T::decode(from).map(Self::new)
            }
        }
    )*};
}

encoded_pointers! { Box<T>, std::sync::Arc<T>, }
