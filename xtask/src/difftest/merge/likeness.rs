//! Compares two printed modules, whatever their types, locals, nodes and attribute groups are
//! called, and in whatever order their symbols stand.
//!
//! Each top-level item gets a colour: at first a hash of its text without the names of other items,
//! and then, round by round, of its colour and theirs. Items that keep one colour are alike.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail, ensure};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::ir_text;

struct Item {
    /// Such as `@main`, `%T`, `!7` or `#0`; empty if nothing can refer to the item.
    name: String,
    text: String,
}

struct Graph {
    items: Vec<Item>,
    references: Vec<Vec<usize>>,
    colours: Vec<u64>,
}

pub(super) fn check(expected: &str, actual: &str) -> Result<()> {
    let mut graphs = [Graph::new(expected), Graph::new(actual)];
    let mut colour_count = 0;
    loop {
        // The first round that finds a difference is nearest to its cause.
        let [expected, actual] = &graphs;
        if let Some((missing, extra)) = expected.difference(actual) {
            bail!("the modules differ\nexpected: {missing:.600}\nactual:   {extra:.600}");
        }
        let colours: HashSet<u64> =
            graphs.iter().flat_map(|graph| &graph.colours).copied().collect();
        if colours.len() == colour_count {
            ensure!(expected.sections() == actual.sections(), "a section has another order");
            return Ok(());
        }
        colour_count = colours.len();
        graphs.iter_mut().for_each(Graph::recolour);
    }
}

impl Graph {
    fn new(module: &str) -> Self {
        let items = items(module);
        let positions: HashMap<&str, usize> = items
            .iter()
            .enumerate()
            .map(|(position, item)| (item.name.as_str(), position))
            .collect();
        let mut references = Vec::new();
        let mut colours = Vec::new();
        for item in &items {
            let mut own = Vec::new();
            let mut text = String::new();
            for token in tokens(&item.text) {
                let position = positions.get(token);
                own.extend(position);
                text += position.map_or(token, |&position| items[position].lasting_name());
            }
            // llvm-link makes the lists that it appends to distinct.
            if !own.iter().skip(1).any(|&used| used == colours.len()) {
                text = text.replacen("! = distinct !{", "! = !{", 1);
            }
            references.push(own);
            colours.push(xxh3_64(text.as_bytes()));
        }
        Self { items, references, colours }
    }

    fn recolour(&mut self) {
        let recolour = |(references, own): (&Vec<usize>, &u64)| {
            let colours = references.iter().map(|&used| self.colours[used]);
            colours.fold(*own, |sum, colour| xxh3_64_with_seed(&colour.to_le_bytes(), sum))
        };
        self.colours = self.references.iter().zip(&self.colours).map(recolour).collect();
    }

    /// The text of an item that only `self` has, and of one that only `other` has.
    fn difference<'a>(&'a self, other: &'a Self) -> Option<(&'a str, &'a str)> {
        let mut surplus = HashMap::<u64, i64>::new();
        self.counted().for_each(|(_, colour)| *surplus.entry(colour).or_default() += 1);
        other.counted().for_each(|(_, colour)| *surplus.entry(colour).or_default() -= 1);
        let missing = self.counted().find(|(_, colour)| surplus[colour] > 0);
        let extra = other.counted().find(|(_, colour)| surplus[colour] < 0);
        let text =
            |found: Option<(&'a Item, u64)>| found.map_or("(nothing)", |(item, _)| &item.text);
        missing.or(extra).map(|_| (text(missing), text(extra)))
    }

    /// The items that matter even if nothing refers to them, and whose number matters.
    fn counted(&self) -> impl Iterator<Item = (&Item, u64)> {
        let all = self.items.iter().zip(self.colours.iter().copied());
        all.filter(|(item, _)| match item.name.as_bytes() {
            [b'%' | b'#', ..] => false,
            [b'!', ..] => item.text.contains(" = distinct !DI"),
            _ => {
                !item.text.starts_with("declare ")
                    && !item.has_linkage_in(&["external", "extern_weak"])
            }
        })
    }

