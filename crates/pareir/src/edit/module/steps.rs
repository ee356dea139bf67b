//! Carries out what a module pass has asked for, and checks what the verifier does not.

use std::sync::Arc;

use pareir_ir::{
    AttrKind, Attribute, Bindings, Const, Context, Definition, DllStorage, Global, GlobalId,
    GlobalKind, Id, Label, Linkage, Module, ModuleEditor, Name, ObjectFormat, SignatureData,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ModuleChange;
use super::comdats::Comdats;
use crate::edit::install::locate_calls;
use crate::edit::{Attempt, install};

/// Every version of LLVM knows these, and they suit any function.
const PLAIN_ATTRIBUTES: [AttrKind; 10] = {
    use AttrKind::*;
    [AlwaysInline, NoInline, InlineHint, Cold, Hot, MinSize, OptSize, NoReturn, NoUnwind, NoRecurse]
};

/// A change to one symbol.
pub(super) enum Step {
    Initializer(Const),
    Linkage(Linkage),
    Section(Name),
    Attribute(AttrKind, bool),
    Rename(Name),
    Replace(GlobalId),
    Erase,
}

impl Step {
    pub(super) fn attribute(name: &str, is_set: bool) -> Attempt<Self> {
        let kind = PLAIN_ATTRIBUTES.into_iter().find(|kind| kind.keyword() == name);
        Ok(Self::Attribute(kind.ok_or_else(|| format!("`{name}` cannot be set"))?, is_set))
    }
}

impl ModuleChange {
    /// The labels of the symbols that it changes or adds, with repeats.
    pub(crate) fn labels(&self, module: &Module) -> Vec<Label> {
        let edited = self.functions.iter().filter(|(_, change)| change.body.is_some());
        let ids = edited.map(|&(id, _)| id).chain(self.steps.iter().map(|&(id, _)| id));
        let old = ids.filter(|id| id.index() < module.globals.len());
        old.map(|id| &module.globals[id])
            .chain(&self.new_symbols)
            .map(|symbol| symbol.label)
            .collect()
    }

    /// Adds the new symbols and the new bodies. The error is a function, and a mistake in it.
    pub(crate) fn add_code(
        &self,
        cx: &Context,
        module: &mut ModuleEditor<'_>,
    ) -> Result<(), (GlobalId, String)> {
        module.forget_use_list_orders();
        module.forget_records_of_symbols();
        for symbol in &self.new_symbols {
            module.add_symbol(symbol.clone());
        }
        for (id, body) in &self.defined {
            let symbol = module.symbol_to_change(*id);
            make_definable(symbol);
            let function = symbol.function_mut().expect("only a function gets a body");
            let body = Arc::new(body.clone());
            let bindings = Arc::new(Bindings::default());
            function.definition = Some(Definition { body, bindings });
            function.is_declaration = false;
        }
        let changes = self.functions.iter().filter(|(_, change)| change.body.is_some());
        install(cx, module, &Vec::from_iter(changes.map(|(id, change)| (*id, change))))
    }

    /// The error is a symbol, and the mistake that was made with it.
    pub(crate) fn change_symbols(
        &self,
        cx: &Context,
        module: &mut ModuleEditor<'_>,
    ) -> Result<(), (GlobalId, String)> {
        let mut labels = module.labels();
        let mut comdats = Comdats::new(module);
        let pinned = named_outside_code(cx, module);
        let mut replacements = FxHashMap::default();
        let mut erased = Vec::new();
        for &(id, ref step) in &self.steps {
            let outcome = match *step {
                _ if module.globals[id].label.text(cx).starts_with("llvm.") => {
                    Err("it is LLVM's own".into())
                }
                Step::Initializer(content) => {
                    set_initializer(cx, module.symbol_to_change(id), content)
                }
                Step::Linkage(linkage) => set_linkage(module.symbol_to_change(id), linkage)
                    .and_then(|()| comdats.follow_linkage(module, id)),
                Step::Section(name) => set_section(cx, module, id, name),
                Step::Attribute(kind, is_set) => {
                    set_attribute(cx, module.symbol_to_change(id), kind, is_set)
                }
                Step::Rename(name) => comdats
                    .follow_name(module, id, name)
                    .and_then(|()| rename(module, &mut labels, id, Label::Name(name))),
                Step::Replace(new) => {
                    replacements.insert(id, new);
                    check_replacement(cx, module, id, new, pinned.contains(&id))
                }
                Step::Erase => {
                    free_label(&mut labels, module.globals[id].label, id);
                    erased.push(id);
                    Ok(())
                }
            };
            outcome.map_err(|cause| (id, format!("cannot change it: {cause}")))?;
        }

        replacements.retain(|old, new| old != new);
        let chained = self
            .steps
            .iter()
            .find(|(id, _)| replacements.get(id).is_some_and(|new| replacements.contains_key(new)));
        if let Some(&(id, _)) = chained {
            return Err((id, "its replacement is replaced too".into()));
        }
        module.refresh_facts();
        module.replace_symbols(&replacements);
        let new_symbols = FxHashSet::from_iter(replacements.into_values().map(Some));
        let users = module.definitions().filter(|(_, definition)| {
            definition.bindings.globals.values().iter().any(|symbol| new_symbols.contains(symbol))
        });
        for user in Vec::from_iter(users.map(|(id, _)| id)) {
            locate_calls(cx, module, user);
        }
        comdats.check_erasure(module, &erased)?;
        module.erase_symbols(&erased);
        if self.steps.iter().any(|(_, step)| matches!(step, Step::Rename(_))) {
            module.renumber_unnamed_symbols();
        }
        Ok(())
    }
}

/// Drops what only a declaration can have.
fn make_definable(symbol: &mut Global) {
    symbol.linkage = Linkage::External;
    symbol.attachments = Box::default();
    symbol.dll_storage = symbol.dll_storage.filter(|&storage| storage != DllStorage::Import);
}

fn set_initializer(cx: &Context, symbol: &mut Global, content: Const) -> Attempt {
    if !matches!(symbol.kind, GlobalKind::Variable(_)) || symbol.value_type != cx[content].ty {
        return Err("it is no variable of the initializer's type".into());
    }
    if symbol.linkage == Linkage::Common {
        return Err("a `common` variable starts as zero".into());
    }
    if !symbol.is_definition() {
        make_definable(symbol);
    }
    if let GlobalKind::Variable(variable) = &mut symbol.kind {
        variable.initializer = Some(content);
    }
    Ok(())
}

fn set_linkage(symbol: &mut Global, linkage: Linkage) -> Attempt {
    use Linkage::*;
    let is_alias = matches!(symbol.kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_));
    let is_allowed = match linkage {
        External | Internal | Private | WeakOdr | LinkOnceOdr => true,
        // Another alias may name this one, and cannot if the linker can replace it.
        Weak | LinkOnce => !is_alias,
        AvailableExternally | Common | Appending | ExternWeak => false,
    };
    if !is_allowed || !symbol.is_definition() {
        return Err(format!("it is only declared, or cannot be `{}`", linkage.keyword()));
    }
    if linkage.is_local() {
        symbol.make_local(linkage);
    } else {
        symbol.dso_local &= !symbol.linkage.is_local();
        symbol.linkage = linkage;
    }
    Ok(())
}

