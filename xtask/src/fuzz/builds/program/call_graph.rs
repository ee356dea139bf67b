//! Static functions that call each other from many places, each with a pointer as its first
//! argument. They test a change of calling convention: values stay alive across the calls, and
//! control also leaves by `longjmp`, by exceptions and by tail calls.

use super::Program;
use crate::fuzz::builds::code::pick;
use crate::fuzz::builds::grammar::Need;

/// A function calls only those of lower layers, which bounds the time that a program runs.
const LAYERS: usize = 3;

/// How a function takes its arguments and gives its result. Its first parameters are
/// `cell *p, word a`.
#[derive(Clone, Copy)]
struct Prototype {
    need: Need,
    result_type: &'static str,
    other_parameters: &'static str,
    /// Defines `b`, unless that is a parameter.
    prologue: &'static str,
    /// Hands back the word `result`.
    epilogue: &'static str,
    /// An expression that calls `CALLEE` with `POINTER`, and is a word.
    call: &'static str,
}

const PLAIN: Prototype = Prototype {
    need: Need::Nothing,
    result_type: "word",
    other_parameters: "word b",
    prologue: "",
    epilogue: "return result;",
    call: "CALLEE(POINTER, $word, $value)",
};

const PROTOTYPES: &[Prototype] = &[
    PLAIN,
    PLAIN,
    PLAIN,
    Prototype {
        result_type: "void",
        epilogue: "p[2] ^= result;",
        call: "(CALLEE(POINTER, $word, $value), $cell)",
        ..PLAIN
    },
    Prototype {
        result_type: "cell *",
        epilogue: "p[1] += result; return p + (result & 1);",
        call: "*CALLEE(POINTER, $word, $value)",
        ..PLAIN
    },
    // Most targets return this in two registers.
    Prototype {
        result_type: "struct Pair@",
        epilogue: "struct Pair@ pair = {result, result * a}; return pair;",
        call: "({ struct Pair@ got = CALLEE(POINTER, $word, $value); got.low * 3 + got.high; })",
        ..PLAIN
    },
    // This is returned through a hidden pointer, which comes before `p`.
    Prototype {
        result_type: "struct Record@",
        epilogue: "struct Record@ record = {result, {a, b, c, d, e}, ~result}; return record;",
        call: "({ struct Record@ got = CALLEE(POINTER, $word, $value); got.first * got.middle[3] + got.last; })",
        ..PLAIN
    },
    // The last of these go on the stack.
    Prototype {
        other_parameters: "word b, word f, u8 g, word h, u64 j, word k, word l, word m",
        epilogue: "return (result + f) * 3 + (g ^ h) * (word)j + (k - l) * m;",
        call: "CALLEE(POINTER, $word, $value, $word, $word, $number, $word, $cell, $word, $value)",
        ..PLAIN
    },
    Prototype {
        need: Need::VariadicFunctions,
        other_parameters: "...",
        prologue: "__builtin_va_list rest; __builtin_va_start(rest, a); \
                   word b = __builtin_va_arg(rest, word); b ^= (word)__builtin_va_arg(rest, u64); \
                   __builtin_va_end(rest);",
        call: "CALLEE(POINTER, $word, (word)$value, (u64)$word)",
        ..PLAIN
    },
    Prototype {
        need: Need::FloatingPointCalls,
        result_type: "real",
        other_parameters: "word b, real scale",
        epilogue: "return (int)(result & 255) * scale;",
        call: "(word)(int)CALLEE(POINTER, $word, $value, $fraction)",
        ..PLAIN
    },
];

/// Statements around a `CALL`, and what each asks of the build.
const CALL_SITES: &[(Need, &str)] = &[
    (Need::Nothing, "$word $update CALL;"),
    (Need::Nothing, "$word $update CALL;"),
    (Need::Nothing, "if ($condition) $word $update CALL;"),
    (Need::Nothing, "for (u32 i = $word & 1; i < 2; i++) $word += CALL * (i + 1);"),
    (Need::Nothing, "q += (u32)$word; $word $update CALL; $word += q[$lane] ^ q[a & 3];"),
    (Need::FloatingPoint, "x = (int)($word & 63); $word $update CALL; $word += (int)(x * y);"),
    (Need::Cxx, "{ Guard@ guard{p + $index, $word}; $word $update CALL; }"),
    (Need::Exceptions, "{ Guard@ guard{p + $index, $word}; $word $update CALL; }"),
    (
        Need::Exceptions,
        "try { $word $update CALL; } catch ($error &error) { $word += error.code; }",
    ),
    (Need::Exceptions, "try { $word $update CALL; } catch (...) { $cell += a * b + c; throw; }"),
    // Between the two jumps only a volatile variable changes, so all others keep their values.
    (
        Need::LongJumps,
        "{ jump_buffer here; u64 *outer = landing@; volatile word caught = $small; landing@ = here; \
         if (!set_jump(here)) caught = CALL; landing@ = outer; $word += caught; }",
    ),
];

/// Statements that now and then leave several functions at once.
const ESCAPES: &[(Need, &str)] = &[
    (Need::Exceptions, "if (!($value & 4)) raise@($word >> 3);"),
    (Need::LongJumps, "if (landing@ && !($value & 6)) long_jump(landing@, 1);"),
];

/// No statement reaches further than 48 cells past `p`, so `p` may be up to 16 cells into the 64.
const POINTERS: &[&str] = &["p", "p", "p", "cells@ + ($word & 7)", "cells@ + $small"];

