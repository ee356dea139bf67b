//! Keeps a back end's own arguments out of the command that CodeView records.
//!
//! With `-gcodeview`, an object holds the arguments of the job that generated its code. Tools that
//! recompile a file run that command, so it has to be the whole job's, with no temporary file.
//!
//! The record leaves out each word that starts with `-object-file-name`, and each `-o` with the
//! word after it. In `-object-file-name -o WORD`, the job itself takes `-o` for the first option's
//! value and `WORD` for an argument. So `WORD` takes effect, and none of the three is recorded.

use std::ffi::OsString;

pub(super) const OBJECT_NAME_OPTION: &str = "-object-file-name=";

/// Gives the job `word` without recording it. [`OBJECT_NAME_OPTION`] has to be set again later.
pub(super) fn unrecorded(word: impl Into<OsString>) -> [OsString; 3] {
    ["-object-file-name".into(), "-o".into(), word.into()]
}
