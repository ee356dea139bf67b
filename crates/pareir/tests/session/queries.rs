use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use pareir::view::{Function, Module};
use pareir::{Cache, ModuleQuery, Pipeline, Query, Session, Storage};

use crate::{Simple, loaded, optimized, text};

/// How many calls away the nearest `@sink` is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Distance;

impl Query for Distance {
    type Answer = Option<u32>;

    fn compute(&self, function: &Function<'_>) -> Option<u32> {
        let callees = function.calls().filter_map(|call| call.callee());
        let distances = callees.filter_map(|callee| {
            if callee.name() == "sink" { Some(0) } else { *callee.ask(self)? }
        });
        Some(distances.min()? + 1)
    }

    fn storage(&self) -> Option<Storage<Self::Answer>> {
        Some(Storage::new("1"))
    }
}

/// Whether all chains of calls end. Each answer that comes in makes it ask about one more callee.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Ends;

impl Query for Ends {
    type Answer = bool;

    fn compute(&self, function: &Function<'_>) -> bool {
        function.calls().all(|call| call.callee().unwrap().ask(self).is_none_or(|ends| *ends))
    }

    fn storage(&self) -> Option<Storage<bool>> {
        Some(Storage::new("1"))
    }
}

/// Whether a function that ends is reached by a chain whose length has this parity.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ReachesEnd {
    is_odd: bool,
}

impl Query for ReachesEnd {
    type Answer = bool;

    fn compute(&self, function: &Function<'_>) -> bool {
        let other = Self { is_odd: !self.is_odd };
        (!self.is_odd && *function.ask(&Ends))
            || function
                .calls()
                .any(|call| call.callee().unwrap().ask(&other).is_some_and(|reaches| *reaches))
    }

    fn storage(&self) -> Option<Storage<bool>> {
        Some(Storage::new("1"))
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Farthest;

impl ModuleQuery for Farthest {
    type Answer = Option<u32>;

    fn compute(&self, module: Module<'_>) -> Option<u32> {
        module.ask_each(&Distance).filter_map(|(_, distance)| *distance).max()
    }

    fn storage(&self) -> Option<Storage<Self::Answer>> {
        Some(Storage::new("1"))
    }
}

/// Each function's callees. The number after the last function is the sink.
pub(crate) struct Calls(pub(crate) Vec<Vec<usize>>);

type Row = (Option<u32>, bool, bool);

impl Calls {
    pub(crate) fn function(&self, number: usize) -> String {
        let name = |&callee: &usize| {
            if callee == self.0.len() { "sink".into() } else { format!("f{callee}") }
        };
        let calls = String::from_iter(
            self.0[number].iter().map(|callee| format!("call void @{}()\n", name(callee))),
        );
        format!("define void @f{number}() {{\n{calls}ret void\n}}\n")
    }

    pub(crate) fn module(&self) -> String {
        String::from_iter((0..self.0.len()).map(|number| self.function(number)))
            + "declare void @sink()"
    }

    fn draw_callees(&mut self, number: usize, random: &mut Rng) {
        let count = self.0.len();
        let callee = |random: &mut Rng| {
            if random.u8(..5) == 0 {
                random.usize(..count)
            } else {
                random.usize(number + 1..=count)
            }
        };
        self.0[number] = (0..random.usize(..4)).map(|_| callee(random)).collect();
    }

    /// The answers, by repeating a sweep until nothing changes.
    fn expected(&self) -> Vec<Row> {
        let count = self.0.len();
        let mut distance = vec![None; count + 1];
        let mut ends = vec![false; count + 1];
        let mut reaches = vec![[false; 2]; count + 1];
        (distance[count], ends[count]) = (Some(0), true);
        loop {
            let before = (distance.clone(), ends.clone(), reaches.clone());
            for (caller, callees) in self.0.iter().enumerate().rev() {
                distance[caller] = callees
                    .iter()
                    .filter_map(|&callee| distance[callee])
                    .min()
                    .map(|nearest| nearest + 1);
                ends[caller] = callees.iter().all(|&callee| ends[callee]);
                let any = |parity: usize| callees.iter().any(|&callee| reaches[callee][parity]);
                reaches[caller] = [ends[caller] || any(1), any(0)];
            }
            if before == (distance.clone(), ends.clone(), reaches.clone()) {
                return (0..count)
                    .map(|caller| (distance[caller], ends[caller], reaches[caller][1]))
                    .collect();
            }
        }
    }
}

fn row(function: &Function<'_>) -> Row {
    (*function.ask(&Distance), *function.ask(&Ends), *function.ask(&ReachesEnd { is_odd: true }))
}

fn follow_random_edits(seed: u64, count: usize, threads: usize, cache: Option<Cache>) {
    let random = &mut Rng::with_seed(seed);
    let mut calls = Calls(vec![Vec::new(); count]);
    (0..count).for_each(|number| calls.draw_callees(number, random));
    let start = |calls: &Calls| {
        let mut session = Session::with_threads(threads).unwrap();
        session.set_cache(cache.clone());
        session.load("in.ll", calls.module().as_bytes()).unwrap();
        session
    };
    let mut session = start(&calls);
    for step in 0..30 {
        let expected = calls.expected();
        // Asking about only a few leaves the others outdated until after the next edit.
        if random.bool() {
            let module = session.module();
            _ = (module.ask_each(&ReachesEnd { is_odd: true }), module.ask_each(&Ends));
            assert_eq!(
                *module.ask(&Farthest),
                expected.iter().filter_map(|answers| answers.0).max()
            );
            assert_eq!(
                Vec::from_iter(session.functions().map(|function| row(&function))),
                expected,
                "{seed} {step}"
            );
        } else {
            let number = random.usize(..count);
            assert_eq!(
                row(&session.function(&format!("f{number}")).unwrap()),
                expected[number],
                "{seed} {step}"
            );
        }

        let edited = Vec::from_iter((0..random.usize(1..4)).map(|_| random.usize(..count)));
        for &number in &edited {
            match random.u8(..3) {
                0 => random.shuffle(&mut calls.0[number]),
                _ => calls.draw_callees(number, random),
            }
        }
        match random.u8(..8) {
            0 => session.load("in.ll", calls.module().as_bytes()).unwrap(),
            1 if cache.is_some() => {
                drop(session);
                session = start(&calls);
            }
            _ => edited
                .iter()
                .for_each(|&number| session.replace_function(&calls.function(number)).unwrap()),
        }
    }
}

#[test]
fn answers_are_right_after_random_edits() {
    (0..150).for_each(|seed| follow_random_edits(seed, 2 + seed as usize % 14, 1, None));
    follow_random_edits(0, 1500, 4, None);
}

#[test]
fn stored_answers_are_right_after_random_edits() {
    let folder = tempfile::tempdir().unwrap();
    (0..30).for_each(|seed| follow_random_edits(seed, 8, 1, Some(Cache::new(folder.path()))));
}

#[test]
fn threads_that_ask_at_once_agree() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..10 {
        let mut calls = Calls(vec![Vec::new(); 300]);
        (0..300).for_each(|number| calls.draw_callees(number, random));
        let session = loaded(&calls.module());
        let expected = calls.expected();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    assert!(session.functions().map(|function| row(&function)).eq(expected.clone()))
                });
            }
        });
    }
}

