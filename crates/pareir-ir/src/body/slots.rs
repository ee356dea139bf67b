//! Hands out the slots of a body that is being read.

use rustc_hash::FxHashMap;

use crate::{
    Bindings, BodyBuilder, Const, ConstKind, Context, Facts, FactsData, FunctionType, GlobalId,
    GlobalSlot, Id, MdSlot, MdSlotData, Metadata, Module, Name, Shape, Shapes, SignatureData,
    Table, Type,
};

/// The module around a body: all of its symbols and metadata have been read.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub module: &'a Module,
    pub shapes: &'a Shapes,
    /// [`Module::all_facts`], if enough bodies are read to make them worth working out.
    pub facts: Option<&'a Table<GlobalId, Facts>>,
}

impl Surroundings<'_> {
    #[inline]
    pub fn facts_of(self, cx: &Context, id: GlobalId) -> Facts {
        self.facts.map_or_else(|| self.module.globals[id].facts(cx), |facts| facts[id])
    }
}

/// Gives symbols and metadata their slots, in order of first use.
pub struct Slots<'a> {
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
    pub fn new(cx: &'a Context, surroundings: Surroundings<'a>) -> Self {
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

    pub fn restart(&mut self, function: GlobalId, facts: Facts) {
        self.own = Some((function, facts));
        self.globals.clear();
        self.undeclared.clear();
        self.metadata.clear();
        self.global_slots.clear();
        self.metadata_slots.clear();
    }

    pub fn global(&mut self, id: GlobalId) -> Const {
        *self.globals.entry(id).or_insert_with(|| {
            let facts = match self.own {
                Some((own, facts)) if own == id => facts,
                _ => self.surroundings.facts_of(self.cx, id),
            };
            add_global(self.cx, &mut self.global_slots, Some(id), facts)
        })
    }

    /// An intrinsic that the module calls without declaring it.
    pub fn undeclared(&mut self, name: Name, function: &FunctionType, pointer: Type) -> Const {
        let signature = SignatureData::plain(self.cx, function.clone());
        *self.undeclared.entry((name, signature.ty)).or_insert_with(|| {
            let facts = FactsData::declaration(self.cx, name, self.cx.intern(&signature), pointer);
            add_global(self.cx, &mut self.global_slots, None, self.cx.intern(&facts))
        })
    }

    /// The content of a `position` is kept from passes.
    #[inline]
    pub fn metadata(&mut self, metadata: Metadata, position: bool) -> MdSlot {
        *self.metadata.entry((metadata, position)).or_insert_with(|| {
            let Surroundings { module, shapes, .. } = self.surroundings;
            let shape =
                if position { Shape::Opaque } else { shapes.of(self.cx, &module.nodes, metadata) };
            self.metadata_slots.push((metadata, shape));
            MdSlot::from_index(self.metadata_slots.len() - 1)
        })
    }

    /// Gives the body its half of each slot, and returns the other halves.
    pub fn bind(&self, body: &mut BodyBuilder) -> Bindings {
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
