//! Intrinsics to which two versions of LLVM give different types.
//!
//! LLVM's readers know an overloaded intrinsic by the start of its name, and upgrade it by its
//! type. So each further type is declared under the name with a suffix.

use pareir_ir::{Context, GlobalId, Label, Module, Name};

use super::MergeError;
use super::program::Program;

/// Returns the declarations that were renamed, each with its old name.
pub(super) fn rename_clashing(program: &mut Program, module: &mut Module) -> Vec<(GlobalId, Name)> {
    let cx = program.cx;
    let mut renamed = Vec::new();
    for (id, global) in module.globals.iter_mut() {
        let Some(name) = global.label.name() else { continue };
        if global.is_definition() || global.function().is_none() || !cx[name].starts_with(b"llvm.")
        {
            continue;
        }
        let name = if program.types.has_typed_pointers { name } else { without_pointees(cx, name) };
        global.label = Label::Name(name);
        let ty = program.retyper.ty(global.value_type);
        let mut suffix = 0;
        while let Some(rival) = program.rival(global)
            && program.retyper.ty(program.symbols[rival].global.value_type) != ty
        {
            suffix += 1;
            let suffixed = [&cx[name], format!(".{suffix}").as_bytes()].concat();
            global.label = Label::Name(cx.name(suffixed));
        }
        if suffix > 0 {
            renamed.push((id, name));
        }
    }
    renamed
}

/// Turns `llvm.memset.p0i8.i64` into `llvm.memset.p0.i64`. Rarer pointees are left to LLVM.
fn without_pointees(cx: &Context, name: Name) -> Name {
    let shorten = |part| match <[u8]>::strip_suffix(part, b"i8") {
        Some(pointer @ [b'p', b'0'..=b'9']) => pointer,
        _ => part,
    };
    let parts: Vec<&[u8]> = cx[name].split(|&byte| byte == b'.').map(shorten).collect();
    cx.name(parts.join(&b'.'))
}

/// Fails if the program uses a renamed intrinsic that LLVM would not recognize.
pub(super) fn check_renamed(
    program: &Program,
    input: usize,
    renamed: &[(GlobalId, Name)],
) -> Result<(), MergeError> {
    let cx = program.cx;
    for &(id, name) in renamed {
        if program.bound[input][id].is_some() && !is_overloaded(&cx[name]) {
            let first = program.symbols[program.by_name[&name]].input;
            return Err(MergeError(format!(
                "{} and {} disagree on the type of `@{}`; compile them with one version of LLVM",
                program.input_names[first],
                program.input_names[input],
                cx.text(name),
            )));
        }
    }
    Ok(())
}

/// Whether an intrinsic's name has a type in it, such as `p0`, `v4i32` or `s_pairs`.
fn is_overloaded(name: &[u8]) -> bool {
    name.split(|&byte| byte == b'.').skip(2).any(|part| {
        matches!(part, [b'p' | b'i' | b'f' | b'v' | b'a', b'0'..=b'9', ..])
            || [&b"nxv"[..], b"s_", b"sl_"].iter().any(|prefix| part.starts_with(prefix))
    })
}
