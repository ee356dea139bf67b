//! Lets a function use symbols that it has not used so far.

use pareir_ir::{
    self as ir, Const, ConstKind, Facts, Global, GlobalId, GlobalKind, GlobalSlot, Id, Label, Name,
    SignatureData,
};
use rustc_hash::FxHashMap;

use super::change::Referent;
use super::{Attempt, Edits, NewParts, Operand, intrinsics};
use crate::query::{Input, Part};
use crate::view::{Module, Type};

/// The slots that edits add to a body.
#[derive(Default)]
pub(super) struct NewSlots<'f> {
    /// One for each, in order.
    pub(super) referents: Vec<Referent>,
    /// Has the old slots too, since passes take two slots for two symbols. Made when first needed.
    /// `None` where the only slot is that of an erased symbol, which had the label before.
    by_label: Option<FxHashMap<Label, Option<GlobalSlot>>>,
    /// What the module pass that makes these edits has added.
    pub(super) new_parts: Option<&'f NewParts>,
}

impl<'f> Edits<'f> {
    /// The address of the function `@name`, which the module will declare unless it has it. One of
    /// another type is a mistake.
    pub fn declare_function(&mut self, name: &str, ty: Type<'_>) -> Operand<'f> {
        self.declare(name, |module| function_declaration(module, name, ty))
    }

    /// The address of the variable `@name`, which the module will declare unless it has it. One of
    /// another type is a mistake.
    pub fn declare_variable(&mut self, name: &str, ty: Type<'_>) -> Operand<'f> {
        self.declare(name, |module| variable_declaration(module, name, ty))
    }

    /// The address of a new private constant that holds `text` and a NUL.
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Operand<'f> {
        let content = Operand::bytes(self.module, &[text.as_ref(), b"\0"].concat());
        self.add_local(".str", content, true)
    }

    /// The address of a new private constant. It gets a suffix if `name` is taken.
    pub fn add_constant(&mut self, name: &str, content: impl Into<Operand<'f>>) -> Operand<'f> {
        self.add_local(name, content.into(), true)
    }

    /// The address of a new internal variable, such as a counter. It gets a suffix if `name` is taken.
    pub fn add_variable(&mut self, name: &str, initializer: impl Into<Operand<'f>>) -> Operand<'f> {
        self.add_local(name, initializer.into(), false)
    }

    fn declare(
        &mut self,
        name: &str,
        make: impl FnOnce(Module<'f>) -> Attempt<Global>,
    ) -> Operand<'f> {
        let made = self.attempt(format_args!("declare `@{name}`"), None, |edits| {
            let module = edits.module;
            let cx = edits.cx();
            let wanted = make(module)?;
            let existing = module.find(wanted.label).map(|id| module.world.global(id));
            let slot = match existing {
                Some(existing) => edits.slot_for(existing, Referent::Symbol(wanted.label)),
                None => {
                    intrinsics::check_new(cx, &wanted)?;
                    edits.slot_for(&wanted, Referent::Declaration(wanted.label))
                }
            };
            check_same_type(cx, edits.editor().global_slots()[slot], &wanted)?;
            Ok(ir::Value::Const(edits.address_in(slot)))
        });
        self.result(made)
    }

    fn add_local(
        &mut self,
        name: &str,
        initializer: Operand<'_>,
        is_constant: bool,
    ) -> Operand<'f> {
        let made = self.attempt(format_args!("add `@{name}`"), None, |edits| {
            let cx = edits.cx();
            let stem = own_name(edits.module, name)?;
            let initializer = edits.id_of(initializer)?.as_const();
            let initializer = initializer.ok_or("the initializer is no constant")?;
            let slots = edits.editor().global_slots();
            check_initializer(cx, initializer, |kind| match *kind {
                ConstKind::Slot(slot) => cx[slots[slot]].intrinsic().is_some(),
                _ => false,
            })?;
            let target = edits.original.target;
            let variable = local_variable(cx, target, Label::Name(stem), initializer, is_constant);
            let referent = Referent::Local { stem, initializer, is_constant };
            let slot = edits.push_slot(variable.facts(cx), referent);
            Ok(ir::Value::Const(edits.address_in(slot)))
        });
        self.result(made)
    }

    /// `constant` with slots of this body in place of the module's symbols.
    #[inline]
    pub(super) fn with_slots(&mut self, constant: Const) -> Const {
        let module = self.module;
        module.cx().map_constant(constant, &mut |part| {
            let ConstKind::Global(id) = part.kind else { return None };
            let global = self.global(id);
            let slot = self.slot_for(global, Referent::Symbol(global.label));
            Some(self.address_in(slot))
        })
    }

    fn global(&self, id: GlobalId) -> &'f Global {
        let new = self.slots.new_parts.and_then(|parts| parts.find(self.module, id));
        new.unwrap_or_else(|| {
            let old = self.module.world.global(id);
            self.module.read(Input::Of(old.label, Part::Symbol));
            old
        })
    }

    fn slot_for(&mut self, symbol: &Global, referent: Referent) -> GlobalSlot {
        let facts = symbol.facts(self.cx());
        let known = self.slots_by_label().get(&symbol.label).copied();
        let is_new = |slot: GlobalSlot| slot.index() >= self.original.global_slots().len();
        let is_in_old_slot = known.is_some_and(|slot| !slot.is_some_and(is_new));
        if is_in_old_slot || self.cx()[facts].name.is_none() {
            self.function.iter().for_each(|function| function.read(Part::Slots));
        }
        known.flatten().unwrap_or_else(|| {
            let slot = self.push_slot(facts, referent);
            self.slots_by_label().insert(symbol.label, Some(slot));
            slot
        })
    }

    fn slots_by_label(&mut self) -> &mut FxHashMap<Label, Option<GlobalSlot>> {
        let world = self.module.world;
        let function = self.function;
        self.slots.by_label.get_or_insert_with(|| {
            let mut slots = FxHashMap::default();
            for (slot, &facts) in self.original.global_slots().iter() {
                let bound = function.and_then(|function| function.bindings.global(slot));
                let name = world.cx()[facts].name.map(Label::Name);
                let Some(label) = name.or(bound.map(|id| world.global(id).label)) else { continue };
                let is_erased = bound.is_some_and(|id| world.module().erased.contains(&id));
                // Of two slots for one symbol, only the first is in use.
                let first: &mut Option<GlobalSlot> = slots.entry(label).or_default();
                *first = first.or((!is_erased).then_some(slot));
            }
            slots
        })
    }

    fn push_slot(&mut self, facts: Facts, referent: Referent) -> GlobalSlot {
        self.slots.referents.push(referent);
        self.editor().add_slot(facts);
        GlobalSlot::from_index(self.editor().global_slots().len() - 1)
    }

    fn address_in(&mut self, slot: GlobalSlot) -> Const {
        let cx = self.cx();
        cx.constant(cx[self.editor().global_slots()[slot]].pointer_type, ConstKind::Slot(slot))
    }
}

/// `name` as that of a symbol.
fn symbol_name(module: Module<'_>, name: &str) -> Attempt<Name> {
    if name.is_empty() || name.contains('\0') {
        return Err("a name cannot be empty or hold a NUL".into());
    }
    Ok(module.cx().name(name))
}

/// `name` as that of a symbol which is no intrinsic.
pub(super) fn own_name(module: Module<'_>, name: &str) -> Attempt<Name> {
    if name.starts_with("llvm.") {
        return Err("names that start with `llvm.` are LLVM's".into());
    }
    symbol_name(module, name)
}

pub(super) fn function_declaration(
    module: Module<'_>,
    name: &str,
    ty: Type<'_>,
) -> Attempt<Global> {
    let cx = module.cx();
    let function = ty.id_in(module).and_then(|ty| cx.function_type(ty));
    let function = function.ok_or_else(|| format!("`{ty}` is not the type of a function"))?;
    let signature = cx.intern(&SignatureData::plain(cx, function.clone()));
    let target = &cx[module.world.module().target];
    let pointer = target.pointer_to(cx, cx[signature].ty, target.layout.program_space);
    let kind = GlobalKind::Function(ir::Function::declaration(signature));
    Ok(Global::new(Label::Name(symbol_name(module, name)?), cx[signature].ty, pointer, kind))
}

pub(super) fn variable_declaration(
    module: Module<'_>,
    name: &str,
    ty: Type<'_>,
) -> Attempt<Global> {
    let cx = module.cx();
    let target = module.world.module().target;
    let sized = ty.id_in(module).filter(|&id| has_fixed_size(cx, id));
    let sized = sized.ok_or_else(|| format!("`{ty}` has no fixed size"))?;
    Ok(variable(cx, target, Label::Name(own_name(module, name)?), sized))
}

fn has_fixed_size(cx: &ir::Context, ty: ir::Type) -> bool {
    let is_scalable = |ty| matches!(cx[ty], ir::TypeData::Vector { scalable: true, .. });
    let is_fixed = match (cx.struct_fields(ty), &cx[ty]) {
        (Some((fields, _)), _) => fields.iter().all(|&field| has_fixed_size(cx, field)),
        (None, &ir::TypeData::Array { element, .. }) => has_fixed_size(cx, element),
        _ => !is_scalable(ty),
    };
    is_fixed && cx.is_sized(ty)
}

/// A declaration.
fn variable(cx: &ir::Context, target: ir::Target, label: Label, ty: ir::Type) -> Global {
    let pointer = cx[target].pointer_to(cx, ty, cx[target].layout.globals_space);
    Global::new(label, ty, pointer, GlobalKind::Variable(ir::Variable::plain(None)))
}

pub(super) fn local_variable(
    cx: &ir::Context,
    target: ir::Target,
    label: Label,
    initializer: Const,
    is_constant: bool,
) -> Global {
    let ty = cx[initializer].ty;
    let mut global = variable(cx, target, label, ty);
    global.make_local(if is_constant { ir::Linkage::Private } else { ir::Linkage::Internal });
    global.unnamed_addr = is_constant.then_some(ir::UnnamedAddr::Global);
    // Without one, the back end aligns long strings for vector loads.
    global.align = target.layout_of(cx, ty).map(|layout| layout.align);
    if let GlobalKind::Variable(variable) = &mut global.kind {
        variable.constant = is_constant;
        variable.initializer = Some(initializer);
    }
    global
}

pub(super) fn check_initializer(
    cx: &ir::Context,
    initializer: Const,
    is_intrinsic: impl Fn(&ConstKind) -> bool,
) -> Attempt {
    let mut has_no_address = false;
    cx.walk_constant(initializer, &mut |part| {
        has_no_address |= matches!(part.kind, ConstKind::InlineAsm(_)) || is_intrinsic(&part.kind);
    });
    if has_no_address {
        return Err("intrinsics and inline assembly have no address".into());
    }
    if !has_fixed_size(cx, cx[initializer].ty) {
        return Err("the initializer has no fixed size".into());
    }
    Ok(())
}

/// Checks that the symbol with the facts `found` can stand for the declaration `wanted`.
pub(super) fn check_same_type(cx: &ir::Context, found: Facts, wanted: &Global) -> Attempt {
    if cx[found].value_type == wanted.value_type {
        return Ok(());
    }
    Err(format!("it already has the type `{}`", pareir_text::type_text(cx, cx[found].value_type)))
}
