//! The token cursor that every part of the reader works with.

use std::borrow::Cow;
use std::str::FromStr;

use pareir_ir::{
    Context, GlobalId, Label, MAX_NESTING, Module, Name, Slots, Target, TargetData, Type,
};

use super::clues::Clues;
use crate::error::{Parsed, fail};
use crate::lexer::{Kind, TOO_LARGE, Token, lex, skip_bracketed};
use crate::scope::Names;
use crate::write::type_text;

/// What all parsers of one text share.
#[derive(Clone, Copy)]
pub(super) struct Environment<'a> {
    pub(super) cx: &'a Context,
    pub(super) text: &'a [u8],
    pub(super) target: Target,
    pub(super) names: &'a Names,
    pub(super) clues: &'a Clues,
    /// Whether an undefined attribute group counts as empty, as it does for LLVM.
    pub(super) lenient: bool,
}

pub(super) struct Parser<'a> {
    pub(super) cx: &'a Context,
    pub(super) env: Environment<'a>,
    pub(super) target: &'a TargetData,
    pub(super) token: Token,
    nesting: u32,
    /// The slots of the body that is being read, if any. There, constants name symbols by slot.
    pub(super) slots: Option<Box<Slots<'a>>>,
    pub(super) mentions: Vec<Mention>,
}

/// A use of a symbol that cannot be checked until more has been read.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub(super) symbol: GlobalId,
    pub(super) at: u32,
    pub(super) claim: Claim,
}

#[derive(Clone, Copy)]
pub(super) enum Claim {
    HasType(Type),
    HasBlock(Label),
}

impl Mention {
    pub(super) fn check_type(&self, env: Environment, module: &Module) -> Parsed<()> {
        match self.claim {
            Claim::HasType(written) => {
                env.check_type(self.at, module.globals[self.symbol].pointer_type, written)
            }
            Claim::HasBlock(_) => Ok(()),
        }
    }
}

impl Environment<'_> {
    /// The token at `at` as it was written, cut short if it is long.
    pub(super) fn quote(&self, at: u32) -> String {
        let written = lex(self.text, at).text(self.text);
        let shown = String::from_utf8_lossy(&written[..written.len().min(80)]);
        let shown: String = shown.chars().flat_map(printable).collect();
        format!("`{shown}{}`", if written.len() > 80 { "..." } else { "" })
    }

    #[inline]
    pub(super) fn check_type(&self, at: u32, actual: Type, expected: Type) -> Parsed<()> {
        if actual == expected { Ok(()) } else { self.wrong_type(at, actual, expected) }
    }

    #[cold]
    fn wrong_type(&self, at: u32, actual: Type, expected: Type) -> Parsed<()> {
        let [actual, expected] = [actual, expected].map(|ty| type_text(self.cx, ty));
        fail(at, format!("{} has type `{actual}`, but `{expected}` is expected", self.quote(at)))
    }

    pub(super) fn undefined<T>(&self, at: u32) -> Parsed<T> {
        fail(at, format!("{} is not defined", self.quote(at)))
    }

    pub(super) fn redefined<T>(&self, at: u32) -> Parsed<T> {
        fail(at, format!("{} is defined twice", self.quote(at)))
    }
}

fn printable(character: char) -> Vec<char> {
    if character.is_control() { character.escape_default().collect() } else { vec![character] }
}

impl<'a> Parser<'a> {
    pub(super) fn new(env: Environment<'a>, at: u32) -> Self {
        Self {
            cx: env.cx,
            env,
            target: &env.cx[env.target],
            token: lex(env.text, at),
            nesting: 0,
            slots: None,
            mentions: Vec::new(),
        }
    }

    pub(super) fn seek(&mut self, to: u32) {
        if self.token.start != to {
            self.token = lex(self.env.text, to);
        }
    }

    /// Moves on, and returns the token that was current.
    #[inline]
    pub(super) fn advance(&mut self) -> Token {
        let token = self.token;
        self.token = lex(self.env.text, token.end);
        token
    }

    pub(super) fn peek(&self) -> Token {
        lex(self.env.text, self.token.end)
    }

