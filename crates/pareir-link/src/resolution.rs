//! Joins modules as a linker decided.

mod choice;
mod survey;

use pareir_ir::{
    ConstKind, Context, DllStorage, Global, GlobalKind, Id, Linkage, Module, Name, ObjectFormat,
    Type, TypeData, UnnamedAddr,
};
use rayon::prelude::{IndexedParallelIterator, IntoParallelRefMutIterator, ParallelIterator};
use rustc_hash::FxHashMap;

use self::survey::{Survey, Verdict};
use crate::internalize::{candidates, make_internal};
use crate::merge::program::{Program, is_emitted, shared_name};
use crate::merge::types::TypeMap;
use crate::merge::{FLAGS, assemble, constructors, mover};
use crate::{Input, MergeError, Merged, TypeNames};

/// Flags that tell a linker how to treat one file. They mean nothing once it has.
const FLAGS_FOR_THE_LINKER: [&[u8]; 3] = [b"EnableSplitLTOUnit", b"ThinLTO", b"UnifiedLTO"];

/// What the linker decided about one symbol of one input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resolution {
    /// The program uses this input's definition.
    pub prevails: bool,
    /// Nothing can replace the definition at run time.
    pub is_final: bool,
    /// Machine code, a linker script or the dynamic linker can name the symbol.
    pub is_visible: bool,
    /// The linker gives the name another meaning, as `--wrap` and `--defsym` do.
    pub is_redefined: bool,
}

pub struct ResolvedInput {
    pub input: Input,
    /// By the name that the linker sees. Symbols of module assembly are here too. If the
    /// linker lists a name twice, each field is true if it is true of either.
    pub symbols: FxHashMap<Name, Resolution>,
    /// The linker would have made an object of this input alone, as it does with ThinLTO.
    /// Such inputs come after all others.
    pub is_compiled_apart: bool,
}

/// The name that an ELF or wasm linker knows the symbol by. It knows no locals and no intrinsics.
pub fn linker_name(cx: &Context, global: &Global) -> Option<Name> {
    let name = shared_name(global)?;
    let is_for_llvm = cx[name].starts_with(b"llvm.")
        || global.section.is_some_and(|section| &cx[section] == b"llvm.metadata");
    let unescaped = cx[name].strip_prefix(b"\x01");
    (!is_for_llvm).then(|| unescaped.map_or(name, |rest| cx.name(rest)))
}

/// Joins the prevailing definitions of `inputs`, and makes internal those that nothing else can
/// name. Structs are named [by layout](TypeNames::ByLayout).
pub fn merge_resolved(cx: &Context, inputs: Vec<ResolvedInput>) -> Result<Merged, MergeError> {
    let _span = tracing::info_span!("merge").entered();
    let objects = objects_of(cx, &inputs);
    let (mut inputs, resolutions): (Vec<_>, Vec<_>) =
        inputs.into_iter().map(|ResolvedInput { input, symbols, .. }| (input, symbols)).unzip();
    let survey = Survey::of(cx, &inputs, &resolutions)?;
    let choose = |(input, (Input { module, .. }, symbols)): (usize, (&mut Input, _))| {
        drop_records_for_the_linker(cx, module);
        choice::choose(cx, input, module, symbols, &survey)
    };
    let choices: Vec<_> = inputs.par_iter_mut().zip(&resolutions).enumerate().map(choose).collect();

    let types = TypeMap::new(cx, &inputs, TypeNames::ByLayout);
    let mut program = Program::new(cx, &types, &mut inputs);
    program.reserved.extend(&survey.assembly_symbols);
    for (input, (Input { module, .. }, choice)) in inputs.iter_mut().zip(choices).enumerate() {
        mover::take(&mut program, input, module, choice)?;
        order_variables(&mut program, input, module);
    }
    if let Some(objects) = objects {
        constructors::keep_order_of_objects(&mut program, &objects);
    }
    for index in 0..program.symbols.len() {
        let symbol = &program.symbols[index];
        if let Some(verdict) = survey.verdict(cx, &symbol.global) {
            let is_common = symbol.global.linkage == Linkage::Common;
            let size = is_common.then(|| program.size_of(symbol.input, symbol.global.value_type));
            apply(cx, verdict, &mut program.symbols[index].global, size);
        }
    }

    let mut merged = assemble(program, inputs, "ld-temp.o")?;
    let module = &mut merged.module;
    let mut unseen = candidates(cx, module);
    unseen.retain(|&id| survey.verdict(cx, &module.globals[id]).is_some_and(Verdict::is_unseen));
    make_internal(cx, module, &unseen);
    Ok(merged)
}

