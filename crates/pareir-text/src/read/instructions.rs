//! Instructions, apart from calls and memory operations.

use pareir_ir::{Const, FloatPredicate, InstData, IntPredicate, Op, TailKind, Type, TypeData};
use smallvec::SmallVec;

use super::body::BodyParser;
use super::constants::plain_operation;
use crate::error::{Parsed, fail};
use crate::lexer::Kind;

fn without_result(op: Op) -> InstData {
    InstData::new(op, Type::VOID)
}

impl BodyParser<'_> {
    /// Reads from the opcode up to the attachments, leaving the operands in `self.operands`.
    pub(super) fn instruction(&mut self) -> Parsed<InstData> {
        if self.at(Kind::DebugRecord) {
            return self.debug_record();
        }
        let word = self.word();
        let opcode = self.advance();
        Ok(match word {
            b"load" => self.load()?,
            b"store" => self.store()?,
            b"alloca" => self.alloca()?,
            b"fence" => self.fence()?,
            b"cmpxchg" => self.compare_exchange()?,
            b"atomicrmw" => self.atomic_update()?,
            b"call" => self.call(None)?,
            b"invoke" => self.invoke()?,
            b"callbr" => self.call_branch()?,
            b"getelementptr" => {
                let flags = self.flags();
                let source = self.ty()?;
                self.comma()?;
                self.typed_operands(opcode.start, Op::Gep(source), None)?.with_flags(flags)
            }
            b"br" => self.branch()?,
            b"ret" => {
                let ty = self.type_or_void()?;
                if ty != Type::VOID {
                    self.operand(ty)?;
                }
                without_result(Op::Ret)
            }
            b"switch" => self.switch()?,
            b"indirectbr" => {
                self.typed_operand()?;
                self.comma()?;
                self.block_list()?;
                without_result(Op::IndirectBr)
            }
            b"unreachable" => without_result(Op::Unreachable),
            b"icmp" | b"fcmp" => self.comparison(word == b"icmp")?,
            b"phi" => self.phi()?,
            b"freeze" => InstData::new(Op::Freeze, self.typed_operand()?),
            b"va_arg" => {
                self.typed_operand()?;
                self.comma()?;
                InstData::new(Op::VaArg, self.ty()?)
            }
            b"extractvalue" | b"insertvalue" => self.aggregate_access(word == b"insertvalue")?,
            b"resume" => {
                self.typed_operand()?;
                without_result(Op::Resume)
            }
            b"landingpad" => self.landing_pad()?,
            b"catchswitch" => {
                self.token_after("within")?;
                self.block_list()?;
                let unwinds_to_caller = self.unwind_destination()?;
                InstData::new(Op::CatchSwitch { unwinds_to_caller }, Type::TOKEN)
            }
            b"catchpad" => self.funclet_pad(Op::CatchPad)?,
            b"cleanuppad" => self.funclet_pad(Op::CleanupPad)?,
            b"catchret" => {
                self.token_after("from")?;
                self.expect_word("to")?;
                self.block_operand()?;
                without_result(Op::CatchRet)
            }
            b"cleanupret" => {
                self.token_after("from")?;
                self.unwind_destination()?;
                without_result(Op::CleanupRet)
            }
            _ => match (plain_operation(word), TailKind::from_keyword(word)) {
                (Some(op), _) => self.plain(opcode.start, op)?,
                (_, Some(tail)) => self.expect_word("call").and_then(|()| self.call(Some(tail)))?,
                _ => {
                    self.token = opcode;
                    return match opcode.kind {
                        Kind::CloseBrace | Kind::Label | Kind::LabelNumber => {
                            self.expected("a terminator to end the block")
                        }
                        _ => self.expected("an instruction"),
                    };
                }
            },
        })
    }

    fn plain(&mut self, start: u32, op: Op) -> Parsed<InstData> {
        let flags = self.flags();
        let data = match op {
            Op::Binary(_) => InstData::new(op, self.operand_pair()?),
            Op::Cast(cast) => {
                let from = self.typed_operand()?;
                self.expect_word("to")?;
                let to = self.ty()?;
                InstData::new(Op::Cast(cast.between(self.cx, from, to)), to)
            }
            Op::FNeg => self.typed_operands(start, op, Some(1))?,
            Op::ExtractElement => self.typed_operands(start, op, Some(2))?,
            _ => self.typed_operands(start, op, Some(3))?,
        };
        Ok(data.with_flags(flags))
    }

    /// Reads two operands of one type, such as `i32 %a, %b`.
    fn operand_pair(&mut self) -> Parsed<Type> {
        let ty = self.typed_operand()?;
        self.comma()?;
        self.operand(ty)?;
        Ok(ty)
    }

    /// Reads `count` operands with their types, or as many as there are.
    fn typed_operands(&mut self, start: u32, op: Op, count: Option<usize>) -> Parsed<InstData> {
        let mut typed: SmallVec<[(Type, Option<Const>); 8]> = SmallVec::new();
        loop {
            let ty = self.typed_operand()?;
            typed.push((ty, self.operands[typed.len()].as_const()));
            match count {
                Some(count) if typed.len() < count => self.comma()?,
                None if self.eat_operand_comma() => {}
                _ => break,
            }
        }
        match self.result_type(op, &typed) {
            Some(ty) => Ok(InstData::new(op, ty)),
            None => fail(start, "this needs a pointer, and indices that suit the type"),
        }
    }

    fn comparison(&mut self, is_integer: bool) -> Parsed<InstData> {
        let flags = self.flags();
        let op = if is_integer {
            Op::ICmp(self.keyword("a predicate", IntPredicate::from_keyword)?)
        } else {
            Op::FCmp(self.keyword("a predicate", FloatPredicate::from_keyword)?)
        };
        let ty = self.operand_pair()?;
        Ok(InstData::new(op, self.cx.shaped_like(ty, Type::I1)).with_flags(flags))
    }

    fn branch(&mut self) -> Parsed<InstData> {
        if self.word() != b"label" {
            self.typed_operand()?;
            self.comma()?;
            self.block_operand()?;
            self.comma()?;
        }
        self.block_operand()?;
        Ok(without_result(Op::Br))
    }

    fn switch(&mut self) -> Parsed<InstData> {
        self.switch_case()?;
        self.expect(Kind::OpenBracket)?;
        while !self.eat(Kind::CloseBracket) {
            self.switch_case()?;
        }
        Ok(without_result(Op::Switch))
    }

    fn switch_case(&mut self) -> Parsed<()> {
        self.typed_operand()?;
        self.comma()?;
        self.block_operand()
    }

    pub(super) fn block_list(&mut self) -> Parsed<()> {
        self.expect(Kind::OpenBracket)?;
        self.operand_list(Kind::CloseBracket, Self::block_operand)
    }

    fn phi(&mut self) -> Parsed<InstData> {
        let flags = self.flags();
        let ty = self.ty()?;
        let mut has_more = self.at(Kind::OpenBracket);
        while has_more {
            self.expect(Kind::OpenBracket)?;
            self.operand(ty)?;
            self.comma()?;
            self.operand(Type::LABEL)?;
            self.expect(Kind::CloseBracket)?;
            has_more = self.eat_operand_comma();
        }
        Ok(InstData::new(Op::Phi, ty).with_flags(flags))
    }

    fn aggregate_access(&mut self, inserts: bool) -> Parsed<InstData> {
        let aggregate = self.typed_operand()?;
        if inserts {
            self.comma()?;
            self.typed_operand()?;
        }
        self.comma()?;
        let at = self.token.start;
        let mut path: SmallVec<[u32; 4]> = smallvec::smallvec![self.int()?];
        while self.eat_operand_comma() {
            path.push(self.int()?);
        }
        let Some(member) = self.cx.extracted_type(aggregate, &path) else {
            return fail(at, "the aggregate has no such member");
        };
        let path = self.cx.intern(path.as_slice());
        Ok(if inserts {
            InstData::new(Op::InsertValue(path), aggregate)
        } else {
            InstData::new(Op::ExtractValue(path), member)
        })
    }

    fn landing_pad(&mut self) -> Parsed<InstData> {
        let ty = self.ty()?;
        let cleanup = self.eat_word("cleanup");
        while let word @ (b"catch" | b"filter") = self.word() {
            let at = self.advance().start;
            let clause = self.typed_operand()?;
            if matches!(self.cx[clause], TypeData::Array { .. }) != (word == b"filter") {
                return fail(at, "a `filter` takes an array, and a `catch` does not");
            }
        }
        Ok(InstData::new(Op::LandingPad { cleanup }, ty))
    }

    fn funclet_pad(&mut self, op: Op) -> Parsed<InstData> {
        self.token_after("within")?;
        self.expect(Kind::OpenBracket)?;
        self.operand_list(Kind::CloseBracket, Self::operand_or_metadata)?;
        Ok(InstData::new(op, Type::TOKEN))
    }

    fn token_after(&mut self, word: &str) -> Parsed<()> {
        self.expect_word(word)?;
        self.operand(Type::TOKEN)
    }

    /// Reads an unwind destination, and says whether it is `to caller`.
    fn unwind_destination(&mut self) -> Parsed<bool> {
        self.expect_word("unwind")?;
        if self.eat_word("to") {
            self.expect_word("caller")?;
            return Ok(true);
        }
        self.block_operand()?;
        Ok(false)
    }
}
