//! Tells each partition which features the whole program uses.
//!
//! The back end for wasm compiles a module with the union of the features of its functions, and
//! strips atomics and thread-local storage if that lacks them. So every partition gets an empty
//! *carrier* function for each set of features in the program. The linker drops the carriers.

use std::collections::BTreeSet;
use std::sync::Arc;

use pareir_ir::{
    AttrSet, Attribute, BodyBuilder, Const, ConstKind, Context, Definition, Function, FunctionType,
    Global, GlobalKind, InstData, Label, Linkage, Module, Op, SignatureData, Type, TypeList,
};
use rustc_hash::FxHashSet;

use super::Purpose;

const KEYS: [&str; 2] = ["target-cpu", "target-features"];

/// A set that has no attributes but the [`KEYS`].
pub(super) type Processor = AttrSet;

/// All that the program's functions are built for. There are none for other targets.
pub(super) fn processors(cx: &Context, module: &Module, purpose: Purpose) -> Vec<Processor> {
    if purpose != Purpose::GenerateCode || !cx[module.target].triple.architecture.is_wasm() {
        return Vec::new();
    }
    let sets = module.definitions().map(|(_, definition)| definition.body.signature(cx).function);
    let sets = FxHashSet::from_iter(sets);
    let values = BTreeSet::from_iter(sets.iter().map(|set| KEYS.map(|key| set.string(cx, key))));
    let attribute = |(key, value): (&str, Option<&[u8]>)| {
        Some(Attribute::String(cx.name(key), Some(cx.name(value?))))
    };
    let processor = |values: [Option<&[u8]>; 2]| {
        cx.intern(Vec::from_iter(KEYS.into_iter().zip(values).filter_map(attribute)).as_slice())
    };
    values.into_iter().map(processor).collect()
}

/// Returns the addresses of the carriers, which nothing keeps alive yet. They need names to be in
/// `llvm.compiler.used`, and no name of the program ends with `suffix`.
pub(super) fn add_carriers(
    cx: &Context,
    module: &mut Module,
    processors: &[Processor],
    suffix: &str,
) -> Vec<Const> {
    let add_carrier = |(number, &processor): (u32, &Processor)| {
        let ty = FunctionType { result: Type::VOID, params: TypeList::new(), variadic: false };
        let signature = SignatureData { function: processor, ..SignatureData::plain(cx, ty) };
        let function =
            Function { is_declaration: false, ..Function::declaration(cx.intern(&signature)) };
        let pointer = cx[module.target].pointer_to(cx, signature.ty, 0);
        let label = Label::Name(cx.name(format!(".carrier.{number}{suffix}")));
        let mut carrier = Global::new(label, signature.ty, pointer, GlobalKind::Function(function));
        carrier.linkage = Linkage::Private;

        let mut body = BodyBuilder::new(module.target, carrier.facts(cx));
        body.push_block(None);
        body.push_inst(InstData::new(Op::Unreachable, Type::VOID), &[]);
        let definition = Definition { body: Arc::new(body.build()), bindings: Arc::default() };
        carrier.function_mut().expect("it is a function").definition = Some(definition);
        cx.constant(pointer, ConstKind::Global(module.globals.alloc(carrier)))
    };
    (0..).zip(processors).map(add_carrier).collect()
}
