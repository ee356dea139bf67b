//! What a user's own analysis can see.

use expect_test::expect;

use pareir::Session;

use crate::{analyses, loaded, optimized, pipeline};

const MODULE: &str = "
    @table = internal global [8 x i32] zeroinitializer
    declare void @log(i32)

    define i32 @sum(i64 %n) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [ 0, %entry ], [ %next, %loop ]
      %0 = getelementptr i32, ptr @table, i64 %i
      %1 = getelementptr i32, ptr @table, i64 %i
      %x = load i32, ptr %0
      store i32 -1, ptr %1
      %next = add i64 %i, 1
      %more = icmp ult i64 %next, %n
      br i1 %more, label %loop, label %done
    done:
      call void @log(i32 %x)
      ret i32 %x
    }

    define void @other() { ret void }";

#[test]
fn code() {
    let session = loaded(MODULE);
    let function = session.function("sum").unwrap();
    let mut lines = vec![format!("{:?}", Vec::from_iter(function.parameters()))];
    for block in function.blocks() {
        lines.push(format!("{block} {:?}", block.summary()));
        for inst in block.instructions() {
            let operands = inst.operands().map(|operand| {
                let kinds = [
                    operand.instruction().map(|source| format!("result of {}", source.index())),
                    operand.block().map(|block| format!("block {}", block.index())),
                    operand.parameter().map(|index| format!("parameter {index}")),
                    operand.integer().map(|value| format!("integer {value}")),
                    operand.symbol().map(|name| format!("symbol {name}")),
                ];
                String::from_iter(kinds.into_iter().flatten())
            });
            let result =
                inst.result().map_or(String::new(), |result| format!(" -> {}", result.type_text()));
            lines.push(format!(
                "  {}({}){result}",
                inst.opcode(),
                Vec::from_iter(operands).join(", ")
            ));
        }
    }
    expect![[r#"
        [%n]
        %entry BlockSummary { instructions: 1, calls: 0, may_read_memory: false, may_write_memory: false }
          br(block 1)
        %loop BlockSummary { instructions: 8, calls: 0, may_read_memory: true, may_write_memory: true }
          phi(integer 0, block 0, result of 6, block 1) -> i64
          getelementptr(symbol table, result of 1) -> ptr
          getelementptr(symbol table, result of 1) -> ptr
          load(result of 2) -> i32
          store(integer -1, result of 3)
          add(result of 1, integer 1) -> i64
          icmp(result of 6, parameter 0) -> i1
          br(result of 7, block 1, block 2)
        %done BlockSummary { instructions: 2, calls: 1, may_read_memory: true, may_write_memory: true }
          call(symbol log, result of 4)
          ret(result of 4)"#]].assert_eq(&lines.join("\n"));
}

#[test]
fn control_flow() {
    let session = loaded(MODULE);
    let function = session.function("sum").unwrap();
    let [entry, body, done] = function.cfg().reverse_postorder().collect::<Vec<_>>()[..] else {
        panic!("there are three blocks")
    };
    let dominators = function.dominators();
    let post_dominators = function.post_dominators();
    assert_eq!(entry, function.entry());
    assert_eq!(Vec::from_iter(dominators.children(body)), [done]);
    assert!(dominators.dominates(entry, done) && !dominators.dominates(done, entry));
    assert!(post_dominators.post_dominates(done, entry));
    assert!(!post_dominators.post_dominates(entry, done));
    let loops = function.loops();
    let only = loops.loop_of(body).unwrap();
    assert!(only.contains(body) && !only.contains(done));
}

#[test]
fn views_follow_the_pipeline() {
    let geps = |session: &Session| {
        let function = session.function("sum").unwrap();
        assert_eq!(function.to_string(), session.function_text("sum").unwrap());
        let classes = function.gep_classes();
        let class = classes.iter().next().unwrap();
        let (index, scale) = class.scaled_index().unwrap();
        format!("{} + {index} * {scale}: {}", class.base().unwrap(), class.instructions().len())
    };
    assert_eq!(geps(&loaded(MODULE)), "@table + %i * 4: 2");
    assert_eq!(geps(&optimized(MODULE, &pipeline("common-gep"))), "@table + %i * 4: 1");
}

#[test]
fn threads_can_share_a_session() {
    let session = loaded(MODULE);
    let answers = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| analyses(&session))).map(|thread| thread.join().unwrap())
    });
    assert_eq!(answers, [(); 4].map(|()| analyses(&loaded(MODULE))));
    assert_eq!(session.take_stats().queries()["dominators"], 2);
}

#[test]
#[should_panic = "%0 is not a block of @sum"]
fn a_block_of_another_function_is_refused() {
    let session = loaded(MODULE);
    let [sum, other] = ["sum", "other"].map(|name| session.function(name).unwrap());
    sum.dominators().is_reachable(other.entry());
}
