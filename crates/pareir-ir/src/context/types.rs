//! Types.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use crate::{Context, Name, NamedStruct, Type};

pub type TypeList = SmallVec<[Type; 8]>;

/// The widest integer or byte type that LLVM allows.
pub const MAX_INT_BITS: u32 = 1 << 23;

/// A new variant goes last: the names of outlined functions hash the variants' positions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeData {
    Void,
    Label,
    Metadata,
    Token,
    X86Mmx,
    X86Amx,
    Int(u32),
    Float(FloatKind),
    /// `pointee` is present in the typed-pointer dialect only.
    Pointer {
        pointee: Option<Type>,
        space: u32,
    },
    Array {
        element: Type,
        len: u64,
    },
    Vector {
        element: Type,
        len: u32,
        scalable: bool,
    },
    Struct {
        fields: TypeList,
        packed: bool,
    },
    Named(NamedStruct),
    Function(FunctionType),
    Target {
        name: Name,
        types: Box<[Type]>,
        ints: Box<[u32]>,
    },
    /// `b8`: a copy of memory. Each bit may be part of a number, part of a pointer, or poison.
    Byte(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub params: TypeList,
    pub variadic: bool,
}

keywords! {
    pub enum FloatKind {
        Half = b"half" => 10,
        BFloat = b"bfloat" => 23,
        Float = b"float" => 3,
        Double = b"double" => 4,
        X86Fp80 = b"x86_fp80" => 13,
        Fp128 = b"fp128" => 14,
        PpcFp128 = b"ppc_fp128" => 15,
    }
}

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

macro_rules! common_types {
    ($($id:literal: $name:ident = $data:expr,)*) => {
        impl Type {
            $(pub const $name: Self = Self(NonZeroU32::new($id).unwrap());)*

            pub(crate) fn intern_common(cx: &Context) {
                $(assert_eq!(cx.intern(&$data), Self::$name);)*
            }
        }
    };
}

common_types! {
    1: VOID = TypeData::Void,
    2: LABEL = TypeData::Label,
    3: METADATA = TypeData::Metadata,
    4: TOKEN = TypeData::Token,
    5: I1 = TypeData::Int(1),
    6: I8 = TypeData::Int(8),
    7: I16 = TypeData::Int(16),
    8: I32 = TypeData::Int(32),
    9: I64 = TypeData::Int(64),
    10: FLOAT = TypeData::Float(FloatKind::Float),
    11: DOUBLE = TypeData::Float(FloatKind::Double),
    12: PTR = TypeData::Pointer { pointee: None, space: 0 },
}

impl Context {
    pub fn int_type(&self, bits: u32) -> Type {
        self.intern(&TypeData::Int(bits))
    }

    #[inline]
    pub fn int_bits(&self, ty: Type) -> Option<u32> {
        match self[ty] {
            TypeData::Int(bits) => Some(bits),
            _ => None,
        }
    }

    /// The width of a type whose constants are whole numbers: an integer or a byte type.
    #[inline]
    pub fn literal_bits(&self, ty: Type) -> Option<u32> {
        match self[ty] {
            TypeData::Int(bits) | TypeData::Byte(bits) => Some(bits),
            _ => None,
        }
    }

    /// Whether `ty` is a byte type or a vector of one.
    #[inline]
    pub fn is_bytes(&self, ty: Type) -> bool {
        matches!(self[self.scalar_type(ty)], TypeData::Byte(_))
    }

