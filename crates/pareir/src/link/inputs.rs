//! Reads the bitcode of a link, with lld's decision about each symbol.

use anyhow::{Context as _, Result};
use pareir_ir::{Context, Module, Name};
use pareir_link::{Input, Resolution, ResolvedInput, is_emitted, linker_name};
use pareir_toolchain::lld::{BitcodeInput, Link};
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use rustc_hash::{FxHashMap, FxHashSet};

use super::session::{LinkSession, Reading};
use super::stubs::Interface;

/// Lists by which one half of a split unit describes the other, which merging makes needless.
const SPLIT_UNIT_LISTS: [&[u8]; 3] = [b"cfi.functions", b"aliases", b"symvers"];

pub(super) struct Inputs {
    /// In the order in which their constructors run.
    pub(super) modules: Vec<ResolvedInput>,
    /// In the order of the link's inputs.
    pub(super) interfaces: Vec<Interface>,
}

pub(super) fn read(session: &LinkSession, link: &Link) -> Result<Inputs> {
    let cx = session.cx();
    let _span = tracing::info_span!("read").entered();
    let read_one = |input: &BitcodeInput| {
        let read = || pareir_bitcode::read_all(cx, &input.bitcode);
        let modules = session.modules(&input.bitcode, Reading::AllModules, read);
        let modules = modules.with_context(|| input.name.clone())?;
        let interface = Interface::of(cx, input, &modules);
        let is_apart = !link.merges_all_modules() && pareir_bitcode::is_thin(&input.bitcode);
        Ok((with_resolutions(cx, input, modules, is_apart), interface))
    };
    let results: Vec<Result<_>> = link.inputs().par_iter().map(read_one).collect();

    let mut modules = Vec::new();
    let mut interfaces = Vec::new();
    for result in results {
        let (resolved, interface) = result?;
        interfaces.push(interface);
        modules.extend(resolved);
    }
    // lld puts the code of ThinLTO's modules after that of all others.
    modules.sort_by_key(|module| module.is_compiled_apart);
    Ok(Inputs { modules, interfaces })
}

fn with_resolutions(
    cx: &Context,
    input: &BitcodeInput,
    modules: Vec<Module>,
    is_compiled_apart: bool,
) -> Vec<ResolvedInput> {
    // A name is listed twice if assembly or another module of the file mentions it too.
    let mut symbols = FxHashMap::<Name, Resolution>::default();
    for symbol in &input.symbols {
        let resolution = symbols.entry(cx.name(&symbol.name)).or_default();
        resolution.prevails |= symbol.prevails;
        resolution.is_final |= symbol.is_final;
        resolution.is_visible |= symbol.is_visible;
        resolution.is_redefined |= symbol.is_redefined;
    }
    let resolved = |module, symbols| ResolvedInput {
        input: Input { name: input.name.clone(), module },
        symbols,
        is_compiled_apart,
    };
    let modules = match <[Module; 1]>::try_from(modules) {
        Ok([module]) => return vec![resolved(module, symbols)],
        Err(modules) => modules,
    };

    let definitions: Vec<FxHashSet<Name>> =
        modules.iter().map(|module| defined_names(cx, module)).collect();
    let resolve_half = |(mut module, own): (Module, &FxHashSet<Name>)| {
        module.named_metadata.retain(|&(name, _)| !SPLIT_UNIT_LISTS.contains(&&cx[name]));
        let mut symbols = symbols.clone();
        for name in definitions.iter().flatten().filter(|name| !own.contains(name)) {
            symbols.entry(*name).and_modify(|resolution| resolution.prevails = false);
        }
        resolved(module, symbols)
    };
    modules.into_iter().zip(&definitions).map(resolve_half).collect()
}

fn defined_names(cx: &Context, module: &Module) -> FxHashSet<Name> {
    let definitions = module.symbols().filter(|(_, global)| is_emitted(global));
    definitions.filter_map(|(_, global)| linker_name(cx, global)).collect()
}

/// The file that `input` was compiled from.
pub(super) fn source_name(cx: &Context, input: &Input) -> String {
    input
        .module
        .source_filename
        .map_or_else(|| input.name.clone(), |name| cx.text(name).into_owned())
}
