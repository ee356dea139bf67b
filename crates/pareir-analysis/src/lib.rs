//! Analyses of a function or a module. Each is a plain value, worked out from a body or from other analyses,
//! and equal for equal input, which is what lets a database stop recomputing at it.

mod cost;
mod function;
mod module;

pub use cost::{ArgumentKind, CostModel, Sizer, has_frame_pointer};
pub use function::alias::{Aliases, MemoryRange, TypeTag};
pub use function::analyses::{Analyses, ControlFlow, FreshAnalyses};
pub use function::block::{BlockContent, BlockInst, BlockOperand, BlockSummary};
pub use function::effects::{
    Effects, Touch, always_continues, is_memory_routine, is_understood, is_volatile_call,
};
pub use function::gep_classes::{
    ConstantRun, GepClass, GepClassId, GepClasses, GepExclusion, GepMember, GepMemberId, GepNode,
    GepNodeId, GepParent, GepStep, joined_gep_flags, wrap_to_index,
};
pub use function::library_calls::{FragileCode, is_memory_intrinsic, stated_alignments};
pub use function::loops::{Loop, LoopId, Loops};
pub use function::post_dominators::PostDominatorTree;
pub use function::region::{
    Destination, ExitValue, MarkerPlan, ParameterRules, Refusal, Region, RegionExit,
    RegionInterface, RegionTables, call_has_attribute, declares_scope, function_refusal,
    instruction_refusal, insts_of, is_lifetime_marker, marked_allocation, new_call_refusal,
    stays_with_caller,
};
pub use function::region_candidates::{
    Candidate, Extent, RegionCandidates, Role, Token, TokenizedInst, block_tokens, body_tokens,
    forbids_outlining,
};
pub use function::scalar_evolution::{
    Algebra, Expr, ExprData, ExprKind, Extreme, Induction, LoopEvolution, LoopExit, Recurrence,
    ScalarEvolution, Terms,
};
pub use function::sizes::Sizes;
pub use module::call_graph::CallGraph;
pub use module::components::{CallComponent, CallComponents};
pub use module::overview::{Mentions, Overview, code, direct_callee};
pub use module::overviews::Overviews;
pub use module::pinned::named_in_text::{ASSEMBLER_PREFIXES, ends_word, is_runtime_routine};
pub use module::pinned::{pinned_symbols, symbols_with_a_second_name};
pub use module::profile::{HOT, hot_functions};
pub use module::usage::{Usage, symbol_usage};
