//! Holds the search to the promises in its documentation, by comparing it with a slow twin.

mod random_code;
mod slow;

use std::sync::Arc;

use pareir_analysis::{CostModel, FreshAnalyses};
use pareir_ir::{Context, Definition, GlobalId, Module};

use self::random_code::random_module;
use self::slow::Class;
use super::{
    LONGEST_EXACT, LONGEST_WITH_ALL_SITES, MAX_PARAMETERS, Parts, Prefix, Repeat, Search, inherit,
};
use crate::Summary;
use crate::module::outline::constants::Strictness;
use crate::module::outline::measures::Measures;
use crate::module::outline::price::Prices;
use crate::module::outline::sequence::{Reader, Site, TokenSequence};

const SEEDS: u64 = 40;

fn read(cx: &Context, text: &str) -> Module {
    pareir_text::read(cx, text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn sequences_of(cx: &Context, module: &Module) -> Vec<TokenSequence> {
    let reader = Reader::new(cx, module, None, &[]);
    let sequence = |(id, definition): (GlobalId, &Definition)| {
        let body = &definition.body;
        let measures = Measures::of(cx, body, &FreshAnalyses::new(cx, body));
        reader.sequence(id, Arc::new(measures))
    };
    module.definitions().map(sequence).collect()
}

/// What an `Index` does at one strictness, on one thread.
struct Tree<'a> {
    root: Parts,
    prices: Prices<'a>,
    strictness: Strictness,
    smallest_branch: usize,
}

impl<'a> Tree<'a> {
    fn new(cx: &'a Context, module: &Module, strictness: Strictness, counts_bytes: bool) -> Self {
        let prices = Prices::new(cx, CostModel::for_target(cx, module.target), counts_bytes);
        Self { root: Parts::default(), prices, strictness, smallest_branch: usize::MAX }
    }

    fn add(&mut self, sequences: &[TokenSequence], functions: impl IntoIterator<Item = u32>) {
        let Self { strictness, smallest_branch, .. } = *self;
        let candidates: Vec<_> = sequences.iter().map(TokenSequence::candidates).collect();
        let token_hashes: Vec<_> =
            sequences.iter().map(|sequence| sequence.token_hashes(strictness)).collect();
        let search = Search {
            sequences,
            candidates: &candidates,
            prices: &self.prices,
            strictness,
            token_hashes: &token_hashes,
            smallest_branch,
        };
        let tokens = functions.into_iter().flat_map(|function| search.first_tokens(function));
        for (node, sites) in self.root.outdated(tokens) {
            node.update(search, search.cursors_after(&sites, 1), Prefix::default());
        }
    }

    fn repeats(&self) -> Vec<Repeat> {
        let mut nodes = Vec::from_iter(self.root.nodes());
        nodes.sort_by_key(|node| node.rank());
        let repeats = nodes.into_iter().flat_map(|node| node.all_repeats());
        repeats.map(|repeat| Repeat { sites: repeat.sites.clone(), ..*repeat }).collect()
    }
}

fn search(
    cx: &Context,
    module: &Module,
    strictness: Strictness,
    counts_bytes: bool,
) -> Vec<Repeat> {
    let sequences = sequences_of(cx, module);
    let mut tree = Tree::new(cx, module, strictness, counts_bytes);
    tree.add(&sequences, 0..sequences.len() as u32);
    tree.repeats()
}

/// One random module, searched at one strictness.
struct Trial {
    description: String,
    strictness: Strictness,
    classes: Vec<Class>,
    /// Found with gains in instructions, as under `no-cost`.
    by_instructions: Vec<Repeat>,
    by_bytes: Vec<Repeat>,
}

fn for_each_trial(mut check: impl FnMut(&Trial)) {
    for seed in 0..SEEDS {
        let cx = &Context::default();
        let text = random_module(seed);
        let module = read(cx, &text);
        let bodies: Vec<_> =
            module.definitions().map(|(_, definition)| &*definition.body).collect();
        for strictness in Strictness::ALL {
            check(&Trial {
                description: format!("seed {seed}, {strictness:?}:\n{text}"),
                strictness,
                classes: slow::classes(cx, &bodies, strictness),
                by_instructions: search(cx, &module, strictness, false),
                by_bytes: search(cx, &module, strictness, true),
            });
        }
    }
}

#[test]
fn every_reported_repeat_is_a_true_one_with_all_its_sites() {
    let mut checked = 0;
    for_each_trial(|trial| {
        for repeat in trial.by_instructions.iter().chain(&trial.by_bytes) {
            let context = format!("{repeat:?} at {}", trial.description);
            let holds_first_site = |class: &&Class| {
                class.length == repeat.length && class.regions.contains(&repeat.sites[0])
            };
            let class = trial.classes.iter().find(holds_first_site).expect(&context);
            assert!(repeat.sites.len() > 1 && repeat.sites.is_sorted(), "{context}");
            assert_eq!(repeat.inputs, class.inputs, "{context}");
            if repeat.length <= LONGEST_WITH_ALL_SITES {
                assert_eq!(repeat.sites, class.regions, "{context}");
            } else {
                assert!(repeat.sites.iter().all(|site| class.regions.contains(site)), "{context}");
            }
            checked += 1;
        }
    });
    assert!(checked > 1000, "the random modules have only {checked} repeats");
}

#[test]
fn every_repeat_that_is_not_pruned_is_covered_by_one_that_gains_as_much() {
    let mut checked = 0;
    for_each_trial(|trial| {
        let longest = match trial.strictness {
            Strictness::Loose => LONGEST_WITH_ALL_SITES,
            Strictness::Exact => LONGEST_EXACT,
        };
        for class in &trial.classes {
            let gain = class.removed_instructions();
            let pays = class.length > 1 && gain > 0;
            let may_be_pruned = class.extends_left
                || class.length > longest
                || class.inputs + class.constants > MAX_PARAMETERS;
            if !pays || may_be_pruned {
                continue;
            }
            let covers = |repeat: &Repeat| {
                repeat.gain >= gain && repeat.sites.iter().all(|site| class.runs.contains(site))
            };
            assert!(
                trial.by_instructions.iter().any(covers),
                "nothing covers the {} instructions at {:?}, at {}",
                class.length,
                class.regions,
                trial.description
            );
            checked += 1;
        }
    });
    assert!(checked > 1000, "the random modules have only {checked} repeats");
}

#[test]
fn an_index_that_follows_edits_has_the_repeats_of_a_new_search() {
    let cx = &Context::default();
    let modules = Vec::from_iter((0..8).map(|seed| read(cx, &random_module(seed))));
    let stock = modules.iter().flat_map(|module| {
        sequences_of(cx, module).into_iter().map(move |it| (module, it.id, it.measures))
    });
    let stock = Vec::from_iter(stock);
    let sequence = |choice: usize, old: &[TokenSequence]| {
        let (module, id, measures) = &stock[choice];
        Reader::new(cx, module, None, old).sequence(*id, measures.clone())
    };

    let mut rng = fastrand::Rng::with_seed(1);
    let (mut kept, mut compared) = (0, 0);
    for strictness in Strictness::ALL {
        for (counts_bytes, smallest_branch) in [(false, 2), (false, 5), (true, 3), (true, 12)] {
            let new_tree = || Tree::new(cx, &modules[0], strictness, counts_bytes);
            let mut tree = Tree { smallest_branch, ..new_tree() };
            let mut chosen = Vec::from_iter(0..15);
            let mut old = Vec::new();
            for _ in 0..60 {
                let place = rng.usize(..chosen.len());
                match rng.u8(..4) {
                    0 if chosen.len() > 5 => _ = chosen.remove(place),
                    1 => chosen.insert(place, rng.usize(..stock.len())),
                    2 => chosen.swap(place, place.saturating_sub(1)),
                    _ => chosen[place] = rng.usize(..stock.len()),
                }
                let mut sequences =
                    Vec::from_iter(chosen.iter().map(|&choice| sequence(choice, &old)));
                let (numbers, added) = inherit(&old, &mut sequences, &mut 0);
                kept += numbers.numbers.iter().flatten().count();
                tree.root.nodes_mut().for_each(|node| node.renumber(&numbers));
                tree.add(&sequences, added);

                let mut fresh = new_tree();
                fresh.add(&sequences, 0..sequences.len() as u32);
                assert_eq!(tree.repeats(), fresh.repeats(), "{strictness:?} on {chosen:?}");
                compared += fresh.repeats().len();
                old = sequences;
            }
        }
    }
    assert!(kept > 2000 && compared > 2000, "{kept} functions kept, {compared} repeats compared");
}

#[test]
fn the_worked_example_finds_what_it_says() {
    let cx = &Context::default();
    let function = |name: &str, factor: u32, second: &str, last: &str| {
        format!(
            "define void @{name}(ptr %p, i32 %n) {{
               %a = load i32, ptr %p, align 4
               %b = mul i32 %a, {factor}
               %c = add i32 %b, {second}
               {last}
             }}\n"
        )
    };
    let text = [
        "target triple = \"x86_64-unknown-linux-gnu\"\n".to_owned(),
        function("f", 10, "%a", "ret void"),
        function("g", 60, "%a", "unreachable"),
        function("h", 10, "%n", "ret void"),
    ];
    let module = read(cx, &text.concat());
    let repeats = search(cx, &module, Strictness::Loose, false);
    let from_start = repeats.iter().filter(|repeat| repeat.sites[0].start == 0);
    let found: Vec<_> = from_start.map(|repeat| (repeat.length, &repeat.sites[..])).collect();
    let [f, g, h] = [0, 1, 2].map(|function| Site { function, start: 0 });
    assert_eq!(found, [(2, &[f, g, h][..]), (3, &[f, g][..])]);
}
