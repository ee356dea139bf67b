//! Questions about one symbol, and the forms that it takes outside its own partition.

use pareir_ir::{
    AttrKind, Attribute, Const, ConstKind, Context, Function, Global, GlobalId, GlobalKind, Label,
    Linkage, MAX_NESTING, Metadata, Module, Name, SignatureData, TypeData, Variable,
};

/// Attributes that are wrong on the declaration of a function that the program defines.
const DEFINITION_ATTRIBUTES: &[&[u8]] =
    &[b"wasm-export-name", b"wasm-import-module", b"wasm-import-name"];

/// Attachments that say how to call or address a symbol.
const DECLARATION_ATTACHMENTS: &[&[u8]] = &[b"absolute_symbol", b"callback", b"kcfi_type"];

/// Empty for an unnamed symbol.
pub(super) fn name_of<'cx>(cx: &'cx Context, global: &Global) -> &'cx [u8] {
    global.label.name().map_or(&[], |name| &cx[name])
}

pub(super) fn with_suffix(cx: &Context, global: &Global, suffix: &str) -> Name {
    cx.name([name_of(cx, global), suffix.as_bytes()].concat())
}

pub(super) fn variable_of(global: &Global) -> Option<&Variable> {
    match &global.kind {
        GlobalKind::Variable(variable) => Some(variable),
        _ => None,
    }
}

/// The value of a constant that nothing can change.
pub(super) fn constant_value(global: &Global) -> Option<Const> {
    let variable = variable_of(global)?;
    variable.initializer.filter(|_| variable.constant && !variable.externally_initialized)
}

pub(super) fn is_used_list(cx: &Context, global: &Global) -> bool {
    global.linkage == Linkage::Appending
        && matches!(name_of(cx, global), b"llvm.used" | b"llvm.compiler.used")
}

/// What an alias stands for in the end. Any other symbol stands for itself.
pub(super) fn aliased_object<'m>(cx: &Context, module: &'m Module, id: GlobalId) -> &'m Global {
    let mut object = id;
    for _ in 0..MAX_NESTING {
        let GlobalKind::Alias(_) = module.globals[object].kind else { break };
        let Some(&target) = module.references(cx, object).first() else { break };
        object = target;
    }
    &module.globals[object]
}

/// How a module that lacks the definition `id` declares it.
pub(super) fn declaration_of(cx: &Context, module: &Module, id: GlobalId) -> Global {
    let global = &module.globals[id];
    let kind = match &global.kind {
        GlobalKind::Function(function) => {
            let signature = cx.intern(&declared_signature(cx, &cx[function.signature]));
            GlobalKind::Function(Function { gc: function.gc, ..Function::declaration(signature) })
        }
        GlobalKind::Variable(variable) => {
            GlobalKind::Variable(Variable { initializer: None, ..variable.clone() })
        }
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => declared_kind_of_alias(cx, module, id),
    };
    let describes_use =
        |&&(kind, _): &&(Name, Metadata)| DECLARATION_ATTACHMENTS.contains(&&cx[kind]);
    Global {
        linkage: Linkage::External,
        dll_storage: None,
        comdat: None,
        attachments: global.attachments.iter().filter(describes_use).copied().collect(),
        kind,
        ..*global
    }
}

/// `nocallback` would promise that the function calls nothing in the partition.
fn declared_signature(cx: &Context, signature: &SignatureData) -> SignatureData {
    let function = signature.function.filtered(cx, |attribute| match attribute {
        Attribute::String(key, _) => !DEFINITION_ATTRIBUTES.contains(&&cx[*key]),
        other => other.kind() != Some(AttrKind::NoCallback),
    });
    SignatureData { function, ..signature.clone() }
}

/// LLVM's optimizer adds `mustprogress` to a declaration, and its reader takes it off an intrinsic
/// again. So whether the program has it depends on which input declares the function first.
pub(super) fn drop_must_progress(cx: &Context, declaration: &mut Global) {
    let Some(function) = declaration.function_mut() else { return };
    let signature = &cx[function.signature];
    if signature.function.has(cx, AttrKind::MustProgress) {
        let is_kept = |attribute: &&Attribute| attribute.kind() != Some(AttrKind::MustProgress);
        let attributes = signature.function.filtered(cx, is_kept);
        function.signature =
            cx.intern(&SignatureData { function: attributes, ..signature.clone() });
    }
}

/// LLVM adds what it knows of the C library's `malloc` or `read` to a declaration of that name.
/// That need not hold for a function that the program defines.
pub(super) fn mark_as_programs_own(cx: &Context, declaration: &mut Global) {
    let Some(function) = declaration.function_mut() else { return };
    let signature = &cx[function.signature];
    let attributes = signature.function.with_flag(cx, AttrKind::NoBuiltin);
    function.signature = cx.intern(&SignatureData { function: attributes, ..signature.clone() });
}

fn declared_kind_of_alias(cx: &Context, module: &Module, id: GlobalId) -> GlobalKind {
    let alias = &module.globals[id];
    let object = aliased_object(cx, module, id);
    let Some(ty) = cx.function_type(alias.value_type) else {
        return GlobalKind::Variable(Variable::plain(None));
    };
    let mut signature = SignatureData::plain(cx, ty.clone());
    if let Some(function) = object.function() {
        let target = &cx[function.signature];
        signature.convention = target.convention;
        let is_final = alias.linkage.is_local() && object.linkage.is_local();
        if is_final && target.ty == signature.ty {
            signature = declared_signature(cx, target);
        }
    }
    GlobalKind::Function(Function::declaration(cx.intern(&signature)))
}

/// `llvm.used` or `llvm.compiler.used`. There must be an entry.
pub(super) fn used_list(cx: &Context, module: &Module, name: Name, entries: Vec<Const>) -> Global {
    let ty = cx.intern(&TypeData::Array { element: cx[entries[0]].ty, len: entries.len() as u64 });
    let list = cx.constant(ty, ConstKind::Aggregate(entries.into()));
    let kind = GlobalKind::Variable(Variable::plain(Some(list)));
    Global {
        linkage: Linkage::Appending,
        section: Some(cx.name("llvm.metadata")),
        ..Global::new(Label::Name(name), ty, cx[module.target].pointer_to(cx, ty, 0), kind)
    }
}
