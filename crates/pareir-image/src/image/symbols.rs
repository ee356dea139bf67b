//! Cuts a section into symbols, so that each byte has one.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Code, Symbol, SymbolId};

/// An entry of a symbol table.
pub(super) struct Label<'a> {
    pub(super) name: &'a str,
    pub(super) address: u64,
    /// Assembly often gives none.
    pub(super) bytes: u64,
    pub(super) is_function: bool,
    pub(super) is_global: bool,
}

/// Whether a compiler or pareir made the name up, for a constant or to tie objects together.
pub(super) fn is_made_up(name: &str) -> bool {
    name.is_empty()
        || name.starts_with(".L")
        || name.starts_with("anon.")
        || name.ends_with(".pareir")
}

/// Adds symbols that cover `range`. What has no label is cut at each of the sorted `targets`, the
/// addresses that something refers to.
pub(super) fn cover(
    symbols: &mut Vec<Symbol>,
    section: usize,
    range: Range<u64>,
    mut labels: Vec<Label<'_>>,
    targets: &[u64],
) {
    labels.retain(|label| range.contains(&label.address));
    labels.sort_by_key(|label| (label.address, Reverse(label.bytes), !label.is_global, label.name));
    let unnamed =
        |range| Symbol { names: Vec::new(), range, section, references: Vec::new(), code: None };
    let fill = |symbols: &mut Vec<Symbol>, gap: Range<u64>| {
        let first = targets.partition_point(|&target| target <= gap.start);
        let cuts = targets[first..].iter().copied().take_while(|&target| target < gap.end);
        let mut start = gap.start;
        for end in cuts.chain([gap.end]).filter(|_| !gap.is_empty()) {
            symbols.push(unnamed(start..end));
            start = end;
        }
    };

    let mut covered = range.start;
    let mut groups = labels.chunk_by(|a, b| a.address == b.address).peekable();
    while let Some(group @ [first, ..]) = groups.next() {
        let stated_end = first.address.saturating_add(first.bytes);
        // A label with no size inside a symbol is a place in it.
        while groups.next_if(|next| next[0].bytes == 0 && next[0].address < stated_end).is_some() {}
        let next_start = groups.peek().map_or(range.end, |next| next[0].address);
        let end = if first.bytes == 0 { next_start } else { stated_end.min(next_start) };

        fill(symbols, covered..first.address);
        let named = group.iter().filter(|label| label.bytes > 0 || first.bytes == 0);
        symbols.push(Symbol {
            names: named.map(|label| label.name.to_owned()).collect(),
            code: first.is_function.then(Code::default),
            ..unnamed(first.address..end)
        });
        covered = end;
    }
    fill(symbols, covered..range.end);
}

pub(super) fn find(symbols: &[Symbol], address: u64) -> Option<SymbolId> {
    let last_before =
        symbols.partition_point(|symbol| symbol.range.start <= address).checked_sub(1)?;
    symbols[last_before].range.contains(&address).then_some(last_before)
}

#[cfg(test)]
mod tests {
    use super::{Label, cover};

    #[test]
    fn every_byte_gets_one_symbol() {
        let label = |name, address, bytes| Label {
            name,
            address,
            bytes,
            is_function: true,
            is_global: false,
        };
        let labels = vec![
            label("outer", 10, 20),
            label("alias", 10, 20),
            label("start_of_text", 10, 0),
            label("place", 12, 0),
            label("second_entry", 20, 10),
            label("assembly", 50, 0),
        ];
        let mut symbols = Vec::new();
        cover(&mut symbols, 0, 0..60, labels, &[15, 30, 40]);
        let found =
            symbols.iter().map(|symbol| format!("{:?} {}", symbol.range, symbol.names.join("=")));
        let expected = [
            "0..10 ",
            "10..20 alias=outer",
            "20..30 second_entry",
            "30..40 ",
            "40..50 ",
            "50..60 assembly",
        ];
        assert_eq!(Vec::from_iter(found), expected);
    }
}
