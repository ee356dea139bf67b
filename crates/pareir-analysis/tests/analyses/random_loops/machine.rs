//! Executes a generated function, and evaluates expressions. `None` is poison.

use pareir_analysis::{Algebra, Expr, ExprKind, wrap_to_index};
use pareir_ir::{
    BinaryOp, Block, Body, CastOp, Context, Flags, Id, Inst, InstData, Op, Table, Value,
};

/// More than twice round the numbers, after which a loop is taken to be endless.
const MOST_ROUNDS: usize = 70;

pub(super) struct Run {
    arguments: [u64; 3],
    /// What each round of the loop computed.
    pub(super) rounds: Vec<Table<Inst, Option<u64>>>,
    /// How often each block went on in the loop.
    pub(super) stays: Table<Block, u64>,
    pub(super) left_at: Option<Block>,
}

pub(super) fn read(value: u64, bits: u32, signed: bool) -> i128 {
    if signed { wrap_to_index(value.into(), bits).into() } else { value.into() }
}

pub(super) fn fits(number: i128, bits: u32, signed: bool) -> bool {
    read(wrap(number, bits), bits, signed) == number
}

fn wrap(number: i128, bits: u32) -> u64 {
    number.rem_euclid(1 << bits) as u64
}

impl Run {
    /// `None` if the loop is not entered, or if behaviour is undefined.
    pub(super) fn new(cx: &Context, body: &Body, arguments: [u64; 3]) -> Option<Self> {
        let stays = Table::filled(body.block_count(), 0);
        let mut run = Self { arguments, rounds: Vec::new(), stays, left_at: None };
        let header = Block::from_index(1);
        let exit = Block::from_index(3);
        let mut values = Table::filled(body.inst_count(), None);
        let mut from = body.entry();
        let mut block = body.entry();
        while block != exit && (block != header || run.rounds.len() < MOST_ROUNDS) {
            if block == header {
                run.rounds.push(Table::filled(body.inst_count(), None));
            }
            for inst in body.insts(block) {
                let get = |value| match value {
                    Value::Inst(inst) => values[inst],
                    Value::Param(index) => Some(arguments[index as usize]),
                    _ => Some(cx.unsigned_value(value.as_const()?)? as u64),
                };
                let result = match (body.inst(inst).op, body.operands(inst)) {
                    (Op::Phi, _) => {
                        let (value, _) =
                            body.incoming(inst).find(|&(_, source)| source == from).unwrap();
                        get(value)
                    }
                    (Op::Br, operands) => {
                        let taken = if operands.len() == 1 { 0 } else { 2 - get(operands[0])? };
                        from = block;
                        block = operands[taken as usize].as_block().unwrap();
                        run.stays[from] += u64::from(block != exit);
                        None
                    }
                    (_, operands) => {
                        (operands.iter().map(|&operand| get(operand)).collect::<Option<Vec<_>>>())
                            .and_then(|inputs| execute(cx, body, inst, &inputs))
                    }
                };
                values[inst] = result;
                if let Some(round) = run.rounds.last_mut() {
                    round[inst] = result;
                }
            }
        }
        run.left_at = (block == exit).then_some(from);
        (!run.rounds.is_empty()).then_some(run)
    }

    pub(super) fn evaluate(&self, algebra: &Algebra, expr: Expr, round: u64) -> Option<u64> {
        let get = |operand, signed| {
            Some(read(self.evaluate(algebra, operand, round)?, algebra[operand].bits, signed))
        };
        let number = match algebra[expr].kind {
            ExprKind::Constant(value) => value.into(),
            ExprKind::Value(Value::Param(index)) => self.arguments[index as usize].into(),
            ExprKind::Value(value) => self.rounds[round as usize][value.as_inst().unwrap()]?.into(),
            ExprKind::Round(_) => round.into(),
            ExprKind::Sum(constant, ref terms) => {
                (terms.iter()).try_fold(constant.into(), |sum: i128, &(term, by)| {
                    Some(sum.wrapping_add(get(term, false)?.wrapping_mul(by.into())))
                })?
            }
            ExprKind::Product(ref all) => {
                all.iter().map(|&factor| get(factor, false)).product::<Option<_>>()?
            }
            ExprKind::Cast(op, operand) => get(operand, op == CastOp::SExt)?,
            ExprKind::UDiv(left, right) => get(left, false)? / get(right, false)?,
            ExprKind::Extreme(which, left, right) => {
                let left = get(left, which.is_signed())?;
                let right = get(right, which.is_signed())?;
                if which.is_max() { left.max(right) } else { left.min(right) }
            }
            ExprKind::PtrToInt(_) | ExprKind::Address { .. } => {
                unreachable!("there are no pointers")
            }
        };
        Some(wrap(number, algebra[expr].bits))
    }
}

fn execute(cx: &Context, body: &Body, inst: Inst, inputs: &[u64]) -> Option<u64> {
    let InstData { op, flags, ty, .. } = *body.inst(inst);
    let bits = cx.int_bits(body.type_of(cx, body.operands(inst)[0])).unwrap();
    let input = |index: usize, signed| read(inputs[index], bits, signed);
    let number = match op {
        Op::Binary(op) => {
            let exact = |signed| {
                let left = input(0, signed);
                let right = input(1, signed);
                match op {
                    BinaryOp::Add => left + right,
                    BinaryOp::Sub => left - right,
                    BinaryOp::Mul => left * right,
                    BinaryOp::Shl => left << right,
                    BinaryOp::UDiv => left / right,
                    BinaryOp::And => left & right,
                    BinaryOp::Or => left | right,
                    BinaryOp::Xor => left ^ right,
                    _ => unreachable!("{op:?} is not generated"),
                }
            };
            let breaks = |flag, signed| flags.contains(flag) && !fits(exact(signed), bits, signed);
            (!breaks(Flags::NUW, false) && !breaks(Flags::NSW, true)).then(|| exact(false))?
        }
        Op::Cast(_) if flags.contains(Flags::NNEG) && input(0, true) < 0 => return None,
        Op::Cast(op) => input(0, op == CastOp::SExt),
        Op::Select => inputs[2 - inputs[0] as usize].into(),
        Op::ICmp(predicate) => {
            let signed = predicate.keyword().starts_with('s');
            let order = input(0, signed).cmp(&input(1, signed));
            i128::from(match predicate.keyword().trim_start_matches(['s', 'u']) {
                "eq" => order.is_eq(),
                "ne" => order.is_ne(),
                "lt" => order.is_lt(),
                "le" => order.is_le(),
                "gt" => order.is_gt(),
                _ => order.is_ge(),
            })
        }
        _ => unreachable!("{op:?} is not generated"),
    };
    Some(wrap(number, cx.int_bits(ty).unwrap()))
}
