//! How a program is built: for which machine, by which clang, and with which flags.

use std::fmt;

use fastrand::Rng;

use super::Route;
use super::code::pick;
use super::flags::{
    FLAGS, FREESTANDING, Flag, GENERAL_REGISTERS_ONLY, KCFI, NO_EXCEPTIONS, NO_SSE, SPLIT_STACK,
};
use super::grammar::Need;
use super::machine::Machine::{self, Aarch64, CortexM0, CortexM4, I386, Riscv64, Wasm32, X86_64};
use crate::llvm::Llvm;

/// x86-64 has the most flags, and the only calling convention that pareir changes.
const MACHINES: &[Machine] = &[
    X86_64, X86_64, X86_64, X86_64, X86_64, I386, CortexM0, CortexM4, Aarch64, Aarch64, Riscv64,
    Wasm32,
];

/// `-O0` is missing because it marks every function `optnone`, which pareir leaves alone.
const LEVELS: &[&str] =
    &["-Oz", "-Oz", "-Oz", "-Oz", "-Oz", "-Os", "-Os", "-Os", "-O1", "-O2", "-O3"];

/// A link does the most to functions that are `minsize`.
const LINK_LEVELS: &[&str] =
    &["-Oz", "-Oz", "-Oz", "-Oz", "-Oz", "-Oz", "-Oz", "-Oz", "-Os", "-O2"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    C,
    Cxx,
    CxxWithoutExceptions,
}

pub(super) struct Configuration {
    pub(super) route: Route,
    pub(super) machine: Machine,
    pub(super) clang: Llvm,
    pub(super) level: &'static str,
    pub(super) flags: Vec<&'static Flag>,
    language: Language,
    prefers_text: bool,
}

impl Configuration {
    pub(super) fn draw(route: Route, clangs: &[u8], rng: &mut Rng) -> Configuration {
        let machine = pick(rng, MACHINES);
        // This takes one number whatever the list, so a list of only that clang repeats the draw.
        let clang = Llvm(clangs[usize::from(rng.u16(..)) % clangs.len()]);
        let level = pick(rng, if route == Route::Compile { LEVELS } else { LINK_LEVELS });
        let language = match rng.u8(..10) {
            0..7 => Language::C,
            _ if machine.is_linux() => Language::Cxx,
            _ => Language::CxxWithoutExceptions,
        };
        let mut flags: Vec<&Flag> = Vec::new();
        for flag in FLAGS {
            let is_drawn = rng.u8(..100) < flag.percent;
            let exists = flag.machines.contains(&machine) && clang.0 >= flag.first_clang;
            let has_rival =
                flag.group.is_some() && flags.iter().any(|other| other.group == flag.group);
            if is_drawn && exists && !has_rival {
                flags.push(flag);
            }
        }
        let prefers_text = rng.u8(..5) == 0;
        Configuration { route, machine, clang, level, flags, language, prefers_text }
    }

    pub(super) fn compile_options(&self) -> Vec<&'static str> {
        let mut options = self.machine.clang_flags().to_vec();
        options.push(self.level);
        options.extend(self.flags.iter().flat_map(|flag| flag.options.split(' ')));
        if self.language == Language::CxxWithoutExceptions {
            options.extend(NO_EXCEPTIONS.split(' '));
        }
        options
    }

    /// The options that make clang link a runtime library.
    pub(super) fn link_options(&self) -> Vec<&'static str> {
        let flags = self.flags.iter().filter(|flag| flag.has_runtime);
        flags.flat_map(|flag| flag.options.split(' ')).collect()
    }

    /// The language's name for clang's `-x`, which clang also knows as an extension.
    pub(super) fn language(&self) -> &'static str {
        if self.language == Language::C { "c" } else { "c++" }
    }

    /// Whether the IR goes through pareir as text. Indirect calls are looked for in the text.
    pub(super) fn uses_text(&self) -> bool {
        self.prefers_text || self.checks_indirect_calls()
    }

    pub(super) fn checks_indirect_calls(&self) -> bool {
        self.has(KCFI)
    }

    pub(super) fn splits_stacks(&self) -> bool {
        self.has(SPLIT_STACK)
    }

    /// On the other machines, clang itself turns a short unaligned copy into a call of `memcpy`.
    pub(super) fn can_define_memcpy(&self) -> bool {
        let copies_inline = matches!(self.machine, X86_64 | I386 | Aarch64);
        copies_inline && self.has(FREESTANDING) && self.language == Language::C
    }

    pub(super) fn meets(&self, need: Need) -> bool {
        match need {
            Need::Nothing => true,
            Need::FloatingPoint => !self.has(GENERAL_REGISTERS_ONLY),
            Need::FloatingPointCalls => !self.has(GENERAL_REGISTERS_ONLY) && !self.has(NO_SSE),
            Need::Int128 => matches!(self.machine, X86_64 | Aarch64 | Riscv64 | Wasm32),
            Need::Atomics => self.machine != CortexM0,
            Need::Cxx => self.language != Language::C,
            Need::Exceptions => self.language == Language::Cxx,
            Need::LongJumps => {
                // The `setjmp` that Cortex-M4 links saves no floating-point registers.
                let has_setjmp = !matches!(self.machine, Wasm32 | CortexM4);
                self.language == Language::C && has_setjmp && !self.splits_stacks()
            }
            Need::VariadicFunctions => !self.splits_stacks(),
            Need::GuaranteedTailCalls => matches!(self.machine, X86_64 | Aarch64),
        }
    }

    /// Whether the build differs from others only in statements with this need.
    pub(super) fn is_aimed_at(&self, need: Need) -> bool {
        match need {
            Need::FloatingPoint => self.has(NO_SSE),
            Need::Cxx | Need::Exceptions => true,
            _ => false,
        }
    }

    fn has(&self, options: &str) -> bool {
        self.flags.iter().any(|flag| flag.options == options)
    }
}

impl fmt::Display for Configuration {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = self.compile_options().join(" ");
        write!(formatter, "clang-{} -x {} {options}", self.clang.0, self.language())
    }
}
