use std::collections::BTreeSet;

use pareir::view::{
    AtomicOrdering, BinaryOp, CastOp, Flags, FloatKind, FloatPredicate, Function, IntPredicate,
    RmwOp,
};
use pareir::{Edits, Operand, Pipeline};

use crate::{Simple, assert_is_file, loaded, optimized, text};

const MODULE: &str = "
declare i32 @__gxx_personality_v0(...)
declare i32 @__CxxFrameHandler3(...)
declare fastcc signext i8 @work(i16 zeroext)
define void @values(i32 %n, double %x, ptr %p) { ret void }
define void @branches(i32 %n, ptr %p) { ret void }
define void @landing() personality ptr @__gxx_personality_v0 { ret void }
define void @funclets() personality ptr @__CxxFrameHandler3 { ret void }";

fn build_values<'f>(function: &'f Function<'f>, edits: &mut Edits<'f>) {
    let types = function.module().types();
    let int = types.integer(32);
    let double = types.float(FloatKind::Double);
    let vector = types.vector(int, 2);
    let pair = types.structure(&[int, double]);
    let [n, x, p] = [0, 1, 2].map(|position| edits.parameter(position));
    let [zero, one] = [0, 1].map(|value| Operand::integer(int, value));
    let counter = edits.add_variable("counter", zero);
    let table =
        Operand::aggregate(types.array(types.pointer(), 2), &[counter, function.symbol().into()]);
    let table = edits.add_constant("table", table);
    let outside = edits.declare_variable("outside", int);
    let count_ones = edits.declare_function("llvm.ctpop.i32", types.function(int, &[int], false));
    let print = edits.declare_function("printf", types.function(int, &[types.pointer()], true));
    let format = edits.string("%d\n");

    let mut builder = edits.at_start(function.entry());
    let sum = builder.named("sum").flags(Flags::NSW | Flags::NUW).binary(BinaryOp::Add, n, one);
    let negated = builder.flags(Flags::FAST).fneg(x);
    let is_less = builder.fcmp(FloatPredicate::Olt, negated, Operand::float(double, 0.5));
    let chosen = builder.select(is_less, sum, n);
    let frozen = builder.freeze(chosen);
    builder.icmp(IntPredicate::Slt, frozen, zero);
    builder.cast(CastOp::SExt, frozen, types.integer(64));
    let lanes = builder.insert_element(Operand::poison(vector), n, zero);
    let lanes = builder.shuffle_vector(lanes, lanes, Operand::aggregate(vector, &[one, zero]));
    builder.extract_element(lanes, one);
    let whole = builder.insert_value(Operand::zero(pair), x, &[1]);
    builder.extract_value(whole, &[0]);

    let local = builder.aligned(32).alloca(pair, Some(n));
    let field = builder.flags(Flags::INBOUNDS).gep(pair, local, &[zero, one]);
    builder.volatile().store(x, field);
    builder.atomic(AtomicOrdering::Acquire).load(int, outside);
    builder.fence(AtomicOrdering::SeqCst);
    builder.cmpxchg(p, zero, one, AtomicOrdering::AcqRel, AtomicOrdering::Monotonic);
    builder.atomic_rmw(RmwOp::Add, counter, one, AtomicOrdering::Monotonic);
    builder.va_arg(p, int);

    let ones = builder.call(count_ones, &[n]);
    builder.call(print, &[format, ones]);
    builder.call_indirect(types.function(types.void(), &[types.pointer()], false), p, &[table]);
    builder.assembly(types.function(int, &[int], false), "", "=r,0,~{memory}", &[n], &[]);
}

fn build_branches<'f>(function: &'f Function<'f>, edits: &mut Edits<'f>) {
    let types = function.module().types();
    let n = edits.parameter(0);
    let p = edits.parameter(1);
    let int = types.integer(32);
    let end = edits.split_block(function.entry().terminator(), "end");
    let [again, many, far, jump, never] =
        ["again", "many", "far", "jump", ""].map(|name| edits.add_block(name));
    edits.at_end(function.entry()).br(again);

    let mut builder = edits.at_end(again);
    let count = builder.named("count").phi(int);
    let next = builder.binary(BinaryOp::Sub, count, Operand::integer(int, 1));
    let is_done = builder.icmp(IntPredicate::Eq, next, Operand::zero(int));
    builder.cond_br(is_done, many, again);
    edits.add_incoming(count, n, function.entry());
    edits.add_incoming(count, next, again);

    edits.at_end(many).switch(n, far, &[(Operand::integer(int, 7), jump)]);
    edits.at_end(far).indirect_br(p, &[end]);
    edits.at_end(jump).assembly(
        types.function(types.void(), &[], false),
        "",
        "!i",
        &[],
        &[end, never],
    );
    edits.at_end(never).unreachable();
}

fn build_exceptions<'f>(function: &'f Function<'f>, edits: &mut Edits<'f>) {
    let types = function.module().types();
    let work = function.module().symbol("work").unwrap();
    let argument = [Operand::zero(types.integer(16))];
    let end = edits.split_block(function.entry().terminator(), "end");
    let pad = edits.add_block("pad");
    edits.at_end(function.entry()).invoke(work, &argument, end, pad);
    if function.name() == "landing" {
        let mut builder = edits.at_end(pad);
        let ty = types.structure(&[types.pointer(), types.integer(32)]);
        let exception = builder.landing_pad(ty, true, &[Operand::zero(types.pointer())]);
        return builder.resume(exception);
    }

    let handler = edits.add_block("handler");
    let cleanup = edits.add_block("cleanup");
    let switch = edits.at_end(pad).catch_switch(None, &[handler], Some(cleanup));
    let mut builder = edits.at_end(handler);
    let caught = builder.catch_pad(switch, &[Operand::zero(types.pointer())]);
    builder.in_funclet(caught).call(work, &argument);
    builder.catch_ret(caught, end);
    let mut builder = edits.at_end(cleanup);
    let cleaning = builder.cleanup_pad(None, &[]);
    builder.cleanup_ret(cleaning, None);
}

