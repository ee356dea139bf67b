//! Moves loads up through a phi or a select of pointers.
//!
//! ```llvm
//! %p = select i1 %c, ptr %a, ptr %b      %0 = load i32, ptr %a
//! %v = load i32, ptr %p              =>  %1 = load i32, ptr %b
//!                                        %v = select i1 %c, i32 %0, i32 %1
//! ```

use pareir_ir::{
    Access, Align, AttrKind, Block, Body, Context, Editor, FactsKind, Inst, InstData, Intrinsic,
    Linkage, Op, Position, Type, Use, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The sanitizers that object to loading a dead or shared object.
const SANITIZERS: [AttrKind; 4] = [
    AttrKind::SanitizeAddress,
    AttrKind::SanitizeHwAddress,
    AttrKind::SanitizeMemTag,
    AttrKind::SanitizeThread,
];

/// Why the loads through a pointer stay where they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    NotOnlyLoaded,
    MixedTypes,
    MayBeWritten,
    NoRoomOnEdge,
    MayTrap,
    Sanitized,
}

impl Obstacle {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::NotOnlyLoaded => "a phi or select of the address is not just loaded from",
            Self::MixedTypes => "a phi of the address is loaded as several types",
            Self::MayBeWritten => "memory may change between a phi of the address and its load",
            Self::NoRoomOnEdge => "an edge into a phi of the address has no place for a load",
            Self::MayTrap => "a phi or select also has a pointer that may not be safe to load",
            Self::Sanitized => "a sanitizer would report a load that the program does not make",
        }
    }
}

/// Judges the pointer phis and selects of one body.
pub(crate) struct Speculator<'a> {
    cx: &'a Context,
    body: &'a Body,
    /// The first instruction of a block that may write memory or fail to go on.
    first_effects: FxHashMap<Block, Inst>,
}

/// A legal move of all the loads through one pointer.
pub(crate) struct Speculation {
    pointer: Inst,
    loads: SmallVec<[Inst; 2]>,
    /// The alignments of the new loads: one for each edge of a phi, or two for each load through a
    /// select.
    aligns: SmallVec<[Option<Align>; 4]>,
}

impl<'a> Speculator<'a> {
    pub(crate) fn new(cx: &'a Context, body: &'a Body) -> Self {
        Self { cx, body, first_effects: FxHashMap::default() }
    }

    /// `pointer` is a phi or a select, and `uses` are all of its uses. `safe_align(address, ty)`
    /// gives the alignment of an address in the caller's allocations from which a `ty` can always
    /// be loaded. Whole allocations, variables and `dereferenceable` parameters are known anyway.
    pub(crate) fn check(
        &mut self,
        pointer: Inst,
        uses: impl IntoIterator<Item = Use>,
        safe_align: impl Fn(Value, Type) -> Option<Align>,
    ) -> Result<Speculation, Obstacle> {
        let body = self.body;
        let mut loads = SmallVec::new();
        for Use { user, .. } in uses {
            match body.inst(user).op {
                Op::Load(access) if access.is_simple() => loads.push(user),
                Op::Debug(_) => {}
                _ => return Err(Obstacle::NotOnlyLoaded),
            }
        }
        let mut aligns = SmallVec::new();
        if body.inst(pointer).op == Op::Select {
            for &load in &loads {
                for &arm in &body.operands(pointer)[1..] {
                    aligns.push(self.early_align(arm, load, &safe_align)?);
                }
            }
        } else if let Some(&first) = loads.first() {
            self.check_loads_of_phi(pointer, &loads)?;
            for (address, from) in body.incoming(pointer) {
                let branch = body.terminator(from);
                // Any other terminator may write, define the address or leave no room before it.
                if !matches!(body.inst(branch).op, Op::Br | Op::Switch | Op::IndirectBr) {
                    return Err(Obstacle::NoRoomOnEdge);
                }
                aligns.push(match body.operands(branch) {
                    [Value::Block(_)] => self.access(first).align,
                    _ => self.early_align(address, first, &safe_align)?,
                });
            }
        }
        Ok(Speculation { pointer, loads, aligns })
    }

    fn check_loads_of_phi(&mut self, phi: Inst, loads: &[Inst]) -> Result<(), Obstacle> {
        let cx = self.cx;
        let body = self.body;
        let block = body.block_of(phi);
        let first_effect = *self.first_effects.entry(block).or_insert_with(|| {
            let mut insts = body.insts(block);
            insts.find(|&inst| has_effect(cx, body, inst)).unwrap_or(body.terminator(block))
        });
        if loads.iter().any(|&load| body.block_of(load) != block || load > first_effect) {
            return Err(Obstacle::MayBeWritten);
        }
        if loads.iter().all(|&load| body.inst(load).ty == body.inst(loads[0]).ty) {
            Ok(())
        } else {
            Err(Obstacle::MixedTypes)
        }
    }

