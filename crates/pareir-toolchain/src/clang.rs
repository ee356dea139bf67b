//! clang: the jobs that its driver would run, those of them that compile, and what may stand in
//! front of it.

mod answer;
mod ccache;
mod codeview;
mod compile_job;
mod driver;
mod driver_reports;
mod launcher;
mod plain_reports;
mod side_files;
mod time_trace;

pub(crate) use self::ccache::Ccache;
pub(crate) use self::compile_job::CompileJob;
pub(crate) use self::driver::DriverJobs;
pub use self::launcher::OwnCommand;
pub(crate) use self::plain_reports::PlainReports;
pub(crate) use self::side_files::SideFiles;
