//! Random functions with few ingredients, so that addresses often meet.

use std::fmt::Write;

use fastrand::Rng;
use pareir_ir::{Block, Cfg, DominatorTree, Id, Table};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Opaque,
    Typed,
}

/// Pointers are narrow, so that arithmetic often wraps.
const PREAMBLE: &str = r#"target datalayout = "p:16:16"
%Pair = type { i16, i16 }
%Table = type { i32, [2 x %Pair], {}, [0 x i16] }
declare i16 @next()
declare i1 @choose()
declare void @use(...)
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "random.c", directory: "")
!2 = distinct !DISubprogram(name: "f", unit: !0)
!3 = !DILocalVariable(name: "v", scope: !2)
!4 = !DILocation(line: 1, scope: !2)
"#;

/// A source type, the indices after the first with `?` for a free one, and the type they reach.
type GepShape = (&'static str, &'static [&'static str], &'static str);

const SHAPES: &[GepShape] = &[
    ("i8", &[], "i8"),
    ("i8", &[], "i8"),
    ("i16", &[], "i16"),
    ("i32", &[], "i32"),
    ("{}", &[], "{}"),
    ("[2 x i8]", &["?"], "i8"),
    ("%Pair", &[], "%Pair"),
    ("%Pair", &["i32 0"], "i16"),
    ("%Pair", &["i32 1"], "i16"),
    ("[2 x %Pair]", &["?"], "%Pair"),
    ("%Table", &["i32 1"], "[2 x %Pair]"),
    ("%Table", &["i32 1", "?", "i32 1"], "i16"),
    ("%Table", &["i32 3", "?"], "i16"),
];

const GEP_FLAGS: &[&str] =
    &["", "inbounds", "inbounds", "inbounds nuw", "inbounds nuw", "nuw", "nusw"];
const CONSTANTS: &[&str] = &[
    "i16 0",
    "i32 0",
    "i16 0",
    "i16 1",
    "i32 1",
    "i16 2",
    "i16 4",
    "i8 -1",
    "i16 -2",
    "i16 -4",
    "i32 65537",
    "i16 20000",
];

/// The values that a block can use.
#[derive(Clone, Default)]
struct Available {
    /// Each with what it points to.
    pointers: Vec<(String, &'static str)>,
    /// Each with its type in front.
    indices: Vec<String>,
}

struct Generator {
    random: Rng,
    dialect: Dialect,
    /// Each function draws on a few of the shapes, flags and constants.
    shapes: [GepShape; 2],
    flags: [&'static str; 2],
    constants: [&'static str; 3],
    text: String,
    available: Available,
}

pub(super) fn module(seed: u64, dialect: Dialect) -> String {
    let mut random = Rng::with_seed(seed);
    let count = random.usize(1..8);
    let mut edges = Vec::new();
    for from in 0..count - 1 {
        edges.push((Block::from_index(from), Block::from_index(from + 1)));
        if random.u8(..3) > 0 {
            edges.push((Block::from_index(from), Block::from_index(random.usize(1..count))));
        }
    }
    let cfg = Cfg::from_edges(count, edges);
    let dominators = DominatorTree::new(&cfg);

    let pointers = vec![("%p".to_owned(), "%Table"), ("%q".to_owned(), "i8")];
    let indices = vec![pick(&mut random, &["i16 %i", "i8 %narrow", "i32 %wide"]).to_owned()];
    let available = Available { pointers, indices };
    let mut generator = Generator {
        shapes: std::array::from_fn(|_| pick(&mut random, SHAPES)),
        flags: std::array::from_fn(|_| pick(&mut random, GEP_FLAGS)),
        constants: std::array::from_fn(|_| pick(&mut random, CONSTANTS)),
        random,
        dialect,
        text: PREAMBLE.to_owned(),
        available,
    };
    let p = generator.pointer_to("%Table");
    let q = generator.pointer_to("i8");

    generator
        .line(format!("define void @f({p} %p, {q} %q, i16 %i, i8 %narrow, i32 %wide) !dbg !2 {{"));

    let mut at_end: Table<Block, Available> = Table::default();
    for block in cfg.blocks() {
        if let Some(above) = dominators.immediate_dominator(block) {
            generator.available = at_end[above].clone();
        }
        generator.line(format!("b{}:", block.index()));
        if block != cfg.entry() && cfg.predecessors(block).iter().all(|&from| from < block) {
            generator.phi(cfg.predecessors(block), &at_end);
        }
        for _ in 0..generator.random.usize(..12) {
            generator.instruction();
        }
        let labels: Vec<_> =
            cfg.successors(block).iter().map(|to| format!("label %b{}", to.index())).collect();
        match labels.as_slice() {
            [] => generator.line("ret void".to_owned()),
            [only] => generator.line(format!("br {only}")),
            both => {
                let condition = generator.define("call i1 @choose()".to_owned());
                generator.line(format!("br i1 {condition}, {}", both.join(", ")));
            }
        }
        at_end.push(generator.available.clone());
    }
    generator.text + "}\n"
}

impl Generator {
    fn instruction(&mut self) {
        let (pointer, pointee) = recent(&mut self.random, &self.available.pointers);
        let typed = format!("{} {pointer}", self.pointer_to(pointee));
        match self.random.u8(..12) {
            0 => self.arithmetic(),
            1 if self.random.bool() => {
                let index = self.define("call i16 @next()".to_owned());
                self.available.indices.push(format!("i16 {index}"));
            }
            1 | 2 => self.line(format!("#dbg_value({typed}, !3, !DIExpression(), !4)")),
            3 | 4 => self.line(format!("call void (...) @use({typed})")),
            5 if self.dialect == Dialect::Opaque => {
                let (value, _) = recent(&mut self.random, &self.available.pointers);
                let (address, _) = self.available.pointers.last().unwrap();
                self.line(format!("store ptr {value}, ptr {address}"));
            }
            5 | 6 => _ = self.define(format!("load volatile {pointee}, {typed}")),
            _ => self.gep(pointer, pointee),
        }
    }

    fn phi(&mut self, predecessors: &[Block], at_end: &Table<Block, Available>) {
        let incoming = |&from: &Block| {
            let fits =
                |(_, pointee): &&(_, &str)| *pointee == "i8" || self.dialect == Dialect::Opaque;
            let (value, _) = at_end[from].pointers.iter().rfind(fits).unwrap();
            format!("[{value}, %b{}]", from.index())
        };
        let pairs: Vec<_> = predecessors.iter().map(incoming).collect();
        let result = self.define(format!("phi {} {}", self.pointer_to("i8"), pairs.join(", ")));
        self.available.pointers.push((result, "i8"));
    }

    fn arithmetic(&mut self) {
        let index = recent(&mut self.random, &self.available.indices);
        let (ty, _) = index.split_once(' ').unwrap();
        let flags = pick(&mut self.random, &["", "nsw", "nuw", "nuw nsw"]);
        let (code, ty) = match (self.random.u8(..3), ty) {
            (0, "i8") => (format!("sext {index} to i16"), "i16"),
            (0, "i16") => (format!("sext {index} to i32"), "i32"),
            (1, _) => (format!("shl {flags} {index}, 1"), ty),
            _ => (format!("mul {flags} {index}, 4"), ty),
        };
        let result = self.define(code);
        self.available.indices.push(format!("{ty} {result}"));
    }

    fn gep(&mut self, mut pointer: String, pointee: &str) {
        let (source, rest, reached) = pick(&mut self.random, &self.shapes);
        let from = self.pointer_to(pointee);
        let to = self.pointer_to(source);
        if from != to {
            pointer = self.define(format!("bitcast {from} {pointer} to {to}"));
        }
        let mut code = format!(
            "getelementptr {} {source}, {to} {pointer}",
            pick(&mut self.random, &self.flags)
        );
        for &index in ["?"].iter().chain(rest) {
            let index = match index {
                "?" if self.random.bool() => pick(&mut self.random, &self.constants).to_owned(),
                "?" => recent(&mut self.random, &self.available.indices),
                field => field.to_owned(),
            };
            write!(code, ", {index}").unwrap();
        }
        let result = self.define(code);
        if self.random.bool() {
            self.line(format!("call void (...) @use({} {result})", self.pointer_to(reached)));
        }
        self.available.pointers.push((result, reached));
    }

    fn pointer_to(&self, pointee: &str) -> String {
        if self.dialect == Dialect::Typed { format!("{pointee}*") } else { "ptr".to_owned() }
    }

    fn define(&mut self, code: String) -> String {
        let name = format!("%v{}", self.text.len());
        self.line(format!("{name} = {code}"));
        name
    }

    fn line(&mut self, line: String) {
        writeln!(self.text, "{line}").unwrap();
    }
}

fn pick<Item: Copy>(random: &mut Rng, items: &[Item]) -> Item {
    items[random.usize(..items.len())]
}

/// The first or the last item, more often than not.
fn recent<Item: Clone>(random: &mut Rng, items: &[Item]) -> Item {
    let choices = [0, items.len() - 1, random.usize(..items.len())];
    items[choices[random.usize(..3)]].clone()
}
