//! Lists the calls of a function, with their source lines and their constant strings.
//!
//! ```text
//! $ cargo run --example find_calls -- getenv main.bc util.bc
//! util.c:12:10: in home: getenv("HOME")
//! ```

use std::error::Error;
use std::{env, fs, iter};

use pareir::Session;
use pareir::view::{Call, Module, Value};

/// `name` can be mangled or not.
fn find_calls(module: Module<'_>, name: &str) -> Vec<String> {
    let wanted =
        module.symbols().filter(|symbol| symbol.name() == name || symbol.demangled_name() == name);
    let wanted = Vec::from_iter(wanted.map(|symbol| symbol.resolved()));
    let is_wanted =
        |call: &Call| call.callee().is_some_and(|callee| wanted.contains(&callee.resolved()));

    let mut lines = Vec::new();
    for function in module.functions() {
        for call in function.calls().filter(is_wanted) {
            let places = iter::successors(call.instruction().location(), |at| at.inlined_at());
            let places = Vec::from_iter(places.map(|place| place.to_string()));
            let place = if places.is_empty() { "?".into() } else { places.join(", inlined at ") };
            let caller = function.symbol().demangled_name();
            let arguments = Vec::from_iter(call.arguments().map(describe)).join(", ");
            lines.push(format!("{place}: in {caller}: {name}({arguments})"));
        }
    }
    lines
}

fn describe(argument: Value<'_>) -> String {
    let string = argument.string().map(|text| format!("{text:?}"));
    string.or_else(|| Some(argument.integer()?.to_string())).unwrap_or("_".into())
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let [name, paths @ ..] = &arguments[..] else { return Err("usage: NAME FILE...".into()) };
    let mut session = Session::new();
    for path in paths {
        session.load(path, &fs::read(path)?)?;
        find_calls(session.module(), name).iter().for_each(|line| println!("{line}"));
    }
    Ok(())
}

#[test]
fn strings_and_inlined_lines_are_shown() {
    let module = br#"
        @.str = private constant [7 x i8] c"$HOME\0A\00"
        declare ptr @getenv(ptr, i32, ptr)
        define void @_Z4homev(ptr %p) !dbg !1 {
          call ptr @getenv(ptr getelementptr (i8, ptr @.str, i64 1), i32 7, ptr %p), !dbg !3
          ret void
        }
        !0 = !DIFile(filename: "util.c", directory: "/src")
        !1 = distinct !DISubprogram(name: "home", file: !0)
        !2 = distinct !DISubprogram(name: "lookup", file: !0)
        !3 = !DILocation(line: 3, column: 10, scope: !2, inlinedAt: !4)
        !4 = !DILocation(line: 12, column: 2, scope: !1)"#;
    let mut session = Session::new();
    session.load("util.ll", module).unwrap();
    assert_eq!(
        find_calls(session.module(), "getenv"),
        [r#"util.c:3:10, inlined at util.c:12:2: in home(): getenv("HOME\n", 7, _)"#]
    );
}
