//! Values that are packed into numbers, each way next to the other.

use num_bigint::BigUint;
use pareir_ir::{Align, Dialect, Flags, FloatKind, MemoryAccess, MemoryEffects, MemoryKind, Op};

use crate::error::{Decoded, unknown};

/// Moves the sign of `value` to the lowest bit. Minus zero stands for `i64::MIN`.
#[inline]
pub(crate) fn pack_signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

#[inline]
pub(crate) fn unpack_signed(packed: u64) -> i64 {
    match packed {
        1 => i64::MIN,
        _ if packed & 1 == 1 => -((packed >> 1) as i64),
        _ => (packed >> 1) as i64,
    }
}

pub(crate) fn pack_wide(bits: &BigUint) -> Vec<u64> {
    let words = bits.iter_u64_digits().map(|word| pack_signed(word as i64));
    words.chain((bits.bits() == 0).then_some(0)).collect()
}

/// Joins the words of a wide integer, and keeps its lowest `width` bits.
pub(crate) fn unpack_wide(words: &[u64], width: u64) -> BigUint {
    let bytes: Vec<u8> = words.iter().flat_map(|&word| unpack_signed(word).to_le_bytes()).collect();
    let bits = BigUint::from_bytes_le(&bytes);
    if bits.bits() > width { bits % (BigUint::from(1u8) << width) } else { bits }
}

pub(crate) fn pack_float(kind: FloatKind, bits: u128) -> [Option<u64>; 2] {
    match kind.bits() {
        80 => [Some((bits >> 16) as u64), Some(bits as u64 & 0xffff)],
        128 => [Some(bits as u64), Some((bits >> 64) as u64)],
        _ => [Some(bits as u64), None],
    }
}

pub(crate) fn unpack_float(kind: FloatKind, first: u64, second: u64) -> u128 {
    match kind.bits() {
        80 => u128::from(first) << 16 | u128::from(second & 0xffff),
        width => (u128::from(second) << 64 | u128::from(first)) & (u128::MAX >> (128 - width)),
    }
}

#[inline]
pub(crate) fn pack_align(align: Option<Align>) -> u64 {
    align.map_or(0, |align| u64::from(align.bytes().ilog2()) + 1)
}

#[inline]
pub(crate) fn unpack_align(packed: u64) -> Decoded<Option<Align>> {
    match packed {
        0 => Ok(None),
        1..=33 => Ok(Align::new(1 << (packed - 1))),
        _ => Err(unknown("alignment", packed)),
    }
}

/// The flag that each bit stands for, from the lowest bit. A flag that implies others comes before
/// them.
#[inline]
fn flags_by_bit(op: Op) -> &'static [Flags] {
    use Flags as F;
    match Flags::allowed_on(op) {
        F::FAST => &[F::FAST, F::NNAN, F::NINF, F::NSZ, F::ARCP, F::CONTRACT, F::AFN, F::REASSOC],
        all if all.contains(F::NNEG | F::FAST) => {
            &[F::NNEG, F::FAST, F::NNAN, F::NINF, F::NSZ, F::ARCP, F::CONTRACT, F::AFN, F::REASSOC]
        }
        F::EXACT => &[F::EXACT],
        F::DISJOINT => &[F::DISJOINT],
        F::NNEG => &[F::NNEG],
        F::SAMESIGN => &[F::SAMESIGN],
        all if all.contains(F::INBOUNDS) => &[F::INBOUNDS, F::NUSW, F::NUW],
        all if all.contains(F::NSW) => &[F::NUW, F::NSW],
        _ => &[],
    }
}

/// Packs the flags of `op`. A flag that another implies is left out, which is how older versions
/// wrote `inbounds`.
#[inline]
pub(crate) fn pack_flags(op: Op, mut flags: Flags) -> u64 {
    let mut packed = 0;
    for (bit, &flag) in flags_by_bit(op).iter().enumerate() {
        if flags.contains(flag) {
            flags.remove(flag);
            packed |= 1 << bit;
        }
    }
    packed
}

#[inline]
pub(crate) fn unpack_flags(op: Op, packed: u64) -> Decoded<Flags> {
    if packed == 0 {
        return Ok(Flags::empty());
    }
    let known = flags_by_bit(op);
    if packed >> known.len() != 0 {
        return Err(unknown("set of flags", packed));
    }
    let set = (0..).zip(known).filter(|(bit, _)| packed >> bit & 1 == 1);
    Ok(set.map(|(_, &flag)| flag).collect())
}

/// The kinds of memory that a version of LLVM tells apart, from the lowest two bits. `None` is
/// all other memory.
fn memory_kinds(has_errno: bool, version: Option<u32>) -> &'static [Option<MemoryKind>] {
    use MemoryKind::*;
    let all =
        &[Some(Argument), Some(Inaccessible), Some(Errno), None, Some(Target0), Some(Target1)];
    match version {
        _ if !has_errno => &[Some(Argument), Some(Inaccessible), None],
        Some(21) => &all[..4],
        _ => all,
    }
}

/// The highest byte of a `memory` attribute is the version of its form. Form 1 added `errnomem`.
/// Form 2 has the same bits, but LLVM 23 takes them as they are: on AArch64 it widens the effects
/// that an older form has on the target's memory.
const MEMORY_FORM_SHIFT: u32 = 56;

/// The oldest dialect that writes this `memory` attribute.
pub(crate) fn dialect_of_memory(packed: u64) -> Dialect {
    if packed >> MEMORY_FORM_SHIFT >= 2 { Dialect::From23 } else { Dialect::UpTo22 }
}

/// Packs a `memory` attribute. Older versions read the newest form correctly, as long as it says
/// nothing that they could not.
pub(crate) fn pack_memory(effects: &MemoryEffects, version: Option<u32>, dialect: Dialect) -> u64 {
    let form = match dialect {
        Dialect::From23 => 2,
        Dialect::UpTo22 => u64::from(version.is_none_or(|version| version >= 21)),
    };
    let access = |kind: &Option<MemoryKind>| kind.map_or(effects.other, |kind| effects.of(kind));
    let kinds = memory_kinds(form > 0, version).iter().rev();
    let packed = kinds.fold(0, |packed, kind| packed << 2 | access(kind).code());
    form << MEMORY_FORM_SHIFT | packed
}

pub(crate) fn unpack_memory(packed: u64, version: Option<u32>) -> Decoded<MemoryEffects> {
    let form = packed >> MEMORY_FORM_SHIFT;
    let kinds = memory_kinds(form > 0, version);
    if form > 2 || (packed % (1 << MEMORY_FORM_SHIFT)) >> (2 * kinds.len()) != 0 {
        return Err(unknown("set of memory effects", packed));
    }
    let access = |kind| {
        let position = kinds.iter().position(|&listed| listed == kind)?;
        MemoryAccess::from_code(packed >> (2 * position) & 3)
    };
    let other = access(None).expect("every version has other memory");
    let stated =
        |index: usize| access(Some(MemoryKind::ALL[index])).filter(|&stated| stated != other);
    Ok(MemoryEffects { other, stated: std::array::from_fn(stated) })
}
