//! The literals that LLVM 23 added, each of which is read in its own type's format.
//!
//! | Literal | Meaning |
//! |---|---|
//! | `0.1`, `0x1.8p-1` | The nearest number, unless that is infinite or has no bit left |
//! | `+inf`, `-qnan`, `+nan(0x5)`, `+snan(0x1)` | A special value; the sign is required |
//! | `f0x3DCCCCCD` | The bits, with exactly one digit for every four |

use pareir_ir::FloatKind;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, Round, Status};

use super::short_decimal;
use crate::MAX_DIGITS;

pub(super) fn parse(literal: &str, kind: FloatKind) -> Option<u128> {
    if let Some(digits) = literal.strip_prefix("f0x") {
        return u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() == hex_digits(kind));
    }
    match kind {
        FloatKind::Half => parse_as::<Half>(literal),
        FloatKind::BFloat => parse_as::<BFloat>(literal),
        FloatKind::Float => parse_as::<Single>(literal),
        FloatKind::Double => parse_as::<Double>(literal),
        FloatKind::X86Fp80 => parse_as::<X87DoubleExtended>(literal),
        FloatKind::Fp128 => parse_as::<Quad>(literal),
        FloatKind::PpcFp128 => parse_as::<DoubleDouble>(literal),
    }
}

fn parse_as<Format: Float>(literal: &str) -> Option<u128> {
    let unsigned = literal.trim_start_matches(['+', '-']);
    let payload = |prefix| {
        let digits = unsigned.strip_prefix(prefix)?.strip_suffix(')')?;
        u128::from_str_radix(digits, 16).ok()
    };
    let magnitude = match unsigned {
        "inf" => Format::INFINITY,
        "qnan" => Format::qnan(None),
        _ if let Some(payload) = payload("nan(0x") => Format::qnan(Some(payload)),
        _ if let Some(payload) = payload("snan(0x") => Format::snan(Some(payload)),
        _ => nearest(unsigned)?,
    };
    let value = if literal.starts_with('-') { -magnitude } else { magnitude };
    Some(value.to_bits())
}

fn nearest<Format: Float>(number: &str) -> Option<Format> {
    if !number.contains('.') || number.len() > MAX_DIGITS {
        return None;
    }
    let rounded = Format::from_str_r(number, Round::NearestTiesToEven).ok()?;
    let overflows = rounded.status.contains(Status::OVERFLOW);
    let vanishes = rounded.status.contains(Status::UNDERFLOW) && rounded.value.is_zero();
    (!overflows && !vanishes).then_some(rounded.value)
}

pub(super) fn spell(bits: u128, kind: FloatKind) -> String {
    let readable = match kind {
        FloatKind::Float => {
            special::<Single>(bits).or_else(|| short_decimal(f32::from_bits(bits as u32)))
        }
        FloatKind::Double => {
            special::<Double>(bits).or_else(|| short_decimal(f64::from_bits(bits as u64)))
        }
        _ => None,
    };
    readable.unwrap_or_else(|| format!("f0x{bits:0width$X}", width = hex_digits(kind)))
}

fn special<Format: Float>(bits: u128) -> Option<String> {
    let value = Format::from_bits(bits);
    let sign = if value.is_negative() { '-' } else { '+' };
    let named = [("inf", Format::INFINITY), ("qnan", Format::qnan(None))];
    let (name, _) = named.into_iter().find(|&(_, known)| value.abs().bitwise_eq(known))?;
    Some(format!("{sign}{name}"))
}

fn hex_digits(kind: FloatKind) -> usize {
    kind.bits() as usize / 4
}
