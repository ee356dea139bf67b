//! A C or C++ program with repeated code. It includes no header, and its entry point returns a
//! checksum of every result and all memory.

mod call_graph;

use fastrand::Rng;

use super::Route;
use super::code::{Code, Style, pick};
use super::configuration::Configuration;
use super::grammar::{
    BARRIER, Need, OPERANDS, REGISTER_UPDATES, REGISTER_WRITE, RESULTS, TOPICS, WORDS,
};

/// Rules that nearly every statement uses. If most of their operands varied, nothing would repeat.
const COMMON_OPERANDS: [&str; 4] = ["index", "number", "shift", "small"];

/// Deep enough to cross the ends of several segments of a split stack.
const SPLIT_STACK_DEPTH: u32 = 600;

struct Program<'a> {
    configuration: &'a Configuration,
    rng: &'a mut Rng,
    style: Style,
    text: String,
    /// A call of each function so far.
    calls: Vec<String>,
}

/// What the functions of one family have in common.
struct Signature {
    attributes: &'static str,
    parameters: usize,
}

/// The entry point is `run` followed by `slot`, as are the names of all other symbols.
pub(super) fn generate(configuration: &Configuration, slot: u64, rng: &mut Rng) -> String {
    let style = draw_style(configuration, rng);
    let mut program = Program { configuration, rng, style, text: String::new(), calls: Vec::new() };
    program.prelude();
    if configuration.can_define_memcpy() && program.rng.u8(..3) == 0 {
        program.memcpy();
    } else if configuration.meets(Need::Cxx) && program.rng.bool() {
        program.template();
    } else {
        program.near_copies();
    }
    match program.rng.u8(..4) {
        0 => program.nested_regions(),
        1 => program.driver_routines(),
        _ => program.shared_regions(),
    }
    if configuration.route != Route::Compile {
        program.call_graph();
    }
    program.entry_point();
    program.text.replace('@', &slot.to_string())
}

fn draw_style(configuration: &Configuration, rng: &mut Rng) -> Style {
    let topics: Vec<_> = TOPICS.iter().filter(|topic| configuration.meets(topic.need)).collect();
    let mut statements = Vec::new();
    for _ in 0..rng.usize(1..=3) {
        statements.extend(pick(rng, &topics).statements);
    }
    for topic in topics {
        if configuration.is_aimed_at(topic.need) && rng.bool() {
            statements.extend(topic.statements);
        }
    }
    let mut varying = Vec::new();
    for (rule, _) in OPERANDS {
        let chances: &[f32] =
            if COMMON_OPERANDS.contains(rule) { &[0.0, 0.0, 0.1] } else { &[0.0, 0.5, 1.0] };
        varying.push((*rule, pick(rng, chances)));
    }
    let words = &WORDS[..pick(rng, &[1, 2, 2, 3, 5, 5])];
    Style { statements, words, arithmetic: pick(rng, &[0.3, 0.6, 0.8]), varying }
}

