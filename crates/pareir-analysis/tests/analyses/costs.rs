use pareir_analysis::{ArgumentKind, CostModel};
use pareir_ir::{Body, Context};

use crate::with_function;

const X86: &str = "x86_64-unknown-linux-gnu";
const WASM: &str = "wasm32-wasi";

fn with_model<Answer>(
    triple: &str,
    attributes: &str,
    code: &str,
    inspect: impl FnOnce(&Context, CostModel, &Body) -> Answer,
) -> Answer {
    let cx = &Context::default();
    let text = format!(
        "target triple = \"{triple}\"
         define void @f(ptr %p, i64 %a) {attributes} {{\n{code}\nret void\n}}
         declare void @g(...)
         declare void @llvm.assume(i1)
         !0 = !{{}}"
    );
    with_function(cx, &text, |body, _| inspect(cx, CostModel::for_target(cx, body.target), body))
}

/// The size of each instruction of `code`.
fn sizes(triple: &str, code: &str) -> Vec<u32> {
    with_model(triple, "", code, |cx, model, body| {
        model.instructions(cx, body).values()[..body.inst_count() - 1].to_vec()
    })
}

fn function_size(attributes: &str, code: &str) -> u32 {
    with_model(X86, attributes, code, |cx, model, body| model.function(cx, body))
}

#[test]
fn the_triple_picks_the_table() {
    let triples = [X86, "arm64-apple-macosx", "thumbv7em-none-eabi", WASM, "mips-linux"];
    assert_eq!(triples.map(|triple| sizes(triple, "call void @g()")[0]), [5, 4, 4, 3, 8]);
}

#[test]
fn an_access_absorbs_its_address() {
    let field = |offset, user| format!("%f = getelementptr i8, ptr %p, i64 {offset}\n{user}");
    assert_eq!(sizes(X86, &field(8, "load i64, ptr %f")), [0, 4]);
    assert_eq!(sizes(X86, &field(800, "load i64, ptr %f")), [0, 7]);
    assert_eq!(sizes(X86, &field(8, "store ptr %f, ptr %p")), [4, 4]);
}

#[test]
fn an_argument_costs_by_its_kind_and_place() {
    let call = |arguments: &str| sizes(X86, &format!("call void (...) @g({arguments})"))[0];
    let arguments = ["i64 poison", "i64 0", "i64 %a", "i64 1000", "ptr @g", "i64 10000000000"];
    assert_eq!(arguments.map(|argument| call(argument) - call("")), [0, 2, 3, 5, 7, 10]);
    let zeros = |count| call(&vec!["i64 0"; count].join(", "));
    assert_eq!((zeros(6) - zeros(5), zeros(7) - zeros(6)), (2, 4));
}

#[test]
fn hints_and_debug_uses_are_free() {
    assert_eq!(sizes(X86, "call void @llvm.assume(i1 true)"), [0]);
    let code = "%f = getelementptr i8, ptr %p, i64 8\n load i64, ptr %f\n call void @g()";
    let described = format!("{code}\n#dbg_value(ptr %f, !0, !DIExpression(), !0)");
    assert_eq!(function_size("", &described), function_size("", code));
}

#[test]
fn a_function_pays_for_padding_unwinding_and_what_it_holds() {
    let attributes = ["minsize nounwind", "nounwind", "minsize", "minsize nounwind uwtable"];
    assert_eq!(attributes.map(|attributes| function_size(attributes, "")), [1, 10, 21, 21]);
    let call = "call void @g()\n";
    let store = "store i64 0, ptr %p\n";
    let size = |code: [&str; 2]| function_size("minsize nounwind", &code.concat());
    assert_eq!(size([call, store]) - size([store, call]), 7);
}

#[test]
fn a_stub_jumps_until_its_arguments_overflow_the_registers() {
    with_model(X86, "minsize nounwind", "", |cx, model, body| {
        let attributes = body.signature(cx).function;
        let stub = |parameters| model.stub(cx, attributes, parameters, [ArgumentKind::Zero]);
        assert_eq!([stub(0), stub(5), stub(6)], [7, 7, 12]);
    });
}

#[test]
fn a_stack_machine_pays_for_each_push_once() {
    let total = |code| sizes(WASM, code).iter().sum::<u32>();
    // local.get, i64.const, i64.store
    assert_eq!(total("store i64 1, ptr %p"), 2 + 2 + 3);
    // local.get, i64.load, call
    assert_eq!(total("%v = load i64, ptr %p\n call void (...) @g(i64 %v)"), 2 + 3 + 3);
    // local.get, call, i64.store
    assert_eq!(total("%v = call i64 @g()\n store i64 %v, ptr %p"), 2 + 3 + 3);
}

#[test]
fn a_stack_machine_receives_one_result_for_nothing() {
    with_model(WASM, "", "", |_, model, _| {
        assert_eq!(model.receiving_outputs(1, 1), 0);
        assert_eq!(model.receiving_outputs(0, 2), 0);
        assert_eq!(model.receiving_outputs(2, 1), 14);
        assert_eq!(model.receiving_outputs(1, 2), 14);
    });
}