    #[inline]
    pub(super) fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    /// The current token if it is a word; otherwise nothing.
    #[inline]
    pub(super) fn word(&self) -> &'a [u8] {
        if self.at(Kind::Word) { self.token.text(self.env.text) } else { b"" }
    }

    #[inline]
    pub(super) fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word.as_bytes() && self.eat(Kind::Word)
    }

    /// Takes the current word if `recognize` knows it.
    #[inline]
    pub(super) fn eat_keyword<T>(&mut self, recognize: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
        let keyword = self.at(Kind::Word).then(|| recognize(self.word()))??;
        self.advance();
        Some(keyword)
    }

    pub(super) fn keyword<T>(
        &mut self,
        what: &str,
        recognize: impl Fn(&[u8]) -> Option<T>,
    ) -> Parsed<T> {
        self.eat_keyword(recognize).map_or_else(|| self.expected(what), Ok)
    }

    #[inline]
    pub(super) fn expect(&mut self, kind: Kind) -> Parsed<Token> {
        if self.at(kind) { Ok(self.advance()) } else { self.expected(describe(kind)) }
    }

    #[inline]
    pub(super) fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    #[inline]
    pub(super) fn comma(&mut self) -> Parsed<()> {
        self.expect(Kind::Comma).map(drop)
    }

    #[cold]
    pub(super) fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = match self.token.kind {
            Kind::End => "the end of the file".into(),
            _ => self.env.quote(self.token.start),
        };
        fail(self.token.start, format!("expected {what}, found {found}"))
    }

    /// Checks that the item which ends at `end` has been read whole.
    pub(super) fn finish_item(&self, end: u32) -> Parsed<()> {
        if self.token.start == end { Ok(()) } else { self.expected("a top-level definition") }
    }

    #[inline]
    pub(super) fn contents(&self, token: Token) -> Cow<'a, [u8]> {
        token.contents(self.env.text)
    }

    #[inline]
    pub(super) fn name(&self, token: Token) -> Name {
        self.cx.name(self.contents(token))
    }

    pub(super) fn string(&mut self) -> Parsed<Name> {
        let token = self.expect(Kind::String)?;
        Ok(self.name(token))
    }

    /// The number after a sigil.
    #[inline]
    pub(super) fn id(&self, token: Token) -> Parsed<u32> {
        if token.number == TOO_LARGE {
            return fail(token.start, "this number is past the limit of 2^32 - 2");
        }
        Ok(token.number)
    }

    #[inline]
    pub(super) fn label(&self, token: Token) -> Parsed<Label> {
        match token.kind {
            Kind::LocalNumber | Kind::GlobalNumber => self.id(token).map(Label::Number),
            _ => Ok(Label::Name(self.name(token))),
        }
    }

    #[inline]
    pub(super) fn int<T: FromStr + TryFrom<u32>>(&mut self) -> Parsed<T> {
        let token = self.expect(Kind::Int)?;
        let written = token.text(self.env.text);
        let value = if token.number != TOO_LARGE && written[0] != b'-' {
            T::try_from(token.number).ok()
        } else {
            String::from_utf8_lossy(written).parse().ok()
        };
        value.map_or_else(|| fail(token.start, "this number is out of range"), Ok)
    }

    pub(super) fn parenthesized<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.expect(Kind::OpenParen)?;
        let inside = read(self)?;
        self.expect(Kind::CloseParen)?;
        Ok(inside)
    }

    /// Reads elements between commas, up to and including `close`.
    #[inline]
    pub(super) fn list(
        &mut self,
        close: Kind,
        mut element: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let mut first = true;
        while self.list_continues(close, &mut first)? {
            element(self)?;
        }
        Ok(())
    }

    /// Takes the comma before a list's next element, or else the closing bracket.
    #[inline]
    pub(super) fn list_continues(&mut self, close: Kind, first: &mut bool) -> Parsed<bool> {
        if self.eat(close) {
            Ok(false)
        } else if std::mem::take(first) || self.eat(Kind::Comma) {
            Ok(true)
        } else {
            self.expected(&format!("`,` or {}", describe(close)))
        }
    }

    /// Moves past a bracket and all up to its partner; returns the text between them.
    pub(super) fn skip_bracketed(&mut self) -> Parsed<&'a [u8]> {
        let open = self.token.start;
        let Some(end) = skip_bracketed(self.env.text, open) else {
            return fail(open, "this bracket is never closed");
        };
        self.token = lex(self.env.text, end);
        Ok(&self.env.text[open as usize + 1..end as usize - 1])
    }

    /// Runs `read` one level deeper, and fails at the limit on nesting.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= MAX_NESTING {
            return too_deep(self.token.start);
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }
}

pub(super) fn too_deep<T>(at: u32) -> Parsed<T> {
    fail(at, format!("this nests deeper than the limit of {MAX_NESTING} levels"))
}

fn describe(kind: Kind) -> &'static str {
    match kind {
        Kind::Comma => "`,`",
        Kind::Equals => "`=`",
        Kind::Colon => "`:`",
        Kind::Star => "`*`",
        Kind::OpenParen => "`(`",
        Kind::CloseParen => "`)`",
        Kind::OpenBracket => "`[`",
        Kind::CloseBracket => "`]`",
        Kind::OpenBrace => "`{`",
        Kind::CloseBrace => "`}`",
        Kind::Less => "`<`",
        Kind::Greater => "`>`",
        Kind::Bang => "`!`",
        Kind::Int => "an integer",
        Kind::String => "a string",
        Kind::Comdat => "a comdat",
        Kind::AttributeGroup => "an attribute group",
        Kind::MetadataName => "a kind of metadata",
        Kind::End => "the end of the text",
        _ => "a name",
    }
}
