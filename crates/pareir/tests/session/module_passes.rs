use expect_test::expect;
use pareir::view::{Linkage, Module, Symbol};
use pareir::{ModuleEdits, ModulePass, Operand, Pipeline};

use crate::{assert_is_file, loaded, optimized, text};

struct Whole(for<'m> fn(Module<'m>, &mut ModuleEdits<'m>));

impl ModulePass for Whole {
    fn name(&self) -> &'static str {
        "whole"
    }

    fn run<'m>(&self, module: Module<'m>, edits: &mut ModuleEdits<'m>) {
        self.0(module, edits);
    }
}

const MODULE: &str = "
@0 = global i32 0
@1 = global i32 1
@limit = external global i32
declare i32 @hook(i32)
define i32 @old(i32 %x) { ret i32 %x }
define i32 @new(i32 %x) noinline { ret i32 0 }
define i32 @main() {
  %a = call i32 @old(i32 1)
  %b = call i32 @hook(i32 %a)
  ret i32 %b
}";

fn get<'m>(module: Module<'m>, name: &str) -> Symbol<'m> {
    module.symbol(name).unwrap()
}

const EVERYTHING: Whole = Whole(|module, edits| {
    let types = module.types();
    let int = module.types().integer(32);
    let calls = edits.add_variable("calls", Operand::zero(int));
    let hook = edits.define_function("hook", get(module, "hook").value_type(), |body| {
        let x = body.parameter(0);
        let mut builder = body.at_end(body.entry());
        builder.store(x, calls);
        builder.ret(x);
    });
    let ty = types.function(types.void(), &[], false);
    let start = edits.define_function("start", ty, |body| body.at_end(body.entry()).ret_void());
    let table = Operand::aggregate(types.array(types.pointer(), 2), &[hook, start]);
    let table = edits.add_constant("table", table);

    let main = module.function("main").unwrap();
    edits.edit(&main, |body| _ = body.at_start(main.entry()).call(start, &[]));
    edits.set_section(table, ".hooks");
    edits.set_linkage(start, Linkage::Internal);
    edits.set_attribute(start, "cold", true);
    edits.set_attribute(get(module, "new"), "noinline", false);
    edits.set_initializer(get(module, "limit"), Operand::integer(int, 9));
    edits.replace(get(module, "old"), get(module, "new"));
    edits.erase(get(module, "old"));
    edits.rename(get(module, "0"), "first");
    edits.passed(start, "Added", "a hook");
    edits.count("hooks", 2);
});

#[test]
fn a_module_pass_adds_changes_and_erases_symbols() {
    let session = optimized(MODULE, &Pipeline::default().then_module_pass(EVERYTHING));
    assert_is_file("module-pass.ll", &text(&session));
    assert_eq!(session.remarks()[0].function(), "start");
    assert_eq!(session.take_stats().counter("whole", "hooks"), 2);

    let hide = Whole(|module, edits| edits.set_linkage(get(module, "new"), Linkage::Internal));
    let pipeline = Pipeline::default().then_module_pass(hide).then("global-dce").unwrap();
    assert!(!text(&optimized(MODULE, &pipeline)).contains("@new"));
}

#[test]
fn a_skipped_function_gets_a_remark_and_no_edit() {
    let pipeline = Pipeline::default().then_module_pass(EVERYTHING).skip("main").unwrap();
    let session = optimized(MODULE, &pipeline);
    assert!(!session.function_text("main").unwrap().contains("@start"));
    assert!(
        session.remarks().iter().any(|remark| remark.is_missed() && remark.function() == "main")
    );
}

