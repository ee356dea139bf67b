use expect_test::expect;
use pareir::view::{Constant, ConstantKind, Flags, InstructionKind, Linkage, Symbol, SymbolKind};

use crate::{loaded, optimized, pipeline};

const MODULE: &str = r#"
target datalayout = "e-i64:64"
%pair = type { i8, i64 }
$group = comdat any
@text = private unnamed_addr constant [6 x i8] c"hello\00"
@weak_text = weak constant [2 x i8] c"a\00"
@numbers = internal thread_local global [2 x i32] [i32 -1, i32 2], section ".fast", align 16
@pairs = global [2 x %pair] zeroinitializer, comdat($group)
@table = constant { ptr, ptr, i64, double } { ptr @in_table, ptr getelementptr (%pair, ptr @pairs, i64 1, i32 1), i64 ptrtoint (ptr @as_integer to i64), double 1.5 }
@outside = external global i8
@alias = alias void (), ptr @aliased
@chosen = ifunc void (), ptr @resolver
declare void @in_table()
declare void @as_integer()
declare i32 @personality(...)
declare fastcc signext i8 @print(ptr byval(%pair) align 8) nounwind "target-cpu"="generic"
define void @aliased() { ret void }
define ptr @resolver() { ret ptr @aliased }
define void @mistyped() { ret void }
define void @labelled() {
  indirectbr ptr blockaddress(@labelled, %next), [label %next]
next:
  ret void
}
define i32 @main(ptr %callback, i32 %n) personality ptr @personality {
  %sum = add nsw i32 %n, %n
  call fastcc i8 @print(ptr byval(%pair) getelementptr (i8, ptr @text, i64 2))
  call void @alias()
  call void @mistyped(i32 1)
  call void %callback(ptr @weak_text)
  call void asm "nop", ""()
  ret i32 %sum
}"#;

fn names<'s>(symbols: impl Iterator<Item = Symbol<'s>>) -> String {
    Vec::from_iter(symbols.map(|symbol| symbol.name())).join(" ")
}

#[test]
fn symbols_show_their_properties() {
    let session = loaded(MODULE);
    let symbol = |name| session.module().symbol(name).unwrap();
    let numbers = symbol("numbers");
    assert_eq!((numbers.kind(), numbers.linkage()), (SymbolKind::Variable, Linkage::Internal));
    assert_eq!((numbers.section().unwrap(), numbers.alignment()), (".fast".into(), Some(16)));
    assert!(
        numbers.is_thread_local() && !numbers.is_constant() && symbol("text").is_address_unnamed()
    );
    assert_eq!(symbol("pairs").comdat().unwrap(), "group");
    assert!(!symbol("outside").is_definition() && symbol("outside").initializer().is_none());
    assert_eq!(symbol("alias").resolved(), symbol("aliased"));
    assert_eq!(
        (symbol("chosen").kind(), symbol("chosen").resolved()),
        (SymbolKind::IFunc, symbol("chosen"))
    );

    let print = symbol("print");
    assert_eq!(print.calling_convention(), Some(8));
    assert!(print.attributes().has("nounwind") && print.result_attributes().has("signext"));
    assert_eq!(print.attributes().get("target-cpu").unwrap().string().unwrap(), "generic");
    let parameter = print.parameter_attributes(0);
    assert_eq!(format!("{parameter:?}"), "[byval(%pair), align 8]");
    assert_eq!(parameter.get("align").unwrap().integer(), Some(8));
    let pair = parameter.get("byval").unwrap().ty().unwrap();
    assert!(session.module().types().structs().eq([pair]));
    assert_eq!((pair.size(), pair.offset_of(1), pair.offset_of(2)), (Some(16), Some(8), None));
}

