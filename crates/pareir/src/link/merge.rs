//! Loads several files into a session as one module.

use crate::{Error, Session};

/// Returns the warnings. With `exports`, every symbol that none of them matches becomes local.
pub fn load_merged(
    _session: &mut Session,
    _files: &[(&str, &[u8])],
    _exports: &[String],
) -> Result<Vec<String>, Error> {
    todo!()
}
