//! Lists the Rust functions that can reach a panic by direct calls, each with a shortest path.
//!
//! Each further file is a new version of the module. For it, only what differs is computed and shown.
//!
//! ```text
//! $ cargo run --example may_panic -- before.ll after.ll
//! + app::main -> app::parse -> core::panicking::panic_bounds_check
//! ```

use std::collections::BTreeSet;
use std::error::Error;
use std::{env, fs, iter};

use pareir::view::{Function, Module, Symbol};
use pareir::{Query, Session, Storage};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct MayPanic;

impl Query for MayPanic {
    /// How many calls away the nearest panic is, and the callee that leads there.
    type Answer = Option<(u32, String)>;

    fn compute(&self, function: &Function<'_>) -> Self::Answer {
        let callees = function.calls().filter_map(|call| Some(call.callee()?.resolved()));
        let ways = callees.filter_map(|callee| {
            let distance =
                if is_panic(callee) { 0 } else { callee.ask(self)?.as_ref().as_ref()?.0 };
            Some((distance + 1, callee.name()))
        });
        ways.min().map(|(distance, name)| (distance, name.into_owned()))
    }

    fn storage(&self) -> Option<Storage<Self::Answer>> {
        Some(Storage::new("1"))
    }
}

/// The standard library's ways to panic are all cold, and never return.
fn is_panic(callee: Symbol<'_>) -> bool {
    let is_rusts =
        |name: String| ["core::", "alloc::", "std::"].iter().any(|prefix| name.starts_with(prefix));
    let is_fatal = |name: &str| name.contains("panic") || callee.attributes().has("cold");
    callee.attributes().has("noreturn")
        && is_fatal(&callee.name())
        && is_rusts(callee.demangled_name())
}

fn paths(module: Module<'_>) -> BTreeSet<String> {
    let next = |symbol: &Symbol<'_>| {
        let answer = symbol.ask(&MayPanic).filter(|_| !is_panic(*symbol))?;
        module.symbol(&answer.as_ref().as_ref()?.1)
    };
    let panicking = module.ask_each(&MayPanic).filter(|(_, answer)| answer.is_some());
    let paths = panicking.map(|(function, _)| {
        let path = iter::successors(Some(function.symbol()), next);
        Vec::from_iter(path.map(Symbol::demangled_name)).join(" -> ")
    });
    paths.collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut session = Session::new();
    let mut known = BTreeSet::new();
    for path in env::args().skip(1) {
        session.load(&path, &fs::read(&path)?)?;
        let found = paths(session.module());
        known.difference(&found).for_each(|path| println!("- {path}"));
        found.difference(&known).for_each(|path| println!("+ {path}"));
        known = found;
        eprintln!("{path}: looked at {} functions", session.take_stats().functions_recomputed());
    }
    Ok(())
}

#[test]
fn paths_follow_edits_through_recursion() {
    let module = b"
        declare void @_ZN4core9panicking5panic17h0123456789abcdefE() noreturn
        define void @main() { call void @parse()  ret void }
        define void @parse() { call void @item()  ret void }
        define void @item() {
          call void @parse()
          call void @_ZN4core9panicking5panic17h0123456789abcdefE()
          unreachable
        }
        define void @idle() { ret void }";
    let mut session = Session::new();
    session.load("in.ll", module).unwrap();
    let found = paths(session.module());
    assert_eq!(found.len(), 3);
    assert!(found.contains("main -> parse -> item -> core::panicking::panic"));
    session.take_stats();

    session.replace_function("define void @item() { call void @parse()  ret void }").unwrap();
    assert!(paths(session.module()).is_empty());
    assert_eq!(session.take_stats().functions_recomputed(), 3);
}
