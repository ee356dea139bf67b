//! `--max-bytes` and `--max-stack`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use pareir_image::report::{Report, Stack};
use pareir_image::shipped_bytes;

use crate::arguments::Options;
use crate::ui::report::table::write_gaps;
use crate::ui::text::escaped;

/// Fails if `output`, which messages call `name`, is over a budget. The file is then removed, or
/// the next build would take it for up to date.
pub(super) fn enforce(
    options: &Options,
    name: &Path,
    output: &Path,
    report: Option<&Report>,
    on_message: &dyn Fn(&str),
) -> Result<()> {
    let stack = report.and_then(|report| report.stack.after.as_ref());
    let bytes = options.max_bytes.map_or(Ok(()), |budget| check_bytes(output, budget));
    let verdict =
        bytes.and_then(|()| options.max_stack.map_or(Ok(()), |budget| check_stack(stack, budget)));
    if verdict.is_err() && output.is_file() {
        _ = fs::remove_file(output);
    }
    verdict.with_context(|| name.display().to_string())?;

    if let Some(stack) = stack.filter(|stack| options.max_stack.is_some() && !stack.is_complete) {
        let mut gaps = Vec::new();
        write_gaps(&mut gaps, stack)?;
        let name = name.display();
        let gaps = String::from_utf8_lossy(&gaps);
        on_message(&format!(
            "warning: {name} may need more stack than its bound of {} bytes{}",
            stack.bytes,
            gaps.trim_end()
        ));
    }
    Ok(())
}

fn check_bytes(output: &Path, budget: u64) -> Result<()> {
    let file = fs::read(output).context("cannot read it")?;
    ensure!(!file.starts_with(b"!<arch>"), "--max-bytes cannot be checked for a static library");
    let bytes = shipped_bytes(&file)?;
    ensure!(
        bytes <= budget,
        "it takes {bytes} bytes, {} over --max-bytes={budget}",
        bytes - budget
    );
    Ok(())
}

fn check_stack(stack: Option<&Stack>, budget: u64) -> Result<()> {
    let stack = stack.context(
        "--max-stack needs a linked program with an entry point, for x86, Arm, RISC-V or wasm",
    )?;
    let frames = stack.entries.first().into_iter().flat_map(|entry| &entry.path);
    let path = Vec::from_iter(
        frames.map(|frame| format!("{} ({})", escaped(&frame.function), frame.bytes)),
    );
    ensure!(
        stack.bytes <= budget,
        "its stack can take {} bytes, {} over --max-stack={budget}; the deepest path is {}",
        stack.bytes,
        stack.bytes - budget,
        path.join(" > ")
    );
    Ok(())
}
