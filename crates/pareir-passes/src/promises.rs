//! The attributes that shared code may drop where its copies disagree.

mod recursion;

use std::sync::Arc;

use pareir_ir::*;

pub(crate) use self::recursion::allow_recursion;
use crate::{Driver, Plan};

/// Whether leaving the attribute out is always correct. `keeps_alignment` is the answer of
/// [`needs_its_alignment`].
pub(crate) fn is_promise(attribute: &Attribute, keeps_alignment: bool) -> bool {
    use AttrKind::*;
    attribute.kind().is_some_and(|kind| {
        matches!(kind, Captures | DeadOnReturn | DeadOnUnwind | Dereferenceable | Initializes)
            || matches!(kind, DereferenceableOrNull | NoAlias | NoCapture | NoFpClass | NonNull)
            || matches!(kind, NoUndef | Range | Returned | Writable | Cold | Hot | InlineHint)
            || matches!(kind, MustProgress | NoCallback | NoFree | NoRecurse | NoReturn | NoSync)
            || matches!(kind, NoUnwind | WillReturn)
            || is_about_effects(kind)
            || (kind == Align && !keeps_alignment)
    })
}

/// Whether an argument with these attributes would take its type's alignment without `align`.
pub(crate) fn needs_its_alignment(cx: &Context, set: AttrSet) -> bool {
    set.has_any(cx, &[AttrKind::ByVal, AttrKind::ByRef, AttrKind::SRet])
}

/// Whether `noundef` in `body` also says how a value is passed, as it does to the memory sanitizer.
pub(crate) fn needs_noundef(cx: &Context, body: &Body) -> bool {
    body.signature(cx).function.has(cx, AttrKind::SanitizeMemory)
}

pub(crate) fn is_about_effects(kind: AttrKind) -> bool {
    use AttrKind::*;
    matches!(kind, Memory | ReadNone | ReadOnly | WriteOnly | ArgMemOnly | Speculatable)
        || matches!(kind, InaccessibleMemOnly | InaccessibleMemOrArgMemOnly)
}

/// Takes an attribute from these definitions. Their callers keep their old facts, so it must be
/// one that no pass asks a callee for.
pub(crate) fn drop_attribute(
    cx: &Context,
    module: &mut Module,
    driver: &mut dyn Driver,
    ids: &[GlobalId],
    kind: AttrKind,
) {
    change_attributes(cx, module, driver, ids, |set| {
        set.filtered(cx, |it| it.kind() != Some(kind))
    });
}

/// Like [`drop_attribute`], for any change.
pub(crate) fn change_attributes(
    cx: &Context,
    module: &mut Module,
    driver: &mut dyn Driver,
    ids: &[GlobalId],
    change: impl Fn(AttrSet) -> AttrSet + Sync,
) {
    let changed = driver.parallel_map(ids, |&id| {
        let mut global = module.globals[id].clone();
        let function = global.function_mut().expect("it has a body");
        let old = &cx[function.signature];
        let new = cx.intern(&SignatureData { function: change(old.function), ..old.clone() });
        function.signature = new;
        (new, global.facts(cx))
    });
    let mut plans: Vec<(GlobalId, Arc<dyn Plan>)> = Vec::new();
    for (&id, (signature, facts)) in ids.iter().zip(changed) {
        module.globals[id].function_mut().expect("it has a body").signature = signature;
        plans.push((id, Arc::new(OwnFacts(facts))));
    }
    driver.rewrite(module, plans);
}

#[derive(PartialEq)]
struct OwnFacts(Facts);

impl Plan for OwnFacts {
    fn apply(&self, _: &Context, body: &Body) -> Body {
        body.with_own_facts(self.0)
    }
}
