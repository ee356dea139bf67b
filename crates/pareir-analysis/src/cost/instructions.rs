//! The size of each instruction, given what the back end folds into its neighbours.

use pareir_ir::{
    Architecture, BinaryOp, Body, CastOp, Context, Id, Inst, IntPredicate, Intrinsic, Op, Table,
    Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::table::CostTable;
use crate::{ArgumentKind, CostModel, Sizes};

/// The offsets that fit the short form of a load or store.
const NEAR_OFFSETS: std::ops::Range<i128> = -0x80..0x80;

/// Intrinsics that only inform the optimizer, by the start of their names.
const HINTS: &[&str] = &[
    "llvm.assume",
    "llvm.donothing",
    "llvm.expect.",
    "llvm.experimental.noalias.",
    "llvm.invariant.",
    "llvm.lifetime.",
    "llvm.sideeffect",
];

impl CostModel {
    pub fn sizer<'a>(self, cx: &'a Context, body: &'a Body) -> Sizer<'a> {
        let sizes = Sizes::new(cx, body.target);
        Sizer {
            cx,
            body,
            model: self,
            table: self.table,
            sizes,
            usage: usage(cx, body),
            sharers: sharers(cx, body),
        }
    }

    pub fn instructions(self, cx: &Context, body: &Body) -> Table<Inst, u32> {
        let sizer = self.sizer(cx, body);
        body.all_insts().map(|inst| sizer.instruction(inst)).collect()
    }
}

#[derive(Clone, Copy, Default)]
struct Usage {
    count: u32,
    /// Some user cannot absorb the result in the way that a load absorbs its address.
    needs_register: bool,
    /// The instruction is the load or the arithmetic of an update such as `count += 1`, which x86
    /// does together with the store, in one instruction.
    is_part_of_update: bool,
}

fn usage(cx: &Context, body: &Body) -> Table<Inst, Usage> {
    let mut usage = Table::filled(body.inst_count(), Usage::default());
    for user in body.all_insts().filter(|&user| !body.inst(user).op.is_debug()) {
        for (position, operand) in body.operands(user).iter().enumerate() {
            let Some(used) = operand.as_inst() else { continue };
            usage[used].count += 1;
            usage[used].needs_register |= !matches!(
                (body.inst(user).op, position, body.inst(used).op),
                (Op::Load(_) | Op::Gep(_), 0, Op::Gep(_))
                    | (Op::Store(_), 1, Op::Gep(_))
                    | (Op::Br | Op::Select, 0, Op::ICmp(_) | Op::FCmp(_))
            );
        }
    }
    if matches!(cx[body.target].triple.architecture, Architecture::X86 | Architecture::X86_64) {
        for store in body.all_insts() {
            for part in update_parts(body, &usage, store).into_iter().flatten() {
                usage[part].is_part_of_update = true;
            }
        }
    }
    usage
}

/// The load and the arithmetic, if `store` writes a changed value back to where it was read.
fn update_parts(body: &Body, usage: &Table<Inst, Usage>, store: Inst) -> Option<[Inst; 2]> {
    use BinaryOp::{Add, And, Or, Sub, Xor};
    let (Op::Store(_), &[Value::Inst(arithmetic), address]) =
        (body.inst(store).op, body.operands(store))
    else {
        return None;
    };
    let is_only_for_store =
        |inst: Inst| usage[inst].count == 1 && body.block_of(inst) == body.block_of(store);
    let is_simple = matches!(body.inst(arithmetic).op, Op::Binary(Add | Sub | And | Or | Xor));
    if !is_simple || !is_only_for_store(arithmetic) {
        return None;
    }
    let mut operands = body.operands(arithmetic).iter().filter_map(|operand| operand.as_inst());
    let load = operands.find(|&load| {
        matches!(body.inst(load).op, Op::Load(_))
            && is_only_for_store(load)
            && is_same_address(body, body.operands(load)[0], address)
    })?;
    Some([load, arithmetic])
}

/// Whether two addresses are one value or equal GEPs. `localize` gives each access its own GEP.
fn is_same_address(body: &Body, first: Value, second: Value) -> bool {
    let gep = |address: Value| {
        let inst = address.as_inst()?;
        let op = body.inst(inst).op;
        matches!(op, Op::Gep(_)).then(|| (op, body.operands(inst)))
    };
    first == second || (gep(first).is_some() && gep(first) == gep(second))
}

/// A huge factor or the address of a table is put in a register once, for all that use it.
fn sharers(cx: &Context, body: &Body) -> FxHashMap<Value, u32> {
    let mut sharers = FxHashMap::default();
    for inst in body.all_insts() {
        let (operand, kind) = match (body.inst(inst).op, body.operands(inst)) {
            (Op::Binary(_), &[_, operand]) => (operand, ArgumentKind::Huge),
            (Op::Gep(_), &[base, ..]) => (base, ArgumentKind::Symbol),
            _ => continue,
        };
        if ArgumentKind::of(cx, operand) == kind {
            *sharers.entry(operand).or_default() += 1;
        }
    }
    sharers
}

pub(super) fn is_inline_intrinsic(cx: &Context, body: &Body, call: Inst) -> bool {
    use Intrinsic::*;
    !matches!(body.intrinsic(cx, call), None | Some(Memcpy | Memmove | Memset))
}

pub struct Sizer<'a> {
    cx: &'a Context,
    body: &'a Body,
    model: CostModel,
    table: &'a CostTable,
    sizes: Sizes<'a>,
    usage: Table<Inst, Usage>,
    /// How many instructions share each constant that the back end keeps in a register.
    sharers: FxHashMap<Value, u32>,
}

