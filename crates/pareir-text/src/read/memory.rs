//! Instructions that allocate or touch memory.

use pareir_ir::{Access, Allocation, AtomicOrdering, InstData, Op, RmwOp, Type, TypeData};

use super::body::BodyParser;
use crate::error::Parsed;

impl BodyParser<'_> {
    pub(super) fn alloca(&mut self) -> Parsed<InstData> {
        let in_alloca = self.eat_word("inalloca");
        let swift_error = self.eat_word("swifterror");
        let ty = self.ty()?;
        let mut align = None;
        let mut space = 0;
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if let Some(stated) = self.address_space()? {
                space = stated;
            } else if self.operands.is_empty() && align.is_none() {
                self.typed_operand()?;
            } else {
                return self.expected("`align`, `addrspace` or metadata");
            }
        }
        let op = Op::Alloca(Allocation { ty, align, in_alloca, swift_error });
        Ok(InstData::new(op, self.target.pointer_to(self.cx, ty, space)))
    }

    pub(super) fn load(&mut self) -> Parsed<InstData> {
        let atomic = self.eat_word("atomic");
        let volatile = self.eat_word("volatile");
        let ty = self.ty()?;
        self.comma()?;
        self.typed_operand()?;
        let access = self.access(atomic, volatile)?;
        Ok(InstData::new(Op::Load(self.aligned(access)?), ty))
    }

    pub(super) fn store(&mut self) -> Parsed<InstData> {
        let atomic = self.eat_word("atomic");
        let volatile = self.eat_word("volatile");
        self.two_operands()?;
        let access = self.access(atomic, volatile)?;
        Ok(InstData::new(Op::Store(self.aligned(access)?), Type::VOID))
    }

    pub(super) fn fence(&mut self) -> Parsed<InstData> {
        Ok(InstData::new(Op::Fence(self.access(true, false)?), Type::VOID))
    }

    pub(super) fn compare_exchange(&mut self) -> Parsed<InstData> {
        let weak = self.eat_word("weak");
        let volatile = self.eat_word("volatile");
        let ty = self.two_operands()?;
        self.comma()?;
        self.typed_operand()?;
        let access = self.access(true, volatile)?;
        let failure = self.ordering()?;
        let op = Op::CmpXchg { access: self.aligned(access)?, failure, weak };
        let fields = smallvec::smallvec![ty, Type::I1];
        Ok(InstData::new(op, self.cx.intern(&TypeData::Struct { fields, packed: false })))
    }

    pub(super) fn atomic_update(&mut self) -> Parsed<InstData> {
        let volatile = self.eat_word("volatile");
        let elementwise = self.eat_word("elementwise");
        let operation = self.keyword("an atomic operation", RmwOp::from_keyword)?;
        let ty = self.two_operands()?;
        let access = Access { elementwise, ..self.access(true, volatile)? };
        Ok(InstData::new(Op::AtomicRmw(operation, self.aligned(access)?), ty))
    }

    /// Reads two typed operands, and returns the type of the second.
    fn two_operands(&mut self) -> Parsed<Type> {
        self.typed_operand()?;
        self.comma()?;
        self.typed_operand()
    }

    #[inline]
    fn access(&mut self, atomic: bool, volatile: bool) -> Parsed<Access> {
        let mut access = Access { volatile, ..Access::default() };
        if atomic {
            if self.eat_word("syncscope") {
                access.scope = Some(self.parenthesized(|parser| parser.string())?);
            }
            access.ordering = Some(self.ordering()?);
        }
        Ok(access)
    }

    fn ordering(&mut self) -> Parsed<AtomicOrdering> {
        self.keyword("an atomic ordering", AtomicOrdering::from_keyword)
    }

    #[inline]
    fn aligned(&mut self, mut access: Access) -> Parsed<Access> {
        if self.eat_operand_comma() {
            self.expect_word("align")?;
            access.align = Some(self.alignment()?);
        }
        Ok(access)
    }
}
