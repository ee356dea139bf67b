//! Constants.

use num_bigint::{BigInt, BigUint};
use pareir_ir::{
    Block, Const, ConstData, ConstExpr, ConstKind, GlobalId, InRange, InlineAsm, Label, Op, Type,
    TypeData,
};

use super::printer::{Printer, Text};
use super::templates::Filling;
use super::types::struct_brackets;
use crate::float;

impl Printer<'_> {
    pub(super) fn typed_constant(&mut self, constant: Const) {
        let ty = self.cx[constant].ty;
        self.ty(ty);
        self.put(" ");
        self.constant(constant);
    }

    pub(super) fn constant(&mut self, constant: Const) {
        let cx = self.cx;
        let ConstData { ty, ref kind } = cx[constant];
        match *kind {
            ConstKind::Int(bits) if ty == Type::I1 => {
                self.put(if bits == 0 { "false" } else { "true" })
            }
            ConstKind::Int(_) | ConstKind::WideInt(_) => self.integer(constant),
            ConstKind::Float(bits) => {
                let TypeData::Float(kind) = cx[ty] else {
                    unreachable!("a float has a float type")
                };
                let literal = float::spell(bits, kind, self.module.dialect);
                self.put(&literal);
            }
            ConstKind::Null => self.put("null"),
            ConstKind::None => self.put("none"),
            ConstKind::Undef => self.put("undef"),
            ConstKind::Poison => self.put("poison"),
            ConstKind::Zero => self.put("zeroinitializer"),
            ConstKind::Bytes(ref bytes) => {
                self.put("c");
                self.quoted(bytes);
            }
            ConstKind::Aggregate(ref members) => {
                let (open, close) = match (&cx[ty], cx.struct_fields(ty)) {
                    (_, Some((_, packed))) => struct_brackets(members.is_empty(), packed),
                    (TypeData::Vector { .. }, _) => ("<", ">"),
                    _ => ("[", "]"),
                };
                self.typed_constants(open, members, close);
            }
            ConstKind::Numbers(ref numbers) => self.table(ty, numbers),
            ConstKind::Splat(element) => self.typed_constants("splat (", &[element], ")"),
            ConstKind::PtrAuth(ref parts) => self.typed_constants("ptrauth (", parts, ")"),
            ConstKind::Global(id) => self.symbol_name(id),
            ConstKind::Slot(slot) => self.reference(Filling::Symbol(slot)),
            ConstKind::BlockAddress { function, block } => {
                self.put("blockaddress(");
                self.block_of_function(function, block);
                self.put(")");
            }
            ConstKind::DsoLocalEquivalent(symbol) => {
                self.put("dso_local_equivalent ");
                self.constant(symbol);
            }
            ConstKind::NoCfi(symbol) => {
                self.put("no_cfi ");
                self.constant(symbol);
            }
            ConstKind::Expr(ref expr) => self.expression(expr, ty),
            ConstKind::InlineAsm(ref asm) => self.inline_assembly(asm),
        }
    }

    fn table(&mut self, ty: Type, numbers: &[u64]) {
        let cx = self.cx;
        let element = cx.member_type(ty, 0).expect("a table has members");
        self.put("[");
        self.list(numbers, |this, &bits| {
            this.ty(element);
            this.put(" ");
            match cx[element] {
                TypeData::Int(width) => this.int((bits << (64 - width)) as i64 >> (64 - width)),
                TypeData::Float(kind) => {
                    let literal = float::spell(bits.into(), kind, this.module.dialect);
                    this.put(&literal);
                }
                _ => unreachable!("a table holds numbers"),
            }
        });
        self.put("]");
    }

    fn typed_constants(&mut self, open: &str, constants: &[Const], close: &str) {
        self.put(open);
        self.list(constants.iter().copied(), Self::typed_constant);
        self.put(close);
    }

    /// As a signed number.
    pub(super) fn integer(&mut self, constant: Const) {
        let cx = self.cx;
        if let Some(value) = cx.signed_value(constant) {
            return match i64::try_from(value) {
                Ok(narrow) => self.int(narrow),
                Err(_) => self.int(value),
            };
        }
        let bits = match &cx[constant].kind {
            ConstKind::WideInt(bits) => BigUint::clone(bits),
            _ => cx.unsigned_value(constant).expect("this is an integer").into(),
        };
        let width = cx.literal_bits(cx[constant].ty).expect("this is an integer");
        let excess = BigInt::from(bits.bit(u64::from(width) - 1)) << width;
        self.put(&(BigInt::from(bits) - excess).to_string());
    }

    pub(super) fn symbol_name(&mut self, id: GlobalId) {
        if self.module.erased.contains(&id) {
            assert!(self.in_debug_information, "an erased symbol is still used");
            return self.put("poison");
        }
        let label = self.module.globals[id].label;
        self.label("@", label);
    }

    /// `@function, %block`
    pub(super) fn block_of_function(&mut self, function: Const, block: Label) {
        let cx = self.cx;
        // A block's number can change with another function, which no hole allows for.
        self.holes = None;
        let current = self.function;
        let id = match cx[function].kind {
            ConstKind::Global(id) => Some(id),
            ConstKind::Slot(slot) => current.and_then(|current| current.bindings.global(slot)),
            _ => None,
        };
        let id = id.expect("a block belongs to a function");
        let body = match current {
            Some(current) if current.id == id => current.body,
            _ => &self.module.globals[id].definition().expect("it has the block").body,
        };
        let spellings = self.block_labels.entry(id).or_insert_with(|| {
            let numbering = body.numbering();
            let spell = |(block, label): (Block, Label)| {
                let mut text = Text { cx, bytes: Vec::new() };
                text.local(body, body.block(block).name, numbering.blocks[block]);
                (label, text.bytes)
            };
            body.address_taken_blocks().map(spell).collect()
        });
        let spelling = spellings[&block].clone();
        self.symbol_name(id);
        self.put(", %");
        self.bytes.extend(spelling);
    }

    fn expression(&mut self, expr: &ConstExpr, ty: Type) {
        self.opcode(expr.op, expr.flags);
        if let Some(InRange::Offsets(start, end)) = expr.in_range {
            self.put("inrange");
            self.offset_range(start, end);
            self.put(" ");
        }
        self.put("(");
        if let Op::Gep(source) = expr.op {
            self.ty(source);
            self.put(", ");
        }
        self.list((0..).zip(&expr.operands), |printer, (position, &operand)| {
            printer.put_if(expr.in_range == Some(InRange::Operand(position)), "inrange ");
            printer.typed_constant(operand);
        });
        self.after_operands(expr.op, ty);
        self.put(")");
    }

    fn inline_assembly(&mut self, asm: &InlineAsm) {
        self.put("asm ");
        self.put_if(asm.side_effects, "sideeffect ");
        self.put_if(asm.align_stack, "alignstack ");
        self.put_if(asm.intel_dialect, "inteldialect ");
        self.put_if(asm.unwinds, "unwind ");
        self.list([asm.text, asm.constraints], |printer, text| printer.string(text));
    }
}
