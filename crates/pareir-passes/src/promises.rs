//! The attributes that shared code may drop where its copies disagree.

use pareir_ir::*;

/// Whether leaving the attribute out is always correct. The alignment of an argument that is
/// passed by value is part of how it is passed.
pub(crate) fn is_promise(attribute: &Attribute, is_by_value: bool) -> bool {
    use AttrKind::*;
    attribute.kind().is_some_and(|kind| {
        matches!(kind, Captures | DeadOnReturn | DeadOnUnwind | Dereferenceable | Initializes)
            || matches!(kind, DereferenceableOrNull | NoAlias | NoCapture | NoFpClass | NonNull)
            || matches!(kind, NoUndef | Range | Returned | Writable | Cold | Hot | InlineHint)
            || matches!(kind, MustProgress | NoCallback | NoFree | NoRecurse | NoReturn | NoSync)
            || matches!(kind, NoUnwind | WillReturn)
            || is_about_effects(kind)
            || (kind == Align && !is_by_value)
    })
}

pub(crate) fn is_about_effects(kind: AttrKind) -> bool {
    use AttrKind::*;
    matches!(kind, Memory | ReadNone | ReadOnly | WriteOnly | ArgMemOnly | Speculatable)
        || matches!(kind, InaccessibleMemOnly | InaccessibleMemOrArgMemOnly)
}
