//! Finds the *closed* functions: those whose every call is in sight and may be rewritten, so that
//! the way in which they are called can change.

use pareir_analysis::{Analyses, Usage, code, direct_callee};
use pareir_ir::{
    AttrKind, AttrSet, Body, Context, FieldKey, Global, GlobalId, GlobalSlot, Metadata, Module,
    ModuleEditor, SignatureData, Table, TailKind,
};
use rustc_hash::FxHashSet;

use crate::{Driver, Summary};

/// Conventions that give no parameter a meaning by its position.
const CONVENTIONS: &[&str] = &["ccc", "fastcc", "coldcc", "arm_aapcscc", "arm_aapcs_vfpcc"];

/// Metadata of a function that says nothing about its type.
const NEUTRAL_METADATA: &[&[u8]] = &[b"dbg", b"guid", b"prof", b"section_prefix", b"PGOFuncName"];

/// Why a local function is not closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    UnknownTarget,
    Excluded,
    Pinned,
    AddressTaken,
    FrozenCaller,
    Marked,
    Variadic,
    SpecialSignature,
    Replacement,
    MustTail,
    OddCall,
}

impl Obstacle {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::UnknownTarget => "calls are not known to be free to change on this target",
            Self::Excluded => "it is skipped, optnone or naked",
            Self::Pinned => "llvm.used, metadata, a string or the key of a constructor names it",
            Self::AddressTaken => "it has a use other than a plain call",
            Self::FrozenCaller => "a caller is skipped, optnone or naked",
            Self::Marked => "it has a section, metadata, a prefix, a prologue or a collector",
            Self::Variadic => "it is variadic",
            Self::SpecialSignature => "its convention or an attribute fixes how it is called",
            Self::Replacement => "it replaces a library function, whose calls LLVM may pair up",
            Self::MustTail => "it makes a guaranteed tail call",
            Self::OddCall => "a call has a convention or an attribute of its own",
        }
    }
}

/// Each local function that has a body, with what keeps it from being closed.
pub(crate) fn closed_functions(
    cx: &Context,
    module: &Module,
    driver: &dyn Driver,
    usage: &Table<GlobalId, Usage>,
    pinned: &FxHashSet<GlobalId>,
) -> Vec<(GlobalId, Result<(), Obstacle>)> {
    let functions = Vec::from_iter(module.definitions().map(|(id, _)| id));
    let calls = driver.summaries::<UnusualCalls>(module, &functions);
    let mut has_odd_call = Table::filled(module.globals.len(), false);
    for ((_, definition), calls) in module.definitions().zip(&calls) {
        for callee in calls.odd_callees.iter().filter_map(|&slot| definition.bindings.global(slot))
        {
            has_odd_call[callee] = true;
        }
    }

    let check = |id: GlobalId, calls: &UnusualCalls| {
        let global = &module.globals[id];
        let signature = &cx[global.function().expect("it has a body").signature];
        let obstacles = [
            (!module.target.allows_new_calls(cx), Obstacle::UnknownTarget),
            (!driver.may_change(module, id), Obstacle::Excluded),
            (pinned.contains(&id), Obstacle::Pinned),
            (usage[id].is_address_taken, Obstacle::AddressTaken),
            (usage[id].is_frozen, Obstacle::FrozenCaller),
            (is_marked(cx, global), Obstacle::Marked),
            (signature.function_type(cx).variadic, Obstacle::Variadic),
            (!is_ordinary(cx, signature), Obstacle::SpecialSignature),
            (signature.function.has(cx, AttrKind::NoBuiltin), Obstacle::Replacement),
            (calls.has_musttail, Obstacle::MustTail),
            (has_odd_call[id], Obstacle::OddCall),
        ];
        let first = obstacles.into_iter().find(|&(applies, _)| applies);
        first.map_or(Ok(()), |(_, obstacle)| Err(obstacle))
    };
    let locals = functions.into_iter().zip(calls);
    let locals = locals.filter(|&(id, _)| module.globals[id].linkage.is_local());
    locals.map(|(id, calls)| (id, check(id, &calls))).collect()
}