#[test]
fn a_long_chain_needs_no_stack_and_an_edit_reaches_only_what_it_changes() {
    let mut calls = Calls((1..=30_000).map(|next| vec![next]).collect());
    let mut session = loaded(&calls.module());
    assert_eq!(*session.function("f0").unwrap().ask(&Distance), Some(30_000));
    session.take_stats();

    for (number, callees, runs) in [(29_000, vec![29_001; 2], 1), (2, vec![30_000], 3)] {
        calls.0[number] = callees;
        session.replace_function(&calls.function(number)).unwrap();
        _ = session.module().ask_each(&Distance);
        assert_eq!(session.take_stats().functions_recomputed(), runs);
    }
    assert_eq!(*session.function("f0").unwrap().ask(&Distance), Some(3));
}

/// Reads one part of the module, chosen by the parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Reads {
    Code,
    Name,
    String,
    Line,
    Section,
    Missing,
    Users,
    Text,
}

impl Query for Reads {
    type Answer = String;

    fn compute(&self, function: &Function<'_>) -> String {
        let call = function.calls().next().unwrap();
        let callee = call.callee().unwrap();
        let argument = call.arguments().next().unwrap();
        match self {
            Self::Code => callee.name().into(),
            Self::Name => argument.to_string(),
            Self::String => argument.string().unwrap().into(),
            Self::Line => call.instruction().location().unwrap().to_string(),
            Self::Section => format!("{:?}", callee.section()),
            Self::Missing => format!("{:?}", function.module().symbol("extra")),
            Self::Users => callee.users().len().to_string(),
            Self::Text => call.to_string(),
        }
    }
}

