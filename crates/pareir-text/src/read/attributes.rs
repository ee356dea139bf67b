//! Attributes and calling conventions.

use pareir_ir::{
    Align, AttrKind, AttrSet, AttrSyntax, AttrValue, Attribute, CAPTURE_COMPONENTS,
    CallingConvention, DenormalMode, DenormalModes, Dialect, MemoryAccess, MemoryEffects,
    MemoryKind,
};
use smallvec::SmallVec;

use super::constants::starts_constant;
use super::parser::Parser;
use super::types::primitive;
use crate::error::{Parsed, fail};
use crate::lexer::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Result,
    Parameter,
    /// After a function's parameters, a call's arguments or a variable.
    Function,
    Group,
}

impl Parser<'_> {
    #[inline]
    pub(super) fn attributes(&mut self, place: Place) -> Parsed<AttrSet> {
        match self.token.kind {
            Kind::Word | Kind::String | Kind::AttributeGroup => self.attribute_list(place),
            _ => Ok(AttrSet::EMPTY),
        }
    }

    fn attribute_list(&mut self, place: Place) -> Parsed<AttrSet> {
        let mut written: SmallVec<[Attribute; 8]> = SmallVec::new();
        let mut groups: SmallVec<[AttrSet; 2]> = SmallVec::new();
        loop {
            if self.at(Kind::AttributeGroup) && place == Place::Function {
                let token = self.advance();
                match self.env.names.attribute_groups.get(&token.number) {
                    Some(&group) => groups.push(group),
                    None if self.env.lenient => {}
                    None => return self.env.undefined(token.start),
                }
            } else if let Some(attribute) = self.attribute(place)? {
                written.push(attribute);
            } else {
                break;
            }
        }
        Ok(match (written.as_slice(), groups.as_slice()) {
            ([], []) => AttrSet::EMPTY,
            ([], &[group]) => group,
            _ => {
                written.extend(groups.iter().flat_map(|&group| self.cx[group].iter().cloned()));
                self.cx.intern(written.as_slice())
            }
        })
    }

    fn attribute(&mut self, place: Place) -> Parsed<Option<Attribute>> {
        if self.at(Kind::String) {
            let key = self.string()?;
            let value = if self.eat(Kind::Equals) { Some(self.string()?) } else { None };
            return Ok(Some(Attribute::String(key, value)));
        }
        let word = self.word();
        if let Some(kind) = AttrKind::from_keyword(word) {
            let at = self.advance().start;
            let (fits, subject) = match place {
                Place::Result | Place::Parameter => (kind.describes_values(), "value"),
                Place::Function | Place::Group => (kind.describes_functions(), "function"),
            };
            if !fits {
                return fail(at, format!("`{}` cannot describe a {subject}", kind.keyword()));
            }
            return Ok(Some(Attribute::Known(kind, self.attribute_value(kind)?)));
        }
        // Outside groups and parameters, an unknown word could as well be a mistyped instruction or
        // type.
        let must_be_attribute = match place {
            Place::Group => primitive(word).is_none(),
            Place::Parameter => !starts_constant(word),
            Place::Result | Place::Function => false,
        };
        if word.is_empty() || !must_be_attribute {
            return Ok(None);
        }
        self.advance();
        let argument = if self.at(Kind::OpenParen) { Some(self.skip_bracketed()?) } else { None };
        Ok(Some(Attribute::Unknown(self.cx.name(word), argument.map(|text| self.cx.name(text)))))
    }

    fn attribute_value(&mut self, kind: AttrKind) -> Parsed<AttrValue> {
        match kind.syntax() {
            AttrSyntax::Flag => Ok(AttrValue::None),
            AttrSyntax::Words(_) if kind == AttrKind::UwTable && !self.at(Kind::OpenParen) => {
                Ok(AttrValue::None)
            }
            AttrSyntax::OptionalBytes if !self.at(Kind::OpenParen) => Ok(AttrValue::None),
            AttrSyntax::Int if self.eat(Kind::Equals) => self.int().map(AttrValue::Int),
            AttrSyntax::Alignment if !self.at(Kind::OpenParen) => {
                self.eat(Kind::Equals);
                Ok(AttrValue::Int(self.alignment()?.bytes()))
            }
            syntax => self.parenthesized(|parser| parser.attribute_argument(syntax)),
        }
    }

    fn attribute_argument(&mut self, syntax: AttrSyntax) -> Parsed<AttrValue> {
        Ok(match syntax {
            AttrSyntax::Flag => AttrValue::None,
            AttrSyntax::Alignment => AttrValue::Int(self.alignment()?.bytes()),
            AttrSyntax::Int => AttrValue::Int(self.int()?),
            AttrSyntax::OptionalBytes => match (self.token.start, self.int()?) {
                (at, 0) => return fail(at, "the number of bytes cannot be zero"),
                (_, u64::MAX) => AttrValue::None,
                (_, bytes) => AttrValue::Int(bytes),
            },
            AttrSyntax::Denormals => AttrValue::Int(self.denormal_modes()?.code()),
            AttrSyntax::Pair => {
                let first = self.int()?;
                AttrValue::Pair(first, self.eat(Kind::Comma).then(|| self.int()).transpose()?)
            }
            AttrSyntax::Type => AttrValue::Type(self.ty()?),
            AttrSyntax::Range => {
                let at = self.token.start;
                let ty = self.ty()?;
                if self.cx.is_bytes(ty) {
                    return fail(at, "a range needs an integer type");
                }
                let start = self.integer(ty)?;
                self.comma()?;
                AttrValue::Range(start, self.integer(ty)?)
            }
            AttrSyntax::Ranges => {
                let mut ranges = vec![self.offset_range()?];
                while self.eat(Kind::Comma) {
                    ranges.push(self.offset_range()?);
                }
                AttrValue::Ranges(ranges.into())
            }
            AttrSyntax::Memory => AttrValue::Memory(self.memory_effects()?),
            AttrSyntax::Captures => self.captures()?,
            AttrSyntax::Words(_) if self.at(Kind::Int) => AttrValue::Int(self.int()?),
            AttrSyntax::Words(table) => {
                let mut bits = self.listed_word(table)?;
                while self.at(Kind::Word) {
                    bits |= self.listed_word(table)?;
                }
                AttrValue::Int(bits)
            }
            AttrSyntax::QuotedWords(table) => {
                let token = self.expect(Kind::String)?;
                let text = self.contents(token);
                let mut words = text.split(|&byte| byte == b',');
                match words.try_fold(0, |bits, word| Some(bits | look_up(table, word)?)) {
                    Some(bits) => AttrValue::Int(bits),
                    None => return fail(token.start, format!("expected {}", choices(table))),
                }
            }
        })
    }

    fn listed_word(&mut self, table: &[(&str, u64)]) -> Parsed<u64> {
        self.eat_keyword(|word| look_up(table, word))
            .map_or_else(|| self.expected(&choices(table)), Ok)
    }

    /// Reads a range of offsets, such as `(0, 8)`.
    pub(super) fn offset_range(&mut self) -> Parsed<(i64, i64)> {
        self.parenthesized(|parser| {
            let start = parser.int()?;
            parser.comma()?;
            Ok((start, parser.int()?))
        })
    }

    /// Takes `name:` or `name :` if `recognize` knows the name.
    fn eat_prefix<T>(&mut self, recognize: impl Fn(&[u8]) -> Option<T>) -> Parsed<Option<T>> {
        if self.at(Kind::Label) {
            return Ok(recognize(&self.contents(self.token)).inspect(|_| _ = self.advance()));
        }
        let Some(prefix) = self.eat_keyword(recognize) else { return Ok(None) };
        self.expect(Kind::Colon)?;
        Ok(Some(prefix))
    }

    fn eat_key(&mut self, key: &str) -> Parsed<bool> {
        Ok(self.eat_prefix(|word| (word == key.as_bytes()).then_some(()))?.is_some())
    }

    fn denormal_modes(&mut self) -> Parsed<DenormalModes> {
        if self.eat_key("float")? {
            return Ok(DenormalModes {
                default: DenormalModes::IEEE,
                float: self.denormal_pair()?,
            });
        }
        let default = self.denormal_pair()?;
        if !self.eat(Kind::Comma) {
            return Ok(DenormalModes { default, float: default });
        }
        if !self.eat_key("float")? {
            return self.expected("`float:`");
        }
        Ok(DenormalModes { default, float: self.denormal_pair()? })
    }

    /// Reads `ieee|dynamic`, or one mode for both results and operands.
    fn denormal_pair(&mut self) -> Parsed<[DenormalMode; 2]> {
        let mode =
            |parser: &mut Self| parser.keyword("a denormal mode", DenormalMode::from_keyword);
        let results = mode(self)?;
        let operands = if self.eat(Kind::Bar) { mode(self)? } else { results };
        Ok([results, operands])
    }

    fn memory_effects(&mut self) -> Parsed<MemoryEffects> {
        let mut effects = MemoryEffects { other: MemoryAccess::None, stated: Default::default() };
        loop {
            let is_all_targets = self.eat_key("target_mem")?;
            let kind =
                if is_all_targets { None } else { self.eat_prefix(MemoryKind::from_keyword)? };
            let access = self.keyword("a kind of memory access", MemoryAccess::from_keyword)?;
            match kind {
                None if is_all_targets => {
                    self.env.clues.note_dialect(Dialect::From23);
                    effects.stated[MemoryKind::Target0 as usize] = Some(access);
                    effects.stated[MemoryKind::Target1 as usize] = Some(access);
                }
                Some(kind) => effects.stated[kind as usize] = Some(access),
                None => effects.other = access,
            }
            if !self.eat(Kind::Comma) {
                return Ok(effects);
            }
        }
    }

    fn captures(&mut self) -> Parsed<AttrValue> {
        let mut other = 0;
        let mut returned = None;
        loop {
            if self.eat_key("ret")? {
                returned = Some(0);
            }
            if !self.eat_word("none") {
                *returned.as_mut().unwrap_or(&mut other) |=
                    self.listed_word(CAPTURE_COMPONENTS)? as u8;
            }
            if !self.eat(Kind::Comma) {
                return Ok(AttrValue::Captures { other, returned });
            }
        }
    }

    #[inline]
    pub(super) fn alignment(&mut self) -> Parsed<Align> {
        let at = self.token.start;
        let align = Align::new(self.int()?);
        align.map_or_else(|| fail(at, "an alignment must be a power of two, up to 2^32"), Ok)
    }

    #[inline]
    pub(super) fn calling_convention(&mut self) -> Parsed<CallingConvention> {
        match self.word() {
            b"void" | b"ptr" | b"noundef" | b"" | [b'i', b'0'..=b'9', ..] => {
                Ok(CallingConvention::C)
            }
            _ => self.stated_convention(),
        }
    }

    fn stated_convention(&mut self) -> Parsed<CallingConvention> {
        let at = self.token.start;
        match self.word() {
            b"cc" => {
                self.advance();
                self.int().map(CallingConvention)
            }
            [b'c', b'c', b'0'..=b'9', ..] => {
                self.seek(at + 2);
                self.int().map(CallingConvention)
            }
            b"riscv_vls_cc" => {
                self.advance();
                let bits: u32 =
                    if self.at(Kind::OpenParen) { self.parenthesized(Self::int)? } else { 128 };
                CallingConvention::from_keyword(format!("riscv_vls_cc({bits})").as_bytes())
                    .map_or_else(|| fail(at, "this vector length has no calling convention"), Ok)
            }
            _ => Ok(self
                .eat_keyword(CallingConvention::from_keyword)
                .unwrap_or(CallingConvention::C)),
        }
    }
}

fn look_up(table: &[(&str, u64)], word: &[u8]) -> Option<u64> {
    let &(_, bits) = table.iter().find(|(known, _)| known.as_bytes() == word)?;
    Some(bits)
}

fn choices(table: &[(&str, u64)]) -> String {
    let words: Vec<String> = table.iter().map(|(word, _)| format!("`{word}`")).collect();
    format!("one of {}", words.join(", "))
}
