//! Cuts one GEP into steps.

use pareir_ir::{
    BinaryOp, Body, CastOp, Context, Flags, Inst, InstData, Op, Target, Type, TypeData, Value,
};
use smallvec::SmallVec;

use super::{GepExclusion, GepStep, wrap_to_index};
use crate::Sizes;

/// How many extensions and multiplications of an index are looked through.
const INDEX_DEPTH: usize = 4;

pub(super) struct Cut {
    pub(super) steps: SmallVec<[CutStep; 4]>,
    pub(super) index_bits: u32,
    /// Whether constants may change places with variable steps, which can leave the object.
    pub(super) may_reorder: bool,
    /// See [`GepMember::is_plain`].
    pub(super) is_plain: bool,
    /// A variable index was left out, because its elements have no size.
    pub(super) skips_index: bool,
}

/// See [`GepNode`].
#[derive(Clone, Copy)]
pub(super) struct CutStep {
    pub(super) step: GepStep,
    pub(super) flags: Flags,
    pub(super) class_step: GepStep,
    pub(super) class_flags: Flags,
}

impl CutStep {
    pub(super) fn exact(step: GepStep, flags: Flags) -> Self {
        Self { step, flags, class_step: step, class_flags: flags }
    }
}

pub(super) fn cut(
    cx: &Context,
    body: &Body,
    sizes: Sizes,
    gep: Inst,
    source: Type,
) -> Result<Cut, GepExclusion> {
    let InstData { ty, flags, .. } = *body.inst(gep);
    let space = cx.address_space(ty).ok_or(GepExclusion::Vector)?;
    let layout = &cx[body.target].layout;
    let index_bits = layout.pointer(space).index_bits;
    if index_bits > 64 {
        return Err(GepExclusion::WideIndex);
    }
    body.operands(gep).iter().try_for_each(|&operand| check_operand(cx, body, operand))?;

    let may_reorder = layout.is_integral(space);
    let mut cut =
        Cut { steps: SmallVec::new(), index_bits, may_reorder, is_plain: true, skips_index: false };
    let indices = &body.operands(gep)[1..];
    let mut outer = None;
    for &index in indices {
        let constant = index.as_const().and_then(|index| cx.signed_value(index));
        let field = index.as_const().and_then(|index| cx.field_index(index));
        let element = outer.map_or(source, |outer| {
            cx.indexed_type(outer, field).expect("a verified GEP has valid indices")
        });
        let outer = outer.replace(element);
        if constant == Some(0) {
            continue;
        }
        cut.is_plain &= constant.is_none_or(|constant| constant > 0)
            || (indices.len() == 1 && !flags.contains(Flags::NUW));

        let by_type = match outer {
            Some(ty) if !matches!(cx[ty], TypeData::Array { .. }) => GepStep::Member { ty, index },
            _ => GepStep::Element { ty: element, index },
        };
        match (stride(cx, body.target, sizes, outer, element, field), constant) {
            (Some(Stride::Field(offset)), _) => cut.add_bytes(1, offset, flags),
            (Some(Stride::Element(size)), Some(count)) => cut.add_bytes(count, size, flags),
            (Some(Stride::Element(0)), None) => cut.skips_index = true,
            (Some(Stride::Element(size)), None) => {
                let (class_step, class_flags) = factor(cx, body, index, size, index_bits, flags);
                let step = GepStep::Element { ty: element, index };
                cut.steps.push(CutStep { step, flags, class_step, class_flags });
            }
            (None, _) => cut.steps.push(CutStep::exact(by_type, flags)),
        }
    }
    Ok(cut)
}

/// Whether an instruction that uses `operand` can go anywhere that the definition dominates.
pub(super) fn check_operand(cx: &Context, body: &Body, operand: Value) -> Result<(), GepExclusion> {
    match operand {
        Value::Inst(inst) => {
            let last = || body.inst(body.terminator(body.block_of(inst))).op;
            match body.inst(inst).op {
                Op::CallBr(_) => Err(GepExclusion::NoPlaceAfterOperand),
                Op::Phi if last().is_pad() => Err(GepExclusion::NoPlaceAfterOperand),
                _ => Ok(()),
            }
        }
        Value::Const(constant) if cx.may_trap(constant) => Err(GepExclusion::MayTrap),
        _ => Ok(()),
    }
}

