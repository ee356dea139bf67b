//! What the cost model knows about a machine. Each machine fills in the table in a file of its own.

/// Sizes in bytes, unless a field says otherwise.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct CostTable {
    pub(super) arithmetic: u32,
    pub(super) float_arithmetic: u32,
    pub(super) divide: u32,
    pub(super) compare: u32,
    /// A comparison for equality with zero, before a branch.
    pub(super) zero_test: u32,
    pub(super) select: u32,
    pub(super) extend: u32,
    pub(super) load: u32,
    pub(super) store: u32,
    /// An address that no load or store absorbs.
    pub(super) address: u32,
    /// What an offset of some hundred bytes adds to a load or store.
    pub(super) far_offset: u32,
    /// What a variable index adds to a load or store.
    pub(super) index: u32,
    /// What an operand beyond 8 bits adds to an instruction.
    pub(super) wide_immediate: u32,
    pub(super) branch: u32,
    pub(super) switch_case: u32,
    pub(super) call: u32,
    /// Putting an argument in its register. There is one field for each `ArgumentKind`.
    pub(super) register_argument: u32,
    pub(super) zero_argument: u32,
    pub(super) small_argument: u32,
    pub(super) wide_argument: u32,
    pub(super) huge_argument: u32,
    pub(super) symbol_argument: u32,
    /// What an argument adds once the registers are used up.
    pub(super) stack_argument: u32,
    /// Keeping one more value across calls.
    pub(super) saved_register: u32,
    /// An empty function.
    pub(super) function: u32,
    /// What a function grows by once it makes calls.
    pub(super) frame: u32,
    /// The mean padding before a function that is not optimized for size.
    pub(super) padding: u32,
    pub(super) unwind_entry: u32,
    /// What a frame adds to the unwind entry.
    pub(super) unwind_frame: u32,
    /// What each register that a function saves adds to the unwind entry.
    pub(super) unwind_saved_register: u32,
    /// A function that only jumps to another.
    pub(super) stub: u32,
    /// What an `invoke` adds to a call, in the table of call sites.
    pub(super) call_site: u32,

    // `cargo xtask calibrate` has no probe for the fields from here on.
    /// What a call takes on top of `call`, unless the link removes it.
    pub(super) call_padding: u32,
    /// What a symbol's address adds to a load or store.
    pub(super) symbol_address: u32,
    /// How many integers or pointers a call passes in registers.
    pub(super) argument_registers: u32,
    /// How many registers keep their values across a call.
    pub(super) callee_saved_registers: u32,
    /// How many fields of a returned struct come back in registers.
    pub(super) result_registers: u32,
    /// Whether even a function that cannot throw has an unwind entry.
    pub(super) always_unwinds: bool,
    /// Whether instructions take their operands from a stack, and leave their results there.
    pub(super) is_stack_machine: bool,
    /// Whether an ELF unwind entry has a row for each push and pop, unless there is a frame
    /// pointer.
    pub(super) unwind_entry_tracks_pushes: bool,
    /// Whether the back end keeps one copy of the machine code that several blocks end with.
    pub(super) back_end_merges_tails: bool,
    /// The bytes that a rewrite must save.
    pub(super) margin: u32,
    /// The percentage of an outlined repeat or a merged tail that counts as saved. The back end
    /// would have shared the rest.
    pub(super) outlining_percent: u32,
}
