//! Loops that fill and copy memory, or nearly do: with gaps, overlaps and counters that wrap.

use super::Module;
use super::dice::Dice;
use super::function::Function;

const ELEMENTS: &[(&str, i64)] =
    &[("i8", 1), ("i8", 1), ("i16", 2), ("i24", 3), ("i32", 4), ("i64", 8), ("<2 x i32>", 8)];

/// The offset of the middle of a buffer. No loop gets from there to either end.
const MIDDLE: i64 = 16_384;

pub(super) fn add(module: &mut Module) {
    for number in 0..3 {
        let are_apart = module.dice.one_in(2);
        let mut function = Function::new(module.dice.fork());
        let result = add_nest(&mut function, are_apart);
        function.emit(&format!("ret i64 {result}"));
        let pointer = if are_apart { "ptr noalias" } else { "ptr" };
        let parameters = format!("{pointer} %to, {pointer} %from, i64 %count, i8 %byte");
        let progress = module.dice.pick(&["", "mustprogress"]);
        let name = format!("@.sweep{number}");
        module.define(&function.finish(&format!("i64 {name}({parameters}) noinline {progress}")));

        for count in ["0", "1", "`2..21`"] {
            let source = if are_apart { "right" } else { "left" };
            let offset = MIDDLE + module.dice.pick(&[-8, -3, -1, 0, 1, 4, 16, 500]);
            module.run.emit(&format!(
                "call void @fill_buffers();
                 call i64 {name}(ptr getelementptr (i8, ptr @left_buffer, i64 {MIDDLE}), \
                    ptr getelementptr (i8, ptr @{source}_buffer, i64 {offset}), i64 {count}, i8 90);
                 call void @observe(i64 $); call void @observe_buffers()"
            ));
        }
    }
}

/// One loop, or one within a loop over rows. Returns an `i64` that shows how it ended.
fn add_nest(function: &mut Function, are_apart: bool) -> String {
    let body = Body::any(&mut function.dice, are_apart);
    let count = function.dice.pick(&["%count", "%count", "%count", "4", "9"]);
    let inner = Counter::any(&mut function.dice);
    let sweep = |function: &mut Function, bases: [String; 2]| {
        inner.repeat(function, count, |function, index| body.emit(function, &bases, index))
    };
    let bases = ["%to", "%from"].map(str::to_owned);
    if !function.dice.one_in(4) {
        return sweep(function, bases);
    }
    let gap = function.dice.pick(&[0, 0, 0, 1, -1]);
    let pitch = function.emit(&format!("mul i64 {count}, {}; add i64 $, {gap}", body.stride));
    let outer = Counter { start: 0, may_wrap: false, ..Counter::any(&mut function.dice) };
    outer.repeat(function, "3", |function, row| {
        let offset = function.emit(&format!("mul i64 {row}, {pitch}"));
        let row_of = |base| function.emit(&format!("getelementptr i8, ptr {base}, i64 {offset}"));
        let bases = bases.map(row_of);
        sweep(function, bases);
    })
}

struct Counter {
    bits: usize,
    start: i64,
    step: i64,
    may_wrap: bool,
    tests_first: bool,
}

impl Counter {
    fn any(dice: &mut Dice) -> Counter {
        let may_wrap = dice.one_in(8);
        Counter {
            bits: if may_wrap { 8 } else { dice.pick(&[8, 16, 32, 32, 64, 64, 64]) },
            start: if may_wrap { dice.pick(&[-6, 122]) } else { dice.pick(&[0, 0, 1, 3]) },
            step: dice.pick(if may_wrap { &[1, -1] } else { &[1, 1, 1, 1, -1, -1, 2] }),
            may_wrap,
            tests_first: dice.one_in(2),
        }
    }

    /// Runs `body` on an `i64` index about `count` times, and returns the last index.
    fn repeat(
        &self,
        function: &mut Function,
        count: &str,
        body: impl FnOnce(&mut Function, &str),
    ) -> String {
        let Counter { bits, start, step, .. } = *self;
        let predicate = function.dice.pick(match step {
            _ if self.may_wrap => &["ne"],
            1 => &["ne", "ult", "slt", "ule", "sle"],
            -1 => &["ne", "ugt", "sgt", "sge"],
            _ => &["ult", "slt", "sle"],
        });
        // A loop that tests last runs once anyway, and must not step over its end or below zero.
        let extra = i64::from(!self.tests_first && (predicate == "ne" || predicate == "ugt"));
        function.emit(&format!("add i64 {count}, {}", start + extra));
        let high = function.resize(64, bits);
        let (first, end) =
            if step > 0 { (start.to_string(), high) } else { (high, start.to_string()) };
        let flags = match step {
            _ if self.may_wrap => "",
            -1 => "`|nsw`",
            _ => "`|nsw|nuw|nuw nsw`",
        };
        let widen = if bits == 64 { "bitcast" } else { "`zext|sext`" };

        let before = function.block.clone();
        let [header, work, latch, exit, now, next] = [(); 6].map(|()| function.name());
        let test = |value: &str, stay: &str| {
            format!("icmp {predicate} i{bits} {value}, {end}; br i1 $, label {stay}, label {exit}")
        };
        function.emit(&format!("br label {header}"));
        function.begin(&header);
        function.text +=
            &format!("  {now} = phi i{bits} [ {first}, {before} ], [ {next}, {latch} ]\n");
        function.emit(&if self.tests_first {
            test(&now, &work)
        } else {
            format!("br label {work}")
        });
        function.begin(&work);
        let index = match bits {
            64 => now.clone(),
            _ => function.emit(&format!("{widen} i{bits} {now} to i64")),
        };
        body(function, &index);
        function.emit(&format!("br label {latch}"));
        function.begin(&latch);
        let flags = function.expand(flags);
        function.text += &format!("  {next} = add {flags} i{bits} {now}, {step}\n");
        function.emit(&if self.tests_first {
            format!("br label {header}")
        } else {
            test(&next, &header)
        });
        function.begin(&exit);
        function.emit(&format!("{widen} i{bits} {now} to i64"))
    }
}

