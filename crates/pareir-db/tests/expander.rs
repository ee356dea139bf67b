//! The expander, fed by the database's analyses.

use std::sync::Arc;

use expect_test::{Expect, expect};
use pareir_analysis::{Algebra, Expr, Extreme};
use pareir_db::{Database, QueriedAnalyses, Version, run_pass, scalar_evolution};
use pareir_ir::{Block, Body, Context, Definition, Editor, Value};
use pareir_passes::{Expander, Pass};
use pareir_text::{FunctionPrinter, Scope};

const NEST: &str = "
define void @f(i32* %p, i64 %n, i64 %d) {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %i.next, %after ]
  %i.next = add nuw nsw i64 %i, 1
  br label %inner
inner:
  %j = phi i64 [ %n, %outer ], [ %j.next, %inner ]
  %slot = getelementptr inbounds i32, i32* %p, i64 %j
  %x = load i32, i32* %slot
  %j.next = add nsw i64 %j, 2
  %more = icmp ne i32 %x, 0
  br i1 %more, label %inner, label %after
after:
  %again = icmp ne i64 %i.next, %n
  br i1 %again, label %outer, label %exit
exit:
  ret void
}";

fn named(algebra: &mut Algebra, name: &str) -> Expr {
    let body = algebra.body;
    let params = (0..).zip(body.params()).map(|(index, param)| (Value::Param(index), param.name));
    let insts = body.all_insts().map(|inst| (Value::Inst(inst), body.inst(inst).name));
    let is_wanted = |local| body.name(local) == name.as_bytes();
    let (value, _) = params.chain(insts).find(|&(_, local)| local.is_some_and(is_wanted)).unwrap();
    algebra.of(value).unwrap()
}

/// Expands at the end of `block`. Kept, the expansion must add and remove the `expected` lines and
/// make later queries run again. Abandoned, it must do neither.
fn check(block: &str, build: fn(&mut Algebra) -> Vec<Expr>, expected: Expect) {
    let cx = Arc::new(Context::default());
    let module = pareir_text::read(&cx, NEST.as_bytes()).unwrap();
    let (id, Definition { body, .. }) = module.definitions().next().unwrap();
    let scope = Scope::new(&cx, &module);
    let print = |body: &Body| FunctionPrinter::new(&cx, &module, &scope, id, body).function();
    let is_named = |&id: &Block| body.name(body.block(id).name.unwrap()) == block.as_bytes();
    let before = body.terminator(body.blocks().find(is_named).unwrap());

    for commits in [false, true] {
        let db = Database::new(cx.clone());
        let Ok(Pass::Function(common_gep)) = Pass::parse("common-gep", &[]) else { panic!() };
        let later_queries = |db: &Database, body: &Arc<Body>| {
            let version = Version::new(db, body);
            scalar_evolution(db, version);
            run_pass(db, version, &common_gep);
            assert_eq!(pareir_db::verify(db, version), &Ok(()));
            db.take_executions()
        };
        assert!(!later_queries(&db, body).is_empty());

        let analyses = QueriedAnalyses { db: &db, version: Version::new(&db, body) };
        let mut algebra = Algebra::new(&cx, body, &analyses);
        let mut editor = Editor::new(&cx, body);
        let exprs = build(&mut algebra);
        let mut expander = Expander::new(&mut editor, &mut algebra);
        let refused = exprs.iter().filter(|&&expr| expander.expand(expr, before).is_none()).count();
        if commits {
            expander.commit()
        } else {
            drop(expander)
        }
        assert!(commits || *editor == ***body);

        let edited = editor.finish().map(Arc::new);
        assert!(commits || edited.is_none());
        let queries = later_queries(&db, edited.as_ref().unwrap_or(body));
        assert_eq!(queries.is_empty(), edited.is_none());
        if commits {
            let old = print(body);
            let new = print(edited.as_deref().unwrap_or(body));
            let is_new = |line: &&str| !old.lines().any(|old_line| old_line == *line);
            let lines = new.lines().filter(|line| is_new(line) || line.contains(':'));
            let lines: Vec<_> =
                lines.map(|line| line.split(';').next().unwrap().trim_end()).collect();
            expected.assert_eq(&format!("{}\nrefused: {refused}\n", lines.join("\n")));
        }
    }
}

