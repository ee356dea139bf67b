//! Shares out every byte among rows of symbols, and adds those up by crate or file.

use std::cmp::Reverse;

use indexmap::IndexMap;
use pareir_origins::demangle;
use rustc_hash::FxHashMap;

use super::kept::{self, Cause};
use super::{Build, Builds, Group, KeptBy, Kind, Owners, Sizes, SymbolRow, side_by_side};
use crate::image::{Image, Processor, SymbolId};

const NO_SYMBOL: &str = "[no symbol]";

/// A row's group, name and kind.
type Key = (String, String, Kind);

pub(super) fn rows(builds: Builds<'_>, owners: &Owners) -> Vec<SymbolRow> {
    let mut sizes = side_by_side(builds, |build| sizes(build, owners));
    sizes.retain(|_, bytes| bytes.after > 0 || bytes.before > Some(0));
    sizes.sort_by(|a, a_bytes, b, b_bytes| {
        (Reverse(a_bytes.after), a).cmp(&(Reverse(b_bytes.after), b))
    });

    let image = &builds.after.annotated;
    let mut kept_by = vec![None; sizes.len()];
    if image.symbols.iter().any(|symbol| !symbol.references.is_empty()) {
        let causes = kept::causes(image);
        let keys = keys(image, &causes, owners);
        let row_of = |symbol: SymbolId| sizes.get_index_of(&keys[symbol]);
        for (symbol, cause) in causes {
            let cause = match cause {
                Cause::User(user) => row_of(user).map(KeptBy::Symbol),
                Cause::Root(reason) => Some(KeptBy::Root(reason.to_owned())),
            };
            if let Some(row) = row_of(symbol).filter(|&row| kept_by[row].is_none()) {
                kept_by[row] = cause;
            }
        }
    }
    let row =
        |(((group, name, kind), bytes), kept_by)| SymbolRow { name, group, kind, bytes, kept_by };
    sizes.into_iter().zip(kept_by).map(row).collect()
}

pub(super) fn groups(symbols: &[SymbolRow]) -> Vec<Group> {
    let mut groups = IndexMap::<&str, Group>::new();
    for symbol in symbols {
        let nothing = Sizes { before: symbol.bytes.before.map(|_| 0), after: 0 };
        let new =
            || Group { name: symbol.group.clone(), code: nothing, data: nothing, bss: nothing };
        let group = groups.entry(&symbol.group).or_insert_with(new);
        match symbol.kind {
            Kind::Code => group.code.add(symbol.bytes),
            Kind::Constant | Kind::Data => group.data.add(symbol.bytes),
            Kind::Bss => group.bss.add(symbol.bytes),
        }
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|group| Reverse(group.code.after + group.data.after));
    groups
}

fn sizes(build: &Build, owners: &Owners) -> Vec<(Key, u64)> {
    let image = &build.annotated;
    let keys = keys(image, &kept::causes(image), owners);
    let mut sizes = Vec::from_iter(
        keys.into_iter().zip(&image.symbols).map(|(key, symbol)| (key, symbol.bytes())),
    );

    // A wasm file differs from its copy with relocations in all that is no symbol.
    if image.processor == Processor::Wasm
        && let Ok(shipped) = Image::read(&build.shipped)
    {
        sizes.retain(|((group, _, kind), _)| group != NO_SYMBOL || *kind == Kind::Bss);
        let in_symbols = |wanted| {
            sizes.iter().filter(|((.., kind), _)| *kind == wanted).map(|(_, bytes)| bytes).sum()
        };
        let rests = Vec::from_iter(shipped.sections.iter().map(|section| {
            (
                rest_of(&section.name, section.kind),
                section.bytes.saturating_sub(in_symbols(section.kind)),
            )
        }));
        sizes.extend(rests);
    }
    sizes
}

fn rest_of(section: &str, kind: Kind) -> Key {
    (NO_SYMBOL.to_owned(), format!("[{section}]"), kind)
}

/// The row of each symbol. A constant with no name goes with the first symbol that leads to it.
fn keys(image: &Image, causes: &[(SymbolId, Cause)], owners: &Owners) -> Vec<Key> {
    let mut first_users = FxHashMap::default();
    for &(symbol, cause) in causes {
        let Cause::User(user) = cause else { continue };
        let named = if image.symbols[user].names.is_empty() {
            first_users.get(&user).copied()
        } else {
            Some(user)
        };
        first_users.extend(named.map(|named| (symbol, named)));
    }
    let keys = image.symbols.iter().enumerate().map(|(id, symbol)| {
        let section = &image.sections[symbol.section];
        // Firmware often has its constants among the code.
        let data_kind = section.kind.max(Kind::Constant);
        match (symbol.name(), first_users.get(&id).map(|&user| image.symbols[user].name())) {
            ("", None) => rest_of(&section.name, section.kind),
            ("", Some(user)) => {
                (owners.group_of(user), format!("[data of {}]", demangle(user)), data_kind)
            }
            (name, _) => (
                owners.group_of(name),
                demangle(name),
                if symbol.code.is_some() { Kind::Code } else { data_kind },
            ),
        }
    });
    keys.collect()
}
