//! `pareir size` and `--measure`.

use expect_test::expect;

use crate::Sandbox;

/// Each function ends in its own way, after a stretch that all share.
fn repeating(names: &[&str]) -> String {
    let shared: String =
        (1..=12).map(|step| format!("  call void @use(i32 {step}, ptr %p)\n")).collect();
    let functions = names.iter().enumerate().map(|(number, name)| {
        let own = "  store volatile i8 0, ptr %p\n".repeat(number + 1);
        let scope = format!("!1{number}");
        let located = shared
            .replace(")\n", &format!("), !dbg !DILocation(line: 4{number}, scope: {scope})\n"));
        format!(
            "define void @\"{name}\"(ptr %p) !dbg {scope} {{\n{located}{own}  ret void\n}}
             {scope} = distinct !DISubprogram(file: !1, spFlags: DISPFlagDefinition, unit: !0)\n"
        )
    });
    format!(
        "target triple = \"x86_64-linux\"
         declare void @use(i32, ptr)
         !llvm.dbg.cu = !{{!0}}
         !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
         !1 = !DIFile(filename: \"<i>main.c\", directory: \"\")
         {}",
        functions.collect::<String>()
    )
}

#[test]
fn the_table_has_demangled_names_and_source_lines() {
    let names = ["_ZN4shop4cartEPv", "_ZN4shop4till17h0123456789abcdefE", "f", "red\\1B[31m\\0A"];
    expect![[r#"
        -Oz would take about 792 bytes to 394, and save 50.3%.
        That saving cannot be trusted to within a quarter: the estimates are for code that is compiled with -Os or -Oz. `pareir link --report` gives real bytes.
        All sizes are estimates, in bytes of code and unwind tables. Data is not counted.
        Frames added to any one call: at most 1. Frames in the longest chain of direct calls: 1 before and 2 after, with each recursive cycle counted as one.

           Saved   Before    After  Function
             139      189       50  shop::cart(void*)
             124      195       71  shop::till
             124      201       77  f
             124      207       83  red\u{1b}[31m\n
            -113        0      113  (new shared functions)

           Saved     Size   Copies  Repeated region, by its first copy
             311      113        4  shop::cart(void*) at <i>main.c:40
    "#]].assert_eq(&Sandbox::new(repeating(&names)).run("size in.ll"));
}

#[test]
fn names_stay_text_in_the_page() {
    let sandbox =
        Sandbox::new(repeating(&["<script>alert(1)</script>", "\\22 onclick=\\22x", "a&amp;"]));
    sandbox.run("size in.ll --html size.html");
    let page = sandbox.read("size.html");
    for escaped in
        ["&lt;script&gt;alert(1)", "&quot; onclick=&quot;x", "a&amp;amp;", "&lt;i&gt;main.c:41"]
    {
        assert!(page.contains(escaped), "{escaped}");
    }
    assert!(["<script>alert", "\" onclick", "<i>"].iter().all(|markup| !page.contains(markup)));
}

#[test]
fn an_empty_module_has_a_report() {
    let report = Sandbox::new("").run("size in.ll --html size.html");
    assert!(report.starts_with("-Oz would take about 0 bytes to 0, and save 0.0%."), "{report}");
}

#[test]
fn measuring_without_llc_writes_nothing() {
    Sandbox::new("").check_failure(
        "opt in.ll -Oz --measure --llc ./absent -o out.ll",
        1,
        expect![[r#"
            error: cannot run ./absent: No such file or directory (os error 2)
        "#]],
    );
}
