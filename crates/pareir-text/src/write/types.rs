//! Types.

use pareir_ir::{Context, Type, TypeData};

use super::printer::Text;

pub fn type_text(cx: &Context, ty: Type) -> String {
    let mut text = Text { cx, bytes: Vec::new() };
    text.ty(ty);
    String::from_utf8_lossy(&text.bytes).into_owned()
}

impl Text<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) {
        match ty {
            Type::PTR => self.put("ptr"),
            Type::I64 => self.put("i64"),
            Type::I32 => self.put("i32"),
            Type::I8 => self.put("i8"),
            _ => self.type_data(&self.cx[ty]),
        }
    }

    fn type_data(&mut self, data: &TypeData) {
        match *data {
            TypeData::Void => self.put("void"),
            TypeData::Label => self.put("label"),
            TypeData::Metadata => self.put("metadata"),
            TypeData::Token => self.put("token"),
            TypeData::X86Mmx => self.put("x86_mmx"),
            TypeData::X86Amx => self.put("x86_amx"),
            TypeData::Int(bits) => self.numbered("i", bits),
            TypeData::Byte(bits) => self.numbered("b", bits),
            TypeData::Float(kind) => self.put(kind.keyword()),
            TypeData::Pointer { pointee, space } => {
                match pointee {
                    Some(pointee) => self.ty(pointee),
                    None => self.put("ptr"),
                }
                if space != 0 {
                    self.address_space(space);
                }
                self.put_if(pointee.is_some(), "*");
            }
            TypeData::Array { element, len } => self.sequence("[", len, element, "]"),
            TypeData::Vector { element, len, scalable } => {
                self.sequence(if scalable { "<vscale x " } else { "<" }, len.into(), element, ">");
            }
            TypeData::Struct { ref fields, packed } => {
                let (open, close) = struct_brackets(fields.is_empty(), packed);
                self.put(open);
                self.types(fields);
                self.put(close);
            }
            TypeData::Named(ref named) => self.label("%", named.label),
            TypeData::Function(ref function) => {
                self.ty(function.result);
                self.put(" (");
                self.types(&function.params);
                self.close_parameters(function.variadic, function.params.len());
            }
            TypeData::Target { name, ref types, ref ints } => {
                self.put("target(");
                self.string(name);
                self.put_if(!types.is_empty(), ", ");
                self.types(types);
                ints.iter().for_each(|&int| self.numbered(", ", int));
                self.put(")");
            }
        }
    }

    fn sequence(&mut self, open: &str, len: u64, element: Type, close: &str) {
        self.numbered(open, len);
        self.put(" x ");
        self.ty(element);
        self.put(close);
    }

    fn types(&mut self, types: &[Type]) {
        for (index, &ty) in types.iter().enumerate() {
            self.put_if(index > 0, ", ");
            self.ty(ty);
        }
    }

    pub(super) fn close_parameters(&mut self, variadic: bool, count: usize) {
        self.put_if(variadic, if count == 0 { "..." } else { ", ..." });
        self.put(")");
    }

    pub(super) fn address_space(&mut self, space: u32) {
        self.numbered(" addrspace(", space);
        self.put(")");
    }
}

pub(super) fn struct_brackets(is_empty: bool, packed: bool) -> (&'static str, &'static str) {
    match (is_empty, packed) {
        (true, false) => ("{", "}"),
        (true, true) => ("<{", "}>"),
        (false, false) => ("{ ", " }"),
        (false, true) => ("<{ ", " }>"),
    }
}
