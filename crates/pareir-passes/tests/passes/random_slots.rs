//! On random control flow, `mem2reg` gives each load the value that memory would have.

use std::collections::HashMap;
use std::fmt::Write;

use fastrand::Rng;
use pareir_ir::{Body, Context, Op, Value};

use crate::{pipeline, read, run};

const SLOTS: usize = 3;
const STEPS: usize = 60;

#[test]
fn promotion_keeps_every_loaded_value() {
    let cx = Context::default();
    let passes = pipeline("mem2reg");
    for seed in 0..1500 {
        let text = generate(&mut Rng::with_seed(seed));
        let module = read(&cx, "random", &text);
        let (_, definition) = module.definitions().next().unwrap();
        let before = &definition.body;
        let after = run(&cx, &passes, before).body.unwrap();
        assert!(after.all_insts().all(|inst| !matches!(after.inst(inst).op, Op::Alloca(_))));
        for path in 0..6 {
            let [expected, actual] = [&**before, &after].map(|body| trace(&cx, body, path));
            assert_eq!(expected.len(), actual.len());
            for (expected, actual) in expected.into_iter().zip(actual) {
                assert!(expected.is_none() || expected == actual, "seed {seed}:\n{text}");
            }
        }
    }
}

fn generate(rng: &mut Rng) -> String {
    let mut text = "declare void @use(i32)\ndefine void @f(i32 %k) {\n".to_owned();
    (0..SLOTS).for_each(|slot| writeln!(text, "%s{slot} = alloca i32").unwrap());
    let blocks = rng.usize(2..24);
    let mut ids = 0..;
    for block in 0..blocks {
        for id in ids.by_ref().take(rng.usize(..4)) {
            let [slot, other] = [(); 2].map(|()| rng.usize(..SLOTS));
            let load = format!("%v{id} = load i32, ptr %s{slot}");
            match rng.u8(..10) {
                0..4 => writeln!(text, "store i32 {id}, ptr %s{slot}"),
                4..7 => writeln!(text, "{load}\ncall void @use(i32 %v{id})"),
                7..9 => writeln!(text, "{load}\nstore i32 %v{id}, ptr %s{other}"),
                _ => writeln!(text, "call void @llvm.lifetime.start.p0(ptr %s{slot})"),
            }
            .unwrap();
        }
        // Mostly short steps forward, which make for deep dominator trees.
        let cases = rng.usize(..3);
        let mut target = || match rng.u8(..4) {
            0 => rng.usize(..blocks),
            _ => (block + rng.usize(..2)).min(blocks - 1),
        };
        write!(text, "switch i32 %k, label %b{} [", target()).unwrap();
        (0..cases).for_each(|case| write!(text, " i32 {case}, label %b{}", target()).unwrap());
        writeln!(text, " ]\nb{block}:").unwrap();
    }
    text + "ret void\n}\n"
}

/// The values passed to `@use` along one random path; `None` where they are undefined.
fn trace(cx: &Context, body: &Body, path: u64) -> Vec<Option<u128>> {
    let mut rng = Rng::with_seed(path);
    let mut used = Vec::new();
    // An allocation's entry is its contents.
    let mut state = HashMap::new();
    let get = |state: &HashMap<_, _>, value: Value| match value {
        Value::Const(constant) => cx.unsigned_value(constant),
        _ => state.get(&value).copied().flatten(),
    };
    let mut block = body.entry();
    for _ in 0..STEPS {
        for inst in body.insts(block) {
            match (body.inst(inst).op, body.operands(inst)) {
                (Op::Load(_), &[slot]) => _ = state.insert(Value::Inst(inst), get(&state, slot)),
                (Op::Store(_), &[value, slot]) => _ = state.insert(slot, get(&state, value)),
                (Op::Call(_), &[_, slot]) if body.intrinsic(cx, inst).is_some() => {
                    state.remove(&slot);
                }
                (Op::Call(_), &[_, value]) => used.push(get(&state, value)),
                _ => {}
            }
        }
        let Some(next) = rng.choice(Vec::from_iter(body.successors(body.terminator(block)))) else {
            break;
        };
        let arrive = |phi| {
            let (value, _) = body.incoming(phi).find(|&(_, from)| from == block).unwrap();
            (Value::Inst(phi), get(&state, value))
        };
        state.extend(Vec::from_iter(body.phis(next).map(arrive)));
        block = next;
    }
    used
}