/// Whether a function with these `attributes` does what its body says, when it is called.
pub(crate) fn is_transparent(cx: &Context, attributes: AttrSet) -> bool {
    use AttrKind::{NoIpa, PresplitCoroutine, ReturnsTwice};
    !attributes.has_any(cx, &[NoIpa, PresplitCoroutine, ReturnsTwice])
        && !attributes.has_unknown(cx)
        && attributes.string_roles(cx).are_ordinary()
}

/// A debugger would pass the arguments as the source has them.
pub(crate) fn forbid_debugger_calls(cx: &Context, module: &mut ModuleEditor, function: GlobalId) {
    if let Some(attached @ Metadata::Node(id)) = module.globals[function].attachment(cx, b"dbg")
        && let Some(old) = module.nodes.get(cx, attached)
        && let Some(ty) = old.get(FieldKey::Type).and_then(|ty| module.nodes.get(cx, ty))
    {
        let mut ty = ty.with_field(FieldKey::Cc, Metadata::Word(cx.name("DW_CC_nocall")));
        ty.distinct = false;
        let new = old.with_field(FieldKey::Type, Metadata::Inline(cx.intern(&ty)));
        module.replace_node(id, new);
    }
}

/// A linker script can lead to a function through its section.
fn is_marked(cx: &Context, global: &Global) -> bool {
    let function = global.function().expect("it has a body");
    global.section.or(global.partition).or(function.gc).is_some()
        || function.prefix.or(function.prologue).is_some()
        || global.attachments.iter().any(|&(kind, _)| !NEUTRAL_METADATA.contains(&&cx[kind]))
}

fn is_ordinary(cx: &Context, signature: &SignatureData) -> bool {
    use AttrKind::{
        AllocAlign, AllocKind, AllocPtr, AllocSize, InAlloca, Nest, Preallocated, SwiftAsync,
        SwiftError, SwiftSelf,
    };
    let is_special = |attributes: &AttrSet| {
        attributes.has_unknown(cx)
            || attributes.has_any(cx, &[InAlloca, Preallocated, Nest])
            || attributes.has_any(cx, &[SwiftAsync, SwiftError, SwiftSelf])
            || attributes.has_any(cx, &[AllocAlign, AllocKind, AllocPtr, AllocSize])
    };
    let has_key = |key| signature.function.string(cx, key).is_some();
    signature.convention.keyword().is_some_and(|keyword| CONVENTIONS.contains(&keyword))
        && is_transparent(cx, signature.function)
        && !signature.params.iter().chain([&signature.function, &signature.result]).any(is_special)
        && !["modular-format", "wasm-export-name"].into_iter().any(has_key)
}

/// Attributes by which a pointer parameter stands for the memory behind it.
pub(crate) const IN_MEMORY: &[AttrKind] = &[AttrKind::ByVal, AttrKind::ByRef, AttrKind::SRet];

struct UnusualCalls {
    has_musttail: bool,
    /// The functions that are called in another way than they are defined.
    odd_callees: Vec<GlobalSlot>,
}

impl Summary for UnusualCalls {
    fn of(cx: &Context, body: &Body, _: &dyn Analyses) -> Self {
        let mut calls = Self { has_musttail: false, odd_callees: Vec::new() };
        for inst in code(cx, body) {
            let Some(call) = body.inst(inst).op.call() else { continue };
            calls.has_musttail |= cx[call].tail == Some(TailKind::MustTail);
            if let Some(slot) = direct_callee(cx, body, inst)
                && let Some(defined) = cx[body.global_slots()[slot]].signature()
                && !fits(cx, &cx[call].signature, &cx[defined])
            {
                calls.odd_callees.push(slot);
            }
        }
        calls
    }
}

fn fits(cx: &Context, call: &SignatureData, callee: &SignatureData) -> bool {
    let is_passed_alike = |(argument, param): (&AttrSet, &AttrSet)| {
        IN_MEMORY.iter().all(|&kind| param.has(cx, kind) || !argument.has(cx, kind))
    };
    call.convention == callee.convention
        && is_ordinary(cx, call)
        && !call.function.has(cx, AttrKind::Builtin)
        && call.params.iter().zip(&callee.params).all(is_passed_alike)
}
