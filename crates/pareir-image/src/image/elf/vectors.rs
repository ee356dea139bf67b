//! Finds the vector table of a Cortex-M: the first stack pointer, and then the address of the
//! handler for each exception, starting with reset.

use object::{File, ObjectSection};

use super::loaded_sections;
use crate::image::{Image, Root, SymbolId};

const MOST_VECTORS: usize = 512;

/// The architecture leaves these open, and some chips keep a checksum there.
const RESERVED: [usize; 5] = [7, 8, 9, 10, 13];

pub(super) fn read(file: &File<'_>, image: &Image) -> Vec<(SymbolId, Root)> {
    let sections = loaded_sections(file).map(|(section, _)| section);
    let tables =
        sections.filter_map(|section| table_at(image, section.address(), section.data().ok()?));
    tables.into_iter().next().unwrap_or_default()
}

/// `None` unless `content`, which is at `start`, begins with a table.
fn table_at(image: &Image, start: u64, content: &[u8]) -> Option<Vec<(SymbolId, Root)>> {
    let has_instructions = |id: SymbolId| {
        let steps = image.symbols[id].code.as_ref().and_then(|code| code.steps.as_ref());
        steps.is_some_and(|steps| !steps.is_empty())
    };
    let handler = |word: u64| {
        let id = image.symbol_at(word).filter(|&id| has_instructions(id))?;
        (image.symbols[id].range.start + 1 == word).then_some(id)
    };
    let words = content.as_chunks().0.iter().map(|&word| u64::from(u32::from_le_bytes(word)));
    let mut words = words.enumerate().take(MOST_VECTORS);
    // A list of constructors has a function there too.
    words.next().filter(|&(_, stack)| stack != 0 && stack % 4 == 0)?;
    let mut roots = vec![(handler(words.next()?.1)?, Root::Entry)];

    for (number, word) in words {
        match handler(word) {
            _ if image.symbol_at(start + 4 * number as u64).is_some_and(has_instructions) => break,
            Some(id) => roots.push((id, Root::Vector)),
            None if word == 0 || RESERVED.contains(&number) => {}
            None => break,
        }
    }
    Some(roots)
}
