//! Finds the deepest chain of calls from a function, in a program of one or more files.
//!
//! A call through a pointer or a vtable can reach each function of its type whose address is taken.
//!
//! ```text
//! $ cargo run --example stack_depth -- main main.bc shapes.bc
//! main
//! Circle::draw() const
//! plot
//! ```

use std::collections::hash_map::{Entry, HashMap};
use std::error::Error;
use std::{env, fs, iter};

use pareir::Session;
use pareir::view::{Symbol, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target<'s> {
    Function(Symbol<'s>),
    /// Any function of this type whose address is taken.
    Pointer(Type<'s>),
}

/// The chain, and whether there is recursion, which can make it longer.
#[expect(clippy::mutable_key_type, reason = "the hash of a view never changes")]
fn deepest_chain(root: Symbol<'_>) -> (Vec<String>, bool) {
    let taken = Vec::from_iter(root.module().call_graph().address_taken());
    // For each target that is finished, its depth and where that leads. `None` while it is open.
    let mut depths: HashMap<Target, Option<(usize, Option<Target>)>> = HashMap::new();
    let mut has_recursion = false;
    let mut stack = vec![(Target::Function(root), None)];
    while let Some((target, callees)) = stack.pop() {
        if let Some(callees) = callees {
            let known =
                Vec::into_iter(callees).filter_map(|callee| Some((depths[&callee]?.0, callee)));
            let (below, next) = known.max_by_key(|&(depth, _)| depth).unzip();
            let own = usize::from(matches!(target, Target::Function(_)));
            depths.insert(target, Some((below.unwrap_or(0) + own, next)));
            continue;
        }
        match depths.entry(target) {
            Entry::Occupied(seen) => has_recursion |= seen.get().is_none(),
            Entry::Vacant(new) => {
                new.insert(None);
                let callees = callees_of(target, &taken);
                stack.push((target, Some(callees.clone())));
                stack.extend(callees.into_iter().map(|callee| (callee, None)));
            }
        }
    }

    let chain = iter::successors(Some(Target::Function(root)), |target| depths[target]?.1);
    let names = chain.filter_map(|target| match target {
        Target::Function(symbol) => Some(symbol.demangled_name()),
        Target::Pointer(_) => None,
    });
    (names.collect(), has_recursion)
}

fn callees_of<'s>(target: Target<'s>, taken: &[Symbol<'s>]) -> Vec<Target<'s>> {
    let caller = match target {
        Target::Function(symbol) => symbol,
        Target::Pointer(ty) => {
            let fitting = taken.iter().filter(|function| function.value_type() == ty);
            return fitting.copied().map(Target::Function).collect();
        }
    };
    let module = caller.module();
    let mut callees = Vec::new();
    for call in caller.function().iter().flat_map(|function| function.calls()) {
        if call.is_indirect() {
            callees.push(Target::Pointer(call.function_type().in_module(module)));
        } else if let Some(callee) = call.callee().filter(|callee| !callee.is_intrinsic()) {
            callees.push(Target::Function(callee.in_module(module).resolved()));
        }
    }
    callees
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let [root, paths @ ..] = &arguments[..] else { return Err("usage: FUNCTION FILE...".into()) };
    let contents: Vec<Vec<u8>> = paths.iter().map(fs::read).collect::<Result<_, _>>()?;
    let files =
        Vec::from_iter(paths.iter().zip(&contents).map(|(path, bytes)| (&**path, &**bytes)));
    let mut session = Session::new();
    session.load_program(&files)?.iter().for_each(|warning| eprintln!("warning: {warning}"));

    let (chain, has_recursion) = deepest_chain(session.function(root)?.symbol());
    chain.iter().for_each(|name| println!("{name}"));
    if has_recursion {
        eprintln!("warning: there is recursion, so a longer chain is possible");
    }
    Ok(())
}

#[test]
fn the_chain_goes_through_a_vtable() {
    let main = b"
        declare void @log()
        define void @main(ptr %shape) {
          call void @log()
          %draw = load ptr, ptr %shape
          call void %draw(ptr %shape)
          ret void
        }";
    let shapes = b"
        @vtable = constant [2 x ptr] [ptr @draw, ptr @area]
        declare void @plot()
        define void @draw(ptr %this) { call void @plot()  ret void }
        define i32 @area(ptr %this) { call void @draw(ptr %this)  ret i32 0 }";
    let mut session = Session::new();
    session.load_program(&[("main.ll", main), ("shapes.ll", shapes)]).unwrap();
    let (chain, has_recursion) = deepest_chain(session.module().symbol("main").unwrap());
    assert_eq!(chain, ["main", "draw", "plot"]);
    assert!(!has_recursion);
}
