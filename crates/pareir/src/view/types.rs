//! Types, with their sizes on the module's target.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};

use pareir_ir::{self as ir, FunctionType, TypeData};

use super::{FloatKind, Module};
use crate::query::Input;

/// A type. It displays as it is written, is cheap to copy, and can be the key of a map.
///
/// ```
/// let session = pareir::Session::new();
/// let types = session.module().types();
/// let pair = types.structure(&[types.integer(8), types.integer(32)]);
/// assert_eq!(pair.to_string(), "{ i8, i32 }");
/// assert_eq!((pair.size(), pair.offset_of(1)), (Some(8), Some(4)));
/// ```
#[derive(Clone, Copy)]
pub struct Type<'s> {
    pub(crate) module: Module<'s>,
    /// `None` for one that [`Types`] was asked for, and that cannot exist.
    pub(crate) id: Option<ir::Type>,
}

/// What a [`Type`] is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum TypeKind<'s> {
    /// `void`
    Void,
    /// `i32`
    #[non_exhaustive]
    Integer {
        /// How wide it is.
        bits: u32,
    },
    /// `double`, and the like.
    Float(FloatKind),
    /// `ptr`, or `i8*` in a module with typed pointers.
    #[non_exhaustive]
    Pointer {
        /// 0 unless it is stated.
        address_space: u32,
        /// Only a typed pointer has one.
        pointee: Option<Type<'s>>,
    },
    /// `[4 x i8]`
    #[non_exhaustive]
    Array {
        /// The type of each member.
        element: Type<'s>,
        /// How many there are.
        length: u64,
    },
    /// `<4 x i8>`
    #[non_exhaustive]
    Vector {
        /// The type of each lane.
        element: Type<'s>,
        /// How many there are, or the least number if it is scalable.
        length: u32,
        /// Whether the length is multiplied by `vscale`.
        is_scalable: bool,
    },
    /// A struct, with a [name](Type::name) or without.
    #[non_exhaustive]
    Struct {
        /// In order.
        fields: Vec<Type<'s>>,
        /// Whether it has no padding.
        is_packed: bool,
    },
    /// A named struct whose fields are not known.
    Opaque,
    /// `i32 (ptr, ...)`
    #[non_exhaustive]
    Function {
        /// Can be `void`.
        result: Type<'s>,
        /// In order.
        parameters: Vec<Type<'s>>,
        /// Whether it takes more arguments than those.
        is_variadic: bool,
    },
    /// One such as `label`, `token` or `metadata`. A later release may give it a variant.
    Other,
}

/// Finds and makes the types of a module.
///
/// Asking for one that cannot exist, such as an array of `void`, gives a type that has no size.
/// Using that in an edit is an error.
#[derive(Clone, Copy, Debug)]
pub struct Types<'s> {
    pub(super) module: Module<'s>,
}

impl<'s> Type<'s> {
    #[inline]
    pub(crate) fn new(module: Module<'s>, id: ir::Type) -> Self {
        Self { module, id: Some(id) }
    }

    /// What it is.
    pub fn kind(self) -> TypeKind<'s> {
        let cx = self.module.cx();
        let part = |id: ir::Type| Self::new(self.module, id);
        let parts = |ids: &[ir::Type]| ids.iter().copied().map(part).collect();
        let Some(id) = self.id else { return TypeKind::Other };
        match cx[id] {
            TypeData::Void => TypeKind::Void,
            TypeData::Int(bits) => TypeKind::Integer { bits },
            TypeData::Float(kind) => TypeKind::Float(FloatKind::of(kind)),
            TypeData::Pointer { pointee, space } => {
                TypeKind::Pointer { address_space: space, pointee: pointee.map(part) }
            }
            TypeData::Array { element, len } => {
                TypeKind::Array { element: part(element), length: len }
            }
            TypeData::Vector { element, len, scalable } => {
                TypeKind::Vector { element: part(element), length: len, is_scalable: scalable }
            }
            TypeData::Struct { .. } | TypeData::Named(_) => match cx.struct_fields(id) {
                Some((fields, is_packed)) => TypeKind::Struct { fields: parts(fields), is_packed },
                None => TypeKind::Opaque,
            },
            TypeData::Function(FunctionType { result, ref params, variadic }) => {
                let result = part(result);
                let parameters = parts(params);
                TypeKind::Function { result, parameters, is_variadic: variadic }
            }
            _ => TypeKind::Other,
        }
    }

    /// A named struct's name, without the `%`.
    pub fn name(self) -> Option<Cow<'s, str>> {
        let TypeData::Named(named) = &self.module.cx()[self.id?] else { return None };
        Some(named.label.text(self.module.cx()))
    }

    /// The bytes that one takes in an array, padding included. `None` unless that is fixed.
    pub fn size(self) -> Option<u64> {
        Some(self.layout()?.size)
    }

    /// The alignment that the ABI gives it, in bytes.
    pub fn alignment(self) -> Option<u64> {
        Some(self.layout()?.align.bytes())
    }

    /// The bytes from the start of a struct or an array to its member at `index`.
    pub fn offset_of(self, index: u64) -> Option<u64> {
        let cx = self.module.cx();
        let id = self.id?;
        if let TypeData::Array { element, len } = cx[id] {
            return Self::new(self.module, element)
                .size()
                .filter(|_| index < len)?
                .checked_mul(index);
        }
        let layout = self.module.world.module().target.struct_layout(cx, id)?;
        layout.offsets.get(usize::try_from(index).ok()?).copied()
    }

    /// The same, for as long as `module` lasts. One that was found through an instruction borrows
    /// the view of its function.
    ///
    /// # Panics
    ///
    /// If it is of another module.
    #[track_caller]
    pub fn in_module<'m>(self, module: Module<'m>) -> Type<'m> {
        assert!(self.module.is(module), "`{self}` is of another module");
        Type { module, id: self.id }
    }

    /// The type as an edit of `module` can use it.
    pub(crate) fn id_in(self, module: Module<'_>) -> Option<ir::Type> {
        self.id.filter(|_| self.module.is(module))
    }

    fn layout(self) -> Option<ir::TypeLayout> {
        self.module.world.module().target.layout_of(self.module.cx(), self.id?)
    }
}

