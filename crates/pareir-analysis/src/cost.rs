//! How many bytes of machine code and unwind tables a piece of IR becomes.

mod aarch64;
mod arguments;
mod cautious;
mod cortex_m;
mod functions;
mod instructions;
mod risc_v;
mod table;
mod wasm32;
mod x86_64;

use pareir_ir::{Architecture, ArmProfile, AttrKind, AttrSet, Context, Target};

pub use self::arguments::ArgumentKind;
pub use self::functions::has_frame_pointer;
pub use self::instructions::Sizer;
use self::table::CostTable;

/// The sizes of one machine, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CostModel {
    table: &'static CostTable,
}

impl CostModel {
    pub fn for_target(cx: &Context, target: Target) -> Self {
        let table = match cx[target].triple.architecture {
            Architecture::X86_64 => &x86_64::COSTS,
            Architecture::AArch64 => &aarch64::COSTS,
            Architecture::Wasm32 => &wasm32::COSTS,
            Architecture::Arm(ArmProfile::Thumb1 | ArmProfile::Thumb2) => &cortex_m::COSTS,
            Architecture::RiscV32 | Architecture::RiscV64 => &risc_v::COSTS,
            _ => &cautious::COSTS,
        };
        Self { table }
    }

    /// Whether the prices come from code for the target, and are not only cautious ones.
    pub fn is_measured(self) -> bool {
        *self.table != cautious::COSTS
    }

    /// How many integers or pointers a call passes in registers.
    pub fn argument_registers(self) -> usize {
        self.table.argument_registers as usize
    }

    /// How many integer or pointer fields of a returned struct come back in registers.
    pub fn result_registers(self) -> usize {
        self.table.result_registers as usize
    }

    /// Whether the back end keeps one copy of the machine code that several blocks end with.
    pub fn back_end_merges_tails(self) -> bool {
        self.table.back_end_merges_tails
    }

    /// The bytes that each call takes beyond its price, unless the link removes them.
    pub fn call_padding(self) -> u32 {
        self.table.call_padding
    }

    /// The bytes that put one argument in its register.
    #[inline]
    pub fn argument(self, kind: ArgumentKind) -> u32 {
        match kind {
            ArgumentKind::Register => self.table.register_argument,
            ArgumentKind::Undefined => 0,
            ArgumentKind::Zero => self.table.zero_argument,
            ArgumentKind::Small => self.table.small_argument,
            ArgumentKind::Wide => self.table.wide_argument,
            ArgumentKind::Huge => self.table.huge_argument,
            ArgumentKind::Symbol => self.table.symbol_argument,
        }
    }

    /// The bytes of a direct call with its arguments.
    pub fn call(self, arguments: impl IntoIterator<Item = ArgumentKind>) -> u32 {
        self.table.call + self.arguments_from(0, arguments)
    }

    pub fn jump(self) -> u32 {
        self.table.branch
    }

    /// The bytes that keep `values` alive across a new call, where there was no call before.
    pub fn live_across_call(self, values: usize) -> u32 {
        self.table.saved_register * values as u32
    }

    /// What a function with these `attributes` pays for keeping `values` across its own calls.
    pub fn saved_registers(self, cx: &Context, attributes: AttrSet, values: usize) -> u32 {
        let pushed = self.table.callee_saved_registers.min(values as u32);
        let described = if self.has_unwind_entry(cx, attributes) { pushed } else { 0 };
        self.live_across_call(values) + described * self.table.unwind_saved_register
    }

    /// What a function with these `attributes` takes beyond its instructions: the return,
    /// padding, its unwind entry and, if it `makes_calls`, a frame.
    pub fn new_function(self, cx: &Context, attributes: AttrSet, makes_calls: bool) -> u32 {
        let frame = if makes_calls { self.frame(cx, attributes) } else { 0 };
        self.table.function + self.padding_and_unwind_entry(cx, attributes) + frame
    }

    /// What a function with these `attributes` grows by with its first call.
    pub fn frame(self, cx: &Context, attributes: AttrSet) -> u32 {
        let described = self.has_unwind_entry(cx, attributes);
        self.table.frame + if described { self.table.unwind_frame } else { 0 }
    }

