//! Finds the code that must stay as it is, or the back end might call a routine of the runtime
//! library that the program did not need. Freestanding programs have no such library, and the
//! routine may be the very function that is being compiled.
//!
//! ```llvm
//! %amount = and i64 %n, 31        ; On a 32-bit processor the shift is three instructions,
//! %shifted = shl i64 %x, %amount  ; but a call of __ashldi3 if the back end cannot see the mask.
//! ```

mod canary;

use pareir_ir::{
    Access, AttrKind, AttrSet, BinaryOp, Body, CallData, CastOp, Context, Inst, Intrinsic, Op,
    Subtarget, Table, Type, Value,
};

/// Even code for size copies this many words in line.
const MOST_INLINE_WORDS: u128 = 4;

/// A shift's amount or a pointer is traced back through at most this many instructions.
const LONGEST_UNKNOWN_CHAIN: usize = 4;

/// Functions of the C library that the back end expands if it can see their arguments and users.
const EXPANDED_FUNCTIONS: &[&[u8]] = &[b"memcmp", b"bcmp", b"mempcpy"];

/// The back end joins `sin` and `cos` into `sincos`, and expands some constant powers.
const COMBINED_MATH: &[&[u8]] = &[b"sin", b"cos", b"pow", b"powi"];

/// Functions that the back end knows by name, with or without the suffix `f` or `l`, and may have an
/// instruction for.
const RECOGNIZED_FUNCTIONS: &[&[&str]] = &[
    &["copysign", "fabs", "fmin", "fmax", "sqrt", "floor", "ceil", "rint", "nearbyint"],
    &["round", "roundeven", "trunc", "ldexp", "log2", "exp2", "exp10", "sin", "cos", "tan"],
    &["memchr", "memcmp", "bcmp", "mempcpy", "strcmp", "strcpy", "stpcpy", "strlen", "strnlen"],
];

/// An instruction is *fragile* if the routines that a function calls can depend on its constants,
/// its neighbours or the size attributes of its function.
pub struct FragileCode {
    /// The table is empty if no instruction is fragile, as in most functions.
    is_fragile: Table<Inst, bool>,
}

impl FragileCode {
    pub fn new(cx: &Context, body: &Body) -> Self {
        let attributes = body.signature(cx).function;
        let lowering = Lowering {
            cx,
            body,
            subtarget: body.target.subtarget(cx, attributes),
            is_minsize: attributes.has(cx, AttrKind::MinSize),
        };
        let mut pending: Vec<Inst> =
            body.all_insts().filter(|&inst| lowering.may_call_library(inst)).collect();
        let near_locals = canary::code_that_could_add_one(cx, body);
        if pending.is_empty() && near_locals.is_empty() {
            return Self { is_fragile: Table::default() };
        }

        let mut is_fragile = Table::filled(body.inst_count(), false);
        while let Some(inst) = pending.pop() {
            if !std::mem::replace(&mut is_fragile[inst], true) {
                pending.extend(lowering.visible_operands(inst));
            }
        }
        // `memcmp` is expanded if its result is only compared with zero.
        for inst in body.all_insts().filter(|&inst| matches!(body.inst(inst).op, Op::ICmp(_))) {
            let compared = body.operands(inst)[0].as_inst();
            is_fragile[inst] |= compared.is_some_and(|call| lowering.is_expanded_call(call));
        }
        for inst in near_locals {
            is_fragile[inst] = true;
        }
        Self { is_fragile }
    }

    #[inline]
    pub fn contains(&self, inst: Inst) -> bool {
        self.is_fragile.get(inst).is_some_and(|&is_fragile| is_fragile)
    }
}

struct Lowering<'a> {
    cx: &'a Context,
    body: &'a Body,
    subtarget: Subtarget,
    is_minsize: bool,
}

