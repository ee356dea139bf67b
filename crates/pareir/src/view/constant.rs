//! Constants and constant expressions.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use pareir_ir::{self as ir, Const, ConstKind, GlobalId, GlobalKind, Op, TypeData};

use super::{BinaryOp, CastOp, Function, Module, Symbol, Type};

/// An initializer, a constant operand, or a part of either. It displays without its type.
#[derive(Clone, Copy)]
pub struct Constant<'s> {
    pub(crate) module: Module<'s>,
    /// The function whose slots it means.
    pub(crate) owner: Option<GlobalId>,
    pub(crate) id: Const,
}

/// What a [`Constant`] is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ConstantKind<'s> {
    /// The signed value. `i1 true` is -1.
    Integer(i128),
    /// A `float` or a `double`.
    Float(f64),
    /// `null`, `none` or `zeroinitializer`.
    Zero,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// An array that is written as a string.
    Bytes(&'s [u8]),
    /// The members of a struct, an array or a vector.
    Aggregate(Constants<'s>),
    /// The address of a symbol.
    Symbol(Symbol<'s>),
    /// A conversion to [`Constant::ty`].
    #[non_exhaustive]
    Cast {
        /// Which one.
        op: CastOp,
        /// What is converted.
        value: Constant<'s>,
    },
    /// An operation, such as the `sub` of two addresses.
    #[non_exhaustive]
    Binary {
        /// Which one.
        op: BinaryOp,
        /// The first operand.
        left: Constant<'s>,
        /// The second operand.
        right: Constant<'s>,
    },
    /// `getelementptr`
    #[non_exhaustive]
    Gep {
        /// The type that the first index counts.
        source: Type<'s>,
        /// The address that it starts from.
        base: Constant<'s>,
        /// In order.
        indices: Constants<'s>,
    },
    /// The target of a call that is `asm`.
    #[non_exhaustive]
    InlineAssembly {
        /// The instructions.
        text: Cow<'s, str>,
        /// As in `=r,r,~{memory}`.
        constraints: Cow<'s, str>,
    },
    /// Any other, such as a `blockaddress`, an `fp128` or an integer beyond 128 bits, with the
    /// constants inside it. A later release may give it a variant.
    Other(Constants<'s>),
}

/// An iterator over the parts of a [`Constant`].
#[derive(Clone, Debug)]
pub struct Constants<'s> {
    whole: Constant<'s>,
    positions: Range<usize>,
}

impl<'s> Constant<'s> {
    /// `id` is outside any body.
    pub(crate) fn new(module: Module<'s>, id: Const) -> Self {
        Self { module, owner: None, id }
    }

    /// Its type.
    pub fn ty(self) -> Type<'s> {
        Type::new(self.module, self.data().ty)
    }

    /// What it is.
    pub fn kind(self) -> ConstantKind<'s> {
        let cx = self.module.cx();
        let ir::ConstData { ty, ref kind } = *self.data();
        let parts = |positions| Constants { whole: self, positions };
        let other = || ConstantKind::Other(parts(0..kind.parts().len()));
        match (kind, &cx[ty]) {
            (ConstKind::Int(_), _) => {
                cx.signed_value(self.id).map_or_else(other, ConstantKind::Integer)
            }
            (&ConstKind::Float(bits), TypeData::Float(ir::FloatKind::Float)) => {
                ConstantKind::Float(f32::from_bits(bits as u32).into())
            }
            (&ConstKind::Float(bits), TypeData::Float(ir::FloatKind::Double)) => {
                ConstantKind::Float(f64::from_bits(bits as u64))
            }
            (ConstKind::Null | ConstKind::None | ConstKind::Zero, _) => ConstantKind::Zero,
            (ConstKind::Undef, _) => ConstantKind::Undef,
            (ConstKind::Poison, _) => ConstantKind::Poison,
            (ConstKind::Bytes(bytes), _) => ConstantKind::Bytes(bytes),
            (ConstKind::Aggregate(members), _) => ConstantKind::Aggregate(parts(0..members.len())),
            (ConstKind::Numbers(numbers), _) => ConstantKind::Aggregate(parts(0..numbers.len())),
            (ConstKind::Splat(_), &TypeData::Vector { len, scalable: false, .. }) => {
                ConstantKind::Aggregate(parts(0..len as usize))
            }
            (ConstKind::Global(_) | ConstKind::Slot(_), _) => {
                self.own_symbol().map_or_else(other, ConstantKind::Symbol)
            }
            (ConstKind::Expr(expr), _) => match expr.op {
                Op::Cast(op) => ConstantKind::Cast { op: CastOp::of(op), value: self.part(0) },
                Op::Binary(op) => {
                    let left = self.part(0);
                    let right = self.part(1);
                    ConstantKind::Binary { op: BinaryOp::of(op), left, right }
                }
                Op::Gep(source) => ConstantKind::Gep {
                    source: Type::new(self.module, source),
                    base: self.part(0),
                    indices: parts(1..expr.operands.len()),
                },
                _ => other(),
            },
            (ConstKind::InlineAsm(asm), _) => ConstantKind::InlineAssembly {
                text: cx.text(asm.text),
                constraints: cx.text(asm.constraints),
            },
            _ => other(),
        }
    }

    /// The symbol whose address this is, behind any casts from one pointer to another.
    pub fn symbol(self) -> Option<Symbol<'s>> {
        Self { id: without_pointer_casts(self.module.cx(), self.id), ..self }.own_symbol()
    }

    /// The symbols that it mentions at any depth, in the order of the text and with repeats.
    pub fn symbols(self) -> Vec<Symbol<'s>> {
        let mut found = Vec::new();
        self.module.cx().walk_constant(self.id, &mut |part| found.extend(self.symbol_of(part)));
        found
    }

    /// The symbol that this address is in, and how many bytes from its start.
    pub fn symbol_and_offset(self) -> Option<(Symbol<'s>, i64)> {
        let cx = self.module.cx();
        let address = Self { id: without_pointer_casts(cx, self.id), ..self };
        let ConstantKind::Gep { source, base, indices } = address.kind() else {
            return Some((address.own_symbol()?, 0));
        };
        let (symbol, mut offset) = base.symbol_and_offset()?;
        // The first index counts whole values, as if they were in an array.
        let mut reached = self.module.types().array(source, 0);
        for index in indices {
            let index = i64::try_from(cx.signed_value(index.id)?).ok()?;
            let member = cx.indexed_type(reached.id?, index.try_into().ok())?;
            let member = Type::new(self.module, member);
            let step = match cx.struct_fields(reached.id?) {
                Some(_) => reached.offset_of(index as u64)?.try_into().ok()?,
                None => index.checked_mul(member.size()?.try_into().ok()?)?,
            };
            offset = offset.checked_add(step)?;
            reached = member;
        }
        Some((symbol, offset))
    }

    /// The text at this address, if that is in a constant string which the linker cannot replace.
    /// It ends before the first NUL, or else with the string. Bytes that are not UTF-8 are replaced.
    pub fn string(self) -> Option<Cow<'s, str>> {
        use ir::Linkage::{Common, ExternWeak, LinkOnce, Weak};
        let cx = self.module.cx();
        let (symbol, offset) = self.symbol_and_offset()?;
        let global = Some(symbol).filter(|symbol| symbol.is_constant())?.global()?;
        let GlobalKind::Variable(variable) = &global.kind else { return None };
        let is_certain = !matches!(global.linkage, Common | ExternWeak | LinkOnce | Weak)
            && !variable.externally_initialized;
        let mut content = variable.initializer.filter(|_| is_certain)?;
        // rustc wraps some strings in a struct.
        if let Some((&[only], _)) = cx.struct_fields(cx[content].ty) {
            content = match &cx[content].kind {
                ConstKind::Aggregate(members) => members[0],
                ConstKind::Zero => cx.zero(only),
                _ => return None,
            };
        }

        let ir::ConstData { ty, ref kind } = cx[content];
        let offset = usize::try_from(offset).ok().filter(|_| cx.is_string(ty))?;
        match kind {
            ConstKind::Bytes(bytes) => {
                Some(String::from_utf8_lossy(bytes.get(offset..)?.split(|&byte| byte == 0).next()?))
            }
            ConstKind::Aggregate(members) => {
                let bytes = members
                    .get(offset..)?
                    .iter()
                    .map(|&member| Some(cx.unsigned_value(member)? as u8));
                let bytes: Option<Vec<u8>> = bytes.take_while(|&byte| byte != Some(0)).collect();
                Some(String::from_utf8_lossy(&bytes?).into_owned().into())
            }
            ConstKind::Zero => cx.member_type(ty, offset as u64).map(|_| Cow::default()),
            _ => None,
        }
    }

    /// The same, for as long as `module` lasts. One that was found through an instruction borrows
    /// the view of its function.
    ///
    /// # Panics
    ///
    /// If it is of another module.
    #[track_caller]
    pub fn in_module<'m>(self, module: Module<'m>) -> Constant<'m> {
        assert!(self.module.is(module), "`{self}` is of another module");
        Constant { module, owner: self.owner, id: self.id }
    }

    fn data(self) -> &'s ir::ConstData {
        &self.module.cx()[self.id]
    }

    fn own_symbol(self) -> Option<Symbol<'s>> {
        self.symbol_of(self.data())
    }

    fn symbol_of(self, part: &ir::ConstData) -> Option<Symbol<'s>> {
        match part.kind {
            ConstKind::Global(id) => Some(self.module.symbol_at(id)),
            ConstKind::Slot(slot) => Some(self.module.symbol_in_slot(self.owner?, slot)),
            _ => None,
        }
    }

    fn part(self, position: usize) -> Self {
        let cx = self.module.cx();
        let ir::ConstData { ty, ref kind } = *self.data();
        let id = match kind {
            ConstKind::Numbers(numbers) => {
                cx.number(cx.member_type(ty, 0).expect("a table has members"), numbers[position])
            }
            ConstKind::Splat(lane) => *lane,
            _ => kind.parts()[position],
        };
        Self { id, ..self }
    }
}

pub(super) fn without_pointer_casts(cx: &ir::Context, mut constant: Const) -> Const {
    while let ConstKind::Expr(expr) = &cx[constant].kind
        && matches!(expr.op, Op::Cast(ir::CastOp::BitCast | ir::CastOp::AddrSpaceCast))
    {
        constant = expr.operands[0];
    }
    constant
}

impl<'s> Iterator for Constants<'s> {
    type Item = Constant<'s>;

    fn next(&mut self) -> Option<Constant<'s>> {
        self.nth(0)
    }

    fn nth(&mut self, skipped: usize) -> Option<Constant<'s>> {
        self.positions.nth(skipped).map(|position| self.whole.part(position))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.positions.size_hint()
    }
}

impl ExactSizeIterator for Constants<'_> {}

impl fmt::Display for Constant<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { module, owner, id } = *self;
        f.pad(&match owner {
            Some(owner) => Function::new(module, owner).constant_text(id),
            None => pareir_text::constant_text(module.cx(), module.world.module(), id),
        })
    }
}

impl fmt::Debug for Constant<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
