//! Modules made to tempt the passes. Each has one defined behaviour, which it prints as a checksum.

mod copies;
mod dice;
mod flow;
mod function;
mod loops;
mod program;
mod slots;
mod statements;
mod structured;

use std::fmt::Write;

use dice::Dice;
use function::{Function, Traits};

const PRELUDE: &str = include_str!("generator/prelude.ll");

pub(super) struct Generated {
    pub(super) text: String,
    /// An equivalent program for LLVM, if LLVM cannot read `text`.
    pub(super) lowered: Option<String>,
    pub(super) aimed_at: &'static [&'static str],
}

pub(super) fn generate(seed: u64) -> Generated {
    let plain = |add: fn(&mut Module), aimed_at| Generated {
        text: Module::build(seed, add),
        lowered: None,
        aimed_at,
    };
    match seed % 8 {
        3 => plain(program::add, program::AIMED_AT),
        0..3 => plain(copies::add, copies::AIMED_AT),
        4 | 5 => plain(loops::add, &["loop-idiom"]),
        6 => plain(slots::add, &["sroa", "sroa", "mem2reg"]),
        _ => Generated {
            text: Module::build(seed, |module| structured::add(module, true)),
            lowered: Some(Module::build(seed, |module| structured::add(module, false))),
            aimed_at: &["logical-sroa", "logical-sroa", "mem2reg", "lower-structured"],
        },
    }
}

/// A name that starts with a dot is the module's own: it gets the seed as a prefix.
struct Module {
    dice: Dice,
    symbols: String,
    /// Calls the functions under test and observes what they did.
    run: Function,
}

impl Module {
    fn build(seed: u64, add: impl FnOnce(&mut Module)) -> String {
        let mut dice = Dice::new(seed);
        let run = Function::new(dice.fork());
        let mut module = Module { dice, symbols: String::new(), run };
        module.run.emit("call void @fill_buffers()");
        add(&mut module);
        module.run.emit(&format!("call void @report(i64 {seed}); ret void"));
        let run = module.run.finish("internal void @.run()");
        format!("{PRELUDE}\n{}{run}", module.symbols).replace("@.", &format!("@m{seed}."))
    }

    fn define(&mut self, symbol: &str) {
        writeln!(self.symbols, "{symbol}").expect("a string has room");
    }

    /// Calls a function with [`function::PARAMETERS`] on a range of inputs.
    fn exercise(&mut self, callee: &str, Traits { has_promised, may_throw }: Traits) {
        let risky = if has_promised { [8, 96, 40, 16] } else { [i32::MAX, -1, 7, 0] };
        for risky in risky {
            let arguments = format!("i32 `0..40`, i32 `k`, i32 {risky}, ptr @left_buffer");
            let call = format!("i32 {callee}({arguments})");
            let result = if may_throw {
                self.run.invoke(&call)
            } else {
                self.run.emit(&format!("call {call}"))
            };
            self.run.observe(&result);
        }
        self.run.emit("call void @observe_bytes(ptr @left_buffer, i64 256)");
    }
}

#[cfg(test)]
mod tests {
    use super::generate;

    #[test]
    fn the_seed_alone_decides_the_module() {
        for seed in 0..64 {
            assert_eq!(generate(seed).text, generate(seed).text);
            assert_ne!(generate(seed).text, generate(seed + 8).text);
        }
    }
}
