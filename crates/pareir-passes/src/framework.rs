//! What a pass is, and what it can ask of the engine that runs it.

mod driver;
mod module_analyses;
mod module_report;
mod options;
mod pass;
mod report;
mod table;

pub use self::driver::{AnySummary, Driver, PassMemory, Plan, Summary, SummaryKind};
pub use self::module_analyses::ModuleAnalysis;
pub use self::module_report::{ModuleRemark, ModuleReport};
pub use self::options::{OptionInfo, Options};
pub(crate) use self::pass::Build;
pub use self::pass::{
    BuiltInFunctionPass, BuiltInModulePass, FunctionPass, ModulePass, Pass, PassInfo, is_hands_off,
};
pub use self::report::{Outcome, Remark, Report};
pub use self::table::{PASSES, ParsePassError};