#[test]
fn mistakes_are_errors() {
    let passes = [
        Whole(|_, _| panic!("oops")),
        Whole(|m, e| e.erase(get(m, "old"))),
        Whole(|m, e| e.rename(get(m, "old"), "new")),
        Whole(|m, e| e.replace(get(m, "old"), get(m, "main"))),
        Whole(|m, e| e.set_linkage(get(m, "hook"), Linkage::Internal)),
        Whole(|m, e| e.set_attribute(get(m, "new"), "alwaysinline", true)),
        Whole(|m, e| e.set_attribute(get(m, "new"), "byval", true)),
        Whole(|m, e| e.set_initializer(get(m, "limit"), get(m, "main"))),
        Whole(|m, e| _ = e.add_variable("limit", get(m, "main"))),
        Whole(|m, e| _ = e.define_function("old", get(m, "old").value_type(), |_| {})),
        Whole(|m, e| _ = e.define_function("hook", get(m, "old").value_type(), |_| {})),
        Whole(|m, e| {
            e.define_function("more", get(m, "old").value_type(), |body| {
                body.at_end(body.entry()).ret_void()
            });
        }),
        Whole(|m, e| {
            [(); 2].into_iter().for_each(|()| e.edit(&m.function("old").unwrap(), |_| {}))
        }),
    ];
    let mut messages = String::new();
    for pass in passes {
        let mut session = loaded(MODULE);
        let error = session.optimize(&Pipeline::default().then_module_pass(pass)).unwrap_err();
        assert_eq!(text(&session), text(&loaded(MODULE)));
        messages += &format!("{error}\n");
    }
    expect![[r#"
        `whole` panicked: oops
        `@main` is invalid after `whole`: it uses `@old`, which was erased
        `@old` is invalid after `whole`: cannot change it: the new name is taken
        `@old` is invalid after `whole`: cannot change it: `@main` cannot stand for it
        `@hook` is invalid after `whole`: cannot change it: it is only declared, or cannot be `internal`
        `@new` is invalid after `whole`: cannot change it: its other attributes do not allow that for `alwaysinline`
        `whole` made a mistake: cannot set an attribute of `@new`: `byval` cannot be set
        `@limit` is invalid after `whole`: cannot change it: it is no variable of the initializer's type
        `whole` made a mistake: cannot add `@limit`: the name is taken
        `whole` made a mistake: cannot define `@old`: it is already defined
        `whole` made a mistake: cannot define `@hook`: a block is empty
        `@more` is invalid after `whole`: the value of `ret` must be `i32`, not `void`, in `ret void`
        `whole` made a mistake: cannot edit `@old`: the pass has already done so
    "#]].assert_eq(&messages);
}

#[test]
fn comdats_and_names_follow_their_symbols() {
    let module = "
        $local = comdat any
        $renamed = comdat any
        @guard = linkonce_odr global i8 0, comdat($renamed)
        @alias = alias void (), ptr @second
        define linkonce_odr void @local() comdat { ret void }
        define linkonce_odr void @renamed() comdat { ret void }
        define void @first() { call void @alias()  ret void }
        define void @second() { ret void }";
    let pass = Whole(|module, edits| {
        edits.set_linkage(get(module, "local"), Linkage::Internal);
        edits.rename(get(module, "renamed"), "other");
        edits.replace(get(module, "alias"), get(module, "second"));
        edits.erase(get(module, "alias"));
        edits.rename(get(module, "first"), "alias");
    });
    assert_is_file(
        "comdats.ll",
        &text(&optimized(module, &Pipeline::default().then_module_pass(pass))),
    );

    let pass = Whole(|module, edits| edits.set_linkage(get(module, "guard"), Linkage::Internal));
    let error = loaded(module).optimize(&Pipeline::default().then_module_pass(pass)).unwrap_err();
    assert!(error.message().ends_with("it shares a comdat with other symbols"));
}

#[test]
fn the_name_of_an_erased_symbol_can_be_declared_again() {
    let module = "declare void @gone()  define void @f() { call void @gone()  ret void }";
    let erase_call =
        crate::Simple(|function, edits| edits.erase(function.instructions().next().unwrap()));
    let call_again = crate::Simple(|function, edits| {
        let callee = edits.declare_function("gone", function.symbol().value_type());
        edits.at_start(function.entry()).call(callee, &[]);
    });
    let erase_symbol = Whole(|module, edits| edits.erase(get(module, "gone")));
    let pipeline = Pipeline::default().then_pass(erase_call).then_module_pass(erase_symbol);
    let output = text(&optimized(module, &pipeline.then_pass(call_again)));
    assert!(text(&loaded(&output)).contains("call void @gone()"));
}