#[test]
fn initializers_can_be_taken_apart() {
    let session = loaded(MODULE);
    let members = |name| match session.module().symbol(name).unwrap().initializer().unwrap().kind()
    {
        ConstantKind::Aggregate(members) => Vec::<Constant>::from_iter(members),
        other => panic!("{other:?}"),
    };
    assert!(matches!(members("numbers")[0].kind(), ConstantKind::Integer(-1)));
    let table = members("table");
    assert_eq!(table[0].symbol().unwrap().name(), "in_table");
    let (pairs, offset) = table[1].symbol_and_offset().unwrap();
    assert_eq!((&*pairs.name(), offset), ("pairs", 24));
    assert_eq!(table[2].to_string(), "ptrtoint (ptr @as_integer to i64)");
    assert_eq!(names(table[2].symbols().into_iter()), "as_integer");
    assert!(matches!(table[3].kind(), ConstantKind::Float(1.5)));
}

#[test]
fn code_shows_users_flags_and_strings() {
    let session = loaded(MODULE);
    let main = session.function("main").unwrap();
    let sum = main.instructions().next().unwrap();
    assert!(sum.flags().contains(Flags::NSW) && !sum.flags().contains(Flags::NUW));
    assert!(main.parameters().nth(1).unwrap().users().eq([sum]));
    let InstructionKind::Ret { value, .. } = sum.result().unwrap().users().next().unwrap().kind()
    else {
        panic!("the sum is returned");
    };
    assert_eq!(value, sum.result());

    let strings =
        main.calls().flat_map(|call| call.arguments()).filter_map(|argument| argument.string());
    assert!(strings.eq(["llo"]));
    assert!(main.calls().map(|call| call.is_indirect()).eq([false, false, false, true, false]));
}

#[test]
fn the_call_graph_sees_every_way_to_take_an_address() {
    let session = loaded(MODULE);
    let module = session.module();
    let graph = session.module().call_graph();
    let symbol = |name| module.symbol(name).unwrap();
    expect!["in_table as_integer personality aliased resolver mistyped"]
        .assert_eq(&names(graph.address_taken()));
    assert_eq!(names(graph.callees(symbol("main"))), "alias print mistyped");
    assert_eq!(names(graph.callers(symbol("aliased"))), "alias");
    assert_eq!(names(module.symbols().filter(|&symbol| graph.calls_indirectly(symbol))), "main");
    assert_eq!(names(symbol("aliased").users()), "alias resolver");
    assert_eq!(names(symbol("pairs").users()), "table");
}

#[test]
fn views_show_what_leading_passes_made() {
    let module = "
        define void @clear(ptr %p) {
        entry:
          br label %again
        again:
          %i = phi i64 [0, %entry], [%next, %again]
          %at = getelementptr inbounds i8, ptr %p, i64 %i
          store i8 0, ptr %at
          %next = add nuw nsw i64 %i, 1
          %done = icmp eq i64 %next, 100
          br i1 %done, label %end, label %again
        end:
          ret void
        }";
    let session = optimized(module, &pipeline("loop-idiom"));
    let clear = session.function("clear").unwrap();
    let callee = clear.calls().next().unwrap().callee().unwrap();
    assert!(callee.is_intrinsic() && callee.name().starts_with("llvm.memset"));
    assert!(!session.module().call_graph().calls_indirectly(clear.symbol()));
}

#[test]
fn a_string_is_found_however_it_is_written() {
    let string = |definition: &str, offset: u32| {
        let session = loaded(&format!(
            "@s = {definition}  @p = global ptr getelementptr (i8, ptr @s, i32 {offset})"
        ));
        session.module().symbol("p")?.initializer()?.string().map(String::from)
    };
    assert_eq!(string("constant [3 x i8] [i8 104, i8 105, i8 0]", 1).unwrap(), "i");
    assert_eq!(string(r#"constant <{ [2 x i8] }> <{ [2 x i8] c"hi" }>"#, 0).unwrap(), "hi");
    assert_eq!(string("constant <{ [2 x i8] }> zeroinitializer", 1).unwrap(), "");
    assert_eq!(string("constant [2 x i8] zeroinitializer", 100), None);
    assert_eq!(string(r#"externally_initialized constant [1 x i8] c"a""#, 0), None);
    assert_eq!(string(r#"global [1 x i8] c"a""#, 0), None);
}
