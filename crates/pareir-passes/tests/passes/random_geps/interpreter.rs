//! Runs the generator's functions by LangRef's rules, poison included.

use std::ops::RangeInclusive;

use fastrand::Rng;
use pareir_ir::{
    BinaryOp, Body, Context, Flags, Inst, InstData, Metadata, Op, Param, Shape, Table, Type, Value,
};

const POINTER_BITS: u32 = 16;
/// The one object that all pointers are based on.
const OBJECT: RangeInclusive<i128> = 1000..=1064;
const MAX_BLOCKS_RUN: usize = 24;

/// An address that was passed on, accessed or shown to a debugger. `None` is poison.
#[derive(Debug, PartialEq)]
pub(super) struct Observation {
    pub(super) value: Option<i128>,
    pub(super) is_debug: bool,
}

struct Machine<'a> {
    cx: &'a Context,
    body: &'a Body,
    params: Vec<i128>,
    /// Unsigned. The outer `None` is a value that has not been computed yet.
    results: Table<Inst, Option<Option<i128>>>,
}

pub(super) fn trace(cx: &Context, body: &Body, seed: u64) -> Vec<Observation> {
    let mut random = Rng::with_seed(seed);
    let number =
        |random: &mut Rng| random.choice([0, 0, 1, 1, 2, 3, -1, -2, 70, 9000, 65536]).unwrap();
    let address = |random: &mut Rng| {
        random.choice([1000, 1000, 1004, 1020, 1060, 1064, 996, 2, 65534]).unwrap()
    };
    let param = |param: &Param| match cx.int_bits(param.ty) {
        Some(bits) => unsigned(number(&mut random), bits),
        None => address(&mut random),
    };
    let params = body.params().iter().map(param).collect();
    let mut machine = Machine { cx, body, params, results: Table::filled(body.inst_count(), None) };

    let mut block = body.entry();
    let mut previous = body.entry();
    let mut trace = Vec::new();
    for _ in 0..MAX_BLOCKS_RUN {
        for inst in body.insts(block) {
            let data = body.inst(inst);
            let operands = body.operands(inst);
            let mut observe = |value| {
                trace.push(Observation { value, is_debug: data.op.is_debug() });
                None
            };
            machine.results[inst] = Some(match (data.op, cx.int_bits(data.ty)) {
                (Op::Ret, _) => return trace,
                (Op::Br, _) => {
                    let is_else = operands.len() == 3 && machine.value(operands[0]) == Some(0);
                    previous = block;
                    block = body.successors(inst).nth(is_else.into()).unwrap();
                    None
                }
                (Op::Call(_), Some(bits)) => Some(unsigned(number(&mut random), bits)),
                (Op::Call(_), None) => observe(machine.value(operands[1])),
                (Op::Load(_), _) => observe(machine.value(operands[0])),
                (Op::Store(_), _) => {
                    observe(machine.value(operands[0])).or(observe(machine.value(operands[1])))
                }
                (Op::Phi, _) => {
                    let (value, _) =
                        body.incoming(inst).find(|&(_, from)| from == previous).unwrap();
                    machine.value(value)
                }
                (Op::Debug(_), _) => observe(machine.variable(operands)),
                (Op::Gep(source), _) => machine.gep(source, data.flags, operands),
                (_, Some(bits)) => machine.arithmetic(data, bits, operands),
                (_, None) => machine.value(operands[0]),
            });
        }
    }
    trace
}

impl Machine<'_> {
    fn value(&self, value: Value) -> Option<i128> {
        match value {
            Value::Inst(inst) => self.results[inst].expect("a use comes after its definition"),
            Value::Param(index) => Some(self.params[index as usize]),
            _ => Some(self.cx.unsigned_value(value.as_const()?)? as i128),
        }
    }

    fn bits(&self, value: Value) -> u32 {
        self.cx.int_bits(self.body.type_of(self.cx, value)).unwrap()
    }

    fn variable(&self, operands: &[Value]) -> Option<i128> {
        let shape = self.body.shape(operands[1].as_metadata().unwrap());
        let Shape::Content(Metadata::Inline(expression)) = shape else { panic!("{shape:?}") };
        let operations = || self.cx[expression].operands();
        let distance =
            i128::from(operations().find_map(|operation| operation.as_int(self.cx)).unwrap_or(0));
        let subtracts =
            operations().any(|operation| operation.as_bytes(self.cx) == Some(b"DW_OP_minus"));
        let offset = if subtracts { -distance } else { distance };
        Some(unsigned(self.value(operands[2])? + offset, POINTER_BITS))
    }

    fn arithmetic(&self, data: &InstData, bits: u32, operands: &[Value]) -> Option<i128> {
        let left = signed(self.value(operands[0])?, self.bits(operands[0]));
        let factor = match data.op {
            Op::Binary(BinaryOp::Mul) => self.value(operands[1])?,
            Op::Binary(BinaryOp::Shl) => 1 << self.value(operands[1])?,
            _ => 1,
        };
        let wraps = (data.flags.contains(Flags::NSW)
            && signed(left * factor, bits) != left * factor)
            || (data.flags.contains(Flags::NUW) && (unsigned(left, bits) * factor) >> bits != 0);
        (!wraps).then_some(unsigned(left * factor, bits))
    }

    fn gep(&self, source: Type, flags: Flags, operands: &[Value]) -> Option<i128> {
        let cx = self.cx;
        let target = self.body.target;
        let fits_signed = |value| signed(value, POINTER_BITS) == value;
        let fits_unsigned = |value| unsigned(value, POINTER_BITS) == value;
        let mut address = self.value(operands[0])?;
        let mut nusw = true;
        let mut nuw = true;
        let mut inside = OBJECT.contains(&address);
        let mut outer = None;
        let mut total = 0;
        let mut all_zero = true;
        for &operand in &operands[1..] {
            let raw = self.value(operand)?;
            let bits = self.bits(operand);
            let element = outer.map_or(source, |ty| cx.indexed_type(ty, Some(raw as u64)).unwrap());
            let (index, size) =
                match outer.replace(element).and_then(|ty| target.struct_layout(cx, ty)) {
                    Some(layout) => (1, layout.offsets[raw as usize].into()),
                    None => {
                        (signed(raw, bits), i128::from(target.layout_of(cx, element).unwrap().size))
                    }
                };
            let product = signed(index, POINTER_BITS) * size;
            let offset = signed(product, POINTER_BITS);
            total += offset;
            nusw &= [index, product, total].into_iter().all(fits_signed)
                && fits_unsigned(address + offset);
            nuw &=
                fits_unsigned(raw) && fits_unsigned(address + unsigned(index, POINTER_BITS) * size);
            address = unsigned(address + offset, POINTER_BITS);
            inside &= OBJECT.contains(&address);
            all_zero &= raw == 0;
        }
        let holds = |flag, condition| condition || !flags.contains(flag);
        (holds(Flags::NUSW, nusw)
            && holds(Flags::NUW, nuw)
            && holds(Flags::INBOUNDS, inside || all_zero))
        .then_some(address)
    }
}

fn unsigned(value: i128, bits: u32) -> i128 {
    value & ((1 << bits) - 1)
}

fn signed(value: i128, bits: u32) -> i128 {
    value << (128 - bits) >> (128 - bits)
}
