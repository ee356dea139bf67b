//! `pareir split`.

use anyhow::Result;

use crate::arguments::Split;

pub(super) fn run(_: &Split) -> Result<()> {
    todo!()
}
