//! For each entry of the cost table, functions whose sizes differ by that entry.
//!
//! In a step, `$` stands for the step's number and `^` for the one before. `WORD` is the integer
//! type as wide as a pointer.

use std::collections::HashMap;
use std::ops::{Div, Sub};

/// A function is named `@probe`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Sample {
    /// The size of a function's symbol.
    Code(String),
    /// The mean padding and unwind tables of these functions.
    Surroundings(Vec<String>),
}

/// A weighted sum of samples.
#[derive(Clone)]
pub(super) struct Formula(Vec<(f64, Sample)>);

const SMALL: &str = "minsize optsize nounwind";
const UNWINDING: &str = "minsize optsize uwtable personality ptr @personality";

/// A step is measured as the growth from this many to that many, so that what a function has only
/// once cancels out.
const FEW: usize = 6;
const MANY: usize = 14;

const LOAD: &str = "%at$ = getelementptr inbounds i8, ptr %p, i32 8
    %t$ = load volatile WORD, ptr %at$\n";
const STORE: &str = "%to$ = getelementptr inbounds i8, ptr %p, i32 8
    store volatile WORD %a, ptr %to$\n";
const LESS: &str = "%less$ = icmp slt WORD %t$, %a\n";
/// Each step has a callee of its own, or Thumb would keep the address in a register.
const CALL: &str = "notail call void @callee$()\n";
const ONE_CALL: &str = "notail call void @callee1()\n";

pub(super) fn all() -> Vec<(&'static str, Formula)> {
    let (store, call) = (|| step(STORE), || step(CALL));
    let copy = format!("{LOAD}{}", STORE.replace("%a", "%t$"));
    let load = || step(&copy) - store();
    let indexed = |index| {
        let address = format!("%element$ = getelementptr inbounds WORD, ptr %p, WORD {index}");
        step(&format!("{LOAD}{address}\nstore volatile WORD %t$, ptr %element$\n"))
    };
    let argument = |argument| call_with(argument) - call();
    let registers_full = ["WORD %a"; 8].join(", ");
    let shifted = |code: &str| chain("WORD", &format!("%t$ = lshr WORD %v^, %a\n{code}"));
    let xor = |operand: &str| shifted(&format!("%v$ = xor WORD %t$, {operand}"));

    let fork = |test: &str, other: &str, rest: &str| {
        let then = format!("then$:\n{CALL}br label %join$\n");
        step(&format!("{LOAD}{test}br i1 %less$, label %then$, label %{other}\n{then}{rest}"))
    };
    // A call that is not last in its block keeps Thumb from predicating the block.
    let other = format!("notail call void %p()\n{STORE}");
    let triangle = |test| fork(test, "join$", &format!("join$:\n{other}"));
    let diamond = || fork(LESS, "else$", &format!("else$:\n{other}br label %join$\njoin$:\n"));
    let branch = || diamond() - triangle(LESS);
    let compare = |test| triangle(test) - step(&other) - load() - call() - branch();
    let select = format!("{LOAD}{LESS}%v$ = select i1 %less$, WORD %t$, WORD %v^");

    let empty = || whole("ret void");
    let leaf = |attributes| surroundings([function(attributes, "ret void")]);
    let calling = |attributes| surroundings([function(attributes, &format!("{ONE_CALL}ret void"))]);
    let loose = (0..16).map(|count| function("nounwind", &(repeat(STORE, count) + "ret void")));
    let unwinding = "minsize optsize uwtable";
    let saving =
        |count| surroundings([function(unwinding, &(held(count, ONE_CALL, "") + "ret void"))]);

    vec![
        ("arithmetic", chain("WORD", "%t$ = xor WORD %v^, %a\n%v$ = add WORD %t$, %b") / 2),
        ("float_arithmetic", chain("float", "%v$ = fmul float %v^, %x")),
        ("divide", chain("WORD", "%v$ = sdiv WORD %v^, %a")),
        ("compare", compare(LESS)),
        ("zero_test", compare("%less$ = icmp eq WORD %t$, 0\n")),
        ("select", chain("WORD", &select) - load() - compare(LESS)),
        (
            "extend",
            shifted("%n$ = trunc WORD %t$ to i16\n%v$ = sext i16 %n$ to WORD")
                - shifted("%v$ = freeze WORD %t$"),
        ),
        ("load", load()),
        ("store", store()),
        (
            "address",
            step(&format!(
                "%field$ = getelementptr inbounds WORD, ptr %p, i32 $\n{}",
                STORE.replace("WORD %a", "ptr %field$")
            )) - store(),
        ),
        (
            "far_offset",
            step(&STORE.replace("i8, ptr %p, i32 8", "[136 x i8], ptr %p, i32 $")) - store(),
        ),
        ("index", indexed("%t$") - indexed("0")),
        ("wide_immediate", xor("1$345") - xor("$")),
        ("branch", branch()),
        ("switch_case", growth(switch)),
        ("call", call()),
        ("register_argument", argument("WORD %a")),
        ("zero_argument", argument("WORD 0")),
        ("small_argument", argument("WORD $")),
        ("wide_argument", argument("WORD 1$345")),
        ("huge_argument", argument("i64 1$34567890123456")),
        ("symbol_argument", argument("ptr @data$")),
        (
            "stack_argument",
            (call_with(&format!("{registers_full}, WORD $, WORD 1$")) - call_with(&registers_full))
                / 2
                - argument("WORD $"),
        ),
        (
            "saved_register",
            growth(|count| held(count - FEW + 1, ONE_CALL, ""))
                - growth(|count| held(count - FEW + 1, "", ONE_CALL)),
        ),
        ("function", empty()),
        ("frame", whole(&format!("{ONE_CALL}ret void")) - empty() - call()),
        ("padding", surroundings(loose) - leaf(SMALL)),
        ("unwind_entry", leaf(unwinding)),
        ("unwind_frame", calling(unwinding) - leaf(unwinding)),
        ("unwind_saved_register", (saving(5) - saving(1)) / 4),
        ("stub", whole("tail call void @callee1()\nret void")),
        ("call_site", (invokes(MANY) - invokes(FEW)) / (MANY - FEW)),
    ]
}

