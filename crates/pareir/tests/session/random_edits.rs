//! A session that has been through random edits must agree with a cold one.

use fastrand::Rng;

use crate::*;

const LAYOUTS: &[&str] = &["i32, i32", "i64, i32", "i8, [3 x i32]"];
const LINKAGES: &[&str] = &["", "internal "];
const ATTRIBUTES: &[&str] = &["", "nounwind", "memory(read)", "noinline optnone"];
const SECTIONS: &[&str] = &["", "", r#"section "cold""#];
const PIPELINES: &[&str] = &[
    "common-gep",
    "common-gep<no-hoist>,verify,common-gep",
    "common-gep<no-separate-constants>",
    "sroa,loop-idiom,default<Oz>,verify,common-gep",
    "",
];
/// The functions `@f0` and up. Each is defined or declared, so any can be called.
const FUNCTIONS: usize = 12;
const SIGNATURE: &str = "(ptr %p, i64 %i, i64 %j, i1 %c)";

struct Program {
    layout: &'static str,
    first_line: usize,
    /// The number of the first metadata node, and of the string constant.
    first_number: usize,
    functions: Vec<Function>,
}

struct Function {
    number: usize,
    linkage: &'static str,
    attributes: &'static str,
    section: &'static str,
    /// Each block's code comes from its seed. With none, this is a declaration.
    blocks: Vec<u64>,
}

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

impl Function {
    fn random(rng: &mut Rng, number: usize) -> Self {
        // Now and then a function is big enough to be a job of its own.
        let blocks = if rng.usize(..60) == 0 { 900 } else { rng.usize(1..8) };
        Self {
            number,
            linkage: pick(rng, LINKAGES),
            attributes: pick(rng, ATTRIBUTES),
            section: pick(rng, SECTIONS),
            blocks: (0..blocks).map(|_| rng.u64(..)).collect(),
        }
    }

    fn edit(&mut self, rng: &mut Rng) {
        match rng.usize(..8) {
            _ if self.blocks.is_empty() => *self = Self::random(rng, self.number),
            0 => self.linkage = pick(rng, LINKAGES),
            1 => self.attributes = pick(rng, ATTRIBUTES),
            2 => self.section = pick(rng, SECTIONS),
            3 => self.blocks.insert(0, rng.u64(..)),
            4 => *self = Self::random(rng, self.number),
            _ => *rng.choice(&mut self.blocks).unwrap() = rng.u64(..),
        }
    }

    fn text(&self, program: &Program) -> String {
        let Self { number, linkage, attributes, section, blocks } = self;
        if blocks.is_empty() {
            return format!("declare void @f{number}{SIGNATURE} {attributes}\n");
        }
        let scope = program.scope(*number);
        let mut text = format!(
            "define {linkage}void @f{number}{SIGNATURE} {attributes} {section} !dbg !{scope} {{\n  \
             br label %b0\n"
        );
        for (block, &seed) in blocks.iter().enumerate() {
            let rng = &mut Rng::with_seed(seed);
            text += &format!("b{block}:\n");
            for statement in 0..rng.usize(..5) {
                let location = format!(", !dbg !{}\n", scope + rng.usize(1..=3));
                let address = format!("%a{block}.{statement}");
                let (flag, index) = (pick(rng, &["", "inbounds"]), pick(rng, &["%i", "%j", "2"]));
                let field = rng.usize(..2);
                text += &format!(
                    "  {address} = getelementptr {flag} %s, ptr %p, i64 {index}, i32 {field}{location}"
                );
                let (callee, string) = (rng.usize(..FUNCTIONS), program.first_number);
                text += &match rng.usize(..4) {
                    0 => format!("  call void @f{callee}(ptr {address}, i64 0, i64 %i, i1 %c)"),
                    1 => format!("  store ptr @.str.{string}, ptr {address}"),
                    _ => format!("  store i8 {statement}, ptr {address}"),
                };
                text += &location;
            }
            let (next, other) = (block + 1, rng.usize(..=blocks.len()));
            text += &format!("  br i1 %c, label %b{next}, label %b{other}\n");
        }
        text + &format!("b{}:\n  ret void\n}}\n", blocks.len())
    }
}

impl Program {
    fn random(rng: &mut Rng) -> Self {
        let functions = (0..FUNCTIONS).map(|number| Function::random(rng, number)).collect();
        Self { layout: LAYOUTS[0], first_line: 1, first_number: 0, functions }
    }

    fn edit(&mut self, rng: &mut Rng) {
        match rng.usize(..8) {
            0 => self.layout = pick(rng, LAYOUTS),
            1 => self.first_line = rng.usize(1..1000),
            2 => self.first_number = rng.usize(..1000),
            3 => rng.shuffle(&mut self.functions),
            4 => self.functions[rng.usize(..FUNCTIONS)].blocks.clear(),
            _ => self.functions[rng.usize(..FUNCTIONS)].edit(rng),
        }
    }

    /// The node of a function's subprogram. Its three locations follow.
    fn scope(&self, function: usize) -> usize {
        self.first_number + 3 + 4 * function
    }

    fn text(&self) -> String {
        let [unit, file, version] = std::array::from_fn(|index| self.first_number + index);
        let mut text = format!(
            r#"%s = type {{ {} }}
            @.str.{unit} = private constant i8 0
            !llvm.dbg.cu = !{{!{unit}}}
            !llvm.module.flags = !{{!{version}}}
            !{unit} = distinct !DICompileUnit(language: DW_LANG_C11, file: !{file})
            !{file} = !DIFile(filename: "random.c", directory: "/")
            !{version} = !{{i32 2, !"Debug Info Version", i32 3}}
            "#,
            self.layout
        );
        for function in &self.functions {
            let (scope, line) = (self.scope(function.number), self.first_line + function.number);
            text += &format!(
                "!{scope} = distinct !DISubprogram(file: !{file}, type: !DISubroutineType(types: \
                 !{{}}), spFlags: DISPFlagDefinition, unit: !{unit})\n"
            );
            for (column, line) in [(1, line), (2, line), (3, line + 1)] {
                let node = scope + column;
                text += &format!(
                    "!{node} = !DILocation(line: {line}, column: {column}, scope: !{scope})\n"
                );
            }
        }
        text + &String::from_iter(self.functions.iter().map(|function| function.text(self)))
    }
}

fn random_pipeline(rng: &mut Rng) -> Pipeline {
    let pipeline = pipeline(pick(rng, PIPELINES)).verify_each(rng.bool());
    let pipeline = if rng.bool() { pipeline.skip_section("cold") } else { pipeline };
    if rng.bool() { pipeline.skip("f1*").unwrap() } else { pipeline }
}

fn check(threads: usize, seeds: std::ops::Range<u64>) {
    let mut rounds_that_optimized = 0;
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed);
        let (mut program, mut pipeline) = (Program::random(rng), random_pipeline(rng));
        let mut session = Session::with_threads(threads).unwrap();
        session.load("random.ll", program.text().as_bytes()).unwrap();
        for round in 0..20 {
            // Sometimes several edits pile up before the pipeline runs.
            for _ in 0..rng.usize(1..=3) {
                match rng.usize(..16) {
                    0 => pipeline = random_pipeline(rng),
                    1 => _ = session.load("bad.ll", b"define void @f0() {").unwrap_err(),
                    2..9 => {
                        program.edit(rng);
                        session.load("random.ll", program.text().as_bytes()).unwrap();
                    }
                    _ => {
                        let edited = rng.usize(..FUNCTIONS);
                        program.functions[edited].edit(rng);
                        let text = program.functions[edited].text(&program);
                        session.replace_function(&text).unwrap();
                    }
                }
            }
            session.optimize(&pipeline).unwrap();

            let mut cold = loaded(&program.text());
            let input = text(&cold);
            cold.optimize(&pipeline).unwrap();
            rounds_that_optimized += usize::from(text(&cold) != input);
            assert!(output(&session) == output(&cold), "output, seed {seed}, round {round}");
            if rng.usize(..3) == 0 {
                assert!(analyses(&session) == analyses(&cold), "seed {seed}, round {round}");
            }
            let totals = [&session, &cold].map(|it| it.take_stats().functions_total());
            assert_eq!(totals[0], totals[1]);
        }
    }
    assert!(rounds_that_optimized > 15, "the programs give the passes too little to do");
}

#[test]
fn on_one_thread() {
    check(1, 0..3);
}

#[test]
fn on_two_threads() {
    check(2, 3..6);
}

#[test]
fn on_eight_threads() {
    check(8, 6..9);
}
