//! The literals of every version. They spell the narrow types' values as the equal `double`.

use pareir_ir::FloatKind;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::short_decimal;

const DOUBLE_FRACTION_BITS: u32 = 52;

/// The bits of `literal` in the format `kind`, if that holds it exactly.
pub(super) fn parse(literal: &str, kind: FloatKind) -> Option<u128> {
    let hex = |digits: &str| u64::from_str_radix(digits, 16).ok().map(u128::from);
    let Some(digits) = literal.strip_prefix("0x") else {
        // Rust would also read `+inf`.
        literal.contains('.').then_some(())?;
        return narrow(literal.parse::<f64>().ok()?.to_bits(), kind);
    };
    match (digits.split_at_checked(1)?, kind) {
        (("H", digits), FloatKind::Half) | (("R", digits), FloatKind::BFloat) => {
            hex(digits).filter(|bits| bits >> 16 == 0)
        }
        (("K", digits), FloatKind::X86Fp80) => {
            let (high, low) = digits.split_at_checked(4)?;
            Some(hex(high)? << 64 | hex(low)?)
        }
        (("L", digits), FloatKind::Fp128) | (("M", digits), FloatKind::PpcFp128) => {
            match digits.split_at_checked(16) {
                Some((low, "")) => hex(low),
                Some((low, high)) => Some(hex(high)? << 64 | hex(low)?),
                None => Some(hex(digits)? << 64),
            }
        }
        _ => narrow(hex(digits)? as u64, kind),
    }
}

fn narrow(double: u64, kind: FloatKind) -> Option<u128> {
    match kind {
        FloatKind::Double => Some(double.into()),
        FloatKind::Float => narrow_to::<Single>(double),
        FloatKind::Half => narrow_to::<Half>(double),
        FloatKind::BFloat => narrow_to::<BFloat>(double),
        _ => None,
    }
}

fn narrow_to<Narrow: Float>(bits: u64) -> Option<u128>
where
    Double: FloatConvert<Narrow>,
{
    let double = Double::from_bits(bits.into());
    // Conversion would make a signalling NaN quiet.
    if double.is_nan() {
        let dropped = DOUBLE_FRACTION_BITS + 1 - Narrow::PRECISION as u32;
        let payload = bits % (1 << DOUBLE_FRACTION_BITS);
        let infinity = if double.is_negative() { -Narrow::INFINITY } else { Narrow::INFINITY };
        let narrowed = infinity.to_bits() | u128::from(payload >> dropped);
        return (payload.trailing_zeros() >= dropped).then_some(narrowed);
    }
    let mut loses_information = false;
    let narrowed: Narrow = double.convert(&mut loses_information).value;
    (!loses_information).then(|| narrowed.to_bits())
}

pub(super) fn spell(bits: u128, kind: FloatKind) -> String {
    let high = (bits >> 64) as u64;
    let low = bits as u64;
    match kind {
        FloatKind::Half => format!("0xH{low:04X}"),
        FloatKind::BFloat => format!("0xR{low:04X}"),
        FloatKind::X86Fp80 => format!("0xK{bits:020X}"),
        FloatKind::Fp128 => format!("0xL{low:016X}{high:016X}"),
        FloatKind::PpcFp128 => format!("0xM{low:016X}{high:016X}"),
        FloatKind::Double => spell_double(f64::from_bits(low)),
        FloatKind::Float => spell_double(widen(f32::from_bits(low as u32))),
    }
}

fn widen(single: f32) -> f64 {
    if !single.is_nan() {
        return single.into();
    }
    let fraction_bits = f32::MANTISSA_DIGITS - 1;
    let payload = u64::from(single.to_bits()) % (1 << fraction_bits);
    let infinity = if single.is_sign_negative() { f64::NEG_INFINITY } else { f64::INFINITY };
    f64::from_bits(infinity.to_bits() | payload << (DOUBLE_FRACTION_BITS - fraction_bits))
}

fn spell_double(value: f64) -> String {
    short_decimal(value).unwrap_or_else(|| format!("0x{:016X}", value.to_bits()))
}
