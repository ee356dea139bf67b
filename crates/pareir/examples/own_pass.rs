//! Adds an analysis and a pass to a session. After an edit, each runs again for one function.

use pareir::view::Function;
use pareir::{Analysis, Edits, Pass, Pipeline, Session};

/// The positions of the multiplications by a power of two, each with the exponent.
struct Doublings(Vec<(usize, u32)>);

impl Analysis for Doublings {
    fn compute(function: &Function<'_>) -> Self {
        let products = function.instructions().filter(|inst| inst.opcode() == "mul");
        let doublings = products.filter_map(|inst| {
            let factor = u128::try_from(inst.operands().nth(1)?.integer()?).ok()?;
            factor.is_power_of_two().then(|| (inst.index(), factor.ilog2()))
        });
        Self(doublings.collect())
    }
}

struct UseShifts;

impl Pass for UseShifts {
    fn name(&self) -> &'static str {
        "use-shifts"
    }

    fn run<'f>(&self, function: &'f Function<'f>, edits: &mut Edits<'f>) {
        let instructions = Vec::from_iter(function.instructions());
        for &(position, exponent) in &function.analysis::<Doublings>().0 {
            let product = instructions[position];
            let value = product.operands().next().expect("a product has two operands");
            let amount = edits.integer(value, exponent.into());
            let shift = edits.insert_binary(product, "shl", value, amount);
            edits.replace(product, shift);
        }
    }
}

fn main() -> Result<(), pareir::Error> {
    let pipeline = Pipeline::default().then("sroa")?.then_pass(UseShifts);
    let mut session = Session::new();
    session.load(
        "main.ll",
        b"define i32 @f(i32 %x) { %y = mul i32 %x, 8  %z = mul i32 %y, 2  ret i32 %z }
          define i32 @g(i32 %x) { %y = mul i32 %x, 5  ret i32 %y }",
    )?;
    session.optimize(&pipeline)?;
    assert_eq!(session.function_text("f")?.matches("shl").count(), 2);
    assert_eq!(session.take_stats().queries()["own_pass"], 2);

    session.replace_function("define i32 @g(i32 %x) { %y = mul i32 %x, 4  ret i32 %y }")?;
    session.optimize(&pipeline)?;
    assert!(session.function_text("g")?.contains("shl i32 %x, 2"));
    let stats = session.take_stats();
    let analyses = stats.queries()["own_analysis"];
    let passes = stats.queries()["own_pass"];
    println!("after the edit, the analysis ran {analyses} time and the pass {passes} time");
    assert_eq!((analyses, passes), (1, 1));
    Ok(())
}

#[test]
fn its_assertions_hold() {
    main().unwrap();
}
