//! What a merged function can still promise once it takes constants as parameters.

use pareir_ir::{AttrSet, Attribute, Const, Context, SignatureData, TypeData};

use crate::utils::promises::is_about_effects;

/// `signature` with one more parameter for each constant in `extra`. What was a global is then an
/// argument's memory, so the attributes about effects are dropped.
pub(super) fn extended(cx: &Context, signature: &SignatureData, extra: &[Const]) -> SignatureData {
    let mut extended = signature.clone();
    if !extra.is_empty() {
        let mut ty = signature.function_type(cx).clone();
        ty.params.extend(extra.iter().map(|&argument| cx[argument].ty));
        extended.params.resize(ty.params.len(), AttrSet::EMPTY);
        extended.ty = cx.intern(&TypeData::Function(ty));
        extended.function = signature.function.filtered(cx, |attribute| match **attribute {
            // This attribute names another function that has the same parameters.
            Attribute::String(key, _) => &cx[key] != b"alloc-variant-zeroed",
            _ => !attribute.kind().is_some_and(is_about_effects),
        });
    }
    extended
}