fn set_section(cx: &Context, module: &mut ModuleEditor<'_>, id: GlobalId, name: Name) -> Attempt {
    let parts = Vec::from_iter(cx[name].split(|&byte| byte == b',').take(2));
    let fits_mach_o = parts.len() == 2 && parts.iter().all(|part| (1..=16).contains(&part.len()));
    if cx[module.target].triple.object_format == ObjectFormat::MachO && !fits_mach_o {
        return Err("Mach-O needs `segment,section`, each of up to 16 bytes".into());
    }
    let symbol = module.symbol_to_change(id);
    if matches!(symbol.kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_)) {
        return Err("an alias has no section".into());
    }
    symbol.section = (!cx[name].is_empty()).then_some(name);
    Ok(())
}

fn set_attribute(cx: &Context, symbol: &mut Global, kind: AttrKind, is_set: bool) -> Attempt {
    use AttrKind::*;
    let function = symbol.function_mut().ok_or("it is no function")?;
    let old = &cx[function.signature];
    let set = match is_set {
        true => old.function.with_flag(cx, kind),
        false => old.function.filtered(cx, |attribute| **attribute != Attribute::flag(kind)),
    };
    let has = |kind| set.has(cx, kind);
    let is_contradictory = (has(AlwaysInline) && has(NoInline))
        || (has(OptNone) && !has(NoInline))
        || (set.has_any(cx, &[OptNone, OptDebug]) && set.has_any(cx, &[MinSize, OptSize]));
    if is_contradictory {
        return Err(format!("its other attributes do not allow that for `{}`", kind.keyword()));
    }
    function.signature = cx.intern(&SignatureData { function: set, ..old.clone() });
    Ok(())
}

