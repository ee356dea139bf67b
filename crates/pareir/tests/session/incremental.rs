//! Proofs, from the log of queries, that an edit recomputes what it must and no more.

use expect_test::{Expect, expect};

use pareir::{Pipeline, Session};

use crate::{analyses, optimized, output, pipeline};

/// Runs the pipeline and every analysis on `before` and then on `after`. Checks the queries that
/// the second round ran, and that its results are a cold session's.
#[track_caller]
fn check(passes: &str, before: &str, after: &str, log: Expect) -> Session {
    assert_ne!(before, after);
    check_edit(passes, before, after, log, |session| session.load("test.ll", after.as_bytes()))
}

/// Checks the queries that run again after `replace_function` puts `new` in the place of `old`.
#[track_caller]
fn check_replacing(before: &str, old: &str, new: &str, log: Expect) {
    assert!(before.contains(old));
    let after = before.replace(old, new);
    check_edit("common-gep", before, &after, log, |session| session.replace_function(new));
}

#[track_caller]
fn check_edit(
    passes: &str,
    before: &str,
    after: &str,
    log: Expect,
    edit: impl FnOnce(&mut Session) -> Result<(), pareir::Error>,
) -> Session {
    let pipeline = pipeline(passes);
    let mut session = optimized(before, &pipeline);
    analyses(&session);
    let first = session.take_stats();
    assert_eq!(first.functions_recomputed(), first.functions_total());

    edit(&mut session).unwrap();
    session.optimize(&pipeline).unwrap();
    let cold = optimized(after, &pipeline);
    assert_eq!(output(&session), output(&cold));
    assert_eq!(analyses(&session), analyses(&cold));

    let stats = session.take_stats();
    let lines = stats.queries_by_function().into_iter().map(|(function, queries)| {
        let queries = queries.iter().map(|(query, count)| format!(" {query}={count}"));
        format!("@{function}:{}\n", String::from_iter(queries))
    });
    log.assert_eq(&String::from_iter(lines));
    session
}

/// Fifty different unnamed blocks, each calling a function of its own. `first_call` takes a number.
fn many_blocks(first_call: bool) -> String {
    let mut module = String::from("declare i32 @new()\n");
    let mut body = String::from(if first_call { "  %2 = call i32 @new()\n" } else { "" });
    let mut number = 2 + usize::from(first_call);
    for block in 0..50 {
        let result = number;
        let next = number + 1;
        module += &format!("declare i1 @callee{block}(i32, i32)\n");
        body += &format!("  %{result} = call i1 @callee{block}(i32 %0, i32 {block})\n");
        body += &format!("  br i1 %{result}, label %{next}, label %exit\n{next}:\n");
        number += 2;
    }
    format!("{module}define void @f(i32 %0) {{\n{body}  br label %exit\nexit:\n  ret void\n}}\n")
}

