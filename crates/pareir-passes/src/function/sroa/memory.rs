//! Emits accesses to memory, in any dialect.

use pareir_ir::{
    Access, Align, AttrKind, AttrSet, AttrValue, Attribute, CastOp, Flags, InstData, Op, Type,
    Value,
};

use super::values::Builder;

/// What stays true of any part of an access. Type tags describe the whole, and are dropped.
const KEPT_METADATA: &[&str] =
    &["alias.scope", "noalias", "llvm.access.group", "llvm.mem.parallel_loop_access"];

/// Old `memcpy` and `memset` have one alignment, as the fourth of five arguments.
const OLD_ALIGN_OPERAND: usize = 4;

/// `offset` bytes after `base`, which has the alignment `base_align`.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub base: Value,
    pub base_align: Align,
    pub offset: u64,
}

impl Address {
    fn align(self) -> Align {
        self.base_align.at_offset(self.offset)
    }
}

impl Builder<'_, '_> {
    fn old_alignment(&self) -> Option<Value> {
        let operands = self.editor.operands(self.before);
        (operands.len() == OLD_ALIGN_OPERAND + 2).then(|| operands[OLD_ALIGN_OPERAND])
    }

    /// `offset` bytes after a pointer operand of the call that is being replaced.
    pub(super) fn argument_address(&self, operand: usize, offset: u64) -> Address {
        let cx = self.shapes.cx;
        let call = self.editor.inst(self.before).op.call().expect("only a call has arguments");
        let stated = cx[call].signature.params[operand - 1].int(cx, AttrKind::Align);
        let old = || Some(cx.unsigned_value(self.old_alignment()?.as_const()?)? as u64);
        let base_align = stated.or_else(old).and_then(Align::new).unwrap_or(Align::ONE);
        Address { base: self.editor.operands(self.before)[operand], base_align, offset }
    }

    fn space_of(&self, ty: Type) -> u32 {
        self.shapes.cx.address_space(ty).expect("an address is a pointer")
    }

    fn pointer_to(&mut self, address: Address, pointee: Type) -> Value {
        let space = self.space_of(self.type_of(address.base));
        let mut pointer = address.base;
        if address.offset != 0 {
            let ty = self.editor.pointer_to(Type::I8, space);
            let index = self.shapes.cx.int_type(self.shapes.layout().pointer(space).index_bits);
            let base = self.cast(CastOp::BitCast, pointer, ty);
            let gep = InstData::new(Op::Gep(Type::I8), ty).with_flags(Flags::INBOUNDS);
            pointer = self.add(gep, &[base, self.number(index, address.offset)]);
        }
        self.cast(CastOp::BitCast, pointer, self.editor.pointer_to(pointee, space))
    }

    fn part_of_original(&self, op: Op, ty: Type) -> InstData {
        let cx = self.shapes.cx;
        let mut data = InstData::new(op, ty);
        let mut kept = cx[self.editor.inst(self.before).attachments].to_vec();
        kept.retain(|attachment| {
            KEPT_METADATA.iter().any(|kind| kind.as_bytes() == &cx[attachment.kind])
        });
        data.attachments = cx.intern(kept.as_slice());
        data
    }

    pub(super) fn load(&mut self, address: Address, ty: Type) -> Value {
        let pointer = self.pointer_to(address, ty);
        self.add(self.part_of_original(Op::Load(Access::aligned(address.align())), ty), &[pointer])
    }

    pub(super) fn store(&mut self, address: Address, value: Value) {
        let pointer = self.pointer_to(address, self.type_of(value));
        let op = Op::Store(Access::aligned(address.align()));
        self.add(self.part_of_original(op, Type::VOID), &[value, pointer]);
    }

    /// Repeats the access that is being replaced, with other addresses for some operands and, for
    /// a call, perhaps another length.
    pub(super) fn repeat_access(
        &mut self,
        addresses: &[(usize, Address)],
        len: Option<u64>,
    ) -> Value {
        let cx = self.shapes.cx;
        let mut data = *self.editor.inst(self.before);
        let mut operands = self.editor.operands(self.before).to_vec();
        for &(operand, address) in addresses {
            let ty = self.type_of(operands[operand]);
            let pointer = self.pointer_to(address, cx.pointee(ty).unwrap_or(Type::I8));
            operands[operand] = self.cast(CastOp::AddrSpaceCast, pointer, ty);
            match &mut data.op {
                Op::Load(access) | Op::Store(access) => access.align = Some(address.align()),
                Op::Call(call) => {
                    let align = AttrValue::Int(address.align().bytes());
                    let mut new = cx[*call].clone();
                    new.signature.params[operand - 1] = match self.old_alignment() {
                        Some(_) => AttrSet::EMPTY,
                        None => cx.intern([Attribute::Known(AttrKind::Align, align)].as_slice()),
                    };
                    *call = cx.intern(&new);
                }
                _ => unreachable!("only loads, stores and calls touch a local"),
            }
        }
        if let Some(old) = self.old_alignment() {
            let kept = self.argument_address(1, 0).align();
            let least = addresses.iter().map(|(_, address)| address.align()).fold(kept, Align::min);
            operands[OLD_ALIGN_OPERAND] = self.number(self.type_of(old), least.bytes());
        }
        if let Some(len) = len {
            operands[3] = self.number(self.type_of(operands[3]), len);
            // A `range` on the old length need not hold the new one.
            let mut call = cx[data.op.call().expect("only a call has a length")].clone();
            call.signature.params[2] = AttrSet::EMPTY;
            data = self.part_of_original(Op::Call(cx.intern(&call)), data.ty);
        }
        self.add(data, &operands)
    }
}
