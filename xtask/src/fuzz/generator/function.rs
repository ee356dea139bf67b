//! Writes a function from templates.
//!
//! A template is instructions separated by `;`, without their results' names. `$` is the last
//! result and `$$` the one before it. What stands in backticks is a [detail](Dice::detail):
//!
//! | | |
//! |---|---|
//! | `x` | An `i32` value that is live |
//! | `k` | An `i32` constant |
//! | `3..9` | A number in that range |
//! | `add\|sub` | One of these |
//! | `?nsw` | A promise about `%risky`, which some copies make and others leave out |

use super::dice::Dice;

/// `%p` has 256 bytes behind it.
pub(super) const PARAMETERS: &str = "i32 %a, i32 %b, i32 %risky, ptr %p";

const CONSTANTS: &[i32] = &[0, 1, 2, 3, 7, 100, 255, 65_536, -1, -77, i32::MAX, i32::MIN];

/// A template picks among this many of the latest values, so that few results go unused.
const RECENT_VALUES: usize = 4;

const WITHOUT_RESULT: &[&str] = &["store ", "call void ", "br ", "switch ", "ret ", "fence "];

/// What the caller of a function must know.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    /// Whether the function made a promise, and so may get only those values of `%risky` that keep
    /// it.
    pub(super) has_promised: bool,
    pub(super) may_throw: bool,
}

pub(super) struct Function {
    pub(super) dice: Dice,
    /// The `i32` values that the next instruction can use.
    pub(super) live: Vec<String>,
    pub(super) block: String,
    pub(super) text: String,
    pub(super) makes_promises: bool,
    has_promised: bool,
    names: usize,
    results: [String; 2],
}

impl Function {
    pub(super) fn new(dice: Dice) -> Function {
        Function {
            dice,
            live: vec!["%a".to_owned(), "%b".to_owned()],
            block: "%entry".to_owned(),
            text: String::new(),
            makes_promises: false,
            has_promised: false,
            names: 0,
            results: Default::default(),
        }
    }

    pub(super) fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    pub(super) fn begin(&mut self, block: &str) {
        self.text += &format!("{}:\n", &block[1..]);
        self.block = block.to_owned();
    }

    /// Returns the last result.
    pub(super) fn emit(&mut self, template: &str) -> String {
        for template in template.split(';').map(str::trim).filter(|template| !template.is_empty()) {
            let instruction = self.expand(template);
            if WITHOUT_RESULT.iter().any(|start| instruction.starts_with(start)) {
                self.text += &format!("  {instruction}\n");
            } else {
                let name = self.name();
                self.text += &format!("  {name} = {instruction}\n");
                self.results = [name, self.results[0].clone()];
            }
        }
        self.results[0].clone()
    }

    /// Emits a template whose last result is an `i32`.
    pub(super) fn compute(&mut self, template: &str) {
        let value = self.emit(template);
        self.live.push(value);
    }

    pub(super) fn observe(&mut self, value: &str) {
        self.emit(&format!("zext i32 {value} to i64; call void @observe(i64 $)"));
    }

    /// The last result, made wider or narrower.
    pub(super) fn resize(&mut self, from_bits: usize, to_bits: usize) -> String {
        let cast = match from_bits.cmp(&to_bits) {
            std::cmp::Ordering::Less => "zext",
            std::cmp::Ordering::Equal => "bitcast",
            std::cmp::Ordering::Greater => "trunc",
        };
        self.emit(&format!("{cast} i{from_bits} $ to i{to_bits}"))
    }

    /// Makes a call that gives an `i32`, and catches what it throws.
    pub(super) fn invoke(&mut self, call: &str) -> String {
        let from = self.block.clone();
        let pad = self.name();
        let join = self.name();
        let result = self.emit(&format!("invoke {call} to label {join} unwind label {pad}"));
        self.begin(&pad);
        self.emit(&format!(
            "landingpad {{ ptr, i32 }} catch ptr null; extractvalue {{ ptr, i32 }} $, 0;
             call ptr @__cxa_begin_catch(ptr $); call void @__cxa_end_catch(); br label {join}"
        ));
        self.begin(&join);
        self.emit(&format!("phi i32 [ {result}, {from} ], [ `k`, {pad} ]"))
    }

    pub(super) fn return_live_values(&mut self) {
        self.emit("mul i32 `x`, 31; xor i32 $, `x`; ret i32 $");
    }

    pub(super) fn traits(&self) -> Traits {
        Traits {
            has_promised: self.has_promised,
            may_throw: self.text.contains("call i32 @.callee3"),
        }
    }

    /// `header` is all that stands between `define` and the personality.
    pub(super) fn finish(self, header: &str) -> String {
        let has_pads = self.text.contains("landingpad");
        let personality = if has_pads { " personality ptr @__gxx_personality_v0" } else { "" };
        format!("define {header}{personality} {{\nentry:\n{}}}\n", self.text)
    }

    pub(super) fn expand(&mut self, template: &str) -> String {
        let template = template.replace("$$", &self.results[1]).replace('$', &self.results[0]);
        let parts = template.split('`').enumerate();
        parts
            .map(|(at, part)| if at % 2 == 0 { part.to_owned() } else { self.fill(part) })
            .collect()
    }

    fn fill(&mut self, hole: &str) -> String {
        if let Some(promise) = hole.strip_prefix('?') {
            self.has_promised |= self.makes_promises;
            return if self.makes_promises { promise } else { "" }.to_owned();
        }
        if let Some((Ok(start), Ok(end))) =
            hole.split_once("..").map(|(start, end)| (start.parse::<usize>(), end.parse::<usize>()))
        {
            return (start + self.dice.detail(end - start)).to_string();
        }
        match hole {
            "x" => {
                let back = self.dice.detail(self.live.len().min(RECENT_VALUES));
                self.live[self.live.len() - 1 - back].clone()
            }
            "k" => CONSTANTS[self.dice.detail(CONSTANTS.len())].to_string(),
            _ => {
                let options: Vec<_> = hole.split('|').collect();
                options[self.dice.detail(options.len())].to_owned()
            }
        }
    }
}
