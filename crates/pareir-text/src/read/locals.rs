//! The names and slots of the body that is being read.

use std::hash::BuildHasher;

use hashbrown::hash_table::{Entry, HashTable};
use pareir_ir::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::body::Surroundings;

#[derive(Default)]
pub(super) struct Locals {
    named: HashTable<Named>,
    /// In rising order. Unless the text skips numbers, each is at its own position.
    numbered: Vec<(u32, Value)>,
}

/// The spelling stays in the body. The hash is kept, so that growing the table reads no names.
struct Named {
    hash: u32,
    name: LocalName,
    value: Value,
}

fn hash_of(name: &[u8]) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

/// The table uses both the highest and the lowest bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Locals {
    pub(super) fn clear(&mut self) {
        self.named.clear();
        self.numbered.clear();
    }

    #[inline]
    pub(super) fn by_name(&self, code: &Code, name: &[u8]) -> Option<Value> {
        Some(self.named.find(spread(hash_of(name)), |it| code.name(it.name) == name)?.value)
    }

    #[inline]
    pub(super) fn by_number(&self, number: u32) -> Option<Value> {
        match self.numbered.get(number as usize) {
            Some(&(found, value)) if found == number => Some(value),
            _ if number >= self.next_number() => None,
            _ => {
                let position = self.numbered.binary_search_by_key(&number, |&(number, _)| number);
                Some(self.numbered[position.ok()?].1)
            }
        }
    }

    #[inline]
    pub(super) fn next_number(&self) -> u32 {
        self.numbered.last().map_or(0, |&(last, _)| last.saturating_add(1))
    }

    /// Says whether the name was free.
    #[inline]
    pub(super) fn define_name(&mut self, code: &Code, name: LocalName, value: Value) -> bool {
        let (spelling, hash) = (code.name(name), hash_of(code.name(name)));
        let is_same = |it: &Named| it.hash == hash && code.name(it.name) == spelling;
        let Entry::Vacant(free) = self.named.entry(spread(hash), is_same, |it| spread(it.hash))
        else {
            return false;
        };
        free.insert(Named { hash, name, value });
        true
    }

    #[inline]
    pub(super) fn define_number(&mut self, number: u32, value: Value) {
        self.numbered.push((number, value));
    }
}

/// Gives symbols and metadata their slots, in order of first use.
pub(super) struct Slots<'a> {
    cx: &'a Context,
    surroundings: Surroundings<'a>,
    /// The function itself, whose facts may be newer than the module's.
    own: Option<(GlobalId, Facts)>,
    globals: FxHashMap<GlobalId, Const>,
    undeclared: FxHashMap<(Name, Type), Const>,
    metadata: FxHashMap<(Metadata, bool), MdSlot>,
    global_slots: Vec<(Option<GlobalId>, Facts)>,
    metadata_slots: Vec<(Metadata, Shape)>,
}

impl<'a> Slots<'a> {
    pub(super) fn new(cx: &'a Context, surroundings: Surroundings<'a>) -> Self {
        Self {
            cx,
            surroundings,
            own: None,
            globals: FxHashMap::default(),
            undeclared: FxHashMap::default(),
            metadata: FxHashMap::default(),
            global_slots: Vec::new(),
            metadata_slots: Vec::new(),
        }
    }

    pub(super) fn restart(&mut self, function: GlobalId, facts: Facts) {
        self.own = Some((function, facts));
        self.globals.clear();
        self.undeclared.clear();
        self.metadata.clear();
        self.global_slots.clear();
        self.metadata_slots.clear();
    }

    pub(super) fn global(&mut self, id: GlobalId) -> Const {
        *self.globals.entry(id).or_insert_with(|| {
            let facts = match self.own {
                Some((own, facts)) if own == id => facts,
                _ => self.surroundings.module.globals[id].facts(self.cx),
            };
            add_global(self.cx, &mut self.global_slots, Some(id), facts)
        })
    }

    /// An intrinsic that the module calls without declaring it.
    pub(super) fn undeclared(
        &mut self,
        name: Name,
        function: &FunctionType,
        pointer: Type,
    ) -> Const {
        let signature = SignatureData::plain(self.cx, function.clone());
        *self.undeclared.entry((name, signature.ty)).or_insert_with(|| {
            let facts = FactsData::declaration(self.cx, name, self.cx.intern(&signature), pointer);
            add_global(self.cx, &mut self.global_slots, None, self.cx.intern(&facts))
        })
    }

    /// The content of a `position` is kept from passes.
    #[inline]
    pub(super) fn metadata(&mut self, metadata: Metadata, position: bool) -> MdSlot {
        *self.metadata.entry((metadata, position)).or_insert_with(|| {
            let Surroundings { module, shapes } = self.surroundings;
            let shape =
                if position { Shape::Opaque } else { shapes.of(self.cx, &module.nodes, metadata) };
            self.metadata_slots.push((metadata, shape));
            MdSlot::from_index(self.metadata_slots.len() - 1)
        })
    }

    /// Gives the body its half of each slot, and returns the other halves.
    pub(super) fn bind(&self, body: &mut BodyBuilder) -> Bindings {
        for &(_, facts) in &self.global_slots {
            body.push_global(facts);
        }
        for &(_, shape) in &self.metadata_slots {
            body.push_metadata(MdSlotData::Bound(shape));
        }
        Bindings {
            globals: self.global_slots.iter().map(|&(id, _)| id).collect(),
            metadata: self.metadata_slots.iter().map(|&(metadata, _)| metadata).collect(),
            use_list_orders: Vec::new(),
        }
    }
}

fn add_global(
    cx: &Context,
    slots: &mut Vec<(Option<GlobalId>, Facts)>,
    id: Option<GlobalId>,
    facts: Facts,
) -> Const {
    slots.push((id, facts));
    cx.constant(cx[facts].pointer_type, ConstKind::Slot(GlobalSlot::from_index(slots.len() - 1)))
}
