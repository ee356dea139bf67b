//! The large lists of a function, which its versions share while only facts change.
//!
//! One new attribute of a symbol makes a new version of each of its users. With shared lists, such
//! a version is quick to make, to keep, and to compare with an equal one.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use crate::{Inst, InstData, MdSlot, MdSlotData, Param, Table, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Contents {
    pub(crate) params: Vec<Param>,
    pub(crate) insts: Table<Inst, InstData>,
    pub(crate) operands: Vec<Value>,
    pub(crate) metadata: Table<MdSlot, MdSlotData>,
    /// Local names are not interned: there are many, and they die with the body.
    pub(crate) name_bytes: Vec<u8>,
    pub(crate) name_ends: Vec<u32>,
}

/// Reads as [`Contents`]. The first change to shared contents copies them.
#[derive(Clone, Debug)]
pub(crate) enum Storage {
    /// Code that is being written, which should not pay for an atomic count at each change.
    Own(Contents),
    Shared(Arc<Contents>),
}

impl Storage {
    pub(crate) fn share(&mut self) {
        if let Self::Own(contents) = self {
            *self = Self::Shared(Arc::new(std::mem::take(contents)));
        }
    }

    #[cold]
    fn unshare(&mut self) {
        if let Self::Shared(contents) = self {
            *self = Self::Own(std::mem::take(Arc::make_mut(contents)));
        }
    }
}

impl Deref for Storage {
    type Target = Contents;

    #[inline]
    fn deref(&self) -> &Contents {
        match self {
            Self::Own(contents) => contents,
            Self::Shared(contents) => contents,
        }
    }
}

impl DerefMut for Storage {
    #[inline]
    fn deref_mut(&mut self) -> &mut Contents {
        if let Self::Shared(_) = self {
            self.unshare();
        }
        let Self::Own(contents) = self else { unreachable!("the contents were just copied") };
        contents
    }
}

impl PartialEq for Storage {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq::<Contents>(&**self, &**other) || **self == **other
    }
}

impl Eq for Storage {}

#[cfg(test)]
mod tests {
    use super::{Contents, Storage};

    #[test]
    fn a_change_to_a_copy_leaves_the_original_alone() {
        let mut original = Storage::Own(Contents { name_ends: vec![1], ..Contents::default() });
        original.share();
        let mut copy = original.clone();
        assert!(std::ptr::eq::<Contents>(&*original, &*copy));

        copy.name_ends.push(2);
        assert_eq!((&original.name_ends[..], &copy.name_ends[..]), (&[1][..], &[1, 2][..]));
        assert!(original != copy);
    }
}