    /// Whether `ty` is an array that can be written as a string: one of `i8` or `b8`.
    pub fn is_string(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Array { element, .. } if self.literal_bits(element) == Some(8))
    }

    /// A pointer's address space; `None` for any other type, a vector of pointers included.
    #[inline]
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        match self[ty] {
            TypeData::Pointer { space, .. } => Some(space),
            _ => None,
        }
    }

    pub fn pointee(&self, ty: Type) -> Option<Type> {
        match self[ty] {
            TypeData::Pointer { pointee, .. } => pointee,
            _ => None,
        }
    }

    #[inline]
    pub fn function_type(&self, ty: Type) -> Option<&FunctionType> {
        match &self[ty] {
            TypeData::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The fields of a struct, named or not, and whether it is packed.
    #[inline]
    pub fn struct_fields(&self, ty: Type) -> Option<(&[Type], bool)> {
        match &self[ty] {
            TypeData::Struct { fields, packed } => Some((fields, *packed)),
            TypeData::Named(named) => self.struct_fields(named.body()?),
            _ => None,
        }
    }

    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Array { .. } | TypeData::Struct { .. } | TypeData::Named(_))
    }

    /// The type of member `index` of a struct, array or fixed vector, if there is such a member.
    pub fn member_type(&self, ty: Type, index: u64) -> Option<Type> {
        match self[ty] {
            TypeData::Array { element, len } => (index < len).then_some(element),
            TypeData::Vector { element, len, .. } => (index < len.into()).then_some(element),
            _ => {
                let (fields, _) = self.struct_fields(ty)?;
                fields.get(usize::try_from(index).ok()?).copied()
            }
        }
    }

    /// The type that `extractvalue` yields for `path`.
    pub fn extracted_type(&self, aggregate: Type, path: &[u32]) -> Option<Type> {
        path.iter().try_fold(aggregate, |ty, &index| {
            self.is_aggregate(ty).then(|| self.member_type(ty, index.into()))?
        })
    }

    /// The type that a GEP reaches from `ty` by one index. Only a struct needs a `constant` one.
    pub fn indexed_type(&self, ty: Type, constant: Option<u64>) -> Option<Type> {
        match self[ty] {
            TypeData::Array { element, .. } | TypeData::Vector { element, .. } => Some(element),
            _ => self.member_type(ty, constant?),
        }
    }

    /// A vector's element type; any other type itself.
    #[inline]
    pub fn scalar_type(&self, ty: Type) -> Type {
        match self[ty] {
            TypeData::Vector { element, .. } => element,
            _ => ty,
        }
    }

    /// `element`, as a vector of the same length if `model` is one.
    #[inline]
    pub fn shaped_like(&self, model: Type, element: Type) -> Type {
        match self[model] {
            TypeData::Vector { len, scalable, .. } => {
                self.intern(&TypeData::Vector { element, len, scalable })
            }
            _ => element,
        }
    }
}

impl TypeData {
    pub fn can_be_parameter(&self) -> bool {
        !matches!(self, Self::Void | Self::Label | Self::Function(_))
    }

    pub fn can_be_result(&self) -> bool {
        !matches!(self, Self::Function(_) | Self::Label | Self::Metadata)
    }

    /// Whether a struct or an array can hold this type.
    pub fn can_be_member(&self) -> bool {
        self.can_be_parameter() && !matches!(self, Self::Metadata | Self::Token)
    }

    /// Whether a vector can hold this type.
    pub fn can_be_lane(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Byte(_) | Self::Float(_))
            || matches!(self, Self::Pointer { .. } | Self::Target { .. })
    }

    /// A copy with every directly contained type replaced. Named structs contain none.
    pub fn map_parts(&self, mut replace: impl FnMut(Type) -> Type) -> Self {
        let mut copy = self.clone();
        let parts: &mut [Type] = match &mut copy {
            Self::Pointer { pointee, .. } => pointee.as_mut_slice(),
            Self::Array { element, .. } | Self::Vector { element, .. } => {
                std::slice::from_mut(element)
            }
            Self::Struct { fields, .. } => fields,
            Self::Function(function) => {
                function.result = replace(function.result);
                &mut function.params
            }
            Self::Target { types, .. } => types,
            _ => &mut [],
        };
        for part in parts {
            *part = replace(*part);
        }
        copy
    }
}
