//! Finds the top-level items without parsing them. Line breaks mean nothing in this syntax, so an
//! item starts at its keyword, or at the name before an `=`, outside all brackets.

use memchr::memchr_iter;
use pareir_ir::{Context, Label};
use rayon::prelude::*;

use crate::error::{Parsed, fail};
use crate::lexer::{Kind, Token, lex, skip_bracketed};

const PART_BYTES: usize = 256 << 10;

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub(super) start: u32,
    /// Where the next item starts.
    pub(super) end: u32,
    pub(super) kind: ItemKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ItemKind {
    /// `source_filename`, `target` or `module asm`.
    Header,
    Type,
    Comdat,
    AttributeGroup,
    /// A function that lacks a name has no label.
    Symbol(Option<Label>),
    NamedMetadata,
    Node(u32),
    UseListOrder,
    Summary,
    /// Text before the first item.
    Stray,
}

pub(super) fn split(cx: &Context, text: &[u8]) -> Parsed<Vec<Item>> {
    let cuts = likely_item_starts(text);
    let parts: Parsed<Vec<Vec<Item>>> = cuts
        .par_windows(2)
        .map(|part| {
            let _job = tracing::info_span!("job").entered();
            split_part(cx, &text[..part[1]], part[0] as u32)
        })
        .collect();
    // A cut in the wrong place leaves a bracket or a string open, or the next part's start stray.
    let cut_well = |parts: &Vec<Vec<Item>>| {
        parts.iter().filter_map(|part| part.first()).all(|item| item.kind != ItemKind::Stray)
    };
    match parts.ok().filter(cut_well) {
        Some(parts) => Ok(parts.concat()),
        None => split_part(cx, text, 0),
    }
}

/// Offsets from the start to the end of the text, about [`PART_BYTES`] apart.
fn likely_item_starts(text: &[u8]) -> Vec<usize> {
    let first_in_part = |part: usize| {
        let start = part * PART_BYTES;
        let newlines = memchr_iter(b'\n', &text[start..text.len().min(start + PART_BYTES)]);
        newlines.map(|at| start + at + 1).find(|&line| {
            matches!(text[line..], [b'@' | b'!', ..])
                || text[line..].starts_with(b"define ")
                || text[line..].starts_with(b"declare ")
        })
    };
    let mut cuts = vec![0];
    cuts.par_extend((1..text.len() / PART_BYTES).into_par_iter().filter_map(first_in_part));
    cuts.push(text.len());
    cuts
}

fn split_part(cx: &Context, text: &[u8], from: u32) -> Parsed<Vec<Item>> {
    let mut items: Vec<Item> = Vec::new();
    let mut token = lex(text, from);
    while token.kind != Kind::End {
        let after = match token.kind {
            Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => {
                skip_bracketed(text, token.start)
            }
            Kind::Unclosed => None,
            _ => Some(token.end),
        };
        let Some(after) = after else { return report_unclosed(text, from, token) };
        let next = lex(text, after);
        let started = started_item(cx, text, token, next);
        if let Some(kind) = started.or(items.is_empty().then_some(ItemKind::Stray)) {
            if let Some(previous) = items.last_mut() {
                previous.end = token.start;
            }
            items.push(Item { start: token.start, end: text.len() as u32, kind });
        } else if let Some(Item { kind: ItemKind::Symbol(label @ None), .. }) = items.last_mut() {
            *label = symbol_label(cx, text, token);
        }
        token = next;
    }
    Ok(items)
}

fn started_item(cx: &Context, text: &[u8], token: Token, next: Token) -> Option<ItemKind> {
    Some(match token.kind {
        Kind::Word => match token.text(text) {
            b"define" | b"declare" => ItemKind::Symbol(None),
            b"attributes" => ItemKind::AttributeGroup,
            b"source_filename" | b"module" => ItemKind::Header,
            b"target" if next.kind == Kind::Word => ItemKind::Header,
            b"uselistorder" | b"uselistorder_bb" => ItemKind::UseListOrder,
            _ => return None,
        },
        _ if next.kind != Kind::Equals => return None,
        Kind::MetadataNumber => ItemKind::Node(token.number),
        Kind::Global | Kind::GlobalNumber => ItemKind::Symbol(symbol_label(cx, text, token)),
        Kind::Local | Kind::LocalNumber => ItemKind::Type,
        Kind::Comdat => ItemKind::Comdat,
        Kind::MetadataName => ItemKind::NamedMetadata,
        Kind::Summary => ItemKind::Summary,
        _ => return None,
    })
}

fn symbol_label(cx: &Context, text: &[u8], token: Token) -> Option<Label> {
    match token.kind {
        Kind::Global => Some(Label::Name(cx.name(token.contents(text)))),
        Kind::GlobalNumber => Some(Label::Number(token.number)),
        _ => None,
    }
}

/// A lost quote turns the rest of the file inside out, so the first string that runs over its
/// line's end is a likelier cause than whatever is left open at last.
fn report_unclosed<T>(text: &[u8], from: u32, open: Token) -> Parsed<T> {
    let mut token = lex(text, from);
    while token.kind != Kind::End {
        let written = token.text(text);
        if token.kind == Kind::Unclosed && written.starts_with(b"/*") {
            return fail(token.start, "this comment is never closed");
        }
        if token.kind == Kind::Unclosed || written.contains(&b'\n') {
            return fail(token.start, "this string has no closing `\"` on its line");
        }
        token = lex(text, token.end);
    }
    fail(open.start, format!("this `{}` is never closed", char::from(text[open.start as usize])))
}
