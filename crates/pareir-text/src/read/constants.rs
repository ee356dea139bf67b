//! Constants.

use num_bigint::{BigInt, BigUint};
use pareir_ir::{
    BinaryOp, CastOp, Const, ConstExpr, ConstKind, Flags, FloatKind, FloatPredicate, GlobalId,
    InRange, InlineAsm, IntPredicate, Op, Type, TypeData, check_constant_expr,
};

use super::parser::{Claim, Mention, Parser};
use crate::error::{Parsed, fail};
use crate::lexer::{Kind, TOO_LARGE};
use crate::write::type_text;
use crate::{MAX_DIGITS, float};

pub(super) fn starts_constant(word: &[u8]) -> bool {
    matches!(word, b"null" | b"true" | b"false" | b"undef" | b"poison" | b"zeroinitializer")
        || matches!(word, b"none" | b"c" | b"splat" | b"blockaddress" | b"dso_local_equivalent")
        || matches!(word, b"no_cfi" | b"ptrauth" | b"asm" | [b'u' | b's' | b'f', b'0', b'x', ..])
        || starts_expression(word)
}

pub(super) fn starts_expression(word: &[u8]) -> bool {
    matches!(word, b"getelementptr" | b"icmp" | b"fcmp" | b"extractvalue" | b"insertvalue")
        || plain_operation(word).is_some()
}

/// An operation whose keyword says all about it.
#[inline]
pub(super) fn plain_operation(word: &[u8]) -> Option<Op> {
    match word {
        b"select" => Some(Op::Select),
        b"fneg" => Some(Op::FNeg),
        b"extractelement" => Some(Op::ExtractElement),
        b"insertelement" => Some(Op::InsertElement),
        b"shufflevector" => Some(Op::ShuffleVector),
        _ => BinaryOp::from_keyword(word)
            .map(Op::Binary)
            .or_else(|| CastOp::from_keyword(word).map(Op::Cast)),
    }
}

