//! Tokens. The lexer has no state, so reading can start or resume at any token.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3, memmem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A keyword, a type or an enumerator.
    Word,
    /// `name:`, `"name":`
    Label,
    /// `12:`
    LabelNumber,
    Local,
    LocalNumber,
    Global,
    GlobalNumber,
    Comdat,
    /// `!dbg`, `!DILocation`
    MetadataName,
    MetadataNumber,
    /// `#12`
    AttributeGroup,
    /// `#dbg_value`
    DebugRecord,
    /// `^12`
    Summary,
    Int,
    Float,
    String,
    Ellipsis,
    Bang,
    Equals,
    Comma,
    Colon,
    Star,
    Bar,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Less,
    Greater,
    /// A string or a block comment that never ends.
    Unclosed,
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// The value of the token's digits, without a sign; [`TOO_LARGE`] if it does not fit.
    pub(crate) number: u32,
}

pub(crate) const TOO_LARGE: u32 = u32::MAX;

const NAME: u8 = 1;
const WORD: u8 = 2;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => NAME | WORD,
            b'-' | b'$' | b'.' => NAME,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Whether a name may contain `byte` without quotes.
#[inline]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    CLASSES[byte as usize] & NAME != 0
}

#[inline(always)]
fn skip_while(text: &[u8], mut at: usize, matches: impl Fn(u8) -> bool) -> usize {
    while at < text.len() && matches(text[at]) {
        at += 1;
    }
    at
}

#[inline(always)]
fn digits(text: &[u8], mut at: usize) -> (usize, u32) {
    let mut value = 0u64;
    while let Some(digit @ b'0'..=b'9') = text.get(at) {
        value = (value * 10 + u64::from(digit - b'0')).min(TOO_LARGE.into());
        at += 1;
    }
    (at, value as u32)
}

fn line_end(text: &[u8], at: usize) -> usize {
    memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length)
}

/// The end of the string whose opening quote is at `at`.
fn string_end(text: &[u8], at: usize) -> Option<usize> {
    Some(at + 2 + memchr(b'"', &text[at + 1..])?)
}

/// The end of the block comment whose `/*` is at `at`.
fn block_comment_end(text: &[u8], at: usize) -> Option<usize> {
    Some(at + 4 + memmem::find(&text[at + 2..], b"*/")?)
}

/// The first token at or after `from`.
pub(crate) fn lex(text: &[u8], from: u32) -> Token {
    let mut start = from as usize;
    // Nearly always there is one space or none, which this skips without a branch to mispredict.
    start += usize::from(text.get(start) == Some(&b' '));
    loop {
        let at = Start { text, start };
        let Some(&first) = text.get(start) else { return at.token(Kind::End, start, 0) };
        let punctuation = PUNCTUATION[first as usize];
        if punctuation != Kind::Invalid {
            return at.token(punctuation, start + 1, 0);
        }
        start = match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => return at.word(),
            b'%' => return at.with_sigil(Kind::Local, Kind::LocalNumber),
            b'0'..=b'9' | b'-' | b'+' => return at.number(),
            b'!' => return at.metadata(),
            b' ' | b'\n' | b'\r' | b'\t' => skip_while(text, start + 1, |byte| byte == b' '),
            b';' => line_end(text, start),
            b'/' if at.byte(start + 1) == b'*' => match block_comment_end(text, start) {
                Some(end) => end,
                None => return at.token(Kind::Unclosed, text.len(), 0),
            },
            _ => return at.rare_token(),
        };
    }
}

static PUNCTUATION: [Kind; 256] = {
    let mut kinds = [Kind::Invalid; 256];
    let mut byte = 0u8;
    while byte < 128 {
        kinds[byte as usize] = match byte {
            b',' => Kind::Comma,
            b'=' => Kind::Equals,
            b':' => Kind::Colon,
            b'*' => Kind::Star,
            b'|' => Kind::Bar,
            b'(' => Kind::OpenParen,
            b')' => Kind::CloseParen,
            b'[' => Kind::OpenBracket,
            b']' => Kind::CloseBracket,
            b'{' => Kind::OpenBrace,
            b'}' => Kind::CloseBrace,
            b'<' => Kind::Less,
            b'>' => Kind::Greater,
            _ => Kind::Invalid,
        };
        byte += 1;
    }
    kinds
};

