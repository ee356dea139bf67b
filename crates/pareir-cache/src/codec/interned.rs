//! Values that a run knows by id.

use std::sync::{LazyLock, Mutex, PoisonError};

use pareir_ir::{
    Attachment, Attachments, AttrSet, Attribute, Call, CallData, Const, ConstData, Facts,
    FactsData, Indices, InlineNode, Intern, Name, Node, Signature, SignatureData, Target,
    TargetData, Type, TypeData,
};
use rustc_hash::FxHashSet;

use super::{Decoder, Encoder, MAX_DEPTH, MAX_PARTS, Stored};

macro_rules! interned {
    ($($id:ident: $put:expr, $get:expr;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub(super) enum Interned {
            $($id($id),)*
        }

        $(impl Stored for $id {
            #[inline]
            fn put(&self, out: &mut Encoder) {
                let cx = out.cx;
                out.interned(Interned::$id(*self), |out| $put(&cx[*self], out));
            }

            #[inline]
            fn get(from: &mut Decoder) -> Option<Self> {
                match from.interned(|from| $get(from).map(Interned::$id))? {
                    Interned::$id(id) => Some(id),
                    _ => None,
                }
            }
        })*
    };
}

interned! {
    Name: |it, out: &mut Encoder| out.text(it), |from: &mut Decoder| Some(from.cx.name(from.text()?));
    Type: TypeData::put, get_one::<TypeData>;
    Const: ConstData::put, get_one::<ConstData>;
    Signature: SignatureData::put, get_one::<SignatureData>;
    Call: CallData::put, get_one::<CallData>;
    InlineNode: Node::put, get_one::<Node>;
    Facts: FactsData::put, get_one::<FactsData>;
    AttrSet: put_list, get_list::<Attribute>;
    Indices: put_list, get_list::<u32>;
    Attachments: put_list, get_list::<Attachment>;
    // Only read by number, so a result with another target than its input's is a miss.
    Target: put_target, |_| None;
}

fn get_one<Data: Stored + Intern>(from: &mut Decoder) -> Option<Data::Id> {
    Some(from.cx.intern(&Data::get(from)?))
}

fn put_list<T: Stored>(items: &[T], out: &mut Encoder) {
    out.list(items);
}

fn get_list<T: Stored>(from: &mut Decoder) -> Option<<[T] as Intern>::Id>
where
    [T]: Intern,
{
    Some(from.cx.intern(Vec::<T>::get(from)?.as_slice()))
}

/// The parsed triple and layout follow from their text.
fn put_target(target: &TargetData, out: &mut Encoder) {
    let TargetData { triple_text, triple: _, layout_text, layout: _, typed_pointers, build } =
        *target;
    ((triple_text, layout_text), (typed_pointers, build)).put(out);
}

impl Encoder<'_> {
    #[inline]
    fn interned(&mut self, id: Interned, spell: impl FnOnce(&mut Self)) {
        if let Some(index) = self.seen.get_index_of(&id) {
            return self.number(index as u64 + 1);
        }
        self.is_storable &= self.depth < MAX_DEPTH;
        if self.is_storable {
            self.number(0);
            self.depth += 1;
            spell(self);
            self.depth -= 1;
            self.seen.insert(id);
        }
    }
}

/// How large a value is when it is written out. One that the input has counts as one part.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    depth: u32,
    parts: u32,
}

impl Decoder<'_> {
    #[inline]
    fn interned(&mut self, read: impl FnOnce(&mut Self) -> Option<Interned>) -> Option<Interned> {
        let (id, extent) = match usize::get(self)?.checked_sub(1) {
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
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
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

/// The words of remarks, of which the passes have few.
impl Stored for &'static str {
    fn put(&self, out: &mut Encoder) {
        out.cx.name(self).put(out);
    }

    fn get(from: &mut Decoder) -> Option<Self> {
        static KNOWN: LazyLock<Mutex<FxHashSet<&str>>> = LazyLock::new(Mutex::default);
        let text = from.cx.text(Name::get(from)?);
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains(&*text) {
            known.insert(text.to_string().leak());
        }
        known.get(&*text).copied()
    }
}