/// For each input, a number for the ELF object that the linker would have compiled it into.
/// `None` if there would be one object, or if the format is another.
fn objects_of(cx: &Context, inputs: &[ResolvedInput]) -> Option<Vec<usize>> {
    let apart = inputs.iter().find(|resolved| resolved.is_compiled_apart)?;
    let is_elf = cx[apart.input.module.target].triple.object_format == ObjectFormat::Elf;
    let object = |(index, resolved): (usize, &ResolvedInput)| {
        if resolved.is_compiled_apart { index + 1 } else { 0 }
    };
    is_elf.then(|| inputs.iter().enumerate().map(object).collect())
}

fn drop_records_for_the_linker(cx: &Context, module: &mut Module) {
    let Module { named_metadata, nodes, .. } = module;
    named_metadata.retain(|&(name, _)| &cx[name] != b"llvm.dependent-libraries");
    let key_of = |flag| nodes.get(cx, flag)?.operands().nth(1)?.as_bytes(cx);
    for (_, flags) in named_metadata.iter_mut().filter(|(name, _)| &cx[*name] == FLAGS) {
        flags.retain(|&flag| key_of(flag).is_none_or(|key| !FLAGS_FOR_THE_LINKER.contains(&key)));
    }
}

/// Full LTO puts a variable where the last input that declares it does. A program can see that
/// order in a named section.
fn order_variables(program: &mut Program, input: usize, module: &Module) {
    for (id, global) in module.symbols() {
        if matches!(global.kind, GlobalKind::Variable(_))
            && let Some(symbol) = program.bound[input][id]
            && matches!(program.symbols[symbol].global.kind, GlobalKind::Variable(_))
        {
            program.symbols[symbol].place = (input, id.index());
        }
    }
}

/// Gives a symbol what the linker learned from all inputs, since the last link sees none of them.
fn apply(cx: &Context, verdict: &Verdict, global: &mut Global, common_size: Option<u64>) {
    global.visibility = verdict.visibility;
    if verdict.is_final {
        global.dso_local = true;
        global.dll_storage.take_if(|storage| *storage == DllStorage::Import);
    }
    if global.linkage == Linkage::ExternWeak && verdict.is_required {
        global.linkage = Linkage::External;
    }
    if !is_emitted(global) {
        return;
    }

    if let (Some(size), GlobalKind::Variable(variable)) = (common_size, &mut global.kind) {
        global.align = verdict.common_align;
        if verdict.common_size > size {
            let bytes = TypeData::Array { element: Type::I8, len: verdict.common_size };
            global.value_type = cx.intern(&bytes);
            variable.initializer = Some(cx.constant(global.value_type, ConstKind::Zero));
        }
    }
    global.unnamed_addr = verdict.has_unnamed_addr.then_some(UnnamedAddr::Global);
    global.dso_local &= !verdict.is_redefined;
    global.linkage = match global.linkage {
        // Nothing may be inlined or inferred from a definition that the linker swaps for another.
        _ if verdict.is_redefined => Linkage::Weak,
        // The linker counts on this definition, even if the module ceases to use it.
        Linkage::LinkOnce => Linkage::Weak,
        Linkage::LinkOnceOdr => Linkage::WeakOdr,
        other => other,
    };
}