fn rename(
    module: &mut ModuleEditor<'_>,
    labels: &mut FxHashMap<Label, GlobalId>,
    id: GlobalId,
    label: Label,
) -> Attempt {
    free_label(labels, module.globals[id].label, id);
    if labels.insert(label, id).is_some() {
        return Err("the new name is taken".into());
    }
    module.rename(id, label);
    Ok(())
}

/// Lets another symbol take `label`, unless one already has.
fn free_label(labels: &mut FxHashMap<Label, GlobalId>, label: Label, owner: GlobalId) {
    if labels.get(&label) == Some(&owner) {
        labels.remove(&label);
    }
}

/// The symbols that an alias, an ifunc or a list such as `llvm.used` mentions.
fn named_outside_code(cx: &Context, module: &Module) -> FxHashSet<GlobalId> {
    let is_strict = |global: &Global| {
        matches!(global.kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_))
            || global.label.text(cx).starts_with("llvm.")
    };
    let users = module.symbols().filter(|(_, global)| is_strict(global));
    users.flat_map(|(id, _)| module.references(cx, id)).collect()
}

/// What takes the place of a symbol that is [pinned](named_outside_code) must be a real definition.
fn check_replacement(
    cx: &Context,
    module: &Module,
    old: GlobalId,
    new: GlobalId,
    is_pinned: bool,
) -> Attempt {
    let convention = |id: GlobalId| {
        let is_alias = |id: GlobalId| matches!(module.globals[id].kind, GlobalKind::Alias(_));
        let next = |&id: &GlobalId| module.references(cx, id).pop().filter(|_| is_alias(id));
        let last = std::iter::successors(Some(id), next).take(module.globals.len()).last()?;
        Some(cx[module.globals[last].function()?.signature].convention)
    };
    let traits = |id: GlobalId| {
        let Global { pointer_type, value_type, thread_local, .. } = module.globals[id];
        (pointer_type, value_type, thread_local, convention(id))
    };
    let blocks = module.globals[old]
        .definition()
        .map(|definition| definition.body.address_taken_blocks().count());
    let symbol = &module.globals[new];
    let is_real = matches!(symbol.kind, GlobalKind::Function(_) | GlobalKind::Variable(_))
        && symbol.is_definition()
        && symbol.linkage != Linkage::AvailableExternally
        && symbol.label.name().is_some();
    let fits = traits(old) == traits(new)
        && blocks.unwrap_or(0) == 0
        && (is_real || !is_pinned)
        && !symbol.label.text(cx).starts_with("llvm.");
    if fits { Ok(()) } else { Err(format!("`@{}` cannot stand for it", symbol.label.text(cx))) }
}