#[derive(Clone)]
struct Callee {
    /// The function's name, or that of a pointer to it.
    name: String,
    prototype: Prototype,
}

impl Prototype {
    fn is_plain(&self) -> bool {
        self.call == PLAIN.call
    }
}

impl Program<'_> {
    pub(super) fn call_graph(&mut self) {
        let meets = |prototype: &&Prototype| self.configuration.meets(prototype.need);
        let prototypes: Vec<_> = PROTOTYPES.iter().filter(meets).copied().collect();
        let mut callees = Vec::new();
        for layer in 0..LAYERS {
            let lower_layers = callees.clone();
            for index in 0..self.rng.usize(3..=4) {
                let name = format!("layer{layer}_{index}_@");
                let prototype = pick(self.rng, &prototypes);
                self.define_in_graph(&name, &prototype, &lower_layers);
                callees.push(self.callee(name, prototype));
            }
        }
        self.define_root(&callees);
    }

    /// Now and then a function is called through a pointer, and so must keep its convention.
    fn callee(&mut self, name: String, prototype: Prototype) -> Callee {
        if self.rng.u8(..8) > 0 {
            return Callee { name, prototype };
        }
        self.text += &format!("static __typeof__({name}) *volatile to_{name} = {name};\n");
        Callee { name: format!("to_{name}"), prototype }
    }

    fn define_in_graph(&mut self, name: &str, prototype: &Prototype, callees: &[Callee]) {
        let mut body = self.statements_without_return();
        if !callees.is_empty() {
            for _ in 0..self.rng.usize(2..=4) {
                let callee = &callees[self.rng.usize(..callees.len())];
                body += &self.call_site(callee);
            }
        }
        if self.rng.bool() {
            body += &self.statement_among(ESCAPES).unwrap_or_default();
        }
        body += &self.statements_without_return();
        let result = self.result().copy(self.rng);
        let tail_call = self.tail_call(prototype, callees, &body);
        let epilogue = tail_call.as_deref().unwrap_or(prototype.epilogue);

        let Prototype { result_type, other_parameters, prologue, .. } = prototype;
        let attributes = pick(self.rng, &["static NOINLINE", "static NOINLINE", "static"]);
        self.text += &format!(
            "{attributes} {result_type} {name}(cell *p, word a, {other_parameters}) {{\n  \
             {prologue}\n  word c = p[0], d = p[1] + a, e = p[2] ^ b;\n"
        );
        self.declare_other_variables(&body);
        self.text += &format!("{body}  word result = {result};\n  {epilogue}\n}}\n");
    }

    /// Calls each function twice, so that no argument is a constant and none has only one caller.
    fn define_root(&mut self, callees: &[Callee]) {
        let mut body = String::new();
        for callee in callees.iter().chain(callees) {
            let call_site = self.call_site(callee);
            // An exception must not keep the later calls from running.
            body += &if self.configuration.meets(Need::Exceptions) {
                format!("  try {{\n{call_site}  }} catch (...) {{ e += a; }}\n")
            } else {
                call_site
            };
        }
        self.text += "static NOINLINE word root@(cell *p, word a, word b) {\n";
        self.text += "  word c = p[0], d = p[1], e = p[2];\n";
        self.declare_other_variables(&body);
        self.text += &format!("{body}  return a * b + c * d + e;\n}}\n");
        self.calls.push("root@(cells@ + (sum & 7), sum, n)".to_owned());
    }

    fn call_site(&mut self, callee: &Callee) -> String {
        let pointer = pick(self.rng, POINTERS);
        let pointer = self.expand(pointer);
        let call = self.expand(callee.prototype.call);
        let call = call.replace("CALLEE", &callee.name).replace("POINTER", &pointer);
        let statement = self.statement_among(CALL_SITES).expect("some call sites need nothing");
        statement.replace("CALL", &format!("({call})"))
    }

    fn tail_call(&mut self, caller: &Prototype, callees: &[Callee], body: &str) -> Option<String> {
        let candidates: Vec<_> =
            callees.iter().filter(|callee| callee.prototype.is_plain()).collect();
        if !caller.is_plain() || candidates.is_empty() || self.rng.u8(..3) == 0 {
            return None;
        }
        let callee = &pick(self.rng, &candidates).name;
        let can_guarantee =
            self.configuration.meets(Need::GuaranteedTailCalls) && !body.contains("set_jump");
        let is_guaranteed = can_guarantee && self.rng.u8(..3) == 0;
        let attribute = if is_guaranteed { "__attribute__((musttail)) " } else { "" };
        Some(format!("{attribute}return {callee}(p, result, b);"))
    }

    /// The grammar's early return gives a word, which not every prototype does.
    fn statements_without_return(&mut self) -> String {
        loop {
            let statements = self.statements(1, 2).copy(self.rng);
            if !statements.contains(") return ") {
                return statements;
            }
        }
    }

    /// `None` if the build meets the need of no choice.
    fn statement_among(&mut self, choices: &[(Need, &'static str)]) -> Option<String> {
        let possible = choices.iter().filter(|(need, _)| self.configuration.meets(*need));
        let possible: Vec<_> = possible.map(|(_, template)| *template).collect();
        let template = self.rng.choice(possible)?;
        Some(format!("  {}\n", self.expand(template)))
    }

    fn expand(&mut self, template: &'static str) -> String {
        self.style.expand_template(template, self.rng).copy(self.rng)
    }
}
