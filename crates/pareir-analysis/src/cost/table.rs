//! The numbers of the cost model: one row for each entry, one column for each machine.

macro_rules! cost_tables {
    ($($(#[$meta:meta])* $entry:ident: $row:expr,)*) => {
        #[derive(Debug, PartialEq, Eq)]
        pub(super) struct CostTable {
            $($(#[$meta])* pub(super) $entry: u32,)*
        }

        const fn column(index: usize) -> CostTable {
            CostTable { $($entry: $row[index],)* }
        }
    };
}

pub(super) static X86_64: CostTable = column(0);
pub(super) static AARCH64: CostTable = column(1);
pub(super) static CORTEX_M: CostTable = column(2);
pub(super) static RISC_V: CostTable = column(3);
pub(super) static WASM32: CostTable = column(4);
/// For any other machine: code that could be removed is cheap, and all that is added is dear.
pub(super) static CAUTIOUS: CostTable = column(5);

cost_tables! {
    arithmetic: [3, 4, 2, 2, 3, 2],
    float_arithmetic: [4, 4, 6, 4, 3, 2],
    divide: [5, 4, 4, 4, 3, 2],
    compare: [3, 4, 2, 2, 5, 2],
    /// A comparison for equality with zero, before a branch.
    zero_test: [1, 0, 0, 0, 2, 0],
    select: [4, 4, 4, 4, 7, 2],
    extend: [4, 4, 2, 4, 1, 2],
    load: [4, 4, 2, 2, 3, 2],
    store: [4, 4, 2, 2, 7, 2],
    /// An address that no load or store absorbs.
    address: [4, 4, 4, 4, 3, 2],
    /// What an offset of some hundred bytes adds to a load or store.
    far_offset: [3, 0, 2, 2, 1, 0],
    /// What a variable index adds to a load or store.
    index: [1, 0, 2, 6, 8, 0],
    /// What an operand beyond 8 bits adds to an instruction.
    wide_immediate: [2, 3, 3, 3, 2, 0],
    branch: [2, 4, 2, 2, 5, 2],
    switch_case: [5, 8, 4, 6, 8, 2],
    call: [5, 4, 4, 4, 6, 8],
    register_argument: [3, 4, 2, 2, 2, 4],
    zero_argument: [2, 4, 2, 2, 2, 4],
    small_argument: [3, 4, 2, 2, 2, 4],
    wide_argument: [5, 6, 5, 5, 4, 8],
    huge_argument: [10, 16, 12, 8, 9, 16],
    symbol_argument: [7, 8, 6, 8, 6, 12],
    /// What an argument adds once the registers are used up.
    stack_argument: [2, 2, 2, 3, 0, 8],
    /// Keeping one more value across calls.
    saved_register: [7, 4, 3, 6, 0, 8],
    /// An empty function.
    function: [1, 4, 2, 2, 3, 8],
    /// What a function adds once it makes calls.
    frame: [2, 8, 2, 8, 0, 16],
    /// The mean padding before a function that is not optimized for size.
    padding: [9, 0, 0, 0, 0, 9],
    unwind_entry: [20, 20, 8, 20, 0, 32],
    /// What a frame adds to the unwind entry.
    unwind_frame: [4, 4, 0, 8, 0, 16],
    /// What each register that a function saves adds to the unwind entry.
    unwind_saved_register: [8, 2, 0, 3, 0, 8],
    /// A function that only jumps to another.
    stub: [5, 4, 4, 4, 9, 24],
    /// What an `invoke` adds to a call, in the table of call sites.
    call_site: [8, 10, 8, 26, 0, 4],

    // The rows from here on are not sizes that a probe could measure.
    /// What a symbol's address adds to a load or store.
    symbol_address: [3, 8, 6, 8, 6, 12],
    argument_registers: [6, 8, 4, 8, 1000, 4],
    callee_saved_registers: [6, 10, 8, 12, 0, 6],
    result_registers: [3, 8, 4, 2, 1, 1],
    /// 1 where even a function that cannot throw has an unwind entry.
    always_unwinds: [0, 0, 1, 0, 0, 0],
    /// The bytes that a rewrite must save.
    margin: [4, 16, 12, 16, 8, 32],
    /// How much of an outlined repeat or a merged tail counts as saved; the back end would have shared the rest.
    outlining_percent: [100, 60, 60, 60, 85, 60],
}
