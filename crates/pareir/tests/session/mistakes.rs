use expect_test::expect;
use pareir::view::{BinaryOp, Flags, Function, Instruction};
use pareir::{ErrorKind, Operand, Pipeline};

use crate::{Simple, loaded, text};

const MODULE: &str = "
declare void @known(i32)
define i32 @f(i32 %x) {
entry:
  %sum = add i32 %x, 1
  br label %end
end:
  ret i32 %sum
}
define void @g(i64 %y) noinline optnone {
  ret void
}";

fn sum<'f>(function: &'f Function<'f>) -> Instruction<'f> {
    function.instructions().next().unwrap()
}

#[test]
fn each_mistake_names_the_pass_and_the_instruction() {
    let passes = [
        Simple(|f, e| e.erase(sum(f))),
        Simple(|f, e| [(); 2].into_iter().for_each(|()| e.erase(f.entry().terminator()))),
        Simple(|f, e| e.erase(f.entry().terminator())),
        Simple(|f, e| e.erase_block(f.blocks().last().unwrap())),
        Simple(|f, e| e.erase_block(f.entry())),
        Simple(|_, e| _ = e.add_block("empty")),
        Simple(|f, e| e.set_operand(sum(f), 2, e.parameter(0))),
        Simple(|f, e| e.set_operand(sum(f), 0, e.parameter(1))),
        Simple(|f, e| e.set_operand(sum(f), 0, sum(f).result().unwrap())),
        Simple(|f, e| e.set_flags(sum(f), Flags::EXACT)),
        Simple(|f, e| e.replace(sum(f), Operand::zero(f.module().types().pointer()))),
        Simple(|f, e| _ = e.insert_binary(sum(f), "plus", e.parameter(0), e.parameter(0))),
        Simple(|f, e| {
            let other = Box::leak(Box::new(f.module().function("g").unwrap()));
            e.before(sum(f)).freeze(other.parameters().next().unwrap());
        }),
        Simple(|f, e| {
            let x = e.parameter(0);
            let wide = Operand::zero(f.module().types().integer(64));
            e.before(sum(f)).binary(BinaryOp::Mul, x, wide);
        }),
        Simple(|f, e| _ = e.before(sum(f)).freeze(Operand::integer(f.module().types().void(), 1))),
        Simple(|f, e| _ = e.before(sum(f)).alloca(f.module().types().integer(0), None)),
        Simple(|f, e| _ = e.before(sum(f)).aligned(3).alloca(sum(f).ty(), None)),
        Simple(|f, e| _ = e.before(sum(f)).volatile().freeze(sum(f).operands().next().unwrap())),
        Simple(|f, e| e.before(sum(f)).unreachable()),
        Simple(|f, e| _ = e.at_start(f.blocks().last().unwrap()).phi(sum(f).ty())),
        Simple(|f, e| _ = e.before(sum(f)).call(f.module().symbol("known").unwrap(), &[])),
        Simple(|f, e| {
            let types = f.module().types();
            e.declare_function("known", types.function(types.void(), &[], false));
        }),
        Simple(|f, e| _ = e.declare_function("llvm.ctpop.i64", f.symbol().value_type())),
        Simple(|f, e| _ = e.before(sum(f)).assembly(f.symbol().value_type(), "", "r", &[], &[])),
        Simple(|_, e| _ = e.add_variable("copy", e.parameter(0))),
        Simple(|f, e| _ = e.before(sum(f)).va_arg(Operand::zero(sum(f).ty()), sum(f).ty())),
    ];
    let mut messages = String::new();
    for pass in passes {
        let mut session = loaded(MODULE);
        let error = session.optimize(&Pipeline::default().then_pass(pass)).unwrap_err();
        assert_eq!((error.kind(), text(&session)), (ErrorKind::Pass, text(&loaded(MODULE))));
        messages += error.message().strip_prefix("`@f` is invalid after `simple`: ").unwrap();
        messages += "\n";
    }
    expect![[r#"
        `%sum = add i32 %x, 1` is erased, but `ret i32 %sum` uses it
        cannot erase `br label %end`: it has been erased
        a block ends in `%sum = add i32 %x, 1`, which is no terminator
        `br label %end` names a block that is erased
        cannot erase a block: it is the entry, or its address is taken
        a block is empty
        cannot set an operand of `%sum = add i32 %x, 1`: it has no operand 2
        cannot set an operand of `%sum = add i32 %x, 1`: the function has no such parameter
        `%sum` is used in its own definition, in `%sum = add i32 %sum, 1`
        `add` cannot be `exact`, in `%sum = add exact i32 %x, 1`
        cannot replace `%sum = add i32 %x, 1`: the replacement has another type
        cannot insert before `%sum = add i32 %x, 1`: `plus` is no binary operation
        cannot build `freeze` at `%sum = add i32 %x, 1`: an operand is of another function
        the second operand of `mul` must be `i32`, not `i64`, in `%0 = mul i32 %x, 0`
        cannot build `freeze` at `%sum = add i32 %x, 1`: a constant does not suit its type
        cannot build `alloca` at `%sum = add i32 %x, 1`: a type is invalid, or of another module
        cannot build `alloca` at `%sum = add i32 %x, 1`: 3 is no alignment
        cannot build `freeze` at `%sum = add i32 %x, 1`: it cannot be aligned, volatile or atomic in that way
        `unreachable` must be the last instruction of its block, in `unreachable`
        a new `phi` has no entries
        the function takes 1 argument, not 0, in `call void @known()`
        cannot declare `@known`: it already has the type `void (i32)`
        cannot declare `@llvm.ctpop.i64`: pareir knows no intrinsic of that name and type, and the module declares none
        cannot build `asm` at `%sum = add i32 %x, 1`: the constraints `r` do not suit the call
        cannot add `@copy`: the initializer is no constant
        a new `va_arg` needs the address of a list
    "#]].assert_eq(&messages);
}

#[test]
fn two_functions_cannot_declare_one_name_differently() {
    let pass = Simple(|f, e| {
        let callee = e.declare_function("new", f.symbol().value_type());
        let argument = e.parameter(0);
        e.at_start(f.entry()).call(callee, &[argument]);
    });
    let mut session = loaded(&MODULE.replace(" optnone", ""));
    let error = session.optimize(&Pipeline::default().then_pass(pass)).unwrap_err();
    expect![
        "`@g` is invalid after `simple`: cannot declare `@new`: it already has the type `i32 (i32)`"
    ]
    .assert_eq(error.message());
}

#[test]
fn an_old_module_gets_nothing_that_its_llvm_lacks() {
    let pass = Simple(|f, e| e.set_flags(sum(f), Flags::DISJOINT));
    let mut session = loaded("define void @f(i8* %p) { %x = or i8 1, 2  ret void }");
    let error = session.optimize(&Pipeline::default().then_pass(pass)).unwrap_err();
    assert!(
        error
            .message()
            .ends_with("`%x = or i8 1, 2` is too new for LLVM 14, which made the module")
    );
}

/// Only what was edited is verified, so this has the reader verify all that is let through.
#[test]
fn random_edits_give_an_error_or_a_valid_module() {
    struct Vandal(u64);
    impl pareir::Pass for Vandal {
        fn name(&self) -> &'static str {
            "vandal"
        }
        fn run<'f>(&self, function: &'f Function<'f>, edits: &mut pareir::Edits<'f>) {
            let mut random = fastrand::Rng::with_seed(self.0);
            let code = Vec::from_iter(function.instructions());
            let values =
                Vec::from_iter(code.iter().flat_map(|inst| inst.operands().chain(inst.result())));
            for _ in 0..random.usize(1..3) {
                let [at, other] = [(); 2].map(|()| code[random.usize(..code.len())]);
                let value = values[random.usize(..values.len())];
                match random.u8(..9) {
                    0 => edits.erase(at),
                    1 => edits.replace(at, value),
                    2 => edits.set_operand(at, random.usize(..3), value),
                    3 => _ = edits.before(at).copy(other),
                    4 => _ = edits.after(at).freeze(value),
                    5 => _ = edits.at_start(at.block()).copy(other),
                    6 => _ = edits.split_block(at, ""),
                    7 => edits.erase_block(at.block()),
                    _ => edits.add_incoming(value, value, at.block()),
                }
            }
        }
    }
    let module = "
        declare i32 @g(i32)
        define i32 @f(i32 %n) personality ptr @g {
        entry:
          %p = alloca i32
          %c = icmp eq i32 %n, 0
          br i1 %c, label %again, label %last
        again:
          %i = phi i32 [0, %entry], [%next, %more]
          %j = phi i32 [%n, %entry], [%x, %more]
          %x = invoke i32 @g(i32 %i) to label %more unwind label %pad
        more:
          %next = add i32 %x, %j
          store i32 %next, ptr %p
          br i1 %c, label %again, label %last
        pad:
          %k = phi i32 [%i, %again]
          %e = landingpad i32 cleanup
          resume i32 %e
        last:
          %r = musttail call i32 @g(i32 %n)
          ret i32 %r
        }";
    let mut session = loaded(module);
    let mut valid = 0;
    for seed in 0..5000 {
        match session.optimize(&Pipeline::default().then_pass(Vandal(seed))) {
            Ok(()) => valid += loaded(&text(&session)).functions().count(),
            Err(error) => assert!(!error.message().contains("panicked"), "{seed}: {error}"),
        }
    }
    assert!((300..4000).contains(&valid), "{valid}");
}
