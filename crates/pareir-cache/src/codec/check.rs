//! Whether a decoded result is one that passes could have made of its input. A checksum cannot tell,
//! and all that comes after the cache relies on it.

use pareir_ir::digest::{Decoder, Interned};
use pareir_ir::{
    AttrValue, Attribute, Body, Const, ConstData, ConstKind, Context, Facts, FactsData,
    FunctionType, Id, Label, LocalName, MAX_INT_BITS, MdSlot, MdSlotData, Metadata, Node, NodeKind,
    SignatureData, TypeData, Value, check_constant_expr, verify,
};
use rustc_hash::FxHashSet;

use super::Product;

/// Checks a `product` that `decoder` has read.
pub(super) fn is_sound(decoder: &Decoder, input: &Body, product: &Product) -> bool {
    let Product { body, remarks } = product;
    let slots = body.as_deref().unwrap_or(input).metadata_slots();
    let mut locations = remarks.iter().filter_map(|(_, remark)| remark.location);
    let is_sound = |body: &Body| {
        is_sound_body(decoder, input, body) && adds_only_declarations(decoder.cx(), input, body)
    };
    body.as_deref().is_none_or(is_sound) && locations.all(|slot| slots.get(slot).is_some())
}

/// The order of the checks matters: each relies on the ones before it.
pub(super) fn is_sound_body(decoder: &Decoder, input: &Body, body: &Body) -> bool {
    let cx = decoder.cx();
    keeps_interface(input, body)
        && keeps_slots(input, body)
        && decoder.new_values().all(|value| is_well_formed(cx, body, value))
        && has_ids_in_range(body)
        && verify(cx, body).is_ok()
}

fn keeps_interface(input: &Body, body: &Body) -> bool {
    let labels = |body: &Body| -> FxHashSet<Label> {
        body.address_taken_blocks().map(|(_, label)| label).collect()
    };
    body.facts == input.facts
        && body
            .params()
            .iter()
            .map(|param| param.ty)
            .eq(input.params().iter().map(|param| param.ty))
        && labels(body) == labels(input)
}

/// The input's bindings will serve the result, so it can only add slots that need none.
fn adds_only_declarations(cx: &Context, input: &Body, body: &Body) -> bool {
    let is_declaration = |&facts: &Facts| {
        let FactsData { name, pointer_type, .. } = cx[facts];
        name.zip(cx[facts].signature()).is_some_and(|(name, signature)| {
            cx[facts] == FactsData::declaration(cx, name, signature, pointer_type)
                && cx.address_space(pointer_type).is_some()
        })
    };
    body.global_slots().values()[input.global_slots().len()..].iter().all(is_declaration)
}

fn keeps_slots(input: &Body, body: &Body) -> bool {
    let is_derived = |(slot, data): (MdSlot, &MdSlotData)| match *data {
        MdSlotData::Bound(_) => false,
        MdSlotData::Literal(content) => matches!(content, Metadata::Inline(_)),
        MdSlotData::MergedLocation(first, second) => first.max(second) < slot,
        MdSlotData::LineZero(of) => of < slot,
    };
    body.global_slots().values().starts_with(input.global_slots().values())
        && body.metadata_slots().values().starts_with(input.metadata_slots().values())
        && body.metadata_slots().iter().skip(input.metadata_slots().len()).all(is_derived)
}

fn has_ids_in_range(body: &Body) -> bool {
    let is_name =
        |name: Option<LocalName>| name.is_none_or(|name| name.index() < body.names().len());
    let is_value = |value: &Value| match *value {
        Value::Inst(inst) => inst.index() < body.inst_count(),
        Value::Param(index) => (index as usize) < body.params().len(),
        Value::Block(block) => block.index() < body.block_count(),
        Value::Metadata(slot) => body.metadata_slots().get(slot).is_some(),
        Value::Const(_) => true,
    };
    body.block_count() > 0
        && body.params().iter().all(|param| is_name(param.name))
        && body.blocks().all(|block| is_name(body.block(block).name))
        && body.all_insts().all(|inst| {
            is_name(body.inst(inst).name)
                && body.inst(inst).location.map(Value::Metadata).iter().all(is_value)
                && body.operands(inst).iter().all(is_value)
        })
}

/// Whether `value` is well formed, given that its parts are.
fn is_well_formed(cx: &Context, body: &Body, value: Interned) -> bool {
    match value {
        Interned::Type(ty) => is_type(cx, &cx[ty]),
        Interned::Const(constant) => is_constant(cx, body, &cx[constant]),
        Interned::Signature(signature) => {
            let SignatureData { ty, params, .. } = &cx[signature];
            cx.function_type(*ty).is_some_and(|function| function.params.len() == params.len())
        }
        Interned::Call(call) => cx.function_type(cx[call].signature.ty).is_some(),
        Interned::InlineNode(node) => is_content(cx, &cx[node]),
        Interned::AttrSet(set) => cx[set].iter().all(|attribute| match *attribute {
            Attribute::Known(_, AttrValue::Range(start, end)) => {
                [start, end].iter().all(|&bound| is_integer(&cx[bound].kind))
            }
            _ => true,
        }),
        Interned::Attachments(all) => {
            cx[all].iter().all(|attachment| body.metadata_slots().get(attachment.slot).is_some())
        }
        Interned::Name(_) | Interned::Indices(_) | Interned::Facts(_) | Interned::Target(_) => true,
    }
}

