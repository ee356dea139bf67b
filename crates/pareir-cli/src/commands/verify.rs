//! `pareir verify`: checks that a module is well formed.

use anyhow::Result;

use crate::arguments::Source;
use crate::files::input;

pub(super) fn run(source: &Source) -> Result<()> {
    // Loading a module verifies it.
    input::load(source).map(drop)
}