#[test]
fn reuses_an_induction_phi_and_its_increment() {
    check(
        "inner",
        |algebra| vec![named(algebra, "j"), named(algebra, "j.next")],
        expect![[r#"
        entry:
        outer:
        inner:
          %j.next = add i64 %j, 2
        after:
        exit:
        refused: 0
    "#]],
    );
}

#[test]
fn inserts_a_chain_across_blocks() {
    let build = |algebra: &mut Algebra| {
        let [i, n, d, x] = ["i", "n", "d", "x"].map(|name| named(algebra, name));
        let quotient = algebra.udiv(n, d);
        let x = algebra.resize_unsigned(x, 64);
        let outer = algebra.extreme(Extreme::SMax, quotient, i);
        vec![algebra.mul(outer, x)]
    };
    check(
        "inner",
        build,
        expect![[r#"
        entry:
          %0 = freeze i64 %d
          %1 = icmp ugt i64 %0, 1
          %2 = select i1 %1, i64 %0, i64 1
          %3 = udiv i64 %n, %2
        outer:
          %i.next = add i64 %i, 1
          %4 = icmp sgt i64 %i, %3
          %5 = select i1 %4, i64 %i, i64 %3
        inner:
          %6 = zext i32 %x to i64
          %7 = mul i64 %6, %5
        after:
        exit:
        refused: 0
    "#]],
    );
}

#[test]
fn counts_rounds_where_no_phi_has_the_step() {
    let build = |algebra: &mut Algebra| {
        let p = named(algebra, "p");
        let j = named(algebra, "j");
        let offset = algebra.mul_constant(j, 3);
        vec![algebra.add(p, offset)]
    };
    check(
        "inner",
        build,
        expect![[r#"
        entry:
        outer:
        inner:
          %0 = phi i64 [ 0, %outer ], [ %2, %inner ]
          %1 = mul i64 %n, 3
          %2 = add i64 %0, 1
          %3 = mul i64 %0, 6
          %4 = add i64 %1, %3
          %5 = bitcast i32* %p to i8*
          %6 = getelementptr i8, i8* %5, i64 %4
        after:
        exit:
        refused: 0
    "#]],
    );
}

#[test]
fn values_leave_each_loop_through_one_phi() {
    let build = |algebra: &mut Algebra| {
        let x = named(algebra, "x");
        let j = named(algebra, "j");
        vec![x, algebra.add_constant(x, 1), algebra.add_constant(j, 7)]
    };
    check(
        "exit",
        build,
        expect![[r#"
        entry:
        outer:
        inner:
          %j.next = add i64 %j, 2
        after:
          %0 = phi i64 [ %j, %inner ]
          %1 = phi i32 [ %x, %inner ]
        exit:
          %2 = phi i64 [ %0, %after ]
          %3 = phi i32 [ %1, %after ]
          %4 = add i32 %3, 1
          %5 = add i64 %2, 7
        refused: 0
    "#]],
    );
}

#[test]
fn a_refusal_leaves_nothing_behind() {
    let build = |algebra: &mut Algebra| {
        let [n, d, x] = ["n", "d", "x"].map(|name| named(algebra, name));
        let quotient = algebra.udiv(n, d);
        let x = algebra.resize_unsigned(x, 64);
        vec![algebra.add(quotient, x), named(algebra, "j")]
    };
    check(
        "outer",
        build,
        expect![[r#"
        entry:
        outer:
        inner:
        after:
        exit:
        refused: 2
    "#]],
    );
}
