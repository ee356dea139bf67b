//! Control flow with any edges at all, so that many of its cycles are irreducible.

use std::mem;

use super::function::Function;

/// How many values pass from block to block, besides the fuel that ends every cycle.
const CARRIED: usize = 2;

enum Exit {
    /// To this block, or else to the next.
    Branch(usize),
    Switch(usize, usize),
    Jump(usize),
    Return,
    /// The last block goes on with whatever follows the graph.
    Open,
}

impl Exit {
    fn targets(&self, from: usize) -> Vec<usize> {
        match *self {
            Exit::Branch(target) => vec![target, from + 1],
            Exit::Switch(first, second) => vec![first, second, from + 1],
            Exit::Jump(target) => vec![target],
            Exit::Return | Exit::Open => Vec::new(),
        }
    }
}

/// How control leaves a block.
#[derive(Clone)]
struct Departure {
    block: String,
    live: Vec<String>,
    fuel: String,
}

impl Departure {
    fn from(function: &Function, fuel: String) -> Departure {
        Departure { block: function.block.clone(), live: function.live.clone(), fuel }
    }

    fn carried(&self) -> impl Iterator<Item = &String> {
        self.live.iter().rev().take(CARRIED).chain([&self.fuel])
    }
}

/// Adds a graph of `size` blocks, in each of which `fill` writes the code.
pub(super) fn graph(function: &mut Function, size: usize, mut fill: impl FnMut(&mut Function)) {
    let has_cycles = function.dice.one_in(2);
    let exits = choose_exits(function, size, has_cycles);
    let labels: Vec<_> = (0..size).map(|_| function.name()).collect();
    // Source 0 is the code before the graph, and source N + 1 is block N.
    let mut sources = vec![Vec::new(); size];
    sources[0].push(0);
    for (block, exit) in exits.iter().enumerate() {
        exit.targets(block).into_iter().for_each(|target| sources[target].push(block + 1));
    }

    function.emit(&format!("br label {}", labels[0]));
    let before = mem::take(&mut function.text);
    let mut departures = vec![Departure::from(function, "12".to_owned())];
    let mut blocks = Vec::new();
    for (block, exit) in exits.iter().enumerate() {
        function.block.clone_from(&labels[block]);
        let (phis, mut fuel) = arrive(function, block, &sources[block], &departures, has_cycles);
        fill(function);
        if has_cycles {
            fuel = function.emit(&format!("add nsw i32 {fuel}, -1"));
        }
        leave(function, block, exit, &labels, has_cycles.then_some(&fuel));
        departures.push(Departure::from(function, fuel));
        blocks.push((phis, mem::take(&mut function.text)));
    }

    function.text = before;
    for ((label, sources), (phis, code)) in labels.iter().zip(&sources).zip(blocks) {
        function.text += &format!("{}:\n", &label[1..]);
        for (at, phi) in phis.iter().enumerate() {
            let edges = sources.iter().map(|&source| &departures[source]).map(|departure| {
                let value = departure.carried().nth(at).expect("a value for each phi");
                format!("[ {value}, {} ]", departure.block)
            });
            function.text += &format!("  {phi} = phi i32 {}\n", Vec::from_iter(edges).join(", "));
        }
        function.text += &code;
    }
}

fn choose_exits(function: &mut Function, size: usize, has_cycles: bool) -> Vec<Exit> {
    let dice = &mut function.dice;
    let mut exits: Vec<Exit> = Vec::new();
    for block in 0..size - 1 {
        let lowest = if has_cycles { 0 } else { block + 1 };
        let [first, second] = [(); 2].map(|()| lowest + dice.detail(size - lowest));
        let reaches_next = |(from, exit): (usize, &Exit)| exit.targets(from).contains(&(block + 1));
        // Now and then a block is left unreachable.
        let may_skip_next = dice.one_in(16) | exits.iter().enumerate().any(reaches_next);
        exits.push(match dice.below(6) {
            0 | 1 if may_skip_next => Exit::Jump(first.max(block + 1)),
            2 if may_skip_next => Exit::Return,
            3 => Exit::Switch(first, second),
            _ => Exit::Branch(first),
        });
    }
    exits.push(Exit::Open);
    exits
}

/// Sets the live values at the start of a block, and returns its phis and its fuel.
fn arrive(
    function: &mut Function,
    block: usize,
    sources: &[usize],
    departures: &[Departure],
    has_cycles: bool,
) -> (Vec<String>, String) {
    let only_source = match *sources {
        [] => Some(0),
        [source] if source <= block => Some(source),
        _ => None,
    };
    if let Some(source) = only_source {
        function.live.clone_from(&departures[source].live);
        return (Vec::new(), departures[source].fuel.clone());
    }
    let phis: Vec<_> = (0..CARRIED + usize::from(has_cycles)).map(|_| function.name()).collect();
    function.live.clone_from(&departures[0].live);
    function.live.extend_from_slice(&phis[..CARRIED]);
    let fuel = phis.get(CARRIED).cloned().unwrap_or_default();
    (phis, fuel)
}

fn leave(
    function: &mut Function,
    at: usize,
    exit: &Exit,
    labels: &[String],
    fuel: Option<&String>,
) {
    // With no fuel left, each block goes forwards.
    let or_else = |ty: &str, value: &str| match fuel {
        Some(fuel) => format!("icmp sgt i32 {fuel}, 0; select i1 $, {ty} $$, {ty} {value}"),
        None => String::new(),
    };
    let template = match *exit {
        Exit::Branch(target) => format!(
            "icmp `ult|slt|ugt|ne` i32 `x`, `x`; {}; br i1 $, label {}, label {}",
            or_else("i1", "false"),
            labels[target],
            labels[at + 1]
        ),
        Exit::Switch(first, second) => format!(
            "and i32 `x`, 3; {}; switch i32 $, label {} [ i32 `0|1`, label {} i32 `2|3`, label {} ]",
            or_else("i32", "4"),
            labels[at + 1],
            labels[first],
            labels[second]
        ),
        Exit::Jump(target) => format!("br label {}", labels[target]),
        Exit::Return => return function.return_live_values(),
        Exit::Open => return,
    };
    function.emit(&template);
}