/// What the probes refer to. All of it is defined, so that they link.
pub(super) fn declarations() -> String {
    let weak = |name| format!("define weak hidden void @{name}() {SMALL} {{ ret void }}\n");
    repeat("@data$ = weak hidden global WORD 1\n", MANY)
        + &repeat(&weak("callee$"), MANY)
        + &weak("personality")
}

fn function(attributes: &str, body: &str) -> String {
    format!("define void @probe(ptr %p, WORD %a, WORD %b, float %x) {attributes} {{\n{body}\n}}\n")
}

fn repeat(step: &str, count: usize) -> String {
    let numbered =
        |it: usize| step.replace('$', &it.to_string()).replace('^', &(it - 1).to_string());
    (1..=count).map(numbered).collect()
}

fn whole(body: &str) -> Formula {
    Formula(vec![(1.0, Sample::Code(function(SMALL, body)))])
}

fn surroundings(functions: impl IntoIterator<Item = String>) -> Formula {
    Formula(vec![(1.0, Sample::Surroundings(functions.into_iter().collect()))])
}

/// `code` may branch to the blocks `exit0` to `exit4`.
fn growth(code: impl Fn(usize) -> String) -> Formula {
    let exits: String = (0..5)
        .map(|exit| {
            format!("exit{exit}:\nstore volatile WORD {exit}, ptr %p\nfence seq_cst\nret void\n")
        })
        .collect();
    let size = |count| whole(&format!("{}\nret void\n{exits}", code(count)));
    (size(MANY) - size(FEW)) / (MANY - FEW)
}

fn step(code: &str) -> Formula {
    growth(|count| repeat(code, count))
}

/// A step that works `%v$` out from `%v^`, both of type `ty`.
fn chain(ty: &str, code: &str) -> Formula {
    growth(|count| {
        let steps = repeat(&format!("{code}\n"), count);
        format!("%v0 = load volatile {ty}, ptr %p\n{steps}store volatile {ty} %v{count}, ptr %p")
    })
}

fn call_with(arguments: &str) -> Formula {
    step(&CALL.replace("()", &format!("({arguments})")))
}

/// Sparse, so that the cases are code and not a jump table.
fn switch(count: usize) -> String {
    let case = |index: usize| format!("WORD {}, label %exit{}\n", index * 9, index % 5);
    format!("switch WORD %a, label %other [{}]\nother:", (0..count).map(case).collect::<String>())
}

/// Loads `count` values, and stores them all again.
fn held(count: usize, between: &str, after: &str) -> String {
    let stores = repeat(&STORE.replace("%a", "%t$"), count);
    format!("{}{between}{stores}{after}", repeat(LOAD, count))
}

/// The calls are indirect so that they may throw. Those between the invokes keep the entries apart.
fn invokes(count: usize) -> Formula {
    let invoke =
        format!("{CALL}invoke void @callee$() to label %next$ unwind label %pad\nnext$:\n");
    let pad = "pad:\nlandingpad { ptr, i32 } cleanup\nret void";
    let body = format!("{}ret void\n{pad}", repeat(&invoke.replace("@callee$", "%p"), count));
    surroundings([function(UNWINDING, &body)])
}

impl Formula {
    pub(super) fn samples(&self) -> impl Iterator<Item = &Sample> {
        self.0.iter().map(|(_, sample)| sample)
    }

    /// Never below zero, which the table could not hold.
    pub(super) fn evaluate(&self, bytes: &HashMap<&Sample, f64>) -> f64 {
        self.0.iter().map(|(weight, sample)| weight * bytes[sample]).sum::<f64>().max(0.0)
    }
}

impl Sub for Formula {
    type Output = Self;

    fn sub(mut self, other: Self) -> Self {
        self.0.extend(other.0.into_iter().map(|(weight, sample)| (-weight, sample)));
        self
    }
}

impl Div<usize> for Formula {
    type Output = Self;

    fn div(self, divisor: usize) -> Self {
        Self(self.0.into_iter().map(|(weight, it)| (weight / divisor as f64, it)).collect())
    }
}
