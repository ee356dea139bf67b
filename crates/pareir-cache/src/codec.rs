//! Bodies as bytes that are the same in every run.
//!
//! An interned value is spelled out where it first appears, and numbered from then on. A result
//! goes on from the numbers of its input, so it spells out only what a pass added.

mod check;
mod interned;
mod ir;

use indexmap::IndexSet;
use pareir_ir::{Context, MAX_NESTING};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use self::interned::{Extent, Interned};

/// Metadata can nest to any depth. A body with more than this is not stored.
const MAX_DEPTH: u32 = 2 * MAX_NESTING;

/// A value can hold another twice, so a few bytes could spell billions of parts. A result with a
/// larger new value is a miss.
const MAX_PARTS: u32 = 1 << 16;

pub(crate) struct Encoder<'a> {
    cx: &'a Context,
    bytes: Vec<u8>,
    seen: IndexSet<Interned, FxBuildHasher>,
    depth: u32,
    is_storable: bool,
}

pub(crate) struct Decoder<'a> {
    cx: &'a Context,
    bytes: &'a [u8],
    inherited: &'a IndexSet<Interned, FxBuildHasher>,
    /// Each after its parts.
    seen: Vec<(Interned, Extent)>,
    /// Of the parts so far of the value that is being read.
    inner: Extent,
    depth: u32,
}

pub(crate) trait Stored: Sized {
    fn put(&self, out: &mut Encoder);
    fn get(from: &mut Decoder) -> Option<Self>;
}

impl<'a> Encoder<'a> {
    pub(crate) fn new(cx: &'a Context) -> Self {
        let seen = IndexSet::with_capacity_and_hasher(128, FxBuildHasher);
        Self { cx, bytes: Vec::with_capacity(4096), seen, depth: 0, is_storable: true }
    }

    /// All since the last call; `None` if something had no encoding.
    pub(crate) fn take_bytes(&mut self) -> Option<Vec<u8>> {
        self.is_storable.then(|| std::mem::take(&mut self.bytes))
    }

    /// Seven bits at a time, from the lowest.
    #[inline]
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    pub(crate) fn text(&mut self, text: &[u8]) {
        self.number(text.len() as u64);
        self.bytes.extend_from_slice(text);
    }

    #[inline]
    fn list<T: Stored>(&mut self, items: &[T]) {
        self.number(items.len() as u64);
        items.iter().for_each(|item| item.put(self));
    }
}

impl<'a> Decoder<'a> {
    /// For `bytes` that were written after what `encoder` has seen.
    pub(crate) fn after(encoder: &'a Encoder, bytes: &'a [u8]) -> Self {
        let (seen, inner) = Default::default();
        Self { cx: encoder.cx, bytes, inherited: &encoder.seen, seen, inner, depth: 0 }
    }

    #[inline]
    fn number(&mut self) -> Option<u64> {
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

    fn text(&mut self) -> Option<&'a [u8]> {
        let length = usize::get(self)?;
        self.bytes.split_off(..length)
    }

    fn list<T: Stored, List: FromIterator<T>>(&mut self) -> Option<List> {
        (0..self.number()?).map(|_| T::get(self)).collect()
    }
}

/// Implements [`Stored`] for types that are written as another type.
macro_rules! stored_as {
    ($($ty:ty: $form:ty = $to:expr, $from:expr;)*) => {$(
        impl Stored for $ty {
            #[inline]
            fn put(&self, out: &mut Encoder) {
                let to: fn(&Self) -> $form = $to;
                to(self).put(out);
            }

            #[inline]
            fn get(from: &mut Decoder) -> Option<Self> {
                <$form>::get(from).and_then($from)
            }
        }
    )*};
}
use stored_as;

impl Stored for u64 {
    #[inline]
    fn put(&self, out: &mut Encoder) {
        out.number(*self);
    }

    #[inline]
    fn get(from: &mut Decoder) -> Option<Self> {
        from.number()
    }
}

stored_as! {
    bool: u64 = |&it| it.into(), |it| Some(it != 0);
    u8: u64 = |&it| it.into(), |it| it.try_into().ok();
    u16: u64 = |&it| it.into(), |it| it.try_into().ok();
    u32: u64 = |&it| it.into(), |it| it.try_into().ok();
    usize: u64 = |&it| it as u64, |it| it.try_into().ok();
    i64: u64 = |&it| it as u64, |it| Some(it as i64);
    u128: (u64, u64) = |&it| ((it >> 64) as u64, it as u64), |(high, low)| Some(u128::from(high) << 64 | u128::from(low));
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn put(&self, out: &mut Encoder) {
        self.0.put(out);
        self.1.put(out);
    }

    fn get(from: &mut Decoder) -> Option<Self> {
        Some((A::get(from)?, B::get(from)?))
    }
}

impl<T: Stored> Stored for Option<T> {
    #[inline]
    fn put(&self, out: &mut Encoder) {
        out.list(self.as_slice());
    }

    #[inline]
    fn get(from: &mut Decoder) -> Option<Self> {
        if bool::get(from)? { T::get(from).map(Some) } else { Some(None) }
    }
}

macro_rules! stored_lists {
    ($($ty:ty,)*) => {$(
        impl<T: Stored> Stored for $ty {
            fn put(&self, out: &mut Encoder) {
                out.list(self);
            }

            fn get(from: &mut Decoder) -> Option<Self> {
                from.list()
            }
        }
    )*};
}

stored_lists! { Vec<T>, Box<[T]>, SmallVec<[T; 8]>, }

macro_rules! stored_pointers {
    ($($ty:ty,)*) => {$(
        impl<T: Stored> Stored for $ty {
            fn put(&self, out: &mut Encoder) {
                T::put(self, out);
            }

            fn get(from: &mut Decoder) -> Option<Self> {
                T::get(from).map(Self::new)
            }
        }
    )*};
}

stored_pointers! { Box<T>, std::sync::Arc<T>, }
