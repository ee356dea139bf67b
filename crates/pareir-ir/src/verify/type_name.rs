//! Types in messages.

use std::fmt::{self, Display, Formatter};

use crate::{Context, FunctionType, Type, TypeData};

/// How many parts of a type are shown before the rest is left out.
const MAX_PARTS: u32 = 12;

/// Displays a type in backquotes, cut short if it is long.
pub(super) struct TypeName<'a> {
    cx: &'a Context,
    ty: Type,
}

impl Display for TypeName<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let mut speller = Speller { cx: self.cx, parts_left: MAX_PARTS };
        write!(out, "`{}`", speller.spell(self.ty))
    }
}

impl<'a> TypeName<'a> {
    pub(super) fn new(cx: &'a Context, ty: Type) -> Self {
        Self { cx, ty }
    }
}

struct Speller<'a> {
    cx: &'a Context,
    parts_left: u32,
}

impl Speller<'_> {
    fn spell(&mut self, ty: Type) -> String {
        let Some(parts_left) = self.parts_left.checked_sub(1) else { return "..".into() };
        self.parts_left = parts_left;
        let cx = self.cx;
        match &cx[ty] {
            TypeData::Void => "void".into(),
            TypeData::Label => "label".into(),
            TypeData::Metadata => "metadata".into(),
            TypeData::Token => "token".into(),
            TypeData::X86Mmx => "x86_mmx".into(),
            TypeData::X86Amx => "x86_amx".into(),
            TypeData::Int(bits) => format!("i{bits}"),
            TypeData::Byte(bits) => format!("b{bits}"),
            TypeData::Float(kind) => kind.keyword().into(),
            TypeData::Pointer { pointee, space } => {
                let space =
                    if *space == 0 { String::new() } else { format!(" addrspace({space})") };
                pointee.map_or(format!("ptr{space}"), |ty| format!("{}{space}*", self.spell(ty)))
            }
            TypeData::Array { element, len } => format!("[{len} x {}]", self.spell(*element)),
            TypeData::Vector { element, len, scalable } => {
                let vscale = if *scalable { "vscale x " } else { "" };
                format!("<{vscale}{len} x {}>", self.spell(*element))
            }
            TypeData::Struct { fields, packed: false } => format!("{{{}}}", self.list(fields)),
            TypeData::Struct { fields, packed: true } => format!("<{{{}}}>", self.list(fields)),
            TypeData::Named(named) => format!("%{}", named.label.text(cx).escape_debug()),
            TypeData::Function(FunctionType { result, params, variadic }) => {
                let rest = match (variadic, params.is_empty()) {
                    (false, _) => "",
                    (true, true) => "...",
                    (true, false) => ", ...",
                };
                format!("{} ({}{rest})", self.spell(*result), self.list(params))
            }
            TypeData::Target { name, .. } => format!("target({:?})", cx.text(*name)),
        }
    }

    fn list(&mut self, types: &[Type]) -> String {
        let mut spellings = Vec::new();
        for &ty in types {
            let is_cut = self.parts_left == 0;
            spellings.push(self.spell(ty));
            if is_cut {
                break;
            }
        }
        spellings.join(", ")
    }
}
