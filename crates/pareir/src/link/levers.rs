//! The options of LLVM that make code for size smaller.
//!
//! An option acts on a whole job. So a job gets options only if all of its code asks for size.

use pareir_analysis::hot_functions;
use pareir_ir::{Architecture, ArmProfile, AttrKind, Context, Definition, GlobalId, Module};
use pareir_toolchain::lld::{BackEnd, Link, Task};

use super::{Effort, LinkOptions};

/// Options of LLVM, each with its dash.
pub(super) type Flags = Vec<&'static str>;

/// The first LLVM that has all of these options.
const OLDEST_BACK_END: u32 = 20;

/// A function that is not `minsize` but this short, such as a shim, keeps no job from the options.
const MOST_INSTRUCTIONS_FOR_SPEED: usize = 32;

const FREE_CALLS: &str = "-inline-call-penalty=0";
const LESS_INLINING: &str = "-inline-threshold=-10";
const SHORT_BRANCHES: &str = "-apply-ext-tsp-for-size";
const NO_HOISTING: &str = "-disable-machine-licm";
const NO_SINKING: &str = "-disable-machine-sink";
const NO_COMMON_EXPRESSIONS: &str = "-disable-machine-cse";
const NO_STRENGTH_REDUCTION: &str = "-disable-lsr";
const FEW_JUMP_TABLES: &str = "-min-jump-table-entries=12";
const NO_JUMP_TABLES: &str = "-min-jump-table-entries=100000";
const FEW_SPILLS: &str = "-split-spill-mode=size";
const SIMPLE_ALLOCATOR: &str = "-regalloc=basic";
const SOURCE_ORDER: &str = "-disable-block-placement";
const SHARED_PROLOGUES: &str = "-homogeneous-prolog-epilog";
const OUTLINE_AGAIN: &str = "-machine-outliner-reruns=2";
pub(super) const NO_OUTLINER: &str = "-enable-machine-outliner=never";

/// What is known to pay on one kind of processor.
struct Table {
    inlining: &'static [&'static str],
    code: &'static [&'static str],
    /// Each turns these options of `code` on or off, which pays in some functions.
    variations: &'static [&'static [&'static str]],
}

const X86_64: Table = Table {
    inlining: &[FREE_CALLS],
    code: &[SHORT_BRANCHES, NO_HOISTING, FEW_JUMP_TABLES, NO_STRENGTH_REDUCTION],
    variations: &[
        &[NO_STRENGTH_REDUCTION],
        &[SIMPLE_ALLOCATOR],
        &[NO_HOISTING, FEW_SPILLS, NO_JUMP_TABLES],
        &[NO_SINKING, FEW_JUMP_TABLES],
        &[NO_STRENGTH_REDUCTION, SIMPLE_ALLOCATOR, NO_COMMON_EXPRESSIONS, NO_JUMP_TABLES],
        &[SHORT_BRANCHES, SOURCE_ORDER, FEW_SPILLS],
    ],
};

const AARCH64: Table = Table {
    inlining: &[FREE_CALLS],
    code: &[SHARED_PROLOGUES, SHORT_BRANCHES, NO_HOISTING, OUTLINE_AGAIN],
    variations: &[
        &[NO_STRENGTH_REDUCTION],
        &[SIMPLE_ALLOCATOR],
        &[NO_HOISTING, FEW_SPILLS],
        &[NO_STRENGTH_REDUCTION, NO_SINKING, FEW_SPILLS],
    ],
};

const THUMB: Table = Table {
    inlining: &[FREE_CALLS],
    code: &[SHORT_BRANCHES, FEW_SPILLS, NO_STRENGTH_REDUCTION, NO_HOISTING],
    variations: &[
        &[SIMPLE_ALLOCATOR],
        &[SIMPLE_ALLOCATOR, NO_STRENGTH_REDUCTION],
        &[SIMPLE_ALLOCATOR, NO_HOISTING, NO_SINKING],
        &[NO_STRENGTH_REDUCTION, NO_HOISTING],
        &[NO_SINKING, NO_COMMON_EXPRESSIONS, FEW_SPILLS],
    ],
};

const WASM: Table = Table {
    inlining: &[FREE_CALLS],
    code: &[],
    variations: &[
        &[NO_STRENGTH_REDUCTION],
        &[NO_COMMON_EXPRESSIONS, NO_SINKING],
        &[NO_STRENGTH_REDUCTION, NO_COMMON_EXPRESSIONS],
    ],
};

/// Nothing was measured here, so nothing is on unless a search finds that it pays.
const ANY_OTHER: Table = Table {
    inlining: &[],
    code: &[],
    variations: &[
        &[NO_STRENGTH_REDUCTION],
        &[SHORT_BRANCHES, NO_HOISTING],
        &[FEW_SPILLS, NO_SINKING],
    ],
};