/// The place where a token starts.
#[derive(Clone, Copy)]
struct Start<'a> {
    text: &'a [u8],
    start: usize,
}

impl Start<'_> {
    #[inline(always)]
    fn byte(self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn token(self, kind: Kind, end: usize, number: u32) -> Token {
        Token { kind, start: self.start as u32, end: end as u32, number }
    }

    #[inline(always)]
    fn word(self) -> Token {
        let end = skip_while(self.text, self.start + 1, |byte| CLASSES[byte as usize] & WORD != 0);
        self.label_or(self.token(Kind::Word, end, 0))
    }

    /// A label if one starts here, and otherwise `other`. Labels can contain more than words and
    /// numbers can.
    #[inline(always)]
    fn label_or(self, other: Token) -> Token {
        let end = skip_while(self.text, other.end as usize, is_name_byte);
        if self.byte(end) == b':' { self.token(Kind::Label, end + 1, 0) } else { other }
    }

    #[inline(always)]
    fn numbered(self, kind: Kind, at: usize) -> Token {
        let (end, number) = digits(self.text, at);
        self.token(kind, end, number)
    }

    fn quoted(self, kind: Kind, at: usize) -> Token {
        match string_end(self.text, at) {
            Some(end) => self.token(kind, end, 0),
            None => self.token(Kind::Unclosed, self.text.len(), 0),
        }
    }

    #[inline(always)]
    fn with_sigil(self, name: Kind, number: Kind) -> Token {
        let after = self.start + 1;
        match self.byte(after) {
            b'0'..=b'9' => self.numbered(number, after),
            b'"' => self.quoted(name, after),
            _ => match skip_while(self.text, after, is_name_byte) {
                end if end == after => self.token(Kind::Invalid, end, 0),
                end => self.token(name, end, 0),
            },
        }
    }

    #[inline(always)]
    fn number(self) -> Token {
        match number(self.text, self.start) {
            (Kind::Int, end, value) if self.byte(end) == b':' && self.byte(self.start) != b'-' => {
                self.token(Kind::LabelNumber, end + 1, value)
            }
            (kind, end, value) => self.label_or(self.token(kind, end, value)),
        }
    }

    #[inline(always)]
    fn metadata(self) -> Token {
        let after = self.start + 1;
        let after_spaces = skip_while(self.text, after, |byte| byte == b' ');
        if self.byte(after_spaces).is_ascii_digit() {
            return self.numbered(Kind::MetadataNumber, after_spaces);
        }
        let end = skip_while(self.text, after, |byte| is_name_byte(byte) || byte == b'\\');
        self.token(if end == after { Kind::Bang } else { Kind::MetadataName }, end, 0)
    }

    #[inline(never)]
    fn rare_token(self) -> Token {
        let Self { text, start } = self;
        match text[start..] {
            [b'@', ..] => self.with_sigil(Kind::Global, Kind::GlobalNumber),
            [b'#', ..] => self.with_sigil(Kind::DebugRecord, Kind::AttributeGroup),
            [b'$', ..] => self.label_or(self.with_sigil(Kind::Comdat, Kind::Invalid)),
            [b'^', ..] => self.with_sigil(Kind::Invalid, Kind::Summary),
            [b'"', ..] => match self.quoted(Kind::String, start) {
                string if self.byte(string.end as usize) == b':' => {
                    self.token(Kind::Label, string.end as usize + 1, 0)
                }
                string => string,
            },
            [b'.', b'.', b'.', ..] => self.label_or(self.token(Kind::Ellipsis, start + 3, 0)),
            [b'.', ..] => self.label_or(self.token(Kind::Invalid, start + 1, 0)),
            _ => {
                let is_utf8_continuation = |byte: u8| byte >> 6 == 2;
                self.token(Kind::Invalid, skip_while(text, start + 1, is_utf8_continuation), 0)
            }
        }
    }
}

