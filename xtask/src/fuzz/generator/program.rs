//! Local functions that call each other and share variables, for the passes on whole programs.
//!
//! Each function takes `%a`, `%b`, `%depth` and `%p`. It calls earlier ones, and any at all while
//! `%depth` is not zero. Whether a parameter is constant or unused, and what a function reads,
//! writes or keeps, is left to chance.

use super::Module;
use super::function::Function;

pub(super) const AIMED_AT: &[&str] =
    &["simplify-globals", "propagate-arguments", "infer-attributes"];

const VARIABLES: usize = 4;

/// `@V` stands for one of the variables, which all start as 7.
const STATEMENTS: &[&str] = &[
    "store i32 `x`, ptr %p",
    "store i32 `x`, ptr @V",
    "store i32 7, ptr @V",
    "getelementptr i8, ptr @V, i64 `0..4`; store i8 `0..3`, ptr $",
    "icmp ult i32 `x`, 20; select i1 $, ptr `%p|@V`, ptr @V; store i32 `k`, ptr $",
    "call void @llvm.memcpy.p0.p0.i64(ptr `%p|@V`, ptr @.source, i64 4, i1 false)",
    "call void @llvm.memmove.p0.p0.i64(ptr `%p|@V`, ptr `%p|@V`, i64 4, i1 false)",
    "store ptr `%p|@V`, ptr @.kept",
    "load ptr, ptr @.kept; store i32 `x`, ptr $",
    "zext i32 `x` to i64; call void @observe(i64 $)",
    "call void @maybe_throw(i32 `x`)",
];

const COMPUTATIONS: &[&str] = &[
    "`add|xor|mul` i32 `x`, `k`",
    "or i32 `x`, 1; udiv i32 1000, $",
    "load i32, ptr %p",
    "load i32, ptr @V",
    "load i32, ptr @V",
    "load ptr, ptr @.kept; load i32, ptr $",
    "atomicrmw add ptr `%p|@V`, i32 1 seq_cst",
    "icmp eq ptr %p, @V; zext i1 $ to i32",
    "call ptr @.same(ptr %p); load i32, ptr $",
    "call ptr @.same(ptr %p); store i32 `x`, ptr $; add i32 `x`, 1",
];

const SYMBOLS: &str = "@.source = internal global i32 99
@.kept = internal global ptr @left_buffer
define internal ptr @.same(ptr returned %p) noinline memory(none) {
  ret ptr %p
}";

/// How a function is usually called.
struct Callee {
    name: String,
    first_argument: &'static str,
    pointer: &'static str,
}

pub(super) fn add(module: &mut Module) {
    module.define(SYMBOLS);
    for number in 0..VARIABLES {
        module.define(&format!("@.variable{number} = internal global i32 7"));
    }
    let dice = &mut module.dice;
    let callees = Vec::from_iter((0..2 + dice.below(5)).map(|number| Callee {
        name: format!("@.function{number}"),
        first_argument: dice.pick(&["5", "5", "%a", "`x`"]),
        pointer: dice.pick(&["%p", "%p", "@left_buffer", "@.variable0"]),
    }));
    for number in 0..callees.len() {
        define(module, &callees, number);
    }
    for callee in &callees {
        if module.dice.one_in(2) {
            exercise(module, callee);
        }
    }
    exercise(module, callees.last().expect("there are several"));
}

fn define(module: &mut Module, callees: &[Callee], number: usize) {
    let mut function = Function::new(module.dice.fork());
    for _ in 0..function.dice.below(5) {
        match function.dice.below(7) {
            0 | 1 => {
                let statement = pick(&mut function, STATEMENTS);
                function.emit(&statement);
            }
            2 | 3 if number > 0 => {
                let callee = &callees[function.dice.below(number)];
                call(&mut function, callee, "%depth");
            }
            4 => recurse(&mut function, callees),
            _ => {
                let computation = pick(&mut function, COMPUTATIONS);
                function.compute(&computation);
            }
        }
    }
    function.emit(module.dice.pick(&["ret i32 3", "ret i32 `x`", "ret i32 `x`"]));
    let linkage = module.dice.pick(&["internal", "internal", "internal", "dso_local", "weak"]);
    // `opt -O2` acts on the attributes of the calls that it cannot inline.
    let inlining = module.dice.pick(&["noinline", "noinline", ""]);
    let name = &callees[number].name;
    let parameters = "i32 noundef %a, i32 noundef %b, i32 %depth, ptr noundef %p";
    module.define(&function.finish(&format!("{linkage} i32 {name}({parameters}) {inlining}")));
}

fn pick(function: &mut Function, templates: &[&str]) -> String {
    let mut template = function.dice.pick(templates).to_owned();
    while template.contains("@V") {
        let variable = format!("@.variable{}", function.dice.below(VARIABLES));
        template = template.replacen("@V", &variable, 1);
    }
    template
}

fn call(function: &mut Function, callee: &Callee, depth: &str) {
    let Callee { name, first_argument, pointer } = callee;
    let call = format!("i32 {name}(i32 {first_argument}, i32 `x`, i32 {depth}, ptr {pointer})");
    let result = if function.dice.one_in(4) {
        function.invoke(&call)
    } else {
        function.emit(&format!("call {call}"))
    };
    if function.dice.one_in(2) {
        function.live.push(result);
    }
}

fn recurse(function: &mut Function, callees: &[Callee]) {
    let from = function.block.clone();
    let deeper = function.name();
    let join = function.name();
    function.emit(&format!("icmp eq i32 %depth, 0; br i1 $, label {join}, label {deeper}"));
    function.begin(&deeper);
    let live = function.live.clone();
    let callee = &callees[function.dice.below(callees.len())];
    call(function, callee, "0");
    let result = function.expand("`x`");
    let end = function.block.clone();
    function.emit(&format!("br label {join}"));
    function.begin(&join);
    function.live = live;
    function.compute(&format!("phi i32 [ 3, {from} ], [ {result}, {end} ]"));
}

/// Stores before the call and loads after it, which wrong attributes would let LLVM drop or move.
fn exercise(module: &mut Module, callee: &Callee) {
    let run = &mut module.run;
    let local = run.emit("alloca i32");
    let pointer = if callee.pointer == "%p" { &local } else { callee.pointer };
    let first = if callee.first_argument == "5" { "5" } else { "`5|5|6`" };
    run.emit(&format!("store i32 `k`, ptr {pointer}"));
    let name = &callee.name;
    let result =
        run.invoke(&format!("i32 {name}(i32 {first}, i32 `0..40`, i32 `0|1`, ptr {pointer})"));
    if run.dice.one_in(2) {
        run.observe(&result);
    }
    if run.dice.one_in(2) {
        run.emit("load ptr, ptr @.kept; store i32 `k`, ptr $");
    }
    run.emit(&format!("load i32, ptr {pointer}"));
    run.observe("$");
}
