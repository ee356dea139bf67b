//! What a function's signature loses, and with it that of each call.

use pareir_analysis::Touch;
use pareir_ir::{
    AttrKind, AttrSet, AttrValue, Attribute, Context, FunctionType, MemoryEffects, MemoryKind,
    SignatureData, Type, TypeData,
};

use super::Fate;
use super::flows::Ports;

#[derive(PartialEq, Eq)]
pub(super) struct Trim {
    pub(super) drops_param: Box<[bool]>,
    pub(super) drops_result: bool,
    /// Whether memory that the function reached through an argument is now reached by its name.
    names_argument_memory: bool,
}

impl Trim {
    pub(super) fn new(cx: &Context, fates: &Ports<Fate>) -> Self {
        let is_address = |fate: &Fate| {
            matches!(*fate, Fate::Constant(constant)
                if cx.address_space(cx.scalar_type(cx[constant].ty)).is_some())
        };
        Self {
            drops_param: fates.params.iter().map(|&fate| fate != Fate::Kept).collect(),
            drops_result: fates.result != Fate::Kept,
            names_argument_memory: fates.params.iter().any(is_address),
        }
    }

    /// Those of `items`, one for each parameter, whose parameter stays.
    pub(super) fn kept<Item: Copy>(&self, items: &[Item]) -> impl Iterator<Item = Item> {
        let items = items.iter().zip(&self.drops_param);
        items.filter_map(|(&item, &is_dropped)| (!is_dropped).then_some(item))
    }

    pub(super) fn signature(&self, cx: &Context, old: &SignatureData) -> SignatureData {
        let mut ty = FunctionType {
            params: self.kept(&old.function_type(cx).params).collect(),
            ..*old.function_type(cx)
        };
        let mut new = SignatureData { params: self.kept(&old.params).collect(), ..*old };
        if self.drops_result {
            ty.result = Type::VOID;
            new.result = AttrSet::EMPTY;
            for param in &mut new.params {
                *param = param.filtered(cx, |stated| stated.kind() != Some(AttrKind::Returned));
            }
        }
        if self.names_argument_memory {
            let widened = Vec::from_iter(cx[old.function].iter().filter_map(widen));
            new.function = cx.intern(widened.as_slice());
        }
        SignatureData { ty: cx.intern(&TypeData::Function(ty)), ..new }
    }
}

/// Allows in other memory what `attribute` allows in that of arguments.
fn widen(attribute: &Attribute) -> Option<Attribute> {
    match *attribute {
        Attribute::Known(AttrKind::ArgMemOnly | AttrKind::InaccessibleMemOrArgMemOnly, _) => None,
        Attribute::Known(kind, AttrValue::Memory(old)) => {
            let through_arguments = Touch::of(old.of(MemoryKind::Argument));
            let widened = |access| (Touch::of(access) | through_arguments).access();
            let mut new = MemoryEffects { other: widened(old.other), ..old };
            let inaccessible = old.of(MemoryKind::Inaccessible);
            new.stated[MemoryKind::Inaccessible as usize] = Some(inaccessible);
            new.stated[MemoryKind::Errno as usize] = Some(widened(old.of(MemoryKind::Errno)));
            Some(Attribute::Known(kind, AttrValue::Memory(new.shortest())))
        }
        _ => Some(attribute.clone()),
    }
}