#[inline(always)]
fn number(text: &[u8], start: usize) -> (Kind, usize, u32) {
    let first_digit = start + usize::from(!text[start].is_ascii_digit());
    let (end, value) = digits(text, first_digit);
    let is_digit = |byte: u8| byte.is_ascii_digit();
    match text.get(end) {
        _ if end == first_digit => match special_float_end(text, end) {
            Some(end) => (Kind::Float, end, 0),
            None => (Kind::Invalid, end, 0),
        },
        Some(b'x') if &text[first_digit..end] == b"0" => (Kind::Float, hex_float_end(text, end), 0),
        Some(b'.') => {
            let end = skip_while(text, end + 1, is_digit);
            match text[end..] {
                [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
                    (Kind::Float, skip_while(text, end + 2, is_digit), 0)
                }
                _ => (Kind::Float, end, 0),
            }
        }
        _ if text[start] == b'+' => (Kind::Invalid, end, 0),
        _ => (Kind::Int, end, value),
    }
}

/// The end of the `inf`, `qnan`, `nan(0x1)` or `snan(0x1)` that follows a sign.
fn special_float_end(text: &[u8], at: usize) -> Option<usize> {
    let end = skip_while(text, at, is_name_byte);
    match &text[at..end] {
        b"inf" | b"qnan" => Some(end),
        b"nan" | b"snan" if text.get(end) == Some(&b'(') => {
            let close = skip_while(text, end + 1, |byte| byte.is_ascii_alphanumeric());
            (text.get(close) == Some(&b')')).then_some(close + 1)
        }
        _ => None,
    }
}

/// The end of `0x3FF0000000000000` or `0x1.8p-1`, whose `x` is at `at`.
fn hex_float_end(text: &[u8], at: usize) -> usize {
    let end = skip_while(text, at, |byte| byte.is_ascii_alphanumeric());
    if text.get(end) != Some(&b'.') {
        return end;
    }
    let end = skip_while(text, end + 1, |byte| byte.is_ascii_hexdigit());
    match text[end..] {
        [b'p' | b'P', b'+' | b'-' | b'0'..=b'9', ..] => {
            let (exponent_end, _) = digits(text, end + 2);
            exponent_end
        }
        _ => end,
    }
}

/// The offset after the bracket that closes the one at `open`, found without making tokens.
pub(crate) fn skip_bracketed(text: &[u8], open: u32) -> Option<u32> {
    let opening = text[open as usize];
    let closing = match opening {
        b'(' => b')',
        b'[' => b']',
        _ => b'}',
    };
    let mut at = open as usize + 1;
    let mut depth = 1u32;
    loop {
        let bracket = at + memchr2(opening, closing, &text[at..])?;
        while at <= bracket {
            let Some(length) = memchr3(b'"', b';', b'/', &text[at..bracket]) else {
                depth = if text[bracket] == opening { depth + 1 } else { depth - 1 };
                at = bracket + 1;
                break;
            };
            at = match text[at + length..] {
                [b'"', ..] => string_end(text, at + length)?,
                [b';', ..] => line_end(text, at + length),
                [b'/', b'*', ..] => block_comment_end(text, at + length)?,
                _ => at + length + 1,
            };
        }
        if depth == 0 {
            return Some(at as u32);
        }
    }
}

impl Token {
    #[inline]
    pub(crate) fn text(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..self.end as usize]
    }

    /// A name or string without its sigil, colon and quotes, and with escapes decoded.
    #[inline]
    pub(crate) fn contents(self, text: &[u8]) -> Cow<'_, [u8]> {
        let written = self.text(text);
        let bare = match self.kind {
            Kind::String => written,
            Kind::Label => &written[..written.len() - 1],
            _ => &written[1..],
        };
        match bare {
            [b'"', inside @ .., b'"'] => unescape(inside),
            _ if self.kind == Kind::MetadataName => unescape(bare),
            _ => bare.into(),
        }
    }
}

fn unescape(mut escaped: &[u8]) -> Cow<'_, [u8]> {
    let mut bytes = Vec::new();
    let hex = |digit: u8| char::from(digit).to_digit(16);
    while let Some(at) = memchr(b'\\', escaped) {
        bytes.extend_from_slice(&escaped[..at]);
        let (byte, length) = match escaped[at + 1..] {
            [b'\\', ..] => (b'\\', 2),
            [high, low, ..] => hex(high)
                .zip(hex(low))
                .map_or((b'\\', 1), |(high, low)| ((high * 16 + low) as u8, 3)),
            _ => (b'\\', 1),
        };
        bytes.push(byte);
        escaped = &escaped[at + length..];
    }
    if bytes.is_empty() {
        return escaped.into();
    }
    bytes.extend_from_slice(escaped);
    bytes.into()
}