impl Parser<'_> {
    pub(super) fn typed_constant(&mut self) -> Parsed<Const> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    #[inline]
    pub(super) fn constant(&mut self, ty: Type) -> Parsed<Const> {
        match self.token.kind {
            Kind::Int => self.integer(ty),
            Kind::Global | Kind::GlobalNumber => self.symbol_address(ty),
            _ => self.other_constant(ty),
        }
    }

    fn other_constant(&mut self, ty: Type) -> Parsed<Const> {
        let cx = self.cx;
        let token = self.token;
        let has_values =
            !matches!(cx[ty], TypeData::Function(_) | TypeData::Label | TypeData::Metadata);
        let kind = match (self.word(), &cx[ty]) {
            (b"null", TypeData::Pointer { .. }) => ConstKind::Null,
            (b"true", TypeData::Int(1)) => ConstKind::Int(1),
            (b"false", TypeData::Int(1)) => ConstKind::Int(0),
            (b"none", TypeData::Token) => ConstKind::None,
            (b"undef", _) if has_values => ConstKind::Undef,
            (b"poison", _) if has_values => ConstKind::Poison,
            (b"zeroinitializer", _) if has_values => cx[cx.zero(ty)].kind.clone(),
            ([b'u' | b's', b'0', b'x', ..], _) => return self.integer(ty),
            (word, &TypeData::Float(kind)) if self.at(Kind::Float) || word.starts_with(b"f0x") => {
                let Some(bits) = self.float_bits(kind) else { return self.not_a_constant(ty) };
                ConstKind::Float(bits)
            }
            (word, _) if starts_expression(word) => {
                let expression = self.expression()?;
                return self
                    .env
                    .check_type(token.start, cx[expression].ty, ty)
                    .map(|()| expression);
            }
            _ => return Ok(cx.constant(ty, self.nested(|parser| parser.compound_constant(ty))?)),
        };
        self.advance();
        Ok(cx.constant(ty, kind))
    }

    #[cold]
    fn not_a_constant<T>(&self, ty: Type) -> Parsed<T> {
        self.expected(&format!("a value of type `{}`", type_text(self.cx, ty)))
    }

    fn compound_constant(&mut self, ty: Type) -> Parsed<ConstKind> {
        let cx = self.cx;
        let start = self.token.start;
        Ok(match (self.token.kind, &cx[ty], cx.struct_fields(ty)) {
            (Kind::OpenBracket, &TypeData::Array { len, .. }, _) => {
                self.members(ty, len, Kind::CloseBracket)?
            }
            (Kind::Less, &TypeData::Vector { len, scalable: false, .. }, _) => {
                self.members(ty, len.into(), Kind::Greater)?
            }
            (Kind::OpenBrace, _, Some((fields, false))) => {
                self.members(ty, fields.len() as u64, Kind::CloseBrace)?
            }
            (Kind::Less, _, Some((fields, true))) if self.peek().kind == Kind::OpenBrace => {
                self.advance();
                let members = self.members(ty, fields.len() as u64, Kind::CloseBrace)?;
                self.expect(Kind::Greater)?;
                members
            }
            (_, &TypeData::Array { len, .. }, _) if cx.is_string(ty) && self.eat_word("c") => {
                let token = self.expect(Kind::String)?;
                let bytes = self.contents(token);
                check_count(start, "bytes", bytes.len(), len)?;
                ConstKind::Bytes(bytes.into())
            }
            (_, &TypeData::Vector { element, .. }, _) if self.eat_word("splat") => {
                ConstKind::Splat(self.parenthesized(|parser| parser.member_of_type(element))?)
            }
            (_, TypeData::Pointer { .. }, _) => self.special_pointer(ty)?,
            _ => return self.not_a_constant(ty),
        })
    }

    fn members(&mut self, aggregate: Type, len: u64, close: Kind) -> Parsed<ConstKind> {
        let open = self.advance();
        let cx = self.cx;
        let is_table = cx.is_table(aggregate);
        // The members of a table, up to the first that is no plain number.
        let mut numbers = Vec::new();
        let mut members = Vec::new();
        self.list(close, |parser| {
            let ty = parser.ty()?;
            if let Some(expected) =
                cx.member_type(aggregate, (numbers.len() + members.len()) as u64)
            {
                parser.env.check_type(parser.token.start, ty, expected)?;
            }
            match (is_table && members.is_empty()).then(|| parser.plain_number(ty)).flatten() {
                Some(bits) => numbers.push(bits),
                None => members.push(parser.constant(ty)?),
            }
            Ok(())
        })?;
        check_count(open.start, "members", numbers.len() + members.len(), len)?;
        if is_table {
            if members.is_empty() {
                return Ok(ConstKind::Numbers(numbers.into()));
            }
            let element = cx[members[0]].ty;
            members.splice(..0, numbers.iter().map(|&bits| cx.number(element, bits)));
        }
        Ok(cx.aggregate(aggregate, members.into()))
    }

    /// Takes a float or a decimal integer of up to 64 bits, and gives its bits.
    #[inline]
    fn plain_number(&mut self, ty: Type) -> Option<u64> {
        let bits = match (self.token.kind, &self.cx[ty]) {
            (Kind::Int, &TypeData::Int(width @ ..=64)) => {
                self.literal()?.parse::<i128>().ok()? as u64 & (u64::MAX >> (64 - width))
            }
            (Kind::Float, &TypeData::Float(kind)) => self.float_bits(kind)? as u64,
            _ => return None,
        };
        self.advance();
        Some(bits)
    }

    /// The bits of the present token as a float, whose spelling is a clue to the dialect.
    fn float_bits(&self, kind: FloatKind) -> Option<u128> {
        let (bits, dialect) = float::parse(self.literal()?, kind)?;
        self.env.clues.note_dialect(dialect);
        Some(bits)
    }

    fn literal(&self) -> Option<&str> {
        str::from_utf8(self.token.text(self.env.text)).ok()
    }

    fn member_of_type(&mut self, expected: Type) -> Parsed<Const> {
        let ty = self.ty()?;
        self.env.check_type(self.token.start, ty, expected)?;
        self.constant(ty)
    }

    fn special_pointer(&mut self, ty: Type) -> Parsed<ConstKind> {
        if self.eat_word("dso_local_equivalent") {
            self.symbol_address(ty).map(ConstKind::DsoLocalEquivalent)
        } else if self.eat_word("no_cfi") {
            self.symbol_address(ty).map(ConstKind::NoCfi)
        } else if self.eat_word("blockaddress") {
            self.parenthesized(|parser| {
                let symbol = parser.symbol()?;
                parser.comma()?;
                let block = parser.block_label(symbol)?;
                let function = match &mut parser.slots {
                    Some(slots) => slots.global(symbol),
                    // The symbol's own type is not known yet, and is never written.
                    None => parser.cx.constant(ty, ConstKind::Global(symbol)),
                };
                Ok(ConstKind::BlockAddress { function, block })
            })
        } else if self.eat_word("ptrauth") {
            self.expect(Kind::OpenParen)?;
            let mut parts = vec![self.member_of_type(ty)?];
            while self.list_continues(Kind::CloseParen, &mut false)? {
                parts.push(self.typed_constant()?);
            }
            Ok(ConstKind::PtrAuth(parts.into()))
        } else {
            self.not_a_constant(ty)
        }
    }

    pub(super) fn symbol(&mut self) -> Parsed<GlobalId> {
        if !matches!(self.token.kind, Kind::Global | Kind::GlobalNumber) {
            return self.expected("a symbol");
        }
        let token = self.advance();
        let known = self.env.names.symbols.get(&self.label(token)?);
        known.map_or_else(|| self.env.undefined(token.start), |&id| Ok(id))
    }

    fn symbol_address(&mut self, ty: Type) -> Parsed<Const> {
        let at = self.token.start;
        let symbol = self.symbol()?;
        let Some(slots) = &mut self.slots else {
            self.mentions.push(Mention { symbol, at, claim: Claim::HasType(ty) });
            return Ok(self.cx.constant(ty, ConstKind::Global(symbol)));
        };
        let address = slots.global(symbol);
        self.env.check_type(at, self.cx[address].ty, ty)?;
        Ok(address)
    }

    #[inline]
    pub(super) fn integer(&mut self, ty: Type) -> Parsed<Const> {
        let Some(bits) = self.cx.literal_bits(ty) else { return self.not_a_constant(ty) };
        if self.at(Kind::Int) && self.token.number != TOO_LARGE {
            let token = self.advance();
            let sign = if self.env.text[token.start as usize] == b'-' { -1 } else { 1 };
            return Ok(self.cx.int(ty, sign * i128::from(token.number)));
        }
        let value = self.big_integer()?;
        Ok(match i128::try_from(&value) {
            Ok(value) => self.cx.int(ty, value),
            Err(_) => {
                let mask = BigInt::from((BigUint::from(1u8) << bits) - 1u8);
                let (_sign, magnitude) = (value & mask).into_parts();
                self.cx.wide_int(ty, magnitude)
            }
        })
    }

    pub(super) fn big_integer(&mut self) -> Parsed<BigInt> {
        let written = self.token.text(self.env.text);
        let value = match written {
            _ if written.len() > MAX_DIGITS => {
                let message = format!("this number is past the limit of {MAX_DIGITS} digits");
                return fail(self.token.start, message);
            }
            [b'u', b'0', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16),
            // The highest bit that is set is the sign.
            [b's', b'0', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16).map(|value| {
                if value.bits() == 0 { value } else { &value - (BigInt::from(1) << value.bits()) }
            }),
            _ => BigInt::parse_bytes(written, 10).filter(|_| self.at(Kind::Int)),
        };
        let Some(value) = value else { return self.expected("an integer") };
        self.advance();
        Ok(value)
    }

    /// A constant expression, which states its own type.
    pub(super) fn expression(&mut self) -> Parsed<Const> {
        let start = self.token.start;
        let (expr, ty) = self.nested(Self::expression_parts)?;
        let Some(ty) = ty else { return fail(start, "these operands do not suit the operation") };
        check_constant_expr(self.cx, self.env.target, &expr, ty)
            .or_else(|message| fail(start, message))?;
        Ok(self.cx.constant(ty, ConstKind::Expr(Box::new(expr))))
    }

    fn expression_parts(&mut self) -> Parsed<(ConstExpr, Option<Type>)> {
        let cx = self.cx;
        let word = self.word();
        let start = self.advance().start;
        let flags = self.flags();
        let mut in_range = None;
        if self.eat_word("inrange") {
            in_range =
                self.offset_range().map(|(start, end)| Some(InRange::Offsets(start, end)))?;
        }
        let mut op = match word {
            b"icmp" => Some(Op::ICmp(self.keyword("a predicate", IntPredicate::from_keyword)?)),
            b"fcmp" => Some(Op::FCmp(self.keyword("a predicate", FloatPredicate::from_keyword)?)),
            _ => plain_operation(word),
        };
        self.expect(Kind::OpenParen)?;
        if word == b"getelementptr" {
            op = Some(Op::Gep(self.ty()?));
            self.comma()?;
        }

        let mut operands = Vec::new();
        let mut path = Vec::<u32>::new();
        let mut cast_to = None;
        self.list(Kind::CloseParen, |parser| {
            if op.is_none() && parser.at(Kind::Int) {
                return parser.int().map(|index| path.push(index));
            }
            if parser.eat_word("inrange") {
                in_range = Some(InRange::Operand(operands.len() as u32));
            }
            operands.push(parser.typed_constant()?);
            if let Some(Op::Cast(_)) = op {
                parser.expect_word("to")?;
                cast_to = Some(parser.ty()?);
            }
            Ok(())
        })?;
        if let (Some(Op::Cast(cast)), Some(to), &[from]) = (&mut op, cast_to, &operands[..]) {
            *cast = cast.between(cx, cx[from].ty, to);
        }
        let op = op.unwrap_or_else(|| match word {
            b"extractvalue" => Op::ExtractValue(cx.intern(path.as_slice())),
            _ => Op::InsertValue(cx.intern(path.as_slice())),
        });
        if in_range.is_some() && !matches!(op, Op::Gep(_)) {
            return fail(start, "only `getelementptr` can have `inrange`");
        }

        let typed = operands.iter().map(|&operand| (cx[operand].ty, Some(operand)));
        let ty = cast_to.or_else(|| self.result_type(op, &typed.collect::<Vec<_>>()));
        Ok((ConstExpr { op, flags, operands: operands.into(), in_range }, ty))
    }

    /// The result's type, for an operation that does not state it. Each operand comes with its
    /// type, and with its value if it is a constant.
    #[inline]
    pub(super) fn result_type(&self, op: Op, operands: &[(Type, Option<Const>)]) -> Option<Type> {
        let cx = self.cx;
        let &(first, _) = operands.first()?;
        match op {
            Op::Gep(source) => {
                let indices = operands[1..].iter();
                let indices =
                    indices.map(|&(ty, index)| (ty, index.and_then(|index| cx.field_index(index))));
                self.target.gep_type(cx, source, first, indices)
            }
            Op::ICmp(_) | Op::FCmp(_) => Some(cx.shaped_like(first, Type::I1)),
            Op::Select => operands.get(1).map(|&(ty, _)| ty),
            Op::ExtractElement => Some(cx.scalar_type(first)),
            Op::ShuffleVector => {
                let &(mask, _) = operands.get(2)?;
                Some(cx.shaped_like(mask, cx.scalar_type(first)))
            }
            Op::ExtractValue(path) => cx.extracted_type(first, &cx[path]),
            _ => Some(first),
        }
    }

    #[inline]
    pub(super) fn flags(&mut self) -> Flags {
        let mut flags = Flags::empty();
        while let Some(flag) = self.eat_keyword(Flags::from_keyword) {
            flags |= flag;
        }
        flags
    }

    /// Reads the part of inline assembly that follows `asm`.
    pub(super) fn inline_assembly(&mut self, ty: Type) -> Parsed<Const> {
        let [side_effects, align_stack, intel_dialect, unwinds] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let text = self.string()?;
        self.comma()?;
        let constraints = self.string()?;
        let asm =
            InlineAsm { text, constraints, side_effects, align_stack, intel_dialect, unwinds };
        Ok(self.cx.constant(ty, ConstKind::InlineAsm(Box::new(asm))))
    }
}

fn check_count(at: u32, what: &str, found: usize, expected: u64) -> Parsed<()> {
    if found as u64 == expected {
        return Ok(());
    }
    fail(at, format!("the type has {expected} {what}, but this constant has {found}"))
}
