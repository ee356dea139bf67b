//! What a linked ELF file defines, needs and places, from `readelf`'s listing.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

pub(super) const READELF_FLAGS: &[&str] = &["--wide", "--sections", "--dynamic", "--symbols"];

/// The output sections that hold only what a script or an attribute sends there.
const PLACES: [&str; 3] = [".ram", ".backup", "records"];

#[derive(Default)]
pub(super) struct Symbols {
    /// Dynamic symbols, each with its version, type, binding and visibility.
    exported: BTreeSet<String>,
    imported: BTreeSet<String>,
    libraries: BTreeSet<String>,
    /// The names that are not local in the static symbol table.
    globals: BTreeSet<String>,
    /// The output sections of each name. Statics that collided count under their common name.
    sections: BTreeMap<String, BTreeSet<String>>,
}

impl Symbols {
    pub(super) fn parse(listing: &str) -> Result<Symbols> {
        let mut symbols = Symbols::default();
        let mut section_names = BTreeMap::new();
        let mut is_dynamic = false;
        for line in listing.lines() {
            let words: Vec<_> =
                line.split([' ', '[', ']']).filter(|word| !word.is_empty()).collect();
            match words[..] {
                [index, name, ..] if line.starts_with("  [") => {
                    _ = section_names.insert(index, name)
                }
                [_, "(NEEDED)", .., library] => _ = symbols.libraries.insert(library.to_owned()),
                ["Symbol", "table", table, ..] => is_dynamic = table == "'.dynsym'",
                [number, _, _, kind, binding, visibility, section, name, ..] if is_row(number) => {
                    let description = format!("{name} {kind} {binding} {visibility}");
                    match (is_dynamic, section) {
                        (true, "UND") => _ = symbols.imported.insert(description),
                        (true, _) => _ = symbols.exported.insert(description),
                        (false, "UND") => {}
                        (false, _) => {
                            symbols.define(name, binding, section_names.get(section).copied())
                        }
                    }
                }
                _ => {}
            }
        }
        ensure!(!symbols.sections.is_empty(), "cannot read the symbol table");
        Ok(symbols)
    }

    fn define(&mut self, name: &str, binding: &str, section: Option<&str>) {
        if binding != "LOCAL" {
            self.globals.insert(name.to_owned());
        }
        let stem = name.split('.').next().unwrap_or(name);
        if let Some(section) = section
            && !stem.is_empty()
        {
            self.sections.entry(stem.to_owned()).or_default().insert(section.to_owned());
        }
    }

    /// Fails unless these are the symbols of `plain`, as far as another optimizer must keep them.
    pub(super) fn check_against(&self, plain: &Symbols) -> Result<()> {
        same_set("dynamic symbols", &plain.exported, &self.exported)?;
        same_set("needed libraries", &plain.libraries, &self.libraries)?;
        nothing_new("undefined symbols", &plain.imported, &self.imported)?;
        nothing_new("global symbols", &plain.globals, &self.globals)?;
        for (name, sections) in &self.sections {
            let Some(expected) = plain.sections.get(name) else { continue };
            let is_placed =
                sections.union(expected).any(|section| PLACES.contains(&section.as_str()));
            ensure!(
                !is_placed || sections == expected,
                "{name} is in {sections:?}, not {expected:?}"
            );
        }
        Ok(())
    }
}

/// Whether a line that starts with `word` is a row of a symbol table.
fn is_row(word: &str) -> bool {
    word.strip_suffix(':').is_some_and(|number| number.parse::<u32>().is_ok())
}

pub(super) fn same_set(
    what: &str,
    plain: &BTreeSet<String>,
    ours: &BTreeSet<String>,
) -> Result<()> {
    let missing: Vec<_> = plain.difference(ours).collect();
    let new: Vec<_> = ours.difference(plain).collect();
    ensure!(plain == ours, "other {what}: {missing:?} are missing, and {new:?} are new");
    Ok(())
}

pub(super) fn nothing_new(
    what: &str,
    plain: &BTreeSet<String>,
    ours: &BTreeSet<String>,
) -> Result<()> {
    let new: Vec<_> = ours.difference(plain).collect();
    ensure!(new.is_empty(), "new {what}: {new:?}");
    Ok(())
}
