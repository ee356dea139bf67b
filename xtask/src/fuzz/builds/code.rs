//! Random statements that can be written out many times, each time with a few other operands.

use fastrand::Rng;

use super::grammar::{ARITHMETIC, OPERANDS, Rule, STRUCTURE};

/// Blocks nest no deeper.
const MAX_DEPTH: usize = 2;

#[derive(Clone, Default)]
pub(super) struct Code {
    parts: Vec<Part>,
}

#[derive(Clone)]
enum Part {
    Fixed(&'static str),
    /// An operand that each copy draws anew from these.
    Varying(&'static [&'static str]),
}

impl Code {
    pub(super) fn append(&mut self, other: &Code) {
        self.parts.extend_from_slice(&other.parts);
    }

    /// One copy, as source text.
    pub(super) fn copy(&self, rng: &mut Rng) -> String {
        let words = self.parts.iter().map(|part| match part {
            Part::Fixed(text) => *text,
            Part::Varying(choices) => pick(rng, choices),
        });
        words.collect()
    }
}

/// How the code of one program is drawn.
pub(super) struct Style {
    /// The statements to draw from, beside plain arithmetic.
    pub(super) statements: Vec<&'static str>,
    /// The variables that statements use. The others only have to survive them.
    pub(super) words: &'static [&'static str],
    /// The chance that a statement is plain arithmetic.
    pub(super) arithmetic: f32,
    /// The rules in whose operands copies differ, each with the chance that one operand does.
    pub(super) varying: Vec<(&'static str, f32)>,
}

impl Style {
    pub(super) fn statements(&self, count: usize, rng: &mut Rng) -> Code {
        let mut code = Code::default();
        for _ in 0..count {
            code.parts.push(Part::Fixed("  "));
            self.statement(0, rng, &mut code);
            code.parts.push(Part::Fixed("\n"));
        }
        code
    }

    pub(super) fn expand_template(&self, template: &'static str, rng: &mut Rng) -> Code {
        let mut code = Code::default();
        self.expand(template, 0, rng, &mut code);
        code
    }

    fn statement(&self, depth: usize, rng: &mut Rng, code: &mut Code) {
        let is_plain = depth == MAX_DEPTH || rng.f32() < self.arithmetic;
        let template = pick(rng, if is_plain { ARITHMETIC } else { &self.statements });
        self.expand(template, depth, rng, code);
    }

    fn expand(&self, template: &'static str, depth: usize, rng: &mut Rng, code: &mut Code) {
        let mut pieces = template.split('$');
        code.parts.extend(pieces.next().map(Part::Fixed));
        for piece in pieces {
            let name_end = piece.find(|letter: char| !letter.is_ascii_lowercase() && letter != '_');
            let (name, text) = piece.split_at(name_end.unwrap_or(piece.len()));
            self.expand_rule(name, depth, rng, code);
            code.parts.push(Part::Fixed(text));
        }
    }

    fn expand_rule(&self, name: &str, depth: usize, rng: &mut Rng, code: &mut Code) {
        if name == "block" {
            for _ in 0..rng.usize(1..=2) {
                self.statement(depth + 1, rng, code);
            }
        } else if name == "word" {
            code.parts.push(Part::Fixed(pick(rng, self.words)));
        } else if let Some(choices) = find(STRUCTURE, name) {
            self.expand(pick(rng, choices), depth, rng, code);
        } else {
            let choices = find(OPERANDS, name).expect("the grammar defines the rules it uses");
            let varying = self.varying.iter().find(|(rule, _)| *rule == name);
            code.parts.push(if varying.is_some_and(|(_, chance)| rng.f32() < *chance) {
                Part::Varying(choices)
            } else {
                Part::Fixed(pick(rng, choices))
            });
        }
    }
}

fn find(rules: &[Rule], name: &str) -> Option<&'static [&'static str]> {
    rules.iter().find(|(rule, _)| *rule == name).map(|(_, choices)| *choices)
}

pub(super) fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
