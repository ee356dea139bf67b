//! The optimization passes.
//!
//! | Folder | Holds |
//! |---|---|
//! | `framework` | What a pass is, the table of all passes, and how one asks the engine for work |
//! | `function` | Passes that make a new body from a body and its analyses |
//! | `module` | Passes that decide for the whole module |
//! | `utils` | What several passes share |

mod framework;
mod function;
mod module;
mod utils;

pub use self::framework::{
    AnySummary, BuiltInFunctionPass, BuiltInModulePass, Driver, FunctionPass, ModuleAnalysis,
    ModulePass, ModuleRemark, ModuleReport, OptionInfo, Options, Outcome, PASSES, ParsePassError,
    Pass, PassInfo, PassMemory, Plan, Remark, Report, Summary, SummaryKind, is_hands_off,
};
pub use self::utils::expander::Expander;
pub use self::utils::extract;