    /// The variables of each named section, in order.
    fn sections(&self) -> HashMap<&str, Vec<u64>> {
        let mut sections = HashMap::<_, Vec<_>>::new();
        for (item, colour) in self.counted().filter(|(item, _)| item.text.starts_with('@')) {
            if let Some((_, rest)) = item.text.rsplit_once(", section ")
                && let Some(name) = tokens(rest).next().filter(|&name| name != "\"llvm.metadata\"")
            {
                sections.entry(name).or_default().push(colour);
            }
        }
        sections
    }
}

impl Item {
    /// The part of the name that merging must keep.
    fn lasting_name(&self) -> &str {
        if !self.name.starts_with('@') {
            return &self.name[..1];
        }
        let name = self.name[1..].trim_matches('"');
        let is_counter = |letter: char| letter.is_ascii_digit() || letter == '.';
        if self.has_linkage_in(&["internal", "private"]) || name.chars().all(is_counter) {
            return name.trim_end_matches(is_counter);
        }
        name
    }

    fn has_linkage_in(&self, linkages: &[&str]) -> bool {
        let rest = self
            .text
            .strip_prefix("define ")
            .or_else(|| self.text.strip_prefix(&self.name)?.strip_prefix(" = "));
        rest.and_then(|rest| rest.split(' ').next()).is_some_and(|word| linkages.contains(&word))
    }
}

fn items(module: &str) -> Vec<Item> {
    let mut items = vec![Item { name: String::new(), text: "module asm".into() }];
    let mut is_in_function = false;
    for line in ir_text::significant_lines(module) {
        if is_in_function || line.starts_with("module asm") {
            let item = if is_in_function { items.last_mut() } else { items.first_mut() };
            item.expect("there is one").text += &format!("\n{line}");
            is_in_function &= line != "}";
            continue;
        }
        if line.is_empty() || line.starts_with(';') || line.starts_with("source_filename") {
            continue;
        }
        is_in_function = line.starts_with("define ");
        let name = match line.as_bytes() {
            [b'@' | b'%', ..] | [b'!', b'0'..=b'9', ..] => tokens(line).next(),
            [b'a' | b'd', ..] => tokens(line).find(|token| token.starts_with(['@', '#'])),
            _ => None,
        };
        items.push(Item { name: name.unwrap_or_default().into(), text: line.into() });
    }
    items
}

/// Cuts a text into strings, names with their sigils, and what lies between them.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    const STARTS: [char; 5] = ['@', '%', '!', '#', '"'];
    std::iter::from_fn(move || {
        let ends_name = |letter: char| !letter.is_ascii_alphanumeric() && !"._$-".contains(letter);
        let after_quote = |start: usize| text[start..].find('"').map(|end| start + end + 1);
        let end = match text.as_bytes() {
            [] => return None,
            [b'"', ..] => after_quote(1),
            [b'@' | b'%' | b'!', b'"', ..] => after_quote(2),
            [b'@' | b'%' | b'!' | b'#', ..] => text[1..].find(ends_name).map(|end| end + 1),
            _ => text.find(STARTS),
        };
        let (token, rest) = text.split_at(end.unwrap_or(text.len()));
        text = rest;
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::check;

    const MODULE: &str = r#"
%pair = type { i32, i32 }
@x.1 = internal global %pair zeroinitializer, section "table"
@y = global ptr @x.1, section "table", !note !0
define void @f() #0 {
  store i32 1, ptr @x.1
  ret void
}
attributes #0 = { cold }
!0 = !{!1}
!1 = !{i32 5}
"#;

    #[test]
    fn only_names_and_numbers_may_differ() {
        let is_alike = |old, new| check(MODULE, &MODULE.replace(old, new)).is_ok();
        assert!(is_alike("%pair", "%other"));
        assert!(is_alike("@x.1", "@x.2.7"));
        assert!(is_alike("!1", "!9"));
        assert!(!is_alike("@x.1", "@z"));
        assert!(!is_alike("@y", "@y.1"));
        assert!(!is_alike("i32, i32", "i32, i64"));
        assert!(!is_alike("i32 5", "i32 6"));
        assert!(!is_alike("cold", "hot"));
        assert!(!is_alike("1, ptr @x.1", "1, ptr @y"));

        let mut lines = Vec::from_iter(MODULE.lines());
        lines.swap(2, 3);
        assert!(check(MODULE, &lines.join("\n")).is_err());
    }
}