#[test]
fn every_instruction_can_be_built_and_matched() {
    let build = Simple(|function, edits| match &*function.name() {
        "values" => build_values(function, edits),
        "branches" => build_branches(function, edits),
        _ => build_exceptions(function, edits),
    });
    let session = optimized(MODULE, &Pipeline::default().then_pass(build));
    assert_is_file("every-instruction.ll", &text(&session));

    let mut bitcode = Vec::new();
    session.write_bitcode(&mut bitcode).unwrap();
    let mut reread = loaded("");
    reread.load("built.bc", &bitcode).unwrap();
    let mut kinds = BTreeSet::new();
    for function in reread.functions() {
        let variant = |text: String| text.split([' ', '(']).next().unwrap().to_owned();
        kinds.extend(function.instructions().map(|inst| variant(format!("{:?}", inst.kind()))));
    }
    assert_eq!(kinds.len(), 35, "all but `Debug`: {kinds:?}");
}

#[test]
fn phis_follow_split_and_lost_edges() {
    let module = "
        define i32 @f(i1 %c) {
        entry:
          br i1 %c, label %left, label %right
        left:
          %x = add i32 1, 2
          br label %end
        right:
          br label %end
        end:
          %r = phi i32 [%x, %left], [0, %right]
          ret i32 %r
        }";
    let pass = Simple(|function, edits| {
        let [entry, left, right, end] = Vec::from_iter(function.blocks())[..] else { panic!() };
        edits.split_block(left.terminator(), "tail");
        edits.at_end(entry).br(left);
        edits.erase_block(right);
        let phi = end.instructions().next().unwrap();
        edits.after(phi).named("frozen").freeze(phi.result().unwrap());
    });
    assert_is_file("blocks.ll", &text(&optimized(module, &Pipeline::default().then_pass(pass))));
}

#[test]
fn typed_pointers_get_casts_and_calls_get_lines() {
    let module = r#"
        define void @f(i32* %p) !dbg !3 {
          ret void, !dbg !5
        }
        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!2}
        !0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
        !1 = !DIFile(filename: "f.c", directory: "/")
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = distinct !DISubprogram(name: "f", file: !1, line: 3, scopeLine: 4, type: !4, spFlags: DISPFlagDefinition, unit: !0)
        !4 = !DISubroutineType(types: !{})
        !5 = !DILocation(line: 5, column: 1, scope: !3)"#;
    let pass = Simple(|function, edits| {
        let types = function.module().types();
        let trace = edits
            .declare_function("trace", types.function(types.void(), &[types.pointer()], false));
        let name = edits.string("f");
        let p = edits.parameter(0);
        edits.at_start(function.entry()).call(trace, &[name]);
        edits.before(function.entry().terminator()).load(types.integer(8), p);
        edits.passed(
            function.entry().terminator(),
            "odd: name",
            &format!("{}", function.symbol().location().unwrap()),
        );
    });
    let session = optimized(module, &Pipeline::default().then_pass(pass));
    assert_is_file("typed-pointers.ll", &text(&session));
    let remark = &session.remarks()[0];
    assert_eq!((remark.reason(), remark.location().unwrap().line), ("f.c:3", 5));
    assert!(remark.to_string().contains("Name:            'odd: name'"));
}

#[test]
fn an_invoke_can_be_replaced_by_another() {
    let module = "
        declare i32 @old()
        declare i32 @new()
        define i32 @f() personality ptr @old {
          %x = invoke i32 @old() to label %end unwind label %pad
        end:
          ret i32 %x
        pad:
          %e = landingpad i32 cleanup
          resume i32 %e
        }";
    let pass = Simple(|function, edits| {
        let old = function.calls().next().unwrap();
        let new = function.module().symbol("new").unwrap();
        let normal = old.normal_block().unwrap();
        let unwind = old.unwind_block().unwrap();
        let result = edits.before(old.instruction()).named("y").invoke(new, &[], normal, unwind);
        edits.replace(old.instruction(), result);
    });
    let output = text(&optimized(module, &Pipeline::default().then_pass(pass)));
    assert!(output.contains("%y = invoke i32 @new()") && output.contains("ret i32 %y"), "{output}");
}

#[test]
fn a_pass_that_adds_effects_takes_back_the_promises() {
    struct Fences;
    impl pareir::Pass for Fences {
        fn name(&self) -> &'static str {
            "fences"
        }
        fn run<'f>(&self, function: &'f Function<'f>, edits: &mut Edits<'f>) {
            edits.at_start(function.entry()).fence(AtomicOrdering::SeqCst);
        }
        fn adds_effects(&self) -> bool {
            true
        }
    }
    let module = "
        declare void @outside() memory(read)
        define void @pure() nounwind memory(none) nosync { ret void }
        define void @main() { call void @pure() memory(none)  call void @outside() memory(read)  ret void }";
    let output = text(&optimized(module, &Pipeline::default().then_pass(Fences)));
    assert!(
        !output.contains("memory(none)")
            && !output.contains("nosync")
            && output.contains("nounwind")
    );
    assert_eq!(output.matches("memory(read)").count(), 2);
}