    /// The bytes of a function that passes its `parameters` on to another, followed by `extra`
    /// ones.
    pub fn stub(
        self,
        cx: &Context,
        attributes: AttrSet,
        parameters: usize,
        extra: impl IntoIterator<Item = ArgumentKind>,
    ) -> u32 {
        let extra: Vec<_> = extra.into_iter().collect();
        // With more on the stack than it was given, a stub cannot jump: it copies and calls.
        let jumps = extra.is_empty() || parameters + extra.len() <= self.argument_registers();
        let added = self.arguments_from(parameters, extra);
        if jumps {
            let pushed = if self.table.is_stack_machine { parameters as u32 } else { 0 };
            let forwarding = self.table.stub + pushed * self.table.register_argument;
            return forwarding + added + self.padding_and_unwind_entry(cx, attributes);
        }
        let copied = parameters.saturating_sub(self.argument_registers()) as u32;
        let copies = copied * (self.table.load + self.table.stack_argument);
        self.new_function(cx, attributes, true) + self.table.call + copies + added
    }

    /// What each call pays to receive `outputs` values from a function with that many `exits`.
    /// Those beyond the registers go through stack slots.
    pub fn receiving_outputs(self, outputs: usize, exits: usize) -> u32 {
        if self.table.is_stack_machine {
            // The number of the exit is one more result.
            return self.receiving_on_stack(outputs + usize::from(exits > 1));
        }
        let in_registers = outputs.min(self.result_registers());
        let through_memory = self.table.address + self.table.load;
        in_registers as u32 * self.table.register_argument
            + (outputs - in_registers) as u32 * through_memory
    }

    /// What the callee pays, once, to hand back `outputs` values.
    pub fn returning_outputs(self, outputs: usize) -> u32 {
        let in_registers = outputs.min(self.result_registers());
        in_registers.saturating_sub(1) as u32 * self.table.register_argument
            + (outputs - in_registers) as u32 * self.table.store
    }

    /// What each call pays to go on at the right one of `exits` places.
    pub fn choosing_exit(self, exits: usize) -> u32 {
        exits.saturating_sub(1) as u32 * (self.table.compare + self.table.branch)
    }

    /// What the callee pays, once, to say which of `exits` it took.
    pub fn reporting_exit(self, exits: usize) -> u32 {
        if exits < 2 { 0 } else { exits as u32 * (self.table.small_argument + self.table.branch) }
    }

    /// The bytes that a rewrite must save to be worth the model's error.
    pub fn margin(self) -> u32 {
        self.table.margin
    }

    /// What outlining gains beyond the margin, if anything: `removed` is the size of all repeats
    /// but one, and `added` that of the calls and the function around the one that is kept.
    pub fn outlining_gain(self, removed: u64, added: u64) -> Option<u64> {
        let credited = removed * u64::from(self.table.outlining_percent) / 100;
        credited.checked_sub(added + u64::from(self.margin()))
    }

    /// How much counts as saved when a copy of `removed` bytes goes. The back end merges tails and
    /// outlines too, and would have shared the rest.
    pub fn credited(self, removed: i64) -> i64 {
        removed * i64::from(self.table.outlining_percent) / 100
    }

    /// On a stack machine, a single result is already where its user wants it. Several all come
    /// back through memory, whose address is one more argument.
    fn receiving_on_stack(self, results: usize) -> u32 {
        if results <= self.result_registers() {
            return 0;
        }
        let reload = self.table.register_argument + self.table.load;
        self.argument(ArgumentKind::Wide) + results as u32 * reload
    }

    fn arguments_from(self, first: usize, kinds: impl IntoIterator<Item = ArgumentKind>) -> u32 {
        let sizes = (first..).zip(kinds).map(|(position, kind)| {
            let is_on_stack = position >= self.argument_registers();
            self.argument(kind) + if is_on_stack { self.table.stack_argument } else { 0 }
        });
        sizes.sum()
    }

    fn has_unwind_entry(self, cx: &Context, attributes: AttrSet) -> bool {
        self.table.always_unwinds
            || attributes.has(cx, AttrKind::UwTable)
            || !attributes.has(cx, AttrKind::NoUnwind)
    }

    fn padding_and_unwind_entry(self, cx: &Context, attributes: AttrSet) -> u32 {
        let is_packed = attributes.has_any(cx, &[AttrKind::OptSize, AttrKind::MinSize]);
        let padding = if is_packed { 0 } else { self.table.padding };
        padding + if self.has_unwind_entry(cx, attributes) { self.table.unwind_entry } else { 0 }
    }
}