impl Lowering<'_> {
    fn may_call_library(&self, inst: Inst) -> bool {
        use BinaryOp::{AShr, LShr, Mul, SDiv, SRem, Shl, UDiv, URem};
        let subtarget = self.subtarget;
        match self.body.inst(inst).op {
            Op::Binary(Shl | LShr | AShr) => self.is_wide_shift(inst, 1),
            Op::Binary(Mul) => self.width(inst, 0) > subtarget.widest_multiply,
            Op::Binary(UDiv | SDiv | URem | SRem) => self.width(inst, 0) > subtarget.widest_divide,
            Op::Load(access) => self.is_emulated_access(access, self.body.inst(inst).ty),
            Op::Store(access) => {
                subtarget.has_unaligned_routines
                    && self.is_emulated_access(
                        access,
                        self.body.type_of(self.cx, self.body.operands(inst)[0]),
                    )
            }
            Op::Call(_) | Op::Invoke(_) => self.is_fragile_call(inst),
            _ => false,
        }
    }

    /// Whether a load or store of `ty` is misaligned, on a processor that has routines for that.
    fn is_emulated_access(&self, access: Access, ty: Type) -> bool {
        const WORD_BYTES: u64 = 4;
        let is_misaligned = access.align.is_some_and(|align| align.bytes() < WORD_BYTES);
        let has_a_word = || {
            let layout = self.body.target.layout_of(self.cx, ty);
            layout.is_none_or(|layout| layout.store_size() >= WORD_BYTES)
        };
        self.subtarget.has_unaligned_routines && is_misaligned && has_a_word()
    }

    fn is_fragile_call(&self, call: Inst) -> bool {
        let Some(name) = self.callee_name(call) else { return false };
        let Some(name) = name.strip_prefix(b"llvm.") else {
            return self.is_expanded_call(call) || has_math_name(name, COMBINED_MATH);
        };
        if is_memory_intrinsic(self.body.intrinsic(self.cx, call)) {
            return self.is_fragile_copy(call);
        }
        match name.split(|&byte| byte == b'.').next().unwrap_or_default() {
            b"fshl" | b"fshr" => self.is_wide_shift(call, 3),
            b"umul" | b"smul" => 2 * self.width(call, 1) > self.subtarget.widest_multiply,
            word => COMBINED_MATH.contains(&word),
        }
    }

    /// Whether a copy or a fill is done in line depends on its length, on what the back end finds
    /// out about its alignment, and on whether the function is `minsize`, as shared code is.
    fn is_fragile_copy(&self, call: Inst) -> bool {
        let has_fixed_length = fixed_length(self.cx, self.body, call).is_some();
        if self.subtarget.has_unaligned_access {
            return has_fixed_length
                && !self.is_minsize
                && !is_short_copy(self.cx, self.body, call);
        }
        // On Arm the alignment also picks the routine: `__aeabi_memcpy4` or `__aeabi_memcpy`.
        let arguments = self.body.arguments(self.cx, call);
        (has_fixed_length && !self.is_minsize)
            || arguments.iter().any(|&argument| self.is_in_known_object(argument))
    }

    /// Whether `pointer` may lie in a global or local variable, whose alignment the back end sees.
    fn is_in_known_object(&self, mut pointer: Value) -> bool {
        if self.cx.address_space(self.body.type_of(self.cx, pointer)).is_none() {
            return false;
        }
        for _ in 0..LONGEST_UNKNOWN_CHAIN {
            let Value::Inst(inst) = pointer else { return pointer.as_const().is_some() };
            match self.body.inst(inst).op {
                Op::Gep(_) | Op::Cast(CastOp::BitCast) => pointer = self.body.operands(inst)[0],
                op => return matches!(op, Op::Alloca(_)),
            }
        }
        true
    }

    fn is_expanded_call(&self, call: Inst) -> bool {
        let is_expanded = |name: &[u8]| {
            EXPANDED_FUNCTIONS.contains(&name)
                || (name.starts_with(b"__") && name.ends_with(b"_chk") && !is_printf(name))
        };
        let last_argument = self.body.arguments(self.cx, call).last();
        last_argument.is_some_and(|size| size.as_const().is_some())
            && self.callee_name(call).is_some_and(is_expanded)
    }

    fn is_wide_shift(&self, inst: Inst, amount_index: usize) -> bool {
        let Some(&amount) = self.body.operands(inst).get(amount_index) else { return false };
        // Under `minsize`, a shift by an unknown amount is a library call already, as in shared code.
        let is_at_its_worst = || self.is_minsize && self.has_no_known_bits(amount);
        amount.as_const().is_none()
            && self.width(inst, amount_index) > self.subtarget.widest_shift
            && !is_at_its_worst()
    }

    /// Whether the back end can know nothing about the low byte of `value`.
    fn has_no_known_bits(&self, mut value: Value) -> bool {
        let cx = self.cx;
        let body = self.body;
        for _ in 0..LONGEST_UNKNOWN_CHAIN {
            if cx.int_bits(body.type_of(cx, value)) < Some(8) {
                return false;
            }
            let inst = match value {
                Value::Inst(inst) => inst,
                Value::Param(index) => {
                    return !body.signature(cx).params[index as usize].has(cx, AttrKind::Range);
                }
                _ => return false,
            };
            value = match (body.inst(inst).op, body.operands(inst)) {
                (Op::Load(_), _) => return body.inst(inst).attachment(cx, "range").is_none(),
                (Op::Cast(CastOp::ZExt | CastOp::Trunc), &[source]) => source,
                (Op::Binary(BinaryOp::Add), &[source, Value::Const(_)]) => source,
                (Op::Binary(BinaryOp::Sub), &[Value::Const(_), source]) => source,
                _ => return false,
            };
        }
        false
    }

    /// The bits of an operand, or of each of its lanes.
    fn width(&self, inst: Inst, index: usize) -> u32 {
        let Some(&operand) = self.body.operands(inst).get(index) else { return 0 };
        let ty = self.cx.scalar_type(self.body.type_of(self.cx, operand));
        self.cx.int_bits(ty).unwrap_or(0)
    }

    fn callee_name(&self, call: Inst) -> Option<&[u8]> {
        Some(&self.cx[self.body.callee(self.cx, call)?.name?])
    }

    /// The operands of `inst` whose bits the back end can work out in part.
    fn visible_operands(&self, inst: Inst) -> impl Iterator<Item = Inst> {
        let is_transparent = |&operand: &Inst| {
            let data = self.body.inst(operand);
            self.cx.int_bits(data.ty).is_some()
                && matches!(data.op, Op::Binary(_) | Op::Cast(_) | Op::Select | Op::Phi)
        };
        let operands = self.body.operands(inst).iter().filter_map(|operand| operand.as_inst());
        operands.filter(is_transparent)
    }
}

