use expect_test::{Expect, expect};
use pareir_analysis::{GepClass, GepClassId, GepClasses, GepParent, GepStep};
use pareir_ir::{Body, Context, Id, Value};
use pareir_text::FunctionPrinter;

use crate::with_function;

fn check(code: &str, expected: Expect) {
    let cx = &Context::default();
    let text = format!("define void @f(ptr %p, i64 %i, i32 %j) {{\n{code}\nret void\n}}");
    let describe = |body: &Body, printer: &FunctionPrinter| {
        let classes = GepClasses::new(cx, body);
        let line = |(id, class): (GepClassId, &GepClass)| {
            let parent = match class.parent {
                GepParent::Base(base) => printer.value(base),
                GepParent::Derived(parent) => format!("#{}", parent.index()),
            };
            let step = match class.step {
                GepStep::Offset(bytes) => bytes.to_string(),
                GepStep::Scaled { index, scale } => format!("{} * {scale}", printer.value(index)),
                GepStep::Element { ty, index } | GepStep::Member { ty, index } => {
                    format!("{} of {}", printer.value(index), printer.ty(ty))
                }
            };
            let geps = classes.geps(id).iter().map(|&gep| printer.value(Value::Inst(gep)));
            format!("#{} = {parent} + {step}: [{}]\n", id.index(), Vec::from_iter(geps).join(" "))
        };
        classes.iter().map(line).collect::<String>()
    };
    expected.assert_eq(&with_function(cx, &text, describe));
}

#[test]
fn equal_addresses_however_spelled() {
    check(
        "%field = getelementptr {i32, i32}, ptr %p, i64 %i, i32 1
         %bytes = shl i64 %i, 3
         %element = getelementptr i8, ptr %p, i64 %bytes
         %chained = getelementptr i16, ptr %element, i64 2
         %four = getelementptr i8, ptr %p, i64 4
         %reordered = getelementptr i64, ptr %four, i64 %i
         %wide = sext i32 %j to i64
         %extended = getelementptr i8, ptr %field, i64 %wide
         %narrow = getelementptr i8, ptr %chained, i32 %j",
        expect![[r#"
            #0 = %p + %i * 8: [%element]
            #1 = #0 + 4: [%field %chained %reordered]
            #2 = %p + 4: [%four]
            #3 = #1 + %j * 1: [%extended %narrow]
        "#]],
    );
}

#[test]
fn types_with_no_size_and_unreachable_blocks() {
    check(
        "%a = getelementptr <vscale x 2 x i64>, ptr %p, i64 1
         %b = getelementptr <vscale x 2 x i64>, ptr %p, i64 1, i64 1
         ret void
         dead:
         %itself = getelementptr i8, ptr %itself, i64 1",
        expect![[r#"
            #0 = %p + 1 of <vscale x 2 x i64>: [%a]
            #1 = #0 + 8: [%b]
        "#]],
    );
}
