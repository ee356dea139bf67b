//! Prints single things that stand outside any function.

use pareir_ir::{Attribute, Const, Context, Module};

use super::printer::Printer;
use crate::scope::GroupNumbers;

/// Without its type. `constant` must hold no slot.
pub fn constant_text(cx: &Context, module: &Module, constant: Const) -> String {
    print(cx, module, |printer| printer.constant(constant))
}

pub fn attribute_text(cx: &Context, module: &Module, attribute: &Attribute) -> String {
    let text = print(cx, module, |printer| printer.attribute(attribute, false));
    text.trim_start().to_owned()
}

fn print(cx: &Context, module: &Module, print: impl FnOnce(&mut Printer)) -> String {
    let groups = GroupNumbers::default();
    let mut printer = Printer::new(cx, module, &groups, Vec::new());
    print(&mut printer);
    String::from_utf8_lossy(&printer.into_bytes()).into_owned()
}