fn is_printf(name: &[u8]) -> bool {
    name.ends_with(b"printf_chk")
}

fn has_math_name(name: &[u8], stems: &[impl AsRef<[u8]>]) -> bool {
    let is_spelling = |stem: &[u8]| matches!(name.strip_prefix(stem), Some(b"" | b"f" | b"l"));
    stems.iter().any(|stem| is_spelling(stem.as_ref()))
}

/// Whether the back end may turn a direct call of `name` into instructions.
pub(crate) fn is_known_to_back_end(name: &[u8]) -> bool {
    RECOGNIZED_FUNCTIONS.iter().any(|stems| has_math_name(name, stems))
}

pub fn is_memory_intrinsic(intrinsic: Option<Intrinsic>) -> bool {
    matches!(intrinsic, Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset))
}

/// The length of a `memcpy`, `memmove` or `memset`, if it is a number.
pub(crate) fn fixed_length(cx: &Context, body: &Body, call: Inst) -> Option<u128> {
    cx.unsigned_value(body.arguments(cx, call).get(2)?.as_const()?)
}

/// Whether a `memcpy`, `memmove` or `memset` is done in line wherever it stands, on a processor
/// with unaligned access.
pub(crate) fn is_short_copy(cx: &Context, body: &Body, call: Inst) -> bool {
    let Some(length) = fixed_length(cx, body, call) else { return false };
    let word = u128::from(cx[body.target].triple.architecture.register_bits() / 8);
    // What is left after the whole words takes one move for each power of two in it.
    length / word + u128::from((length % word).count_ones()) <= MOST_INLINE_WORDS
}

/// The alignments that a call of a memory intrinsic states. Copies that share code must agree on
/// them, since a smaller one can turn moves into a call.
pub fn stated_alignments(cx: &Context, call: &CallData) -> [Option<u64>; 2] {
    let alignment = |attributes: &AttrSet| attributes.int(cx, AttrKind::Align);
    [0, 1].map(|index| call.signature.params.get(index).and_then(alignment))
}
