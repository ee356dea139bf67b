//! The encoding of values that a process knows by id.

use super::{Decoder, Encodable, Encoder};
use crate::{
    Attachment, Attachments, AttrSet, Attribute, Call, CallData, Const, ConstData, Facts,
    FactsData, GlobalId, Indices, InlineNode, Intern, MAX_NESTING, Metadata, Name, Node, NodeId,
    Signature, SignatureData, Target, TargetData, Type, TypeData,
};

/// Metadata can nest to any depth. A value that nests more deeply than this has no encoding.
const MAX_DEPTH: u32 = 2 * MAX_NESTING;

/// A value can hold another twice, so a few bytes could spell billions of parts. The decoder
/// refuses a new value with more parts than this.
const MAX_PARTS: u32 = 1 << 16;

macro_rules! interned {
    ($($id:ident: $encode:expr, $decode:expr;)*) => {
        /// The id of any value that a [`Context`](crate::Context) interns.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Interned {
            $($id($id),)*
        }

        $(impl Encodable for $id {
            #[inline]
            fn encode(&self, out: &mut Encoder) {
                let cx = out.cx;
                out.interned(Interned::$id(*self), |out| $encode(&cx[*self], out));
            }

            #[inline]
            fn decode(from: &mut Decoder) -> Option<Self> {
                match from.interned(|from| $decode(from).map(Interned::$id))? {
                    Interned::$id(id) => Some(id),
                    _ => None,
                }
            }
        })*
    };
}

interned! {
    Name: |text, out: &mut Encoder| out.text(text), |from: &mut Decoder| Some(from.cx.name(from.text()?));
    Type: TypeData::encode, decode_one::<TypeData>;
    Const: ConstData::encode, decode_one::<ConstData>;
    Signature: SignatureData::encode, decode_one::<SignatureData>;
    Call: CallData::encode, decode_one::<CallData>;
    InlineNode: Node::encode, decode_one::<Node>;
    Facts: FactsData::encode, decode_one::<FactsData>;
    AttrSet: encode_list, decode_list::<Attribute>;
    Indices: encode_list, decode_list::<u32>;
    Attachments: encode_list, decode_list::<Attachment>;
    // A target is decoded only by its number, so a body must have the target of an earlier one.
    Target: encode_target, |_| None;
}

fn decode_one<Data: Encodable + Intern>(from: &mut Decoder) -> Option<Data::Id> {
    Some(from.cx.intern(&Data::decode(from)?))
}

fn encode_list<T: Encodable>(items: &[T], out: &mut Encoder) {
    out.list(items);
}

fn decode_list<T: Encodable>(from: &mut Decoder) -> Option<<[T] as Intern>::Id>
where
    [T]: Intern,
{
    Some(from.cx.intern(Vec::<T>::decode(from)?.as_slice()))
}

/// The parsed triple and layout follow from their text.
fn encode_target(target: &TargetData, out: &mut Encoder) {
    let TargetData { triple_text, triple: _, layout_text, layout: _, typed_pointers, build } =
        *target;
    triple_text.encode(out);
    layout_text.encode(out);
    typed_pointers.encode(out);
    build.encode(out);
}

impl Encoder<'_> {
    #[inline]
    fn interned(&mut self, id: Interned, spell: impl FnOnce(&mut Self)) {
        if let Some(index) = self.seen.get_index_of(&id) {
            return self.number(index as u64 + 1);
        }
        self.is_encodable &= self.depth < MAX_DEPTH;
        if self.is_encodable {
            self.number(0);
            self.depth += 1;
            spell(self);
            self.depth -= 1;
            self.seen.insert(id);
        }
    }
}

/// How large a value is when it is written out. An inherited value counts as one part.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    depth: u32,
    parts: u32,
}

impl Decoder<'_> {
    #[inline]
    fn interned(&mut self, read: impl FnOnce(&mut Self) -> Option<Interned>) -> Option<Interned> {
        let (id, extent) = match usize::decode(self)?.checked_sub(1) {
            Some(index) => match self.inherited.get_index(index) {
                Some(&id) => (id, Extent { depth: 0, parts: 1 }),
                None => *self.seen.get(index - self.inherited.len())?,
            },
            None => self.spelled_out(read)?,
        };
        self.inner.depth = self.inner.depth.max(extent.depth);
        self.inner.parts = self.inner.parts.saturating_add(extent.parts);
        Some(id)
    }

    fn spelled_out(
        &mut self,
        read: impl FnOnce(&mut Self) -> Option<Interned>,
    ) -> Option<(Interned, Extent)> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let outer = std::mem::take(&mut self.inner);
        let id = read(self)?;
        let Extent { depth, parts } = std::mem::replace(&mut self.inner, outer);
        self.depth -= 1;
        (depth < MAX_DEPTH && parts < MAX_PARTS).then(|| {
            let known = (id, Extent { depth: depth + 1, parts: parts + 1 });
            self.seen.push(known);
            known
        })
    }
}

/// A symbol is written as its label. Only digests cover symbols, so none is decoded.
impl Encodable for GlobalId {
    fn encode(&self, out: &mut Encoder) {
        match out.module {
            Some(module) => module.globals[*self].label.encode(out),
            None => out.is_encodable = false,
        }
    }

    fn decode(_: &mut Decoder) -> Option<Self> {
        None
    }
}

/// A numbered node is written as its rank in order of first mention, and its content follows in
/// `Encoder::reached_nodes`. Only digests cover such nodes, so none is decoded.
impl Encodable for NodeId {
    fn encode(&self, out: &mut Encoder) {
        out.is_encodable &= out.module.is_some();
        let (rank, _) = out.nodes.insert_full(*self);
        rank.encode(out);
    }

    fn decode(_: &mut Decoder) -> Option<Self> {
        None
    }
}

impl Encoder<'_> {
    /// Writes the content of each numbered node that was mentioned, and of those that it mentions.
    /// Nodes form cycles and long chains, so this works through a queue.
    pub(super) fn reached_nodes(&mut self) {
        let Some(module) = self.module else { return };
        let mut rank = 0;
        while let Some(&id) = self.nodes.get_index(rank) {
            match module.nodes.get(self.cx, Metadata::Node(id)) {
                Some(node) => node.encode(self),
                None => self.is_encodable = false,
            }
            rank += 1;
        }
    }
}
