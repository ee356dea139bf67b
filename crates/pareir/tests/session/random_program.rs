//! Small random modules on which the passes have much to do, and edits to them.

use fastrand::Rng;

const LAYOUTS: &[&str] = &["i32, i32", "i64, i32", "i8, [3 x i32]"];
const LINKAGES: &[&str] = &["", "", "internal ", "linkonce_odr "];
const ATTRIBUTES: &[&str] =
    &["", "", "", "", "nounwind uwtable", "nounwind uwtable", "memory(read)", "noinline optnone"];
const SECTIONS: &[&str] = &["", "", "", "", "", r#"section "cold""#];
const GLOBAL_KINDS: &[&str] = &[
    "private unnamed_addr constant",
    "private unnamed_addr constant",
    "internal global",
    "global",
];
const GLOBAL_VALUES: &[&str] = &["i32 1, align 4", "i32 1, align 8", "i32 2, align 4", "i64 1"];
const GLOBALS: usize = 4;
const SIGNATURE: &str = "(ptr %p, i64 %i, i64 %j, i1 %c)";

pub(crate) struct Program {
    layout: &'static str,
    first_line: usize,
    /// The number of the first metadata node, and of the first global.
    first_number: usize,
    globals: [(&'static str, &'static str); GLOBALS],
    functions: Vec<Function>,
}

#[derive(Clone)]
struct Function {
    /// What callers know it by, whatever its name and its place.
    number: usize,
    suffix: u8,
    is_removed: bool,
    linkage: &'static str,
    attributes: &'static str,
    section: &'static str,
    /// All that sets some copies of a function apart.
    constant: u8,
    ends_in_stores: bool,
    /// Each block's code comes from its seed. With none, this is a declaration.
    blocks: Vec<u64>,
}

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

/// Takes so many bytes that a few copies are worth outlining.
fn wide_stores(first: u64) -> String {
    let store = |offset: u64| format!("store volatile i64 {}, ptr %p\n", (1 << 40) + offset);
    [first, 2, 3, 4, 5, 6].map(store).concat()
}

impl Function {
    fn random(rng: &mut Rng, number: usize) -> Self {
        Self {
            number,
            suffix: 0,
            is_removed: false,
            linkage: pick(rng, LINKAGES),
            attributes: pick(rng, ATTRIBUTES),
            section: pick(rng, SECTIONS),
            constant: 0,
            ends_in_stores: number.is_multiple_of(2),
            blocks: (0..rng.usize(1..3)).map(|_| rng.u64(..)).collect(),
        }
    }

    fn name(&self) -> String {
        format!("@f{}.{}", self.number, self.suffix)
    }

    fn text(&self, program: &Program) -> String {
        let Self { number, linkage, attributes, section, constant, blocks, .. } = self;
        let name = self.name();
        let scope = program.scope(*number);
        if blocks.is_empty() {
            return format!("declare void {name}{SIGNATURE} {attributes}\n");
        }
        let mut text = format!(
            "define {linkage}void {name}{SIGNATURE} {attributes} {section} !dbg !{scope} {{
             %slot = alloca %s\n store volatile i8 {constant}, ptr %p\n br label %b0\n"
        );
        for (block, &seed) in blocks.iter().enumerate() {
            let rng = &mut Rng::with_seed(seed);
            text += &format!("b{block}:\n");
            for statement in 0..rng.usize(..4) {
                let location = format!(", !dbg !{}\n", scope + rng.usize(1..=3));
                for line in program.statement(rng, &format!("v{block}.{statement}")).lines() {
                    text += line;
                    text += if line.ends_with(':') { "\n" } else { &location };
                }
            }
            let next = block + 1;
            let other = rng.usize(..=blocks.len());
            text += &format!("br i1 %c, label %b{next}, label %b{other}\n");
        }
        let stores = if self.ends_in_stores { wide_stores(0) } else { String::new() };
        text + &format!("b{}:\n {stores} ret void\n}}\n", blocks.len())
    }
}

impl Program {
    pub(crate) fn random(rng: &mut Rng, functions: usize) -> Self {
        let mut program = Self {
            layout: LAYOUTS[0],
            first_line: 1,
            first_number: 0,
            globals: [(GLOBAL_KINDS[0], GLOBAL_VALUES[0]); GLOBALS],
            functions: (0..functions).map(|number| Function::random(rng, number)).collect(),
        };
        (0..functions / 3).for_each(|copy| program.copy_another(rng, copy));
        program
    }

    /// Gives a function so much code that it is a job of its own.
    pub(crate) fn enlarge(&mut self, rng: &mut Rng) {
        self.functions[0].blocks = (0..600).map(|_| rng.u64(..)).collect();
    }

    /// An edit that takes a new version of the whole module.
    pub(crate) fn edit(&mut self, rng: &mut Rng) {
        let [first, second] = [(); 2].map(|()| rng.usize(..self.functions.len()));
        let function = &mut self.functions[first];
        match rng.usize(..14) {
            0 => self.layout = pick(rng, LAYOUTS),
            1 => self.first_line = rng.usize(1..1000),
            2 => self.first_number = rng.usize(..1000),
            3 => self.globals[rng.usize(..GLOBALS)].0 = pick(rng, GLOBAL_KINDS),
            4 => self.globals[rng.usize(..GLOBALS)].1 = pick(rng, GLOBAL_VALUES),
            5 => function.suffix = function.suffix.wrapping_add(1),
            6 => function.blocks.clear(),
            7 => function.is_removed = true,
            8 => match self.functions.iter_mut().find(|function| function.is_removed) {
                Some(absent) => *absent = Function::random(rng, absent.number),
                None => self.functions[0].is_removed = true,
            },
            9 => rng.shuffle(&mut self.functions),
            10 => self.swap_names(first, second),
            _ => _ = self.edit_function(rng),
        }
    }

    /// Changes or defines one function, and returns its text.
    pub(crate) fn edit_function(&mut self, rng: &mut Rng) -> String {
        let present = Vec::from_iter(
            (0..self.functions.len()).filter(|&index| !self.functions[index].is_removed),
        );
        let edited = rng.choice(present).unwrap();
        let function = &mut self.functions[edited];
        match rng.usize(..10) {
            _ if function.blocks.is_empty() => function.blocks.push(rng.u64(..)),
            0 => function.linkage = pick(rng, LINKAGES),
            1 | 2 => function.attributes = pick(rng, ATTRIBUTES),
            3 => function.section = pick(rng, SECTIONS),
            4 => function.constant = rng.u8(..3),
            5 => function.blocks.insert(0, rng.u64(..)),
            6 | 7 => self.copy_another(rng, edited),
            _ => *rng.choice(&mut function.blocks).unwrap() = rng.u64(..),
        }
        self.functions[edited].text(self)
    }

    fn copy_another(&mut self, rng: &mut Rng, copy: usize) {
        let model = self.functions[rng.usize(..self.functions.len())].clone();
        let Function { number, suffix, linkage, .. } = self.functions[copy];
        if (1..100).contains(&model.blocks.len()) && !model.is_removed {
            self.functions[copy] =
                Function { number, suffix, linkage, constant: rng.u8(..2), ..model };
        }
    }

    fn swap_names(&mut self, first: usize, second: usize) {
        let names = [second, first]
            .map(|index| (self.functions[index].number, self.functions[index].suffix));
        for (index, name) in [first, second].into_iter().zip(names) {
            (self.functions[index].number, self.functions[index].suffix) = name;
        }
    }

    /// Lines whose values and blocks have names that begin with `v`.
    fn statement(&self, rng: &mut Rng, v: &str) -> String {
        let flag = pick(rng, &["", "inbounds"]);
        let index = pick(rng, &["%i", "%j", "2"]);
        let field = rng.usize(..2);
        let address = format!("%{v} = getelementptr {flag} %s, ptr %p, i64 {index}, i32 {field}");
        let callee = rng.usize(..self.functions.len());
        let global = self.first_number + rng.usize(..GLOBALS);
        let callee = self
            .functions
            .iter()
            .find(|function| function.number == callee && !function.is_removed);
        let callee = callee.map_or("@external".into(), Function::name);
        match rng.usize(..12) {
            0..3 => format!("{address}\n call void {callee}(ptr %{v}, i64 0, i64 %i, i1 %c)"),
            3 => format!("{address}\n store ptr {callee}, ptr %{v}"),
            4 | 5 => format!("{address}\n store ptr @.str.{global}, ptr %{v}"),
            6 => wide_stores(field as u64),
            7..10 => format!(
                "%{v} = getelementptr %s, ptr %slot, i64 0, i32 {field}
                 %{v}.old = load i8, ptr %{v}
                 store i8 {field}, ptr %{v}
                 store i8 %{v}.old, ptr %p"
            ),
            10 => format!(
                "br label %{v}.before
                 {v}.before:
                 br label %{v}.loop
                 {v}.loop:
                 %{v}.k = phi i64 [ 0, %{v}.before ], [ %{v}.next, %{v}.loop ]
                 %{v} = getelementptr inbounds i32, ptr %p, i64 %{v}.k
                 store i32 0, ptr %{v}
                 %{v}.next = add nuw nsw i64 %{v}.k, 1
                 %{v}.more = icmp ult i64 %{v}.next, 100
                 br i1 %{v}.more, label %{v}.loop, label %{v}.after
                 {v}.after:"
            ),
            _ => format!("{address}\n store i8 0, ptr %{v}"),
        }
    }

    /// The node of a function's subprogram. Its three locations follow.
    fn scope(&self, function: usize) -> usize {
        self.first_number + 3 + 4 * function
    }

    pub(crate) fn text(&self) -> String {
        let [unit, file, version] = std::array::from_fn(|index| self.first_number + index);
        let mut text = format!(
            r#"target triple = "x86_64-unknown-linux-gnu"
            %s = type {{ {} }}
            declare void @external{SIGNATURE}
            !llvm.dbg.cu = !{{!{unit}}}
            !llvm.module.flags = !{{!{version}}}
            !{unit} = distinct !DICompileUnit(language: DW_LANG_C11, file: !{file})
            !{file} = !DIFile(filename: "random.c", directory: "/")
            !{version} = !{{i32 2, !"Debug Info Version", i32 3}}
            "#,
            self.layout
        );
        for (number, (kind, value)) in (self.first_number..).zip(self.globals) {
            text += &format!("@.str.{number} = {kind} {value}\n");
        }
        let functions = || self.functions.iter().filter(|function| !function.is_removed);
        for function in functions() {
            let scope = self.scope(function.number);
            let line = self.first_line + function.number;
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
        text + &String::from_iter(functions().map(|function| function.text(self)))
    }
}