enum Stride {
    Field(u64),
    Element(u64),
}

/// How an index into `outer`, or a first index, counts in bytes.
fn stride(
    cx: &Context,
    target: Target,
    sizes: Sizes,
    outer: Option<Type>,
    element: Type,
    field: Option<u64>,
) -> Option<Stride> {
    if let Some(outer) = outer.filter(|&outer| cx.struct_fields(outer).is_some()) {
        return sizes.offset_of(outer, field?).map(Stride::Field);
    }
    let size = sizes.size_of(element)?;
    // Versions of LLVM disagree on whether a vector's elements are padded.
    let in_vector = outer.is_some_and(|outer| matches!(cx[outer], TypeData::Vector { .. }));
    (!in_vector || target.layout_of(cx, element)?.bits == size * 8).then_some(Stride::Element(size))
}

impl Cut {
    fn add_bytes(&mut self, count: i128, size: u64, mut flags: Flags) {
        let mut before = 0;
        if let Some(&CutStep { step: GepStep::Offset(bytes), flags: earlier, .. }) =
            self.steps.last()
        {
            before = bytes;
            flags &= earlier;
            self.steps.pop();
        }
        let added = count.wrapping_mul(size.into());
        let total = added.wrapping_add(before.into());
        let fits = |value| i128::from(wrap_to_index(value, self.index_bits)) == value;
        let all_fit = fits(count) && fits(added) && fits(total);
        self.is_plain &= all_fit && added != 0;
        let bytes = wrap_to_index(total, self.index_bits);
        if bytes != 0 {
            let flags = if all_fit { flags } else { Flags::empty() };
            self.steps.push(CutStep::exact(GepStep::Offset(bytes), flags));
        }
    }
}

/// `index * scale` with the index's sign extensions and constant factors taken out of it, and the
/// part of `flags` that is true of that form.
fn factor(
    cx: &Context,
    body: &Body,
    mut index: Value,
    mut scale: u64,
    index_bits: u32,
    mut flags: Flags,
) -> (GepStep, Flags) {
    let peel = |index: Value, scale: u64| {
        let inst = index.as_inst()?;
        let data = body.inst(inst);
        let operands = body.operands(inst);
        let constant = || cx.signed_value(operands[1].as_const()?);
        let bits = cx.int_bits(data.ty)?;
        let factor = match data.op {
            Op::Cast(CastOp::SExt) => return Some((operands[0], scale, Flags::all())),
            Op::Binary(BinaryOp::Mul) => u64::try_from(constant()?).ok()?,
            Op::Binary(BinaryOp::Shl) => {
                1u64.checked_shl(u32::try_from(constant()?).ok().filter(|&by| by < bits)?)?
            }
            _ => return None,
        };
        let product = scale
            .checked_mul(factor)
            .filter(|&product| product > 0 && product < 1 << (index_bits - 1))?;
        // A product that wraps at fewer bits than the address does is another number.
        let is_narrow = bits < index_bits;
        let is_exact = data.flags.contains(Flags::NSW);
        let mut kept = Flags::empty();
        kept.set(Flags::INBOUNDS, is_exact);
        kept.set(Flags::NUW, !is_narrow && data.flags.contains(Flags::NUW));
        (is_exact || !is_narrow).then_some((operands[0], product, kept))
    };
    for _ in 0..INDEX_DEPTH {
        match peel(index, scale) {
            Some((inner @ (Value::Inst(_) | Value::Param(_)), product, kept))
                if check_operand(cx, body, inner).is_ok() =>
            {
                index = inner;
                scale = product;
                flags &= kept;
            }
            _ => break,
        }
    }
    (GepStep::Scaled { index, scale }, flags)
}
