//! The attributes that shared code may drop where its copies disagree.

mod recursion;

use pareir_ir::{AttrKind, AttrSet, Attribute, Body, Context};

pub(crate) use self::recursion::allow_recursion;

/// Whether leaving `attribute` out is always correct. `keeps_alignment` is the answer of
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