impl Sizer<'_> {
    /// The size of `inst` where it stands. Debug information changes no size.
    pub fn instruction(&self, inst: Inst) -> u32 {
        use BinaryOp::*;
        let table = self.table;
        let operands = self.body.operands(inst);
        if self.usage[inst].is_part_of_update {
            return self.immediates(&operands[1..]);
        }
        match self.body.inst(inst).op {
            Op::Debug(_) | Op::Unreachable | Op::Freeze | Op::Alloca(_) => 0,
            Op::ExtractValue(_) | Op::InsertValue(_) => 0,
            Op::Ret => self.constants(operands) + operands.len() as u32 * self.push(),
            Op::Br => self.branch(inst),
            Op::Switch => table.branch + (operands.len() as u32 / 2 - 1) * table.switch_case,
            Op::Phi => self.phi(inst),
            Op::Call(_) | Op::CallBr(_) => self.call(inst),
            Op::Invoke(_) => self.call(inst) + table.call_site,
            Op::Resume => self.model.call([ArgumentKind::Register]),
            Op::Binary(UDiv | SDiv | URem | SRem) => table.divide + self.constants(operands),
            Op::Binary(FAdd | FSub | FMul | FDiv | FRem) | Op::FNeg => {
                table.float_arithmetic + self.constants(operands)
            }
            Op::Binary(_) => table.arithmetic + self.immediates(operands),
            Op::ICmp(IntPredicate::Eq | IntPredicate::Ne)
                if !self.usage[inst].needs_register
                    && ArgumentKind::of(self.cx, operands[1]) == ArgumentKind::Zero =>
            {
                table.zero_test
            }
            Op::ICmp(_) | Op::FCmp(_) => {
                // A stack machine has no flags, so the result of a comparison is a number already.
                let leaves_flags = self.usage[inst].needs_register && !table.is_stack_machine;
                let kept = if leaves_flags { table.select } else { 0 };
                table.compare + self.immediates(operands) + kept
            }
            Op::Select => table.select + self.constants(operands),
            Op::Cast(cast) => self.cast(cast, operands[0]),
            Op::Gep(_) => self.address(inst),
            Op::Load(_) => table.load + self.addressing(operands[0]),
            Op::Store(_) => {
                table.store + self.constants(&operands[..1]) + self.addressing(operands[1])
            }
            Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::VaArg => table.load + table.store,
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => table.float_arithmetic,
            Op::IndirectBr | Op::CleanupRet | Op::CatchRet | Op::CatchSwitch { .. } => table.branch,
            Op::Fence(_) | Op::LandingPad { .. } | Op::CatchPad | Op::CleanupPad => {
                table.arithmetic
            }
        }
    }

    /// The bytes that push a local on a stack machine. Other machines push no operands.
    fn push(&self) -> u32 {
        if self.table.is_stack_machine { self.table.register_argument } else { 0 }
    }

    fn branch(&self, inst: Inst) -> u32 {
        let next = self.body.block_of(inst).index() + 1;
        match self.body.operands(inst) {
            [Value::Block(destination)] if destination.index() == next => 0,
            // A jump has no condition to push.
            [_] => self.table.branch - self.push(),
            _ => self.table.branch,
        }
    }

    /// Other phis and one more incoming value can share the phi's register; each other distinct
    /// value is put there.
    fn phi(&self, inst: Inst) -> u32 {
        let mut seen = FxHashSet::default();
        let is_phi = |value: Value| {
            value.as_inst().is_some_and(|source| self.body.inst(source).op == Op::Phi)
        };
        let distinct =
            self.body.incoming(inst).filter(|&(value, _)| !is_phi(value) && seen.insert(value));
        let kinds: Vec<_> = distinct.map(|(value, _)| ArgumentKind::of(self.cx, value)).collect();
        let shares = kinds.contains(&ArgumentKind::Register);
        let copies: u32 = kinds.into_iter().map(|kind| self.model.argument(kind)).sum();
        copies - if shares { self.table.register_argument } else { 0 }
    }

    fn call(&self, inst: Inst) -> u32 {
        let cx = self.cx;
        let body = self.body;
        let arguments = body.arguments(cx, inst);
        if !is_inline_intrinsic(cx, body, inst) {
            if self.table.is_stack_machine {
                return self.call_on_stack(inst);
            }
            return self.model.call(arguments.iter().map(|&value| self.argument(value, inst)));
        }
        let name = body.callee(cx, inst).and_then(|callee| callee.name);
        let is_hint =
            name.is_some_and(|name| HINTS.iter().any(|hint| cx[name].starts_with(hint.as_bytes())));
        if is_hint { 0 } else { self.table.arithmetic + self.table.select }
    }

    /// A call on a stack machine pushes every argument, and saves its result's user a push.
    fn call_on_stack(&self, call: Inst) -> u32 {
        let kind = |&argument: &Value| match argument.as_inst().map(|inst| self.body.inst(inst).op)
        {
            // The address of a slot is the stack pointer plus a constant.
            Some(Op::Alloca(_)) => ArgumentKind::Wide,
            _ => ArgumentKind::of(self.cx, argument),
        };
        let direct = self.model.call(self.body.arguments(self.cx, call).iter().map(kind));
        let callee = if self.body.callee(self.cx, call).is_none() { self.push() } else { 0 };
        let saved = if self.usage[call].count > 0 { self.push() } else { 0 };
        direct + callee - saved
    }

    /// What is worked out for this call alone is put straight into its register.
    fn argument(&self, value: Value, call: Inst) -> ArgumentKind {
        let is_in_place = value.as_inst().is_some_and(|inst| {
            self.usage[inst].count == 1
                && self.body.block_of(inst) == self.body.block_of(call)
                && matches!(self.body.inst(inst).op, Op::Load(_) | Op::Gep(_) | Op::Binary(_))
        });
        if is_in_place { ArgumentKind::Undefined } else { ArgumentKind::of(self.cx, value) }
    }

    fn cast(&self, cast: CastOp, source: Value) -> u32 {
        use CastOp::*;
        let is_loaded =
            source.as_inst().is_some_and(|inst| matches!(self.body.inst(inst).op, Op::Load(_)));
        match cast {
            Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | ByteCast | AddrSpaceCast => 0,
            ZExt | SExt if is_loaded => 0,
            ZExt | SExt => self.table.extend,
            FPToUI | FPToSI | UIToFP | SIToFP | FPTrunc | FPExt => self.table.float_arithmetic,
        }
    }

    fn address(&self, gep: Inst) -> u32 {
        let operands = self.body.operands(gep);
        let variables = operands[1..].iter().filter(|index| index.as_const().is_none()).count();
        let further = variables.saturating_sub(1) as u32 * self.table.arithmetic;
        let scaling = if variables > 0 { self.table.index + further } else { 0 };
        let is_sum =
            self.usage[gep].needs_register && (variables > 0 || self.offset(gep) != Some(0));
        let sum = if is_sum { self.table.address + self.displacement(gep) } else { 0 };
        self.share(operands[0], self.constants(&operands[..1])) + scaling.max(sum)
    }

    /// What `address` adds to the load or store that uses it.
    fn addressing(&self, address: Value) -> u32 {
        match address {
            Value::Inst(inst) => self.displacement(inst),
            _ if ArgumentKind::of(self.cx, address) == ArgumentKind::Symbol => {
                self.table.symbol_address
            }
            _ => self.immediates(&[address]),
        }
    }

    fn displacement(&self, address: Inst) -> u32 {
        let is_far = self.offset(address).is_some_and(|offset| !NEAR_OFFSETS.contains(&offset));
        if is_far { self.table.far_offset } else { 0 }
    }

    /// The constant part of a GEP's offset.
    fn offset(&self, inst: Inst) -> Option<i128> {
        let Op::Gep(mut reached) = self.body.inst(inst).op else { return None };
        let mut offset = 0i128;
        for (position, index) in self.body.operands(inst)[1..].iter().enumerate() {
            let number =
                index.as_const().and_then(|constant| self.cx.signed_value(constant)).unwrap_or(0);
            let outer = reached;
            let field = u64::try_from(number).ok();
            if position > 0 {
                reached = self.cx.indexed_type(outer, field)?;
            }
            let step = if position > 0 && self.cx.struct_fields(outer).is_some() {
                self.sizes.offset_of(outer, field?)?.into()
            } else {
                number.checked_mul(self.sizes.size_of(reached)?.into())?
            };
            offset = offset.checked_add(step)?;
        }
        Some(offset)
    }

    /// One user's part of the `bytes` that put `operand` in a register.
    fn share(&self, operand: Value, bytes: u32) -> u32 {
        if bytes == 0 {
            return 0;
        }
        bytes / self.sharers.get(&operand).copied().unwrap_or(1)
    }

    /// The bytes that put the constants among `operands` in registers. On a stack machine, each
    /// takes the place of a push that the instruction's entry includes.
    fn constants(&self, operands: &[Value]) -> u32 {
        let kinds = operands.iter().map(|&operand| ArgumentKind::of(self.cx, operand));
        kinds
            .filter(|&kind| kind != ArgumentKind::Register)
            .map(|kind| self.model.argument(kind).saturating_sub(self.push()))
            .sum()
    }

    /// What the constants among `operands` add to an instruction that can hold short ones.
    fn immediates(&self, operands: &[Value]) -> u32 {
        let sizes = operands.iter().map(|&operand| match ArgumentKind::of(self.cx, operand) {
            ArgumentKind::Wide => self.table.wide_immediate,
            kind @ (ArgumentKind::Huge | ArgumentKind::Symbol) => {
                self.share(operand, self.model.argument(kind))
            }
            _ => 0,
        });
        sizes.sum()
    }
}
