//! Makes one program of rustc's modules, as its fat LTO would.

use anyhow::{Context as _, Result};
use pareir_ir::{Assembly, Context, Global, Module};
use pareir_link::{Input, Merged, TypeNames, internalize, linker_name};
use pareir_toolchain::lld::{BitcodeInput, Link, RustModules};
use rayon::prelude::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};

use crate::session::read_module;

pub(super) fn merge(cx: &Context, link: &Link, rust: &RustModules) -> Result<Merged> {
    let read_one = |input: &BitcodeInput| {
        let _span = tracing::info_span!("read").entered();
        Ok(Input { name: input.name.clone(), module: read(cx, input, rust)? })
    };
    // Collecting first makes the error that of the first bad module, on any number of threads.
    let inputs: Vec<Result<Input>> =
        link.inputs().par_iter().with_max_len(1).map(read_one).collect();
    let inputs = inputs.into_iter().collect::<Result<_>>()?;
    let mut merged = pareir_link::merge(cx, inputs, TypeNames::ByLayout)?;

    let is_exported =
        |global: &Global| linker_name(cx, global).is_none_or(|name| rust.exports(&cx[name]));
    internalize(cx, &mut merged.module, is_exported);
    prepend_to_assembly(cx, &mut merged.module, &rust.assembly_prologue);
    Ok(merged)
}

/// The standard library always has debug information, which is most of its bitcode.
fn read(cx: &Context, input: &BitcodeInput, rust: &RustModules) -> Result<Module> {
    if rust.drops_debug_information && pareir_bitcode::is_bitcode(&input.bitcode) {
        let module = pareir_bitcode::read_without_debug_information(cx, &input.bitcode);
        return module.with_context(|| input.name.clone());
    }
    Ok(read_module(cx, &input.name, &input.bitcode)?)
}

fn prepend_to_assembly(cx: &Context, program: &mut Module, lines: &[String]) {
    if let Some(Assembly { lines: first_lines, .. }) = program.assembly.first_mut() {
        first_lines.splice(..0, lines.iter().map(|line| cx.name(line)));
    }
}
