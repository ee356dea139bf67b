//! `pareir merge`.

use anyhow::Result;

use crate::arguments::Merge;

pub(super) fn run(_: &Merge) -> Result<()> {
    todo!()
}