    /// The alignment for a copy of `load` that reads `address` even where the program would not.
    fn early_align(
        &self,
        address: Value,
        load: Inst,
        safe_align: impl Fn(Value, Type) -> Option<Align>,
    ) -> Result<Option<Align>, Obstacle> {
        let attributes = self.body.signature(self.cx).function;
        if SANITIZERS.iter().any(|&sanitizer| attributes.has(self.cx, sanitizer)) {
            return Err(Obstacle::Sanitized);
        }
        let ty = self.body.inst(load).ty;
        let known = safe_align(address, ty).or_else(|| self.align_of_object(address, ty));
        let known = known.ok_or(Obstacle::MayTrap)?;
        let abi = || Some(self.body.target.layout_of(self.cx, ty)?.align);
        let claimed = self.access(load).align;
        Ok(if claimed.or_else(abi).is_some_and(|align| align <= known) {
            claimed
        } else {
            Some(known)
        })
    }

    /// The alignment of `address`, if it is the start of an object that holds a `ty`.
    fn align_of_object(&self, address: Value, ty: Type) -> Option<Align> {
        let cx = self.cx;
        let body = self.body;
        let sizes = pareir_analysis::Sizes::new(cx, body.target);
        let holds = |object| {
            object == ty
                || sizes.size_of(ty).is_some_and(|size| Some(size) <= sizes.size_of(object))
        };
        let align = match address {
            Value::Inst(inst) => match body.inst(inst).op {
                Op::Alloca(alloca) if body.operands(inst).is_empty() && holds(alloca.ty) => {
                    alloca.align
                }
                _ => return None,
            },
            Value::Param(index) => {
                let attributes = body.signature(cx).params[index as usize];
                let bytes = attributes.int(cx, AttrKind::Dereferenceable)?;
                let may_be_read = !attributes.has(cx, AttrKind::ReadNone);
                (may_be_read && sizes.size_of(ty)? <= bytes).then_some(())?;
                attributes.int(cx, AttrKind::Align).and_then(Align::new)
            }
            _ => {
                let facts = &cx[body.global_slots()[body.symbol(cx, address)?]];
                let is_variable = matches!(facts.kind, FactsKind::Variable { .. });
                (is_variable && facts.linkage != Linkage::ExternWeak && holds(facts.value_type))
                    .then_some(facts.align)?
            }
        };
        Some(align.unwrap_or(Align::ONE))
    }

    fn access(&self, load: Inst) -> Access {
        match self.body.inst(load).op {
            Op::Load(access) => access,
            _ => unreachable!("only loads are collected"),
        }
    }
}

fn has_effect(cx: &Context, body: &Body, inst: Inst) -> bool {
    match body.inst(inst).op {
        Op::Load(access) => !access.is_simple(),
        Op::Call(_) => body.intrinsic(cx, inst) != Some(Intrinsic::StructuredGep),
        Op::Store(_) | Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::VaArg => true,
        op => op.is_pad(),
    }
}

impl Speculation {
    /// Replaces the loads and erases the pointer. Any number of speculations of one body can be
    /// applied to one editor. The new loads carry no metadata, as they may read other memory.
    pub(crate) fn apply(&self, editor: &mut Editor) {
        if editor.inst(self.pointer).op == Op::Select {
            for (&load, aligns) in self.loads.iter().zip(self.aligns.chunks(2)) {
                let at = Position::Before(load);
                let mut operands: [Value; 3] =
                    editor.operands(self.pointer).try_into().expect("a select has three operands");
                for (arm, &align) in operands[1..].iter_mut().zip(aligns) {
                    *arm = copy_load(editor, at, load, *arm, align);
                }
                self.replace(editor, &[load], at, &operands);
            }
        } else if let Some(&first) = self.loads.first() {
            let mut operands = editor.operands(self.pointer).to_vec();
            // Repeated edges must bring the same value.
            let mut loaded = FxHashMap::default();
            for (edge, &align) in operands.chunks_exact_mut(2).zip(&self.aligns) {
                let from = edge[1].as_block().expect("a phi pairs values with blocks");
                let at = Position::Before(editor.terminator(from).expect("a block has an end"));
                edge[0] = *(loaded.entry(from))
                    .or_insert_with(|| copy_load(editor, at, first, edge[0], align));
            }
            self.replace(editor, &self.loads, Position::Before(self.pointer), &operands);
        }
        editor.erase(self.pointer);
    }

    /// Replaces `loads` with a phi or select, like the pointer, of loaded values.
    fn replace(&self, editor: &mut Editor, loads: &[Inst], at: Position, operands: &[Value]) {
        let mut data = *editor.inst(self.pointer);
        let load = editor.inst(loads[0]);
        data.ty = load.ty;
        data.name = load.name;
        let choice = Value::Inst(editor.insert(at, data, operands));
        for &load in loads {
            editor.replace_all_uses(Value::Inst(load), choice);
            editor.erase(load);
        }
    }
}

fn copy_load(
    editor: &mut Editor,
    at: Position,
    load: Inst,
    address: Value,
    align: Option<Align>,
) -> Value {
    let InstData { ty, location, .. } = *editor.inst(load);
    let copy = InstData::new(Op::Load(Access { align, ..Access::default() }), ty);
    let location = location.filter(|_| at == Position::Before(load));
    Value::Inst(editor.insert(at, copy.with_location(location), &[address]))
}
