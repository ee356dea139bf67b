//! Writes a conduct as attributes that the module's version of LLVM reads.

use pareir_analysis::{Effects, Touch};
use pareir_ir::{
    AttrKind, AttrSet, AttrValue, Attribute, Context, MemoryAccess, MemoryEffects, MemoryKind,
    Module, SignatureData,
};

use super::conduct::{Conduct, Handling};
use super::survey::{PROMISES, allowed_handling};

const FIRST_WITH_MEMORY: u32 = 16;
const FIRST_WITH_CAPTURES: u32 = 21;

const ACCESS_KINDS: &[AttrKind] = &[AttrKind::ReadNone, AttrKind::ReadOnly, AttrKind::WriteOnly];
const PLACE_KINDS: &[AttrKind] = &[
    AttrKind::Memory,
    AttrKind::ArgMemOnly,
    AttrKind::InaccessibleMemOnly,
    AttrKind::InaccessibleMemOrArgMemOnly,
];

/// Every version reads the older spellings, so those serve where nothing tells the version.
#[derive(Clone, Copy)]
pub(super) struct Spelling {
    has_memory: bool,
    has_captures: bool,
    has_target_memory: bool,
}

impl Spelling {
    pub(super) fn of(cx: &Context, module: &Module) -> Self {
        let version = cx[module.target].build.oldest_back_end;
        let functions = || module.symbols().filter_map(|(_, global)| global.function());
        let signatures = || functions().map(|function| &cx[function.signature]);
        let mut params = signatures().flat_map(|signature| &signature.params);
        let has_captures = version >= Some(FIRST_WITH_CAPTURES)
            || params.any(|param| param.has(cx, AttrKind::Captures));
        let has_memory = has_captures
            || version >= Some(FIRST_WITH_MEMORY)
            || signatures().any(|signature| signature.function.has(cx, AttrKind::Memory));
        Self { has_memory, has_captures, has_target_memory: module.target.has_target_memory(cx) }
    }

    /// The signature with all that `conduct` adds to it, and a counter for each addition.
    pub(super) fn strengthen(
        self,
        cx: &Context,
        old: &SignatureData,
        conduct: &Conduct,
    ) -> (SignatureData, Vec<&'static str>) {
        let mut new = old.clone();
        let mut counters = Vec::new();
        let kept = PROMISES.into_iter().filter(|&(hazard, _)| !conduct.hazards.contains(hazard));
        let promises = kept.map(|(_, promise)| promise);
        for promise in promises.chain(conduct.never_returns.then_some(AttrKind::NoReturn)) {
            if !old.function.has(cx, promise) {
                new.function = replaced(cx, new.function, &[], [Attribute::flag(promise)]);
                counters.push(promise.keyword());
            }
        }

        // If `old` denies an effect of the body, it may have counted that memory as inaccessible.
        let mut effects = conduct.effects;
        effects.inaccessible |= effects.elsewhere - effects.limited_by(cx, old.function).elsewhere;
        let effects = effects.limited_by(cx, old.function);
        let memory = if self.has_memory {
            self.memory(old.function.get(cx, AttrKind::Memory), effects)
        } else {
            older_memory(cx, old.function, effects)
        };
        if let Some(memory) = memory {
            new.function =
                replaced(cx, new.function, &[ACCESS_KINDS, PLACE_KINDS].concat(), memory);
            counters.push("memory");
            // LLVM rejects `writable` in a function that writes through no argument.
            if !effects.operands.contains(Touch::WRITE) {
                for param in &mut new.params {
                    *param = replaced(cx, *param, &[AttrKind::Writable], []);
                }
            }
        }

        let types = &old.function_type(cx).params;
        for ((param, &ty), &handling) in new.params.iter_mut().zip(types).zip(&conduct.params) {
            if cx.address_space(ty).is_some() && !param.has(cx, AttrKind::SwiftError) {
                *param = self.strengthen_pointer(cx, *param, handling, &mut counters);
            }
        }
        (new, counters)
    }

