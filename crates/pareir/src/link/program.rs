//! What a link has to know about the merged program, and to change in it for the back end.

use pareir_ir::{
    Architecture, AttrKind, Code, ComdatKind, ConstKind, Context, Metadata, Module, Name, Node,
    NodeKind,
};

/// Intrinsics that LLVM lowers by looking at every vtable and function of the program.
const TYPE_TESTS: [&[u8]; 3] =
    [b"llvm.type.test", b"llvm.type.checked.load", b"llvm.public.type.test"];

/// Whether the program uses CFI, whole-program devirtualization or virtual function elimination.
pub(super) fn has_type_tests(cx: &Context, program: &Module) -> bool {
    let has_flag = program.flags(cx).any(|(key, value)| {
        matches!(key, b"Cross-DSO CFI" | b"Virtual Function Elim") && value.as_int(cx) != Some(0)
    });
    let mut names = program.symbols().filter_map(|(_, global)| global.label.name());
    has_flag || names.any(|name| TYPE_TESTS.iter().any(|test| cx[name].starts_with(test)))
}

/// Whether LLVM's machine outliner runs unasked. It shares code within one module only.
pub(crate) fn gets_machine_outlining(cx: &Context, program: &Module) -> bool {
    use Architecture::{AArch64, Arm, RiscV32, RiscV64};
    let has_outliner =
        matches!(cx[program.target].triple.architecture, AArch64 | Arm(_) | RiscV32 | RiscV64);
    let is_minimal = |code: &Code| code.signature(cx).function.has(cx, AttrKind::MinSize);
    has_outliner && program.definitions().any(|(_, definition)| is_minimal(&definition.body))
}

/// Whether the assembler would read a file. Macros can build its name, so no key can cover it.
pub(super) fn includes_files(cx: &Context, module: &Module) -> bool {
    let includes = |assembly: Name| {
        let text = cx.text(assembly).to_ascii_lowercase();
        text.contains(".incbin") || text.contains(".include")
    };
    let body_includes = |code: &pareir_ir::Body| {
        let calls = code.all_insts().filter(|&inst| code.inst(inst).op.call().is_some());
        let mut constants =
            calls.flat_map(|call| code.operands(call)).filter_map(|operand| operand.as_const());
        constants.any(|constant| {
            matches!(&cx[constant].kind, ConstKind::InlineAsm(assembly) if includes(assembly.text))
        })
    };
    module.assembly_lines().any(includes)
        || module.definitions().any(|(_, definition)| body_includes(&definition.body))
}

/// The stubs claim each comdat in the last link, and lld would then discard our objects' members.
pub(super) fn release_comdats(program: &mut Module, is_wasm: bool) {
    if is_wasm {
        program.comdats.clear();
        program.globals.values_mut().for_each(|global| global.comdat = None);
    }
    // On ELF the members of such a group are still kept or collected together.
    program.comdats.iter_mut().for_each(|(_, kind)| *kind = ComdatKind::NoDeduplicate);
}

/// A job of wasm-ld takes the relocation model from this flag, and from no option.
pub(super) fn set_pic_level(cx: &Context, program: &mut Module, is_independent: bool) {
    let key = Metadata::String(cx.name("PIC Level"));
    let list_name = cx.name("llvm.module.flags");
    if !program.named_metadata.iter().any(|&(name, _)| name == list_name) {
        program.named_metadata.push((list_name, Vec::new()));
    }
    let nodes = &program.nodes;
    for (_, flags) in program.named_metadata.iter_mut().filter(|(name, _)| *name == list_name) {
        flags.retain(|&flag| {
            nodes.get(cx, flag).and_then(|node| node.operands().nth(1)) != Some(key)
        });
        if is_independent {
            let number = |value| Metadata::Const(cx.int(cx.int_type(32), value));
            let merges_to_least = number(8);
            let flag = Node::positional(NodeKind::Tuple, [merges_to_least, key, number(2)]);
            flags.push(Metadata::Inline(cx.intern(&flag)));
        }
    }
}