/// The options that one link may use.
pub(super) struct Levers<'a> {
    /// `None` if it may use none.
    table: Option<&'static Table>,
    back_end: &'a BackEnd<'a>,
    may_share_prologues: bool,
    /// Only LLVM's usual register allocator configures the tiles of x86's AMX.
    uses_tiles: bool,
}

impl<'a> Levers<'a> {
    pub(super) fn new(
        cx: &Context,
        program: &Module,
        link: &Link,
        back_end: &'a BackEnd<'a>,
        options: &LinkOptions<'_>,
    ) -> Self {
        let table = match cx[program.target].triple.architecture {
            Architecture::X86_64 => &X86_64,
            Architecture::AArch64 => &AARCH64,
            Architecture::Arm(ArmProfile::Thumb1 | ArmProfile::Thumb2) => &THUMB,
            architecture if architecture.is_wasm() => &WASM,
            _ => &ANY_OTHER,
        };
        let is_wanted = options.pipeline.is_smallest() && options.effort != Effort::Low;
        Self {
            table: (is_wanted && back_end.version() >= OLDEST_BACK_END).then_some(table),
            back_end,
            may_share_prologues: may_share_prologues(cx, program, link, back_end, options),
            uses_tiles: uses_tiles(cx, program),
        }
    }

    /// What a job for `task` gets by default.
    pub(super) fn usual(&self, task: Task) -> Flags {
        let Some(table) = self.table else { return Flags::new() };
        self.allowed(if task == Task::Optimize { table.inlining } else { table.code })
    }

    /// What a search tries for `task`, each set once. The first is [the usual one](Self::usual).
    pub(super) fn alternatives(&self, task: Task) -> Vec<Flags> {
        let mut all = vec![self.usual(task)];
        let variations: &[&[&str]] = match self.table {
            None => &[],
            Some(_) if task == Task::Optimize => &[&[FREE_CALLS], &[LESS_INLINING]],
            Some(table) => table.variations,
        };
        for variation in variations {
            let kept = all[0].iter().filter(|flag| !variation.contains(flag));
            let added = variation.iter().filter(|flag| !all[0].contains(flag));
            let flags = self.allowed(&Vec::from_iter(kept.chain(added).copied()));
            if !all.contains(&flags) {
                all.push(flags);
            }
        }
        all
    }

    /// An option that the user gives LLVM stays as it is.
    fn allowed(&self, flags: &[&'static str]) -> Flags {
        let is_allowed = |flag: &&str| {
            !self.back_end.has_llvm_option(flag)
                && (*flag != SHARED_PROLOGUES || self.may_share_prologues)
                && (*flag != SIMPLE_ALLOCATOR || !self.uses_tiles)
        };
        flags.iter().copied().filter(is_allowed).collect()
    }
}

/// Whether the job for `partition` may get options.
pub(super) fn asks_for_size(cx: &Context, partition: &Module) -> bool {
    let is_for_size = |(_, definition): (GlobalId, &Definition)| {
        let body = &definition.body;
        body.signature(cx).function.has(cx, AttrKind::MinSize)
            || pareir_analysis::code(cx, body).count() <= MOST_INSTRUCTIONS_FOR_SPEED
    };
    let has_minsize = |(_, definition): (GlobalId, &Definition)| {
        definition.body.signature(cx).function.has(cx, AttrKind::MinSize)
    };
    partition.definitions().any(has_minsize)
        && partition.definitions().all(is_for_size)
        && hot_functions(cx, partition).is_empty()
}

fn uses_tiles(cx: &Context, program: &Module) -> bool {
    let is_for_tiles = |name: &[u8]| {
        name.starts_with(b"llvm.x86.")
            && (name.ends_with(b".internal") || name.starts_with(b"llvm.x86.cast."))
    };
    program
        .symbols()
        .filter_map(|(_, global)| global.label.name())
        .any(|name| is_for_tiles(&cx[name]))
}

/// Shared prologues are weak functions in `.text`, which every function with a frame calls. They
/// must not be exported, be far from code that runs in RAM, or hide a return address from its check.
fn may_share_prologues(
    cx: &Context,
    program: &Module,
    link: &Link,
    back_end: &BackEnd<'_>,
    options: &LinkOptions<'_>,
) -> bool {
    let is_ordinary = |(id, definition): (GlobalId, &Definition)| {
        let global = &program.globals[id];
        let signature = definition.body.signature(cx);
        let is_placed = global.section.is_some_and(|section| !cx[section].starts_with(b".text"))
            || link.placement().is_placed_by_name(&global.label.text(cx));
        !is_placed
            && !options.pipeline.skips(cx, global)
            && !signature.function.has(cx, AttrKind::NoOutline)
            && program.target.can_share_prologue(cx, signature)
    };
    !link.exports_new_symbols()
        && back_end.machine_outliner() != Some(false)
        && program.definitions().all(is_ordinary)
}