fn is_type(cx: &Context, ty: &TypeData) -> bool {
    match ty {
        TypeData::Int(bits) | TypeData::Byte(bits) => (1..=MAX_INT_BITS).contains(bits),
        TypeData::Array { element, .. } => cx[*element].can_be_member(),
        TypeData::Vector { element, len, .. } => *len > 0 && cx[*element].can_be_lane(),
        TypeData::Struct { fields, .. } => fields.iter().all(|&field| cx[field].can_be_member()),
        TypeData::Function(FunctionType { result, params, .. }) => {
            cx[*result].can_be_result() && params.iter().all(|&param| cx[param].can_be_parameter())
        }
        _ => true,
    }
}

fn is_integer(kind: &ConstKind) -> bool {
    matches!(kind, ConstKind::Int(_) | ConstKind::WideInt(_))
}

fn is_constant(cx: &Context, body: &Body, &ConstData { ty, ref kind }: &ConstData) -> bool {
    let fits = |bits: u128, width: u32| bits.checked_shr(width).unwrap_or(0) == 0;
    let suits_type = match (kind, &cx[ty]) {
        (_, TypeData::Void | TypeData::Label | TypeData::Metadata | TypeData::Function(_)) => false,
        (&ConstKind::Int(bits), &(TypeData::Int(width) | TypeData::Byte(width))) => {
            fits(bits, width)
        }
        (ConstKind::WideInt(bits), &(TypeData::Int(width) | TypeData::Byte(width))) => {
            (129..=width.into()).contains(&bits.bits())
        }
        (&ConstKind::Float(bits), TypeData::Float(format)) => fits(bits, format.bits()),
        (ConstKind::Undef | ConstKind::Poison, _) => true,
        (ConstKind::Null | ConstKind::None | ConstKind::Zero, _) => cx[cx.zero(ty)].kind == *kind,
        (ConstKind::Bytes(bytes), &TypeData::Array { len, .. }) => {
            cx.is_string(ty) && bytes.len() as u64 == len
        }
        (ConstKind::Numbers(numbers), &TypeData::Array { element, len }) => {
            let is_member = |&bits: &u64| match cx[element] {
                TypeData::Int(width) => fits(bits.into(), width),
                TypeData::Float(format) => fits(bits.into(), format.bits()),
                _ => false,
            };
            cx.is_table(ty) && numbers.len() as u64 == len && numbers.iter().all(is_member)
        }
        (ConstKind::Aggregate(members), _) => {
            let types = (0..).map_while(|index| cx.member_type(ty, index));
            !members.is_empty() && types.eq(members.iter().map(|&member| cx[member].ty))
        }
        (&ConstKind::Splat(lane), &TypeData::Vector { element, .. }) => cx[lane].ty == element,
        (&ConstKind::Slot(slot), _) => {
            body.global_slots().get(slot).is_some_and(|&facts| cx[facts].pointer_type == ty)
        }
        (ConstKind::Expr(expr), _) => check_constant_expr(cx, body.target, expr, ty).is_ok(),
        // No pass makes the other kinds.
        _ => false,
    };
    // A function that is only declared may have no symbol in the module for a constant to name.
    let can_be_part = |&part: &Const| match cx[part].kind {
        ConstKind::Slot(slot) => {
            let facts = &cx[body.global_slots()[slot]];
            facts.is_definition || facts.signature().is_none()
        }
        ConstKind::InlineAsm(_) => false,
        _ => true,
    };
    suits_type && kind.parts().iter().all(can_be_part)
}

/// Whether `node` is one that a [`Shape::Content`](pareir_ir::Shape::Content) may hold.
fn is_content(cx: &Context, node: &Node) -> bool {
    let is_operand = |operand| match (node.kind, operand) {
        (NodeKind::Tuple, Metadata::Const(constant)) => {
            let mut has_symbol = false;
            cx.walk_constant(constant, &mut |part| {
                has_symbol |= matches!(part.kind, ConstKind::Slot(_))
            });
            !has_symbol
        }
        (NodeKind::Tuple, Metadata::Null | Metadata::Inline(_) | Metadata::String(_)) => true,
        (NodeKind::Expression, Metadata::Int(_) | Metadata::WideInt(_) | Metadata::Word(_)) => true,
        _ => false,
    };
    matches!(node.kind, NodeKind::Tuple | NodeKind::Expression)
        && *node == Node::positional(node.kind, node.operands())
        && node.operands().all(is_operand)
}