#[test]
fn a_call_in_the_first_block_recomputes_no_tree_and_no_other_block() {
    let log = expect![[r#"
        @f: block_summary=1 blocks=1 cfg=1 gep_classes=1
    "#]];
    check("", &many_blocks(false), &many_blocks(true), log);
}

const LEAF: &str = "define i32 @leaf(i32 %x) {\n  ret i32 %x\n}";

fn program() -> String {
    let others = "
        %pair = type { i32, i32 }

        define i32 @caller(i32 %x) {
          %y = call i32 @leaf(i32 %x)
          ret i32 %y
        }

        define i32 @reader(ptr %p, i64 %i, i1 %c) {
        entry:
          %a = getelementptr %pair, ptr %p, i64 %i, i32 0
          %x = load i32, ptr %a
          br i1 %c, label %more, label %done
        more:
          %b = getelementptr %pair, ptr %p, i64 %i, i32 1
          store i32 %x, ptr %b
          br label %done
        done:
          ret i32 %x
        }
    ";
    format!("{others}{LEAF}\n")
}

#[test]
fn an_edit_to_one_function_recomputes_no_other() {
    let edited = "define i32 @leaf(i32 %x) {\n  ret i32 7\n}";
    check(
        "common-gep",
        &program(),
        &program().replace(LEAF, edited),
        expect![[r#"
        @leaf: block_summary=1 blocks=1 cfg=1 gep_classes=1 run_pass=1
    "#]],
    );
    check_replacing(
        &program(),
        LEAF,
        edited,
        expect![[r#"
        @leaf: block_summary=1 blocks=1 cfg=1 gep_classes=1 run_pass=1
    "#]],
    );
}

#[test]
fn an_edit_that_keeps_the_shape_runs_the_pass_and_builds_no_tree() {
    let after = program().replace("store i32 %x", "store i32 9");
    check(
        "common-gep,verify",
        &program(),
        &after,
        expect![[r#"
        @reader: block_summary=1 blocks=1 cfg=2 gep_classes=2 run_pass=1 verify=1
    "#]],
    );
}

#[test]
fn a_new_edge_recomputes_the_trees() {
    let after = program().replace("br label %done", "br i1 %c, label %more, label %done");
    check(
        "",
        &program(),
        &after,
        expect![[r#"
        @reader: block_summary=1 blocks=1 cfg=1 dominators=1 gep_classes=1 loops=1 post_dominators=1
    "#]],
    );
}

#[test]
fn moved_and_added_functions_disturb_no_other() {
    let after =
        format!("{LEAF}\ndefine void @added() {{ ret void }}{}", program().replace(LEAF, ""));
    check(
        "common-gep",
        &program(),
        &after,
        expect![[r#"
        @added: block_summary=1 blocks=1 cfg=1 gep_classes=1 run_pass=1
    "#]],
    );
}

#[test]
fn replacing_a_function_with_itself_recomputes_nothing() {
    check_replacing(&program(), LEAF, LEAF, expect![""]);
}

#[test]
fn a_callees_attribute_recomputes_its_callers() {
    let pure = LEAF.replace(" {", " memory(none) {");
    check(
        "common-gep",
        &program(),
        &program().replace(LEAF, &pure),
        expect![[r#"
        @caller: block_summary=1 blocks=1 cfg=1 gep_classes=1 run_pass=1
        @leaf: blocks=1 cfg=1 gep_classes=1 run_pass=1
    "#]],
    );
    check_replacing(
        &program(),
        LEAF,
        &pure,
        expect![[r#"
        @caller: block_summary=1 blocks=1 cfg=1 gep_classes=1 run_pass=1
        @leaf: blocks=1 cfg=1 gep_classes=1 run_pass=1
    "#]],
    );
}

#[test]
fn a_structs_layout_recomputes_its_users() {
    let after = program().replace("{ i32, i32 }", "{ i64, i32 }");
    check(
        "common-gep",
        &program(),
        &after,
        expect![[r#"
        @reader: block_summary=2 blocks=1 cfg=2 gep_classes=2 run_pass=1
    "#]],
    );
}

/// Two GEPs of one source line that the pass shares, with nodes numbered from `node`.
fn with_debug_information(node: usize, line: usize, string: &str) -> String {
    let [unit, file, version, ty, function, first, second, call] =
        std::array::from_fn(|index| node + index);
    let next_line = line + 1;
    format!(
        r#"
        @{string} = private unnamed_addr constant [3 x i8] c"hi\00"
        declare void @use(ptr, ptr)

        define void @f(ptr %p, i64 %i, i1 %c) !dbg !{function} {{
          br i1 %c, label %left, label %right
        left:
          %a = getelementptr i32, ptr %p, i64 %i, !dbg !{first}
          call void @use(ptr %a, ptr @{string}), !dbg !{call}
          ret void
        right:
          %b = getelementptr i32, ptr %p, i64 %i, !dbg !{second}
          call void @use(ptr %b, ptr null), !dbg !{call}
          ret void
        }}

        !llvm.dbg.cu = !{{!{unit}}}
        !llvm.module.flags = !{{!{version}}}
        !{unit} = distinct !DICompileUnit(language: DW_LANG_C11, file: !{file})
        !{file} = !DIFile(filename: "it's.c", directory: "/")
        !{version} = !{{i32 2, !"Debug Info Version", i32 3}}
        !{ty} = !DISubroutineType(types: !{{}})
        !{function} = distinct !DISubprogram(name: "f", file: !{file}, line: {line}, type: !{ty}, spFlags: DISPFlagDefinition, unit: !{unit})
        !{first} = !DILocation(line: {line}, column: 3, scope: !{function})
        !{second} = !DILocation(line: {line}, column: 20, scope: !{function})
        !{call} = !DILocation(line: {next_line}, column: 1, scope: !{function})
        "#
    )
}

#[test]
fn new_numbers_lines_and_string_names_recompute_nothing() {
    let before = with_debug_information(0, 10, ".str");
    let after = with_debug_information(100, 50, ".str.7");
    let session = check("common-gep", &before, &after, expect![""]);
    expect![[r#"
        define void @f(ptr %p, i64 %i, i1 %c) !dbg !104 {
          %cgep = getelementptr i32, ptr %p, i64 %i, !dbg !DILocation(line: 50, scope: !104)
          br i1 %c, label %left, label %right

        left:
          call void @use(ptr %cgep, ptr @.str.7), !dbg !107
          ret void

        right:
          call void @use(ptr %cgep, ptr null), !dbg !107
          ret void
        }
    "#]]
    .assert_eq(&session.function_text("f").unwrap());
    expect![[r#"
        --- !Passed
        Pass:            common-gep
        Name:            Shared
        DebugLoc:        { File: 'it''s.c', Line: 50, Column: 20 }
        Function:        'f'
        Args:
          - String:          'several GEPs computed this address'
        ...
    "#]]
    .assert_eq(&String::from_iter(session.remarks().iter().map(ToString::to_string)));
}

#[test]
fn an_earlier_pipeline_is_remembered() {
    let mut session = optimized(&program(), &pipeline("common-gep"));
    let first = output(&session);
    session.optimize(&Pipeline::default()).unwrap();
    assert_ne!(output(&session), first);
    session.take_stats();
    session.optimize(&pipeline("common-gep")).unwrap();
    assert_eq!((output(&session), session.take_stats().functions_recomputed()), (first, 0));
}

#[test]
fn sroa_keeps_the_shape_and_so_the_dominator_tree() {
    let module = "
        define i32 @f(i1 %c, ptr %p) {
        entry:
          %pair = alloca { i32, i32 }
          %second = getelementptr { i32, i32 }, ptr %pair, i32 0, i32 1
          store i32 1, ptr %pair
          store i32 2, ptr %second
          br i1 %c, label %then, label %join
        then:
          store i32 3, ptr %second
          br label %join
        join:
          %v = load i32, ptr %second
          ret i32 %v
        }";
    let dominator_trees = |session: &Session| {
        let stats = session.take_stats();
        let queries = stats.queries_by_function().into_values().flatten();
        queries.filter(|(query, _)| *query == "dominators").map(|(_, count)| count).sum::<u64>()
    };
    let mut session = optimized(module, &pipeline("verify"));
    analyses(&session);
    assert_eq!(dominator_trees(&session), 1);

    session.optimize(&pipeline("sroa")).unwrap();
    let text = session.function_text("f").unwrap();
    assert!(text.contains("phi i32") && !text.contains("alloca"), "{text}");
    analyses(&session);
    assert_eq!(dominator_trees(&session), 0);
}
