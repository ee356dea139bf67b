//! Flags that users set, and where each of them works without pareir.

use super::machine::Machine::{self, Aarch64, CortexM0, CortexM4, I386, Riscv64, Wasm32, X86_64};

pub(super) struct Flag {
    /// One or more of clang's options, with spaces between them.
    pub(super) options: &'static str,
    pub(super) machines: &'static [Machine],
    pub(super) first_clang: u8,
    /// The chance of the flag in a build that can have it.
    pub(super) percent: u8,
    /// A build has at most one flag of a group.
    pub(super) group: Option<Group>,
    /// Whether clang needs the flag to link too, for its runtime library.
    pub(super) has_runtime: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Group {
    Relocation,
    Registers,
    StackProtector,
    /// Flags that rewrite prologues or bring a runtime library. Few of them work together.
    Instrumentation,
}

pub(super) const FREESTANDING: &str = "-ffreestanding";
pub(super) const NO_EXCEPTIONS: &str = "-fno-exceptions -fno-rtti";
pub(super) const NO_SSE: &str = "-mno-sse";
pub(super) const GENERAL_REGISTERS_ONLY: &str = "-mgeneral-regs-only";
pub(super) const KCFI: &str = "-fsanitize=kcfi";
pub(super) const SPLIT_STACK: &str = "-fsplit-stack";

const ALL: &[Machine] = &[X86_64, I386, CortexM0, CortexM4, Aarch64, Riscv64, Wasm32];
const ELF: &[Machine] = &[X86_64, I386, CortexM0, CortexM4, Aarch64, Riscv64];
const LINUX: &[Machine] = &[X86_64, I386, Aarch64, Riscv64];
const X86: &[Machine] = &[X86_64, I386];

pub(super) const FLAGS: &[Flag] = &[
    flag(FREESTANDING, ALL, 30),
    flag("-g", ALL, 12),
    flag("-ffunction-sections -fdata-sections", ALL, 25),
    flag("-fno-asynchronous-unwind-tables -fno-unwind-tables", ALL, 40),
    flag("-fno-omit-frame-pointer", ALL, 12),
    flag("-fomit-frame-pointer", &[CortexM0, CortexM4, Aarch64], 25),
    flag("-fno-jump-tables", ALL, 8),
    flag("-fvisibility=hidden", ALL, 10),
    flag("-fno-plt", &[X86_64, Aarch64], 8),
    flag("-mno-red-zone", &[X86_64], 25),
    flag("-mno-outline", &[CortexM4, Aarch64], 25),
    flag("-msave-restore", &[Riscv64], 20),
    flag("-fPIC", ELF, 25).of(Group::Relocation),
    flag("-fPIE", LINUX, 35).of(Group::Relocation),
    flag("-fno-pic", LINUX, 70).of(Group::Relocation),
    flag(NO_SSE, &[X86_64], 18).of(Group::Registers),
    flag(GENERAL_REGISTERS_ONLY, &[X86_64, Aarch64], 10).of(Group::Registers),
    flag("-msse4.2", X86, 15).of(Group::Registers),
    flag("-msimd128", &[Wasm32], 30).of(Group::Registers),
    flag("-mbulk-memory", &[Wasm32], 25),
    flag("-fstack-protector-strong", ALL, 15).of(Group::StackProtector),
    flag("-fstack-protector-all", ALL, 6).of(Group::StackProtector),
    flag("-fstack-clash-protection", X86, 8),
    flag("-mbranch-protection=standard", &[Aarch64], 35),
    flag("-fcf-protection=full", X86, 15),
    flag("-fzero-call-used-regs=used-gpr", &[X86_64, Aarch64], 6).since(16),
    flag(SPLIT_STACK, &[X86_64], 15).of(Group::Instrumentation).with_runtime(),
    flag(KCFI, &[X86_64, Aarch64], 18).of(Group::Instrumentation).since(16),
    flag(KCFI, &[Riscv64], 15).of(Group::Instrumentation).since(17),
    flag("-fsanitize=address", &[X86_64], 5).of(Group::Instrumentation).with_runtime(),
    flag("-fsanitize=safe-stack", &[X86_64], 4).of(Group::Instrumentation).with_runtime(),
    flag("-fsanitize=undefined -fsanitize-minimal-runtime", &[X86_64], 4)
        .of(Group::Instrumentation)
        .with_runtime(),
    flag("-fsanitize=bounds,shift,signed-integer-overflow,null -fsanitize-trap=all", ALL, 7)
        .of(Group::Instrumentation),
    flag("-fxray-instrument -fxray-instruction-threshold=1", &[X86_64], 7)
        .of(Group::Instrumentation)
        .with_runtime(),
    flag("-mlvi-hardening", &[X86_64], 7).of(Group::Instrumentation),
    flag("-mretpoline", X86, 6).of(Group::Instrumentation),
    flag("-fpatchable-function-entry=2", LINUX, 6).of(Group::Instrumentation),
];

const fn flag(options: &'static str, machines: &'static [Machine], percent: u8) -> Flag {
    Flag { options, machines, first_clang: 0, percent, group: None, has_runtime: false }
}

impl Flag {
    const fn of(self, group: Group) -> Flag {
        Flag { group: Some(group), ..self }
    }

    const fn since(self, first_clang: u8) -> Flag {
        Flag { first_clang, ..self }
    }

    const fn with_runtime(self) -> Flag {
        Flag { has_runtime: true, ..self }
    }
}