#[test]
fn a_query_runs_again_exactly_when_what_it_read_changes() {
    use Reads::*;
    let module = r#"
        @.str = private constant [2 x i8] c"a\00"
        declare void @puts(ptr) section "one"
        define void @f() { call void @puts(ptr @.str), !dbg !7  ret void }
        !0 = distinct !DISubprogram(name: "f", file: !DIFile(filename: "f.c", directory: ""))
        !7 = !DILocation(line: 1, scope: !0)"#;
    let edits: [(&str, &str, &[Reads]); 7] = [
        ("ret void", "ret  void", &[]),
        ("@.str", "@.str.1", &[Name, String, Users, Text]),
        ("c\"a", "c\"b", &[String]),
        ("line: 1", "line: 2", &[Line]),
        ("!7", "!8", &[Text]),
        ("one", "two", &[Section]),
        ("declare", "@extra = global ptr @puts declare", &[Missing, Users]),
    ];
    for (old, new, expected) in edits {
        let all = [Code, Name, String, Line, Section, Missing, Users, Text];
        let answer = |session: &Session, query| session.function("f").unwrap().ask(&query);
        let mut session = loaded(module);
        let edited = module.replace(old, new);
        all.into_iter().for_each(|query| _ = answer(&session, query));
        session.load("in.ll", edited.as_bytes()).unwrap();
        session.take_stats();
        let runs_again = |&query: &Reads| {
            assert_eq!(answer(&session, query), answer(&loaded(&edited), query));
            session.take_stats().queries()["own_analysis"] > 0
        };
        assert_eq!(Vec::from_iter(all.into_iter().filter(runs_again)), expected, "{new}");
    }
}

#[test]
fn a_pass_runs_again_when_an_answer_that_it_got_changes() {
    let pipeline = Pipeline::default().then_pass(Simple(|function, edits| {
        if function.ask(&Distance).is_some() {
            edits.at_start(function.entry()).fence(pareir::view::AtomicOrdering::SeqCst);
        }
    }));
    let mut calls = Calls(vec![vec![1], vec![], vec![]]);
    let mut session = optimized(&calls.module(), &pipeline);
    session.take_stats();
    calls.0[1] = vec![3];
    session.replace_function(&calls.function(1)).unwrap();
    session.optimize(&pipeline).unwrap();
    assert_eq!(text(&session).matches("fence").count(), 2);
    let recomputed = BTreeSet::from_iter(session.take_stats().queries_by_function().into_keys());
    assert_eq!(recomputed, ["f0", "f1"].map(String::from).into());
}

#[test]
fn a_query_that_cannot_be_answered_panics_with_the_reason() {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Grows;
    impl Query for Grows {
        type Answer = u64;
        fn compute(&self, function: &Function<'_>) -> u64 {
            *function.ask(self) + 1
        }
    }
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Circular;
    impl ModuleQuery for Circular {
        type Answer = ();
        fn compute(&self, module: Module<'_>) {
            module.ask(self);
        }
    }

    let session = loaded("define void @f() { ret void }");
    let message = |ask: &dyn Fn()| {
        *catch_unwind(AssertUnwindSafe(ask)).unwrap_err().downcast::<String>().unwrap()
    };
    assert!(
        message(&|| _ = session.function("f").unwrap().ask(&Grows))
            .ends_with("Grows` never settles on a recursion")
    );
    assert!(
        message(&|| _ = session.module().ask(&Circular))
            .contains("Circular` waits for its own type")
    );
}

#[test]
fn a_query_that_stops_at_the_first_guess_runs_only_a_few_times() {
    let mut calls = Calls(vec![Vec::new(); 500]);
    calls.0[0] = (1..500).collect();
    let session = loaded(&calls.module());
    assert!(*session.function("f0").unwrap().ask(&Ends));
    assert!(session.take_stats().queries_by_function()["f0"]["own_analysis"] < 10);
}

#[test]
fn no_asker_waits_for_a_query_that_another_is_running() {
    use std::sync::Barrier;
    static MEETING: Barrier = Barrier::new(2);

    /// In a function with a fence, it waits until the other thread has its own answer.
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Waits;
    impl Query for Waits {
        type Answer = ();
        fn compute(&self, function: &Function<'_>) {
            static ONCE: std::sync::Once = std::sync::Once::new();
            if function.instructions().any(|inst| inst.opcode() == "fence") {
                ONCE.call_once(|| _ = [MEETING.wait(), MEETING.wait()]);
            }
            function.calls().for_each(|call| _ = call.callee().unwrap().ask(self));
        }
    }
    let mut session = loaded(&Calls(vec![vec![1], vec![], vec![]]).module());
    _ = session.module().ask_each(&Waits);
    session.replace_function("define void @f1() { fence seq_cst  ret void }").unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| session.function("f0").unwrap().ask(&Waits));
        MEETING.wait();
        assert_eq!(*session.function("f2").unwrap().ask(&Distance), None);
        MEETING.wait();
    });
}