/// What each round does, as templates in which `TO` and `FROM` are its addresses.
struct Body {
    statements: Vec<String>,
    stride: i64,
    source_stride: i64,
    /// The source is this far from the destination, in place of `%from`.
    distance: Option<i64>,
}

/// What keeps a body from being a plain fill or copy. With one at most, each check of the pass is
/// at times the only one in the way.
#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    Gap,
    OddStride,
    SourceOutOfStep,
    MixedTransfers,
    Interruption,
}

impl Body {
    fn any(dice: &mut Dice, are_apart: bool) -> Body {
        use Flaw::*;
        let flaws = [Gap, OddStride, SourceOutOfStep, MixedTransfers, Interruption, Interruption];
        let flaw = dice.one_in(2).then(|| dice.pick(&flaws));
        let distance = dice.one_in(3).then(|| dice.pick(&[-16, -8, -4, -1, 0, 1, 2, 4, 8, 24]));
        let may_overlap = !are_apart || distance.is_some();
        let kind = dice.below(8);
        let mut size = 0;
        let mut statements = Vec::new();
        for _ in 0..dice.pick(&[1, 1, 1, 1, 2, 3]) {
            let kind = if flaw == Some(MixedTransfers) { dice.below(8) } else { kind };
            let (ty, bytes) = dice.pick(ELEMENTS);
            let offset = size + if flaw == Some(Gap) { dice.pick(&[0, 1, -1]) } else { 0 };
            let [to, from] =
                ["TO", "FROM"].map(|base| format!("getelementptr i8, ptr {base}, i64 {offset}"));
            statements
                .push(format!("{to}; {from}; {}", transfer(dice, kind, ty, bytes, may_overlap)));
            size += bytes;
        }
        if flaw == Some(Interruption) {
            let at = dice.below(statements.len() + 1);
            statements.insert(at, dice.pick(INTERRUPTIONS).to_owned());
        }
        let stride = match flaw {
            Some(OddStride) => dice.pick(&[size + 1, size - 1, size * 2]),
            _ => dice.pick(&[size, size, size, -size]),
        };
        let source_stride = match flaw {
            Some(SourceOutOfStep) => dice.pick(&[-stride, 0, stride + 1]),
            _ => stride,
        };
        Body { statements, stride, source_stride, distance }
    }

    fn emit(&self, function: &mut Function, [to, from]: &[String; 2], index: &str) {
        let from = match self.distance {
            Some(distance) => function.emit(&format!("getelementptr i8, ptr {to}, i64 {distance}")),
            None => from.clone(),
        };
        let [to, from] = [(to, self.stride), (&from, self.source_stride)].map(|(base, stride)| {
            function.emit(&format!(
                "mul `nsw|` i64 {index}, {stride}; getelementptr `inbounds|` i8, ptr {base}, i64 $"
            ))
        });
        for statement in &self.statements {
            function.emit(&statement.replace("TO", &to).replace("FROM", &from));
        }
    }
}

/// Statements that would each see or undo a fill or a copy that was done ahead of its round.
const INTERRUPTIONS: &[&str] = &[
    "call void @observe_bytes(ptr TO, i64 9)",
    "getelementptr i8, ptr TO, i64 `-9|-1|0|9`; load i8, ptr $; store i8 $, ptr @right_buffer",
    "getelementptr i8, ptr TO, i64 `-1|0|9`; load i8, ptr $; store i8 $, ptr FROM",
    "getelementptr i8, ptr %to, i64 `0..9`; load i8, ptr $; add i8 $, 1; store i8 $, ptr %from",
    "getelementptr i8, ptr %from, i64 `0..30`; store i8 1, ptr $",
    "getelementptr i8, ptr %to, i64 `0..30`; store i8 1, ptr $",
];

/// A template that follows the destination, `$$`, and the source, `$`.
fn transfer(dice: &mut Dice, kind: usize, ty: &str, bytes: i64, may_overlap: bool) -> String {
    let copy = if may_overlap { "memmove" } else { "`memcpy|memmove`" };
    match kind {
        0 if ty == "i8" => "store i8 %byte, ptr $$".to_owned(),
        0 | 1 => {
            let near_miss = if ty.starts_with('<') { "splat (i32 1)" } else { "1" };
            let value = dice.pick(&["zeroinitializer", "zeroinitializer", near_miss]);
            format!("store {ty} {value}, ptr $$, align 1")
        }
        2 => format!("call void @llvm.memset.p0.i64(ptr $$, i8 `%byte|0`, i64 {bytes}, i1 false)"),
        3 => format!("call void @llvm.{copy}.p0.p0.i64(ptr $$, ptr $, i64 {bytes}, i1 false)"),
        // The byte is loaded in each round, and the loop may overwrite it.
        4 => "getelementptr i8, ptr $$, i64 0; load i8, ptr %from; store i8 $, ptr $$".to_owned(),
        _ => format!(
            "getelementptr i8, ptr $$, i64 0; load {ty}, ptr $$, align 1; store {ty} $, ptr $$, align 1"
        ),
    }
}
