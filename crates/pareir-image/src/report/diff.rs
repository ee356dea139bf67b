//! What differs between the results of two reports.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::{Kind, Report};

/// Each list has only what changed, the largest change first.
#[derive(Debug)]
pub struct Diff {
    pub bytes: Change,
    /// `None` unless both reports have a bound.
    pub stack: Option<Change>,
    pub regions: Vec<Change>,
    pub sections: Vec<Change>,
    pub groups: Vec<Change>,
    pub symbols: Vec<Change>,
    pub entry_points: Vec<Change>,
}

#[derive(Debug)]
pub struct Change {
    pub name: String,
    pub old: u64,
    pub new: u64,
}

impl Change {
    pub fn growth(&self) -> i64 {
        self.new.cast_signed().wrapping_sub(self.old.cast_signed())
    }
}

impl Diff {
    pub fn new(old: &Report, new: &Report) -> Self {
        let total = |old, new_bytes| Change { name: new.program.clone(), old, new: new_bytes };
        let stacks = old.stack.after.as_ref().zip(new.stack.after.as_ref());
        Self {
            bytes: total(old.bytes.after, new.bytes.after),
            stack: stacks.map(|(old, new)| total(old.bytes, new.bytes)),
            regions: changes([old, new], |report| {
                report
                    .regions
                    .iter()
                    .map(|region| (region.name.clone(), region.bytes.after))
                    .collect()
            }),
            sections: changes([old, new], |report| {
                report
                    .sections
                    .iter()
                    .map(|section| (section.name.clone(), section.bytes.after))
                    .collect()
            }),
            groups: changes([old, new], |report| {
                let sizes = report
                    .groups
                    .iter()
                    .map(|group| (&group.name, group.code.after, group.data.after));
                sizes.map(|(name, code, data)| (name.clone(), code.saturating_add(data))).collect()
            }),
            symbols: changes([old, new], |report| {
                let sizes = report.symbols.iter().map(|symbol| match symbol.kind {
                    Kind::Bss => (format!("{} (bss)", symbol.name), symbol.bytes.after),
                    _ => (symbol.name.clone(), symbol.bytes.after),
                });
                sizes.collect()
            }),
            entry_points: changes([old, new], |report| {
                let entries = report.stack.after.iter().flat_map(|stack| &stack.entries);
                entries.map(|entry| (entry.function.clone(), entry.bytes)).collect()
            }),
        }
    }
}

fn changes(reports: [&Report; 2], sizes_of: impl Fn(&Report) -> Vec<(String, u64)>) -> Vec<Change> {
    let mut rows = IndexMap::<String, [u64; 2]>::new();
    for (side, report) in reports.into_iter().enumerate() {
        for (name, bytes) in sizes_of(report) {
            let sum = &mut rows.entry(name).or_default()[side];
            *sum = sum.saturating_add(bytes);
        }
    }
    let rows = rows.into_iter().map(|(name, [old, new])| Change { name, old, new });
    let mut changes = Vec::from_iter(rows.filter(|change| change.growth() != 0));
    changes.sort_by_key(|change| Reverse(change.growth().unsigned_abs()));
    changes
}
