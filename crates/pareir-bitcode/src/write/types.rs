//! The table of types.

use pareir_ir::{Context, Label, MAX_NESTING, NamedStruct, Type, TypeData};

use super::numbering::{Numbers, Set, number_in};
use crate::bitstream::{Abbreviation, BlockWriter};
use crate::codes::{block, ty};

/// The types in the order of their numbers. A type comes after its parts, but for named structs
/// behind typed pointers, which may be cyclic.
#[derive(Default)]
pub(super) struct TypeTable(Set<Type>);

impl TypeTable {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(super) fn number(&self, ty: Type) -> u64 {
        number_in(&self.0, &ty)
    }

    pub(super) fn add(&mut self, cx: &Context, ty: Type) {
        let mut later = vec![ty];
        while let Some(ty) = later.pop() {
            self.add_with_parts(cx, ty, &mut Vec::new(), &mut later);
        }
    }

    /// Adds `ty` after its parts. `open` holds the named structs that wait for `ty`.
    fn add_with_parts(
        &mut self,
        cx: &Context,
        ty: Type,
        open: &mut Vec<Type>,
        later: &mut Vec<Type>,
    ) {
        if self.0.contains(&ty) {
            return;
        }
        match &cx[ty] {
            TypeData::Named(_) if open.contains(&ty) || open.len() > MAX_NESTING as usize => {
                return later.push(ty);
            }
            TypeData::Named(_) => {
                open.push(ty);
                let fields = cx.struct_fields(ty).map_or(&[][..], |(fields, _)| fields);
                fields.iter().for_each(|&field| self.add_with_parts(cx, field, open, later));
                open.pop();
            }
            &TypeData::Pointer { pointee: Some(to), .. }
                if matches!(cx[to], TypeData::Named(_)) =>
            {
                later.push(to)
            }
            data => drop(data.map_parts(|part| {
                self.add_with_parts(cx, part, open, later);
                part
            })),
        }
        self.0.insert(ty);
    }
}

pub(super) fn write(out: &mut BlockWriter, numbers: &Numbers, forms: &[Abbreviation]) {
    out.block(block::TYPES, forms, |out| {
        out.define(forms);
        out.record(ty::COUNT, &[numbers.types.len() as u64]);
        for &ty in &numbers.types.0 {
            if let TypeData::Named(NamedStruct { label: Label::Name(name), .. })
            | TypeData::Target { name, .. } = numbers.cx[ty]
            {
                out.text(ty::NAME, &[], &numbers.cx[name]);
            }
            let (code, fields) = record(numbers, ty);
            out.record(code, &fields);
        }
    });
}

fn record(numbers: &Numbers, of: Type) -> (u64, Vec<u64>) {
    let cx = numbers.cx;
    let list = |first: &[u64], parts: &[Type]| {
        Vec::from_iter(first.iter().copied().chain(parts.iter().map(|&part| numbers.ty(part))))
    };
    match cx[of] {
        TypeData::Void => (ty::VOID, vec![]),
        TypeData::Label => (ty::LABEL, vec![]),
        TypeData::Metadata => (ty::METADATA, vec![]),
        TypeData::Token => (ty::TOKEN, vec![]),
        TypeData::X86Mmx => (ty::MMX, vec![]),
        TypeData::X86Amx => (ty::AMX, vec![]),
        TypeData::Int(bits) => (ty::INTEGER, vec![bits.into()]),
        TypeData::Byte(bits) => (ty::BYTE, vec![bits.into()]),
        TypeData::Float(kind) => (kind.code(), vec![]),
        TypeData::Pointer { pointee: None, space } => (ty::POINTER, vec![space.into()]),
        TypeData::Pointer { pointee: Some(to), space } => {
            (ty::TYPED_POINTER, vec![numbers.ty(to), space.into()])
        }
        TypeData::Array { element, len } => (ty::ARRAY, list(&[len], &[element])),
        TypeData::Vector { element, len, scalable: false } => {
            (ty::VECTOR, list(&[len.into()], &[element]))
        }
        TypeData::Vector { element, len, scalable: true } => {
            (ty::VECTOR, vec![len.into(), numbers.ty(element), 1])
        }
        TypeData::Struct { ref fields, packed } => (ty::STRUCT, list(&[packed.into()], fields)),
        TypeData::Named(_) => match cx.struct_fields(of) {
            Some((fields, packed)) => (ty::NAMED_STRUCT, list(&[packed.into()], fields)),
            None => (ty::OPAQUE, vec![0]),
        },
        TypeData::Function(ref function) => (
            ty::FUNCTION,
            list(&[function.variadic.into(), numbers.ty(function.result)], &function.params),
        ),
        TypeData::Target { ref types, ref ints, .. } => {
            let types = list(&[types.len() as u64], types).into_iter();
            (ty::TARGET, types.chain(ints.iter().map(|&int| int.into())).collect())
        }
    }
}