    fn strengthen_pointer(
        self,
        cx: &Context,
        mut attributes: AttrSet,
        handling: Handling,
        counters: &mut Vec<&'static str>,
    ) -> AttrSet {
        use AttrKind::{Captures, Initializes, NoCapture, ReadNone, ReadOnly, Returned, Writable};
        let allowed = allowed_handling(cx, attributes);
        let capture = Handling::COMPARE | Handling::LEAK;
        if allowed.intersects(capture)
            && !handling.intersects(capture)
            && !attributes.has(cx, Returned)
        {
            let none = if self.has_captures {
                Attribute::Known(Captures, AttrValue::Captures { other: 0, returned: None })
            } else {
                Attribute::flag(NoCapture)
            };
            attributes = replaced(cx, attributes, &[Captures], [none]);
            counters.push("nocapture");
        }
        let touch = (handling & allowed).touch();
        if touch != allowed.touch()
            && !touch.contains(Touch::WRITE)
            && !attributes.has(cx, Initializes)
        {
            let kind = if touch.is_empty() { ReadNone } else { ReadOnly };
            let contradicted = [ACCESS_KINDS, &[Writable]].concat();
            attributes = replaced(cx, attributes, &contradicted, [Attribute::flag(kind)]);
            counters.push(kind.keyword());
        }
        attributes
    }

    /// A `memory` attribute, if there is one that allows less than `old`. It names only the kinds
    /// of memory that LLVM 16 knows, and those that `old` names.
    fn memory(self, old: Option<&AttrValue>, effects: Effects) -> Option<Vec<Attribute>> {
        let old = match old {
            Some(&AttrValue::Memory(old)) => old,
            _ => MemoryEffects { other: MemoryAccess::ReadWrite, stated: Default::default() },
        };
        // The target's memory counts as inaccessible in `effects`, and as other where not named.
        let on_target = if self.has_target_memory { effects.inaccessible } else { Touch::empty() };
        let narrowed = |access: MemoryAccess, touch: Touch| (Touch::of(access) & touch).access();
        let mut new =
            MemoryEffects { other: narrowed(old.other, effects.elsewhere | on_target), ..old };
        for &kind in MemoryKind::ALL {
            let stated = old.stated[kind as usize];
            new.stated[kind as usize] = match kind {
                MemoryKind::Argument => Some(narrowed(old.of(kind), effects.operands)),
                MemoryKind::Inaccessible => Some(narrowed(old.of(kind), effects.inaccessible)),
                MemoryKind::Errno => stated.map(|access| narrowed(access, effects.elsewhere)),
                MemoryKind::Target0 | MemoryKind::Target1 => {
                    stated.map(|access| narrowed(access, effects.inaccessible))
                }
            };
        }
        let new = new.shortest();
        let attribute = Attribute::Known(AttrKind::Memory, AttrValue::Memory(new));
        (new != old.shortest()).then(|| vec![attribute])
    }
}

/// The attributes that stood for `memory` before LLVM 16, if they allow less than those in `old`.
fn older_memory(cx: &Context, old: AttrSet, effects: Effects) -> Option<Vec<Attribute>> {
    let access = match effects.anywhere().access() {
        MemoryAccess::None => Some(AttrKind::ReadNone),
        MemoryAccess::Read => Some(AttrKind::ReadOnly),
        MemoryAccess::Write => Some(AttrKind::WriteOnly),
        MemoryAccess::ReadWrite => None,
    };
    let place = match (effects.operands.is_empty(), effects.inaccessible.is_empty()) {
        _ if !effects.elsewhere.is_empty() => None,
        (true, true) => None,
        (false, true) => Some(AttrKind::ArgMemOnly),
        (true, false) => Some(AttrKind::InaccessibleMemOnly),
        (false, false) => Some(AttrKind::InaccessibleMemOrArgMemOnly),
    };
    let kinds = || place.into_iter().chain(access);
    kinds().any(|kind| !old.has(cx, kind)).then(|| kinds().map(Attribute::flag).collect())
}

/// `attributes` without those of the kinds `removed`, and with those `added`.
fn replaced(
    cx: &Context,
    attributes: AttrSet,
    removed: &[AttrKind],
    added: impl IntoIterator<Item = Attribute>,
) -> AttrSet {
    let stays = |old: &&Attribute| old.kind().is_none_or(|kind| !removed.contains(&kind));
    let kept = cx[attributes].iter().filter(stays).cloned();
    cx.intern(Vec::from_iter(kept.chain(added)).as_slice())
}
