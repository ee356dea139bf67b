//! Finds the symbols that their source marks with `__attribute__((annotate("pareir:skip")))`.
//!
//! ```llvm
//! @.str = private constant [12 x i8] c"pareir:skip\00", section "llvm.metadata"
//! @llvm.global.annotations = appending global [1 x { ptr, ptr, ptr, i32, ptr }]
//!   [{ ptr, ptr, ptr, i32, ptr } { ptr @erase, ptr @.str, ptr @.file, i32 7, ptr null }]
//! ```

use pareir_ir::{Const, ConstKind, Context, Global, Label, Module};
use rustc_hash::FxHashSet;

const TABLE_NAME: &[u8] = b"llvm.global.annotations";
const SKIP: &[u8] = b"pareir:skip\0";

pub(crate) fn skipped_by_annotation(cx: &Context, module: &Module) -> FxHashSet<Label> {
    let is_table =
        |global: &Global| global.label.name().is_some_and(|name| &cx[name] == TABLE_NAME);
    let table = module.symbols().find(|(_, global)| is_table(global));
    let lists = table.into_iter().flat_map(|(_, table)| table.constants());
    let entries = lists.flat_map(|list| cx[list].kind.parts());
    entries.filter_map(|&entry| skipped_symbol(cx, module, entry)).collect()
}

fn skipped_symbol(cx: &Context, module: &Module, entry: Const) -> Option<Label> {
    let &[subject, text, ..] = cx[entry].kind.parts() else { return None };
    let text = symbol_in(cx, module, text)?.constants().next()?;
    let is_skip = matches!(&cx[text].kind, ConstKind::Bytes(bytes) if **bytes == *SKIP);
    Some(symbol_in(cx, module, subject).filter(|_| is_skip)?.label)
}

/// With typed pointers or address spaces, `pointer` is a cast of the symbol.
fn symbol_in<'m>(cx: &Context, module: &'m Module, pointer: Const) -> Option<&'m Global> {
    let mut symbols = Vec::new();
    cx.collect_symbols(pointer, &mut symbols);
    Some(&module.globals[*symbols.first()?])
}
