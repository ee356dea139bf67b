//! Holds the search to the promises in its documentation, by comparing it with a slow twin.

mod random_code;
mod slow;

use std::sync::Arc;

use pareir_analysis::{CostModel, FreshAnalyses};
use pareir_ir::{Context, Definition, GlobalId, Module};

use self::random_code::random_module;
use self::slow::Class;
use super::{
    LONGEST_EXACT, LONGEST_WITH_ALL_SITES, MAX_PARAMETERS, Repeat, Search, group_by_first_token,
};
use crate::Summary;
use crate::module::outline::constants::Strictness;
use crate::module::outline::measures::Measures;
use crate::module::outline::price::Prices;
use crate::module::outline::sequence::{Site, TokenSequence};

const SEEDS: u64 = 40;

fn read(cx: &Context, text: &str) -> Module {
    pareir_text::read(cx, text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// What `find_repeats` finds at one strictness, on one thread.
fn search(
    cx: &Context,
    module: &Module,
    strictness: Strictness,
    counts_bytes: bool,
) -> Vec<Repeat> {
    let sequence = |(id, definition): (GlobalId, &Definition)| {
        let body = &definition.body;
        let measures = Measures::of(cx, body, &FreshAnalyses::new(cx, body));
        TokenSequence::new(cx, module, id, Arc::new(measures), None)
    };
    let sequences: Vec<_> = module.definitions().map(sequence).collect();
    let candidates: Vec<_> = sequences.iter().map(TokenSequence::candidates).collect();
    let token_hashes: Vec<_> =
        sequences.iter().map(|sequence| sequence.token_hashes(strictness)).collect();
    let search = Search {
        sequences: &sequences,
        candidates: &candidates,
        prices: &Prices::new(cx, CostModel::for_target(cx, module.target), counts_bytes),
        strictness,
        token_hashes: &token_hashes,
    };
    let functions = 0..sequences.len() as u32;
    let first_tokens: Vec<_> = functions.map(|function| search.first_tokens(function)).collect();
    group_by_first_token(&first_tokens).iter().flat_map(|sites| search.explore(sites)).collect()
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
