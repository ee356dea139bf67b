//! Functions and stretches of code that repeat, exactly or but for one flag, operand or edge.

use super::dice::Dice;
use super::function::{Function, PARAMETERS};
use super::{Module, flow, statements};

pub(super) const AIMED_AT: &[&str] = &[
    "outline",
    "outline",
    "outline",
    "outline",
    "merge-functions",
    "merge-functions",
    "tidy",
    "common-gep",
    "common-gep",
    "merge-functions",
    "tidy",
    "localize",
    "merge-constants",
    "global-dce",
    "drop-unwind-tables",
    "frame-pointers",
];

pub(super) fn add(module: &mut Module) {
    module.define(statements::SYMBOLS);
    let repeated = module.dice.fork();
    let are_whole_copies = module.dice.one_in(2);
    let shared_attributes = attributes(&mut module.dice);
    let mut significant_addresses = Vec::new();
    for number in 0..2 + module.dice.below(2) {
        let mut function = Function::new(module.dice.fork());
        function.text += statements::PROLOGUE;
        function.makes_promises = module.dice.one_in(2);
        if are_whole_copies {
            add_copy(&mut function, &repeated, &mut module.dice);
        } else {
            add_surrounded_copies(&mut function, &repeated, &mut module.dice);
        }
        function.return_live_values();

        let dice = &mut module.dice;
        let linkage = dice.pick(&["internal", "internal", "private", "", "linkonce_odr", "weak"]);
        let address = dice.pick(&["", "unnamed_addr", "local_unnamed_addr"]);
        let attributes = if dice.one_in(8) { attributes(dice) } else { shared_attributes };
        let name = format!("@.copy{number}");
        let traits = function.traits();
        let unwinding = if traits.may_throw { "" } else { "nounwind" };
        let header =
            format!("{linkage} i32 {name}({PARAMETERS}) {address} {attributes} {unwinding}");
        module.define(&function.finish(&header));
        let callee = reach(module, &name, linkage);
        module.exercise(&callee, traits);
        if address.is_empty() && module.dice.one_in(2) {
            significant_addresses.push(name);
        }
    }
    if let [first, second, ..] = &significant_addresses[..] {
        module.run.emit(&format!(
            "call ptr @opaque_pointer(ptr {first}); icmp eq ptr $, {second}; zext i1 $ to i32"
        ));
        module.run.observe("$");
    }
}

fn attributes(dice: &mut Dice) -> &'static str {
    dice.pick(&[
        "minsize optsize",
        "noinline uwtable",
        "noinline optsize uwtable",
        "norecurse uwtable",
        "",
    ])
}

/// How the function is called: by its name, an alias or a pointer.
fn reach(module: &mut Module, name: &str, linkage: &str) -> String {
    match module.dice.below(6) {
        0 => module.run.emit(&format!("call ptr @opaque_pointer(ptr {name})")),
        1 if linkage != "weak" => {
            module.define(&format!("{name}.alias = alias i32 (i32, i32, i32, ptr), ptr {name}"));
            format!("{name}.alias")
        }
        _ => name.to_owned(),
    }
}

fn add_surrounded_copies(function: &mut Function, repeated: &Dice, dice: &mut Dice) {
    for _ in 0..1 + usize::from(dice.one_in(3)) {
        (0..dice.below(3)).for_each(|_| statements::any(function));
        add_copy(function, repeated, dice);
        function.dice = dice.fork();
    }
    (0..dice.below(3)).for_each(|_| statements::any(function));
}

fn add_copy(function: &mut Function, repeated: &Dice, dice: &mut Dice) {
    function.dice = repeated.clone();
    if !dice.one_in(3) {
        let mut rehearsal = Function::new(repeated.clone());
        add_stretch(&mut rehearsal);
        let details = rehearsal.dice.details_drawn();
        function.dice = repeated.with_changed_detail(dice.below(details.max(1)));
    }
    add_stretch(function);
}

fn add_stretch(function: &mut Function) {
    let blocks = function.dice.pick(&[1, 1, 2, 3, 4, 5, 6]);
    if blocks == 1 {
        return (0..3 + function.dice.below(8)).for_each(|_| statements::any(function));
    }
    // Blocks that do the same or end alike are what `tidy` looks for.
    let ending = function.dice.fork();
    let has_endings = function.dice.one_in(3);
    flow::graph(function, blocks, |function| {
        (0..function.dice.below(3)).for_each(|_| statements::any(function));
        if has_endings {
            let ending = ending.with_changed_detail(function.dice.below(12));
            let outer = std::mem::replace(&mut function.dice, ending);
            (0..2).for_each(|_| statements::any(function));
            function.dice = outer;
        }
    });
}