impl<'s> Types<'s> {
    /// `void`
    pub fn void(self) -> Type<'s> {
        Type::new(self.module, ir::Type::VOID)
    }

    /// An integer of this width.
    pub fn integer(self, bits: u32) -> Type<'s> {
        self.make(|| (1..=ir::MAX_INT_BITS).contains(&bits).then_some(TypeData::Int(bits)))
    }

    /// A floating-point number.
    pub fn float(self, kind: FloatKind) -> Type<'s> {
        self.make(|| Some(TypeData::Float(kind.inner())))
    }

    /// `ptr`, or `i8*` in a module with typed pointers.
    pub fn pointer(self) -> Type<'s> {
        let cx = self.module.cx();
        let target = &cx[self.module.world.module().target];
        Type::new(self.module, target.pointer_to(cx, ir::Type::I8, 0))
    }

    /// `[length x element]`
    pub fn array(self, element: Type<'_>, length: u64) -> Type<'s> {
        let element = self.part(element, TypeData::can_be_member);
        self.make(|| Some(TypeData::Array { element: element?, len: length }))
    }

    /// `<length x element>`
    pub fn vector(self, element: Type<'_>, length: u32) -> Type<'s> {
        let element = self.part(element, TypeData::can_be_lane).filter(|_| length > 0);
        self.make(|| Some(TypeData::Vector { element: element?, len: length, scalable: false }))
    }

    /// A struct with no name.
    pub fn structure(self, fields: &[Type<'_>]) -> Type<'s> {
        let fields = fields.iter().map(|&field| self.part(field, TypeData::can_be_member));
        self.make(|| Some(TypeData::Struct { fields: Option::from_iter(fields)?, packed: false }))
    }

    /// The type of a function.
    pub fn function(
        self,
        result: Type<'_>,
        parameters: &[Type<'_>],
        is_variadic: bool,
    ) -> Type<'s> {
        let result = self.part(result, TypeData::can_be_result);
        let params = parameters.iter().map(|&ty| self.part(ty, TypeData::can_be_parameter));
        self.make(|| {
            let result = result?;
            let params = Option::from_iter(params)?;
            Some(TypeData::Function(FunctionType { result, params, variadic: is_variadic }))
        })
    }

    /// The named structs, in the module's order.
    pub fn structs(self) -> impl ExactSizeIterator<Item = Type<'s>> {
        self.module.read(Input::Header);
        self.module.world.module().types.iter().map(move |&id| Type::new(self.module, id))
    }

    fn part(self, ty: Type<'_>, fits: fn(&TypeData) -> bool) -> Option<ir::Type> {
        ty.id_in(self.module).filter(|&id| fits(&self.module.cx()[id]))
    }

    fn make(self, data: impl FnOnce() -> Option<TypeData>) -> Type<'s> {
        Type { module: self.module, id: data().map(|data| self.module.cx().intern(&data)) }
    }
}

impl PartialEq for Type<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.module.is(other.module) && self.id == other.id
    }
}

impl Eq for Type<'_> {}

impl Hash for Type<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.id {
            Some(id) => f.pad(&pareir_text::type_text(self.module.cx(), id)),
            None => f.pad("<invalid type>"),
        }
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
