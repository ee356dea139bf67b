//! Random functions that have much in common: each is a few motifs from one small stock.

use std::fmt::Write;

use fastrand::Rng;

const FUNCTIONS: usize = 5;
const MOTIFS: usize = 4;

pub(super) fn random_module(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let motifs: Vec<u64> = (0..MOTIFS).map(|_| rng.u64(..)).collect();
    let mut text = String::from("target triple = \"x86_64-unknown-linux-gnu\"\n");
    for number in 0..FUNCTIONS {
        let mut writer = Writer {
            code: String::new(),
            values: vec!["%a".into(), "%b".into(), "%c".into()],
            block: "entry".into(),
            names: 0,
            motif: Rng::with_seed(0),
            noise: rng.fork(),
        };
        for _ in 0..rng.usize(2..5) {
            writer.motif = Rng::with_seed(motifs[rng.usize(..MOTIFS)]);
            for _ in 0..writer.motif.usize(1..5) {
                writer.statement();
            }
        }
        let result = writer.value();
        writeln!(text, "define i32 @f{number}(i32 %a, i32 %b, i32 %c, ptr %p) {{").unwrap();
        writeln!(text, "entry:\n{}ret i32 {result}\n}}", writer.code).unwrap();
    }
    text
}

struct Writer {
    code: String,
    /// The values that the next instruction may use.
    values: Vec<String>,
    block: String,
    names: usize,
    /// Makes the same choices wherever the motif occurs.
    motif: Rng,
    /// Now and then overrules `motif`, so that copies differ in an operation, operand or constant.
    noise: Rng,
}

impl Writer {
    fn choose(&mut self, count: usize) -> usize {
        let usual = self.motif.usize(..count);
        if self.noise.u8(..16) == 0 { self.noise.usize(..count) } else { usual }
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn value(&mut self) -> String {
        let age = self.choose(3);
        self.values[self.values.len() - 1 - age].clone()
    }

    fn line(&mut self, line: &str) {
        writeln!(self.code, "{line}").unwrap();
    }

    fn define(&mut self, operation: &str) -> String {
        let result = format!("%{}", self.name());
        self.line(&format!("{result} = {operation}"));
        result
    }

    fn start_block(&mut self, label: &str) {
        self.line(&format!("{label}:"));
        self.block = label.into();
    }

    fn statement(&mut self) {
        let result = match self.motif.u8(..8) {
            0 => self.branch(),
            1 => self.counting_loop(),
            2 => {
                let value = self.value();
                self.line(&format!("store i32 {value}, ptr %p, align 4"));
                return;
            }
            _ => self.arithmetic(),
        };
        self.values.push(result);
    }

    fn arithmetic(&mut self) -> String {
        let operation = ["add", "xor", "udiv"][self.choose(3)];
        let left = self.value();
        let choices = [self.value(), ["3", "5"][self.choose(2)].into()];
        let right = &choices[self.choose(2)];
        self.define(&format!("{operation} i32 {left}, {right}"))
    }

    fn branch(&mut self) -> String {
        let before = self.block.clone();
        let then = self.name();
        let join = self.name();
        let tested = self.value();
        let condition = self.define(&format!("icmp eq i32 {tested}, 0"));
        self.line(&format!("br i1 {condition}, label %{then}, label %{join}"));
        self.start_block(&then);
        let changed = self.arithmetic();
        self.line(&format!("br label %{join}"));
        self.start_block(&join);
        self.define(&format!("phi i32 [ {tested}, %{before} ], [ {changed}, %{then} ]"))
    }

    fn counting_loop(&mut self) -> String {
        let before = self.block.clone();
        let header = self.name();
        let exit = self.name();
        let next = format!("%{}", self.name());
        let first = self.value();
        let limit = self.value();
        self.line(&format!("br label %{header}"));
        self.start_block(&header);
        let counter =
            self.define(&format!("phi i32 [ {first}, %{before} ], [ {next}, %{header} ]"));
        self.line(&format!("{next} = add i32 {counter}, 1"));
        let goes_on = self.define(&format!("icmp ult i32 {next}, {limit}"));
        self.line(&format!("br i1 {goes_on}, label %{header}, label %{exit}"));
        self.start_block(&exit);
        next
    }
}
