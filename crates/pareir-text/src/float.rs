//! Floating-point literals.

mod from_23;
mod up_to_22;

use std::fmt::LowerExp;
use std::str::FromStr;

use pareir_ir::{Dialect, FloatKind};

/// The bits of `literal` in the format `kind`, and the oldest dialect that reads it.
pub(crate) fn parse(literal: &str, kind: FloatKind) -> Option<(u128, Dialect)> {
    match up_to_22::parse(literal, kind) {
        Some(bits) => Some((bits, Dialect::UpTo22)),
        None => Some((from_23::parse(literal, kind)?, Dialect::From23)),
    }
}

pub(crate) fn spell(bits: u128, kind: FloatKind, dialect: Dialect) -> String {
    match dialect {
        Dialect::UpTo22 => up_to_22::spell(bits, kind),
        Dialect::From23 => from_23::spell(bits, kind),
    }
}

/// `value` in seven digits, if they read back as the same finite number.
fn short_decimal<Number: LowerExp + FromStr + PartialEq>(value: Number) -> Option<String> {
    let decimal = format!("{value:.6e}");
    let (digits, exponent) = decimal.split_once('e')?;
    let exponent: i32 = exponent.parse().ok()?;
    (decimal.parse::<Number>().ok()? == value).then(|| format!("{digits}e{exponent:+03}"))
}
