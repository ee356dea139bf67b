//! What instructions mean, apart from where they stand.

use std::num::NonZeroU32;
use std::ops::Range;

use la_arena::Idx;

use super::storage::{Contents, Storage};
use crate::{
    Attachments, Block, Const, ConstKind, Context, Facts, FactsData, Flags, Id, Intrinsic,
    Metadata, Name, Op, Shape, SignatureData, Table, Target, Type,
};

pub type Inst = Idx<InstData>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Inst(Inst),
    Param(u32),
    Const(Const),
    Block(Block),
    Metadata(MdSlot),
}

impl Value {
    #[inline]
    pub fn as_inst(self) -> Option<Inst> {
        match self {
            Self::Inst(inst) => Some(inst),
            _ => None,
        }
    }

    #[inline]
    pub fn as_const(self) -> Option<Const> {
        match self {
            Self::Const(constant) => Some(constant),
            _ => None,
        }
    }

    #[inline]
    pub fn as_block(self) -> Option<Block> {
        match self {
            Self::Block(block) => Some(block),
            _ => None,
        }
    }

    #[inline]
    pub fn as_metadata(self) -> Option<MdSlot> {
        match self {
            Self::Metadata(slot) => Some(slot),
            _ => None,
        }
    }
}

macro_rules! local_ids {
    ($($(#[$meta:meta])* $name:ident,)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl Id for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    )*};
}

local_ids! {
    /// A body's own number for a symbol, in order of first use. Two slots are two symbols.
    GlobalSlot,
    /// A body's own number for a piece of metadata, in order of first use.
    MdSlot,
    /// The name of a parameter, block or result.
    LocalName,
}

/// Where a slot's metadata comes from. Passes cannot see the module's nodes, so they describe new
/// ones in terms of earlier slots, and [`Bindings::resolve_metadata`] works them out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MdSlotData {
    Bound(Shape),
    /// Content as in [`Shape::Content`], written out where it is used.
    Literal(Metadata),
    /// The location of code that serves both locations.
    MergedLocation(MdSlot, MdSlot),
    /// A location in the same scope that claims no line.
    LineZero(MdSlot),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    /// The kind's name without the `!`, such as `tbaa`.
    pub kind: Name,
    pub slot: MdSlot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstData {
    pub op: Op,
    pub flags: Flags,
    /// The result's type; `void` if there is none.
    pub ty: Type,
    pub name: Option<LocalName>,
    /// The `!dbg` attachment.
    pub location: Option<MdSlot>,
    pub attachments: Attachments,
    pub(crate) block: Block,
    pub(crate) first_operand: u32,
    pub(crate) operand_count: u32,
}

impl InstData {
    #[inline]
    pub fn new(op: Op, ty: Type) -> Self {
        Self {
            op,
            flags: Flags::empty(),
            ty,
            name: None,
            location: None,
            attachments: Attachments::EMPTY,
            block: Block::from_index(0),
            first_operand: 0,
            operand_count: 0,
        }
    }

    pub fn with_flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    pub fn with_location(self, location: Option<MdSlot>) -> Self {
        Self { location, ..self }
    }

    pub fn with_name(self, name: Option<LocalName>) -> Self {
        Self { name, ..self }
    }

    pub fn attachment(&self, cx: &Context, kind: &str) -> Option<MdSlot> {
        let has_kind = |attachment: &&Attachment| &cx[attachment.kind] == kind.as_bytes();
        Some(cx[self.attachments].iter().find(has_kind)?.slot)
    }

    #[inline]
    pub(crate) fn operand_range(&self) -> Range<usize> {
        let first = self.first_operand as usize;
        first..first + self.operand_count as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Param {
    pub ty: Type,
    pub name: Option<LocalName>,
}

/// The part of a function that a [`Body`] and an [`Editor`] both let you read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    pub target: Target,
    /// The facts of the function itself.
    pub facts: Facts,
    pub(crate) globals: Table<GlobalSlot, Facts>,
    pub(crate) storage: Storage,
}

impl Code {
    pub fn signature<'cx>(&self, cx: &'cx Context) -> &'cx SignatureData {
        &cx[cx[self.facts].signature().expect("a body belongs to a function")]
    }

    pub fn params(&self) -> &[Param] {
        &self.storage.params
    }

    /// One more than the highest instruction id.
    #[inline]
    pub fn inst_count(&self) -> usize {
        self.storage.insts.len()
    }

    #[inline]
    pub fn inst(&self, inst: Inst) -> &InstData {
        &self.storage.insts[inst]
    }

    /// The operands of `inst`, in the order that [`Op`] documents.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        &self.storage.operands[self.storage.insts[inst].operand_range()]
    }

    #[inline]
    pub fn type_of(&self, cx: &Context, value: Value) -> Type {
        match value {
            Value::Inst(inst) => self.storage.insts[inst].ty,
            Value::Param(index) => self.storage.params[index as usize].ty,
            Value::Const(constant) => cx[constant].ty,
            Value::Block(_) => Type::LABEL,
            Value::Metadata(_) => Type::METADATA,
        }
    }

    /// The destinations of a terminator, one for each edge.
    #[inline]
    pub fn successors(&self, terminator: Inst) -> impl Iterator<Item = Block> {
        self.operands(terminator).iter().filter_map(|operand| operand.as_block())
    }

    /// A phi's values, each with the block it comes from.
    #[inline]
    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Value, Block)> {
        self.operands(phi).chunks_exact(2).filter_map(|pair| Some((pair[0], pair[1].as_block()?)))
    }

    /// The arguments of a call; none for anything else.
    #[inline]
    pub fn arguments(&self, cx: &Context, inst: Inst) -> &[Value] {
        match self.storage.insts[inst].op.call() {
            Some(call) => &self.operands(inst)[1..=cx[call].signature.params.len()],
            None => &[],
        }
    }

    /// The symbol whose address `value` is.
    #[inline]
    pub fn symbol(&self, cx: &Context, value: Value) -> Option<GlobalSlot> {
        match cx[value.as_const()?].kind {
            ConstKind::Slot(slot) => Some(slot),
            _ => None,
        }
    }

    /// The symbol that a direct call calls.
    #[inline]
    pub fn callee<'cx>(&self, cx: &'cx Context, inst: Inst) -> Option<&'cx FactsData> {
        self.storage.insts[inst].op.call()?;
        Some(&cx[self.globals[self.symbol(cx, self.operands(inst)[0])?]])
    }

    #[inline]
    pub fn intrinsic(&self, cx: &Context, inst: Inst) -> Option<Intrinsic> {
        self.callee(cx, inst)?.intrinsic()
    }

    pub fn global_slots(&self) -> &Table<GlobalSlot, Facts> {
        &self.globals
    }

    pub fn metadata_slots(&self) -> &Table<MdSlot, MdSlotData> {
        &self.storage.metadata
    }

    pub fn shape(&self, slot: MdSlot) -> Shape {
        match self.storage.metadata[slot] {
            MdSlotData::Bound(shape) => shape,
            MdSlotData::Literal(content) => Shape::Content(content),
            MdSlotData::MergedLocation(..) | MdSlotData::LineZero(_) => Shape::Opaque,
        }
    }

    #[inline]
    pub fn name(&self, name: LocalName) -> &[u8] {
        let start =
            name.index().checked_sub(1).map_or(0, |previous| self.storage.name_ends[previous]);
        &self.storage.name_bytes[start as usize..self.storage.name_ends[name.index()] as usize]
    }

    /// The local names, in the order of their ids.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.storage.name_ends.len()).map(|index| self.name(LocalName::from_index(index)))
    }

    /// A copy that takes some new instructions before it has to move.
    pub(crate) fn clone_with_room(&self) -> Self {
        let Contents { params, insts, operands, metadata, name_bytes, name_ends } = &*self.storage;
        let storage = Storage::Own(Contents {
            params: params.clone(),
            insts: with_room(insts.values()).into(),
            operands: with_room(operands),
            metadata: metadata.clone(),
            name_bytes: name_bytes.clone(),
            name_ends: name_ends.clone(),
        });
        Self { globals: self.globals.clone(), storage, ..*self }
    }

    pub(crate) fn push_name(&mut self, name: &[u8]) -> LocalName {
        let Contents { name_bytes, name_ends, .. } = &mut *self.storage;
        name_bytes.extend_from_slice(name);
        name_ends.push(name_bytes.len() as u32);
        LocalName::from_index(name_ends.len() - 1)
    }

    #[inline]
    pub(crate) fn push_inst(&mut self, data: InstData, block: Block, operands: &[Value]) -> Inst {
        let contents = &mut *self.storage;
        let first_operand = contents.operands.len() as u32;
        contents.operands.extend_from_slice(operands);
        let operand_count = operands.len() as u32;
        contents.insts.push(InstData { block, first_operand, operand_count, ..data })
    }
}

fn with_room<Item: Copy>(items: &[Item]) -> Vec<Item> {
    let mut copy = Vec::with_capacity(room_for(items.len()));
    copy.extend_from_slice(items);
    copy
}

/// The capacity for a table of this length that is about to be edited.
pub(crate) fn room_for(len: usize) -> usize {
    len + len / 4 + 8
}

#[cfg(test)]
mod tests {
    use super::{InstData, Value};

    #[test]
    fn instructions_stay_small() {
        assert_eq!(size_of::<InstData>(), 44);
        assert_eq!(size_of::<Value>(), 8);
    }
}
