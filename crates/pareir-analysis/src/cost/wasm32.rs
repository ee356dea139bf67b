//! Costs on wasm32, in a linked file after `wasm-opt`, whose calls and addresses have no padding.
//!
//! An entry includes the two bytes that push each operand from a local. It is two bytes less for a
//! result, which usually stays on the stack for its user. So `arithmetic` is 2 + 2 + 1 - 2.

use super::table::CostTable;

pub(super) static COSTS: CostTable = CostTable {
    arithmetic: 3,
    float_arithmetic: 3,
    divide: 3,
    compare: 3,
    zero_test: 1,
    select: 5,
    extend: 1,
    load: 3,
    store: 7,
    address: 3,
    far_offset: 1,
    index: 5,
    wide_immediate: 2,
    branch: 5,
    switch_case: 8,
    call: 3,
    register_argument: 2,
    zero_argument: 2,
    small_argument: 2,
    wide_argument: 4,
    huge_argument: 9,
    symbol_argument: 4,
    stack_argument: 0,
    saved_register: 0,
    function: 4,
    frame: 0,
    padding: 0,
    unwind_entry: 0,
    unwind_frame: 0,
    unwind_saved_register: 0,
    stub: 6,
    call_site: 0,

    call_padding: 3,
    symbol_address: 2,
    argument_registers: 1000,
    callee_saved_registers: 0,
    result_registers: 1,
    always_unwinds: false,
    is_stack_machine: true,
    unwind_entry_tracks_pushes: false,
    back_end_merges_tails: false,
    margin: 4,
    outlining_percent: 100,
};
