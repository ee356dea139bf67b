//! Makes one program of rustc's modules, as its fat LTO would.

use anyhow::{Context as _, Result};
use pareir_ir::{Assembly, AttrKind, AttrSet, Context, Definition, Global, GlobalId, Module};
use pareir_link::{Input, Merged, TypeNames, internalize, linker_name};
use pareir_toolchain::SizeLevel;
use pareir_toolchain::lld::{BitcodeInput, Link, RustModules};
use rayon::prelude::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};

use super::session::{LinkSession, Reading};
use crate::session::read_module;

/// Debug information that the linker will strip is read only if it `is_for_a_map`.
pub(super) fn read_all(
    session: &LinkSession,
    link: &Link,
    rust: &RustModules,
    is_for_a_map: bool,
) -> Result<Vec<Input>> {
    let cx = session.cx();
    let read_one = |input: &BitcodeInput| {
        let _span = tracing::info_span!("read").entered();
        let mut module = read(session, input, rust.drops_debug_information && !is_for_a_map)?;
        if let Some(level) = rust.size_level.filter(|_| rust.is_standard_library(input)) {
            mark_for_size(cx, &mut module, level);
        }
        Ok(Input { name: input.name.clone(), module })
    };
    // Collecting first makes the error that of the first bad module, on any number of threads.
    let inputs: Vec<Result<Input>> =
        link.inputs().par_iter().with_max_len(1).map(read_one).collect();
    inputs.into_iter().collect()
}

/// rustc names a module `CRATE-HASH.UNIT.rcgu.o`.
pub(super) fn crate_name(input: &Input) -> String {
    input.name.split(['-', '.']).next().unwrap_or_default().to_owned()
}

pub(super) fn merge(cx: &Context, inputs: Vec<Input>, rust: &RustModules) -> Result<Merged> {
    let mut merged = pareir_link::merge(cx, inputs, TypeNames::ByLayout)?;

    let is_exported =
        |global: &Global| linker_name(cx, global).is_none_or(|name| rust.exports(&cx[name]));
    internalize(cx, &mut merged.module, is_exported);
    prepend_to_assembly(cx, &mut merged.module, &rust.assembly_prologue);
    Ok(merged)
}

/// The standard library always has debug information, which is most of its bitcode.
fn read(
    session: &LinkSession,
    input: &BitcodeInput,
    drops_debug_information: bool,
) -> Result<Module> {
    let cx = session.cx();
    let bytes = &input.bitcode;
    if drops_debug_information && pareir_bitcode::is_bitcode(bytes) {
        let read = || pareir_bitcode::read_without_debug_information(cx, bytes);
        let module = session.module(bytes, Reading::WithoutDebugInformation, read);
        return module.with_context(|| input.name.clone());
    }
    Ok(session.module(bytes, Reading::OneModule, || read_module(cx, &input.name, bytes))?)
}

/// Gives each function the attributes that it would have if it were compiled at `level`.
fn mark_for_size(cx: &Context, module: &mut Module, level: SizeLevel) {
    let is_free = |&(_, definition): &(GlobalId, &Definition)| {
        !definition.body.signature(cx).function.has_any(cx, &[AttrKind::OptNone, AttrKind::Hot])
    };
    let functions = Vec::from_iter(module.definitions().filter(is_free).map(|(id, _)| id));
    let mark = |attributes: AttrSet| {
        let small = attributes.with_flag(cx, AttrKind::OptSize);
        if level == SizeLevel::Smallest { small.with_flag(cx, AttrKind::MinSize) } else { small }
    };
    module.edit(cx, |editor| editor.set_attributes(&functions, mark));
}

fn prepend_to_assembly(cx: &Context, program: &mut Module, lines: &[String]) {
    if let Some(Assembly { lines: first_lines, .. }) = program.assembly.first_mut() {
        first_lines.splice(..0, lines.iter().map(|line| cx.name(line)));
    }
}
