//! clang: the jobs that its driver would run, and those of them that compile.

mod compile_job;
mod driver;

pub(crate) use self::compile_job::{Action, CompileJob};
pub(crate) use self::driver::DriverJobs;
