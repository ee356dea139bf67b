use pareir_ir::{Context, Module};

use super::{Home, Instance, common_instruction, common_op};

const SHARED: Home = Home::NewFunction { keeps_scopes: false };
const HOMES: [Home; 3] = [Home::SameFunction, Home::Host, SHARED];

const DECLARATIONS: &str = r#"
declare ptr @get(ptr)
!0 = !{i32 0, i32 10}
!1 = !{i32 0, i32 20}
!2 = distinct !{!2}
!3 = distinct !{!3, !2}
!4 = !{!3}
!5 = distinct !{}
!6 = distinct !{}
!7 = !{!"int", !5, i64 0}
!8 = !{!7, !7, i64 0}
!9 = !{!"char", !6, i64 0}
!10 = !{!9, !9, i64 0}
!11 = !{!"branch_weights", i32 7}
"#;

/// A module with one function, which starts with these instructions.
fn module_of(cx: &Context, insts: &[&str]) -> Module {
    let code = insts.join("\n");
    let text = format!("define void @f(ptr %p, i32 %n) {{\n{code}\nret void\n}}\n{DECLARATIONS}");
    pareir_text::read(cx, text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn instances(module: &Module) -> Vec<Instance<'_>> {
    let (_, definition) = module.definitions().next().expect("the module defines a function");
    let body = &definition.body;
    let bindings = Some(&*definition.bindings);
    body.all_insts().map(|inst| Instance { data: body.inst(inst), code: body, bindings }).collect()
}

/// Checks that in each of `homes`, `expected` is what stands for `first` and `second`.
#[track_caller]
fn check(homes: &[Home], first: &str, second: &str, expected: &str) {
    let cx = &Context::default();
    let module = module_of(cx, &[first, second, expected]);
    let [first, second, expected, ..] = instances(&module)[..] else { unreachable!() };
    for &home in homes {
        let common = common_instruction(cx, home, first, second);
        assert_eq!(common.op, expected.data.op, "the operation in {home:?}");
        assert_eq!(common.flags, expected.data.flags, "the flags in {home:?}");
        assert_eq!(common.attachments, expected.data.attachments, "the attachments in {home:?}");
    }
}

/// Checks what two loads with these attachments have in common.
#[track_caller]
fn check_attachments(homes: &[Home], first: &str, second: &str, expected: &str) {
    let load = |attachments: &str| format!("load i32, ptr %p, align 4{attachments}");
    check(homes, &load(first), &load(second), &load(expected));
}

fn are_copies(first: &str, second: &str, keeps_noundef: bool) -> bool {
    let cx = &Context::default();
    let module = module_of(cx, &[first, second]);
    let instances = instances(&module);
    common_op(cx, instances[..2].iter().map(|copy| copy.data), keeps_noundef).is_some()
}

#[test]
fn a_flag_needs_all_copies() {
    check(&HOMES, "add nuw nsw i32 %n, 1", "add nsw i32 %n, 1", "add nsw i32 %n, 1");
}

#[test]
fn a_promise_needs_all_copies() {
    check(
        &HOMES,
        "call nonnull ptr @get(ptr noundef nonnull %p) nounwind cold",
        "call ptr @get(ptr nonnull noalias %p) nounwind",
        "call ptr @get(ptr nonnull %p) nounwind",
    );
}

#[test]
fn a_number_of_bytes_becomes_the_smaller_one() {
    check(
        &HOMES,
        "call align 4 ptr @get(ptr align 16 dereferenceable(8) %p)",
        "call ptr @get(ptr align 8 dereferenceable(24) %p)",
        "call ptr @get(ptr align 8 dereferenceable(8) %p)",
    );
}

#[test]
fn tail_needs_all_copies_and_notail_needs_one() {
    let call = |kind: &str| format!("{kind} call ptr @get(ptr %p)");
    check(&HOMES, &call("tail"), &call("tail"), &call("tail"));
    check(&HOMES, &call("tail"), &call(""), &call(""));
    check(&HOMES, &call(""), &call("tail"), &call(""));
    check(&HOMES, &call("tail"), &call("notail"), &call("notail"));
    check(&HOMES, &call("notail"), &call(""), &call("notail"));
}

#[test]
fn calls_that_pass_a_value_differently_are_no_copies() {
    let call = |attributes: &str| format!("call ptr @get(ptr {attributes} %p)");
    assert!(are_copies(&call("align 8"), &call("align 4"), false));
    assert!(!are_copies(&call("byval(i64) align 8"), &call("byval(i64) align 4"), false));
    assert!(!are_copies(&call("inreg"), &call(""), false));
    assert!(!are_copies(&call(""), &call("inreg"), false));
    assert!(are_copies(&call("noundef"), &call(""), false));
    assert!(!are_copies(&call("noundef"), &call(""), true));
}

#[test]
fn an_attachment_needs_the_same_content_in_all_copies() {
    check_attachments(&HOMES, ", !range !0", ", !range !0", ", !range !0");
    check_attachments(&HOMES, ", !range !0", ", !range !1", "");
    check_attachments(&HOMES, ", !range !0", "", "");
}

#[test]
fn a_distinct_alias_tag_means_the_same_in_any_function() {
    check_attachments(&HOMES, ", !tbaa !8", ", !tbaa !8", ", !tbaa !8");
    check_attachments(&HOMES, ", !tbaa !8", ", !tbaa !10", "");
}

#[test]
fn an_alias_scope_stays_in_its_function_or_follows_its_only_copy() {
    let scope = ", !alias.scope !4, !noalias !4";
    let own_function = Home::NewFunction { keeps_scopes: true };
    check_attachments(&[Home::SameFunction, own_function], scope, scope, scope);
    check_attachments(&[Home::Host, SHARED], scope, scope, "");
    check_attachments(&HOMES, scope, "", "");
}

#[test]
fn other_distinct_nodes_stay_in_their_function() {
    for attachment in [", !llvm.loop !2", ", !llvm.access.group !5"] {
        check_attachments(&[Home::SameFunction], attachment, attachment, attachment);
        check_attachments(&[Home::Host, SHARED], attachment, attachment, "");
    }
    check_attachments(&HOMES, ", !llvm.access.group !5", ", !llvm.access.group !6", "");
}

#[test]
fn a_function_that_takes_over_keeps_its_profile() {
    let counted = "call ptr @get(ptr %p), !prof !11";
    let plain = "call ptr @get(ptr %p)";
    check(&[Home::Host], counted, plain, counted);
    check(&[Home::SameFunction, SHARED], counted, plain, plain);
}