impl Program<'_> {
    fn prelude(&mut self) {
        let has_floats = self.configuration.meets(Need::FloatingPoint);
        let reals: &[&str] =
            if has_floats { &["double", "double", "float", "long double"] } else { &["int"] };
        let has_threads = self.configuration.machine.is_linux();
        let storages: &[&str] = if has_threads { &["", "", "", "__thread"] } else { &[""] };
        let passes_floats = self.configuration.meets(Need::FloatingPointCalls);
        let has_long_jumps = self.configuration.meets(Need::LongJumps);
        let macros = [
            ("WORD", pick(self.rng, &["u32", "unsigned long"])),
            ("CELL", pick(self.rng, &["word", "volatile word"])),
            ("REAL", pick(self.rng, reals)),
            ("LINKAGE", pick(self.rng, &["", "static"])),
            ("STORAGE", pick(self.rng, storages)),
            ("FLOATING_POINT_CALLS", if passes_floats { "1" } else { "0" }),
            ("LONG_JUMPS", if has_long_jumps { "1" } else { "0" }),
        ];
        for (name, value) in macros {
            self.text += &format!("#define {name} {value}\n");
        }
        self.text += include_str!("prelude.h");
    }

    /// Functions that differ only in operands.
    fn near_copies(&mut self) {
        let signature = self.signature();
        let body = self.statements(3, 7);
        let result = self.result();
        for _ in 0..self.rng.usize(2..=4) {
            self.function(&signature, &body, &result);
        }
    }

    /// The instances of a C++ template.
    fn template(&mut self) {
        let signature = Signature { attributes: "NOINLINE", parameters: self.rng.usize(1..=5) };
        let head = self.statements(1, 3).copy(self.rng);
        let tail = self.statements(2, 4).copy(self.rng);
        let body = format!("{head}  a += (T)b * N;\n{tail}");
        let result = self.result().copy(self.rng);
        self.text += "template <class T, u32 N>\n";
        self.define("generic@", &signature, &body, &result);
        for _ in 0..self.rng.usize(2..=4) {
            let class = pick(self.rng, &["u32", "u32", "unsigned long", "u8"]);
            let number = self.rng.u32(2..200);
            self.call(&format!("generic@<{class}, {number}>"), &signature);
        }
    }

    /// A `memcpy` made of helpers that each copy a fixed length. It is static, so that it serves
    /// the calls that the back end makes in this program, and not those of the C library.
    fn memcpy(&mut self) {
        let style =
            Style { statements: Vec::new(), words: &WORDS, arithmetic: 1.0, varying: Vec::new() };
        let bookkeeping = style.statements(self.rng.usize(4..9), self.rng).copy(self.rng);
        let mut lengths = vec![12, 8, 6, 4, 3, 2];
        lengths.remove(self.rng.usize(..lengths.len()));
        lengths.remove(self.rng.usize(..lengths.len()));
        self.text += "static word ledger@[64];\n";
        let mut steps = String::new();
        for length in lengths {
            self.text += &format!(
                "static NOINLINE void copy{length}(u8 *to, const u8 *from) {{\n  \
                 volatile word *p = ledger@;\n  word a = *from, b = 1, c = 2, d = 3, e = 4;\n\
                 {bookkeeping}  __builtin_memcpy(to, from, {length});\n}}\n"
            );
            steps += &format!(
                "  for (; n >= {length}; n -= {length}, to += {length}, from += {length}) \
                 copy{length}(to, from);\n"
            );
        }
        self.text += &format!(
            "static NOINLINE __attribute__((used))\n\
             void *memcpy(void *target, const void *source, __SIZE_TYPE__ n) {{\n  \
             u8 *to = target;\n  const u8 *from = source;\n\
             {steps}  if (n) *to = *from;\n  return target;\n}}\n"
        );
        self.calls.push("*(u8 *)memcpy(bytes@, cells@, sum & 63)".to_owned());
    }

    /// Different functions that have a region or two in common.
    fn shared_regions(&mut self) {
        let regions = [self.statements(2, 5), self.statements(2, 4)];
        let signature = self.signature();
        for _ in 0..self.rng.usize(3..=5) {
            let mut body = self.statements(0, 1);
            body.append(&regions[0]);
            body.append(&self.statements(0, 1));
            if self.rng.u8(..3) == 0 {
                body.append(&regions[1]);
            }
            let result = self.result();
            self.function(&signature, &body, &result);
        }
    }

    fn nested_regions(&mut self) {
        let core = self.statements(2, 3);
        let endings = [self.statements(2, 3), self.statements(1, 2)];
        let count = self.rng.usize(5..=7);
        self.variations(&core, &endings, count);
    }

    /// Nested regions so short that the choice of a calling convention matters.
    fn driver_routines(&mut self) {
        let core = self.statements_from(&[REGISTER_WRITE], 3, 5);
        let endings = [(); 2].map(|()| self.statements_from(REGISTER_UPDATES, 1, 2));
        let count = self.rng.usize(8..=12);
        self.variations(&core, &endings, count);
    }

    /// Functions that share a core, which most of them continue with the first ending and a few
    /// with the second. What is outlined from the former then still repeats in the latter.
    fn variations(&mut self, core: &Code, endings: &[Code; 2], count: usize) {
        let signature = Signature { attributes: "NOINLINE", parameters: self.rng.usize(3..=5) };
        let barrier = self.style.expand_template(BARRIER, self.rng);
        let minority = self.rng.usize(2..=3);
        for index in 0..count {
            let mut body = barrier.clone();
            body.append(core);
            body.append(&endings[usize::from(index < minority)]);
            body.append(&barrier);
            let result = self.result();
            self.function(&signature, &body, &result);
        }
    }

    /// Calls every function at each level of a recursion.
    fn entry_point(&mut self) {
        let depth = if self.configuration.splits_stacks() { SPLIT_STACK_DEPTH } else { 12 };
        let calls: String = self.calls.iter().map(|call| format!("  CALL(({call}))\n")).collect();
        self.text += &format!(
            "static NOINLINE word descend@(word sum, word n) {{\n\
             {calls}  sum ^= sum >> 11;\n  \
             return n ? (descend@(sum, n - 1) ^ sum) * 3 + n : sum;\n}}\n\
             static NOINLINE word digest@(word sum, const volatile u8 *byte, u32 count) {{\n  \
             while (count--) sum = sum * 33 + *byte++;\n  return sum;\n}}\n\
             C_LINKAGE u64 run@(void) {{\n  \
             for (volatile u32 i = 0; i < 64; i++) cells@[i] = i * 0x9e3779b9u;\n  \
             word sum = digest@(descend@(1, {depth}), (u8 *)cells@, sizeof cells@);\n  \
             sum = digest@(sum, bytes@, sizeof bytes@) + flags@.mode + flags@.count;\n  \
             return sum + gold@ + iron@ * 3 + salt@ * 5 + wool@ * 7 + LEVEL;\n}}\n"
        )
        .replace("LEVEL", if self.text.contains("level@ =") { "(int)level@" } else { "0" });
    }

    fn signature(&mut self) -> Signature {
        let attributes = [
            "NOINLINE",
            "NOINLINE",
            "NOINLINE",
            "static NOINLINE",
            "static NOINLINE",
            "NOINLINE __attribute__((cold))",
            "NOINLINE __attribute__((weak))",
            "NOINLINE __attribute__((visibility(\"hidden\")))",
        ];
        Signature { attributes: pick(self.rng, &attributes), parameters: self.rng.usize(1..=5) }
    }

    fn statements(&mut self, least: usize, most: usize) -> Code {
        self.style.statements(self.rng.usize(least..=most), self.rng)
    }

    fn statements_from(&mut self, templates: &[&'static str], least: usize, most: usize) -> Code {
        let mut code = Code::default();
        for _ in 0..self.rng.usize(least..=most) {
            code.append(&self.style.expand_template(pick(self.rng, templates), self.rng));
        }
        code
    }

    fn result(&mut self) -> Code {
        self.style.expand_template(pick(self.rng, RESULTS), self.rng)
    }

    fn function(&mut self, signature: &Signature, body: &Code, result: &Code) {
        let name = format!("f{}_@", self.calls.len());
        let body = body.copy(self.rng);
        let result = result.copy(self.rng);
        self.define(&name, signature, &body, &result);
        self.call(&name, signature);
    }

    fn define(&mut self, name: &str, signature: &Signature, body: &str, result: &str) {
        let (parameters, locals) = WORDS.split_at(signature.parameters);
        let parameters = parameters.join(", word ");
        let attributes = signature.attributes;
        self.text += &format!("{attributes} word {name}(cell *p, word {parameters}) {{\n");
        for (index, local) in locals.iter().enumerate() {
            self.text += &format!("  word {local} = p[{index}];\n");
        }
        self.declare_other_variables(body);
        self.text += &format!("{body}  return {result};\n}}\n");
    }

    /// Declares the variables that `body` uses besides the words, which must be in scope.
    fn declare_other_variables(&mut self, body: &str) {
        let declarations = [
            (["v", "w"], "  u64 v = (u64)a << 32 | b, w = (u64)c << 32 | a;\n"),
            (["x", "y"], "  real x = (int)(a & 15), y = 2;\n"),
            (["q", "r"], "  lanes q = {(u32)a, (u32)b, 3, 4}, r = {5, (u32)c, 7, (u32)a};\n"),
        ];
        for (names, declaration) in declarations {
            let mut words = body.split(|letter: char| !letter.is_alphanumeric());
            if words.any(|word| names.contains(&word)) {
                self.text += declaration;
            }
        }
    }

    fn call(&mut self, callee: &str, signature: &Signature) {
        let arguments = ["sum", "n", "sum >> 7", "~sum", "n + 42"];
        let arguments = arguments[..signature.parameters].join(", ");
        self.calls.push(format!("{callee}(cells@, {arguments})"));
    }
}
