//! Types.

use pareir_ir::{FloatKind, FunctionType, MAX_INT_BITS, MAX_NESTING, Type, TypeData, TypeList};

use super::parser::{Parser, too_deep};
use crate::error::{Parsed, fail};
use crate::lexer::Kind;
use crate::write::type_text;

/// A type, and how deeply it nests. Suffixes such as `*` add levels without any recursion.
type Nested = (Type, u32);

impl Parser<'_> {
    /// Any type but `void`.
    #[inline]
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let at = self.token.start;
        match self.type_or_void()? {
            Type::VOID => fail(at, "only a function's result can be `void`"),
            ty => Ok(ty),
        }
    }

    #[inline]
    pub(super) fn type_or_void(&mut self) -> Parsed<Type> {
        let common = match self.word() {
            b"ptr" if !self.target.typed_pointers => Type::PTR,
            b"i64" => Type::I64,
            b"i32" => Type::I32,
            b"i8" => Type::I8,
            b"i1" => Type::I1,
            b"void" => Type::VOID,
            b"label" => Type::LABEL,
            _ => return self.nested_type().map(|(ty, _depth)| ty),
        };
        let token = self.advance();
        if matches!(self.token.kind, Kind::Star | Kind::OpenParen) || self.word() == b"addrspace" {
            self.token = token;
            return self.nested_type().map(|(ty, _depth)| ty);
        }
        Ok(common)
    }

    pub(super) fn struct_body(&mut self) -> Parsed<Type> {
        self.type_without_suffix().map(|(ty, _depth)| ty)
    }

    fn nested_type(&mut self) -> Parsed<Nested> {
        let start = self.token.start;
        let (mut ty, mut depth) = self.type_without_suffix()?;
        while depth <= MAX_NESTING {
            if self.at(Kind::OpenParen) {
                ty = self.nested(|parser| parser.function_type(ty, &mut depth))?;
            } else if self.at(Kind::Star) || self.word() == b"addrspace" {
                let space = self.address_space()?.unwrap_or(0);
                self.expect(Kind::Star)?;
                if matches!(ty, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN | Type::PTR)
                {
                    return self.misplaced(start, ty, "be pointed to");
                }
                ty = self.target.pointer_to(self.cx, ty, space);
            } else {
                return Ok((ty, depth));
            }
            depth += 1;
        }
        too_deep(start)
    }

    fn type_without_suffix(&mut self) -> Parsed<Nested> {
        let token = self.token;
        let mut depth = 0;
        let data = match token.kind {
            Kind::Local | Kind::LocalNumber => {
                self.advance();
                let known = self.env.names.types.get(&self.label(token)?);
                return known.map_or_else(|| self.env.undefined(token.start), |&ty| Ok((ty, 0)));
            }
            Kind::OpenBrace => self.nested(|parser| parser.struct_type(false, &mut depth))?,
            Kind::OpenBracket => self.nested(|parser| parser.array_type(&mut depth))?,
            Kind::Less => self.nested(|parser| {
                parser.advance();
                let data = match parser.token.kind {
                    Kind::OpenBrace => parser.struct_type(true, &mut depth)?,
                    _ => parser.vector_type(&mut depth)?,
                };
                parser.expect(Kind::Greater)?;
                Ok(data)
            })?,
            _ if self.eat_word("target") => self.nested(|parser| parser.target_type(&mut depth))?,
            _ if self.eat_word("ptr") => {
                if self.target.typed_pointers {
                    self.env.clues.note_opaque_pointer();
                    return fail(token.start, "this module has typed pointers, and no `ptr`");
                }
                TypeData::Pointer { pointee: None, space: self.address_space()?.unwrap_or(0) }
            }
            _ if is_too_wide(self.word()) => {
                return fail(token.start, "this type is past the limit of 2^23 bits");
            }
            _ => self.keyword("a type", primitive)?,
        };
        Ok((self.cx.intern(&data), depth + 1))
    }

    /// A type inside another one, whose depth so far is `depth`.
    fn part(&mut self, depth: &mut u32, role: &str, fits: fn(&TypeData) -> bool) -> Parsed<Type> {
        let at = self.token.start;
        let (ty, inner_depth) = self.nested_type()?;
        *depth = inner_depth.max(*depth);
        if fits(&self.cx[ty]) { Ok(ty) } else { self.misplaced(at, ty, role) }
    }

    fn member(&mut self, depth: &mut u32) -> Parsed<Type> {
        self.part(depth, "be part of an aggregate", TypeData::can_be_member)
    }

    #[cold]
    fn misplaced<T>(&self, at: u32, ty: Type, role: &str) -> Parsed<T> {
        fail(at, format!("`{}` cannot {role}", type_text(self.cx, ty)))
    }

    pub(super) fn check_parameter(&self, at: u32, ty: Type) -> Parsed<()> {
        if self.cx[ty].can_be_parameter() {
            Ok(())
        } else {
            self.misplaced(at, ty, "be a parameter")
        }
    }

    pub(super) fn check_result(&self, at: u32, ty: Type) -> Parsed<()> {
        if self.cx[ty].can_be_result() {
            Ok(())
        } else {
            self.misplaced(at, ty, "be a function's result")
        }
    }

    fn struct_type(&mut self, packed: bool, depth: &mut u32) -> Parsed<TypeData> {
        self.advance();
        let mut fields = TypeList::new();
        self.list(Kind::CloseBrace, |parser| parser.member(depth).map(|ty| fields.push(ty)))?;
        Ok(TypeData::Struct { fields, packed })
    }

    fn array_type(&mut self, depth: &mut u32) -> Parsed<TypeData> {
        self.advance();
        let len = self.int()?;
        self.expect_word("x")?;
        let element = self.member(depth)?;
        self.expect(Kind::CloseBracket)?;
        Ok(TypeData::Array { element, len })
    }

    fn vector_type(&mut self, depth: &mut u32) -> Parsed<TypeData> {
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let len = self.int::<std::num::NonZeroU32>()?.get();
        self.expect_word("x")?;
        let element = self.part(depth, "be a vector's element", TypeData::can_be_lane)?;
        Ok(TypeData::Vector { element, len, scalable })
    }

    fn target_type(&mut self, depth: &mut u32) -> Parsed<TypeData> {
        self.parenthesized(|parser| {
            let name = parser.string()?;
            let mut types = Vec::new();
            let mut ints = Vec::new();
            while parser.eat(Kind::Comma) {
                if parser.at(Kind::Int) || !ints.is_empty() {
                    ints.push(parser.int()?);
                } else {
                    types.push(parser.part(depth, "", |_| true)?);
                }
            }
            Ok(TypeData::Target { name, types: types.into(), ints: ints.into() })
        })
    }

    fn function_type(&mut self, result: Type, depth: &mut u32) -> Parsed<Type> {
        let open = self.advance();
        self.check_result(open.start, result)?;
        let mut params = TypeList::new();
        let variadic = self.parameter_list(|parser| {
            parser
                .part(depth, "be a parameter", TypeData::can_be_parameter)
                .map(|ty| params.push(ty))
        })?;
        Ok(self.cx.intern(&TypeData::Function(FunctionType { result, params, variadic })))
    }

    /// Reads up to and including the `)`, and says whether the list ended with `...`.
    pub(super) fn parameter_list(
        &mut self,
        mut parameter: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<bool> {
        let mut first = true;
        while self.list_continues(Kind::CloseParen, &mut first)? {
            if self.eat(Kind::Ellipsis) {
                self.expect(Kind::CloseParen)?;
                return Ok(true);
            }
            parameter(self)?;
        }
        Ok(false)
    }

    /// `addrspace(1)`, or `addrspace("A")` for one that the data layout names.
    #[inline]
    pub(super) fn address_space(&mut self) -> Parsed<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesized(|parser| {
            let layout = &parser.target.layout;
            let space = match parser.token.text(parser.env.text) {
                b"\"A\"" => layout.alloca_space,
                b"\"G\"" => layout.globals_space,
                b"\"P\"" => layout.program_space,
                _ => return parser.int().map(Some),
            };
            parser.advance();
            Ok(Some(space))
        })
    }
}

fn is_too_wide(word: &[u8]) -> bool {
    matches!(word, [b'i' | b'b', b'1'..=b'9', digits @ ..] if digits.iter().all(u8::is_ascii_digit))
        && primitive(word).is_none()
}

pub(super) fn primitive(word: &[u8]) -> Option<TypeData> {
    Some(match word {
        b"void" => TypeData::Void,
        b"label" => TypeData::Label,
        b"metadata" => TypeData::Metadata,
        b"token" => TypeData::Token,
        b"x86_mmx" => TypeData::X86Mmx,
        b"x86_amx" => TypeData::X86Amx,
        [b'i', digits @ ..] => TypeData::Int(width(digits)?),
        [b'b', b'0'..=b'9', ..] => TypeData::Byte(width(&word[1..])?),
        _ => TypeData::Float(FloatKind::from_keyword(word)?),
    })
}

fn width(digits: &[u8]) -> Option<u32> {
    let bits = std::str::from_utf8(digits).ok()?.parse().ok()?;
    (1..=MAX_INT_BITS).contains(&bits).then_some(bits)
}
