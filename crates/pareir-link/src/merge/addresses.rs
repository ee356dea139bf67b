//! Turns the addresses in an input's constants into those of the merged module.

use pareir_ir::{
    CastOp, Const, ConstData, ConstExpr, ConstKind, Context, Flags, GlobalId, Id, Op, Table,
    TargetData, Type, TypeData,
};
use rayon::prelude::{ParallelIterator, ParallelSliceMut};
use rustc_hash::FxHashMap;

use super::appending::array_type;
use super::callbacks;
use super::program::{Program, Symbol, SymbolId};
use super::retype::Retyper;
use super::types::TypeMap;

/// A job takes this many symbols, to make good use of its [`Retyper`].
pub(super) const SYMBOLS_PER_JOB: usize = 256;

pub(super) struct Addresses<'a> {
    pub(super) cx: &'a Context,
    types: &'a TypeMap,
    bound: Vec<Table<GlobalId, Option<SymbolId>>>,
    copies: FxHashMap<(usize, GlobalId), SymbolId>,
    /// The type of each symbol's address, and the input that the symbol is from.
    symbols: Vec<(Type, usize)>,
}

/// Where a constant stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    Alias,
    Other,
}

/// What a mention of a symbol turns into.
pub(super) struct Address {
    pub(super) constant: Const,
    /// The definition is the one that the mention was written for, so it has the same blocks.
    pub(super) is_from_same_input: bool,
}

impl<'a> Addresses<'a> {
    /// Also gives the symbols of `program`, which must be sorted, their final types.
    pub(super) fn new(program: &mut Program<'a>, target: &TargetData) -> Self {
        let cx = program.cx;
        let types = program.types;
        program.symbols.par_chunks_mut(SYMBOLS_PER_JOB).for_each(|symbols| {
            let mut retyper = Retyper::new(cx, types);
            symbols.iter_mut().for_each(|symbol| retype(cx, target, symbol, &mut retyper));
        });
        let symbols = program.symbols.iter();
        Self {
            cx,
            types,
            bound: std::mem::take(&mut program.bound),
            copies: std::mem::take(&mut program.copies),
            symbols: symbols.map(|symbol| (symbol.global.pointer_type, symbol.input)).collect(),
        }
    }

    pub(super) fn retyper(&self) -> Retyper<'a> {
        Retyper::new(self.cx, self.types)
    }

    pub(super) fn has_typed_pointers(&self) -> bool {
        self.types.has_typed_pointers
    }

    pub(super) fn symbol(&self, input: usize, id: GlobalId) -> Option<GlobalId> {
        self.bound[input][id].map(GlobalId::from_index)
    }

    /// `kind` names `symbol`: by its id, or by a slot.
    pub(super) fn address(&self, input: usize, symbol: GlobalId, kind: ConstKind) -> Address {
        let (ty, source) = self.symbols[symbol.index()];
        Address { constant: self.cx.constant(ty, kind), is_from_same_input: source == input }
    }

    /// `None` if the constant mentions a symbol that was left out, which only metadata can.
    pub(super) fn constant(
        &self,
        input: usize,
        constant: Const,
        holder: Holder,
        retyper: &mut Retyper,
    ) -> Option<Const> {
        let mut is_complete = true;
        let new = readdress(self.cx, retyper.constant(constant), &mut |kind| {
            let &ConstKind::Global(id) = kind else { return None };
            let copy = self.copies.get(&(input, id)).filter(|_| holder == Holder::Alias);
            let symbol = copy.copied().or(self.bound[input][id]).map(GlobalId::from_index);
            is_complete &= symbol.is_some();
            Some(self.address(input, symbol?, ConstKind::Global(symbol?)))
        });
        is_complete.then_some(new)
    }
}

fn retype(cx: &Context, target: &TargetData, symbol: &mut Symbol, retyper: &mut Retyper) {
    let global = &mut symbol.global;
    global.value_type = retyper.ty(global.value_type);
    if !symbol.earlier_parts.is_empty()
        && let Some((element, own_len)) = array_type(cx, global.value_type)
    {
        let earlier = symbol.earlier_parts.iter();
        let lens = earlier.filter_map(|&(_, part)| Some(array_type(cx, cx[part].ty)?.1));
        global.value_type =
            cx.intern(&TypeData::Array { element, len: own_len + lens.sum::<u64>() });
    }
    let space = cx.address_space(global.pointer_type).expect("an address is a pointer");
    global.pointer_type = target.pointer_to(cx, global.value_type, space);
    if let Some(function) = global.function_mut() {
        function.signature = cx.intern(&retyper.signature(&cx[function.signature]));
    }
    callbacks::allow_from_function(cx, global);
}

/// Replaces each symbol for which `find` has an answer, and keeps the type of each mention.
pub(super) fn readdress(
    cx: &Context,
    constant: Const,
    find: &mut impl FnMut(&ConstKind) -> Option<Address>,
) -> Const {
    cx.map_constant(constant, &mut |ConstData { ty, kind }| {
        let wrapped = |wrap: fn(Const) -> ConstKind, address: Address| {
            cx.constant(cx[address.constant].ty, wrap(address.constant))
        };
        let new = match *kind {
            ConstKind::BlockAddress { function, block } => match find(&cx[function].kind)? {
                Address { constant: function, is_from_same_input: true } => {
                    cx.constant(*ty, ConstKind::BlockAddress { function, block })
                }
                // The block is gone, and so is all code that could jump to it.
                _ => cast(cx, CastOp::IntToPtr, cx.int(Type::I32, 1), *ty),
            },
            ConstKind::DsoLocalEquivalent(symbol) => {
                wrapped(ConstKind::DsoLocalEquivalent, find(&cx[symbol].kind)?)
            }
            ConstKind::NoCfi(symbol) => wrapped(ConstKind::NoCfi, find(&cx[symbol].kind)?),
            _ => find(kind)?.constant,
        };
        Some(match cx[new].ty {
            new_type if new_type == *ty => new,
            new_type if cx.address_space(new_type) == cx.address_space(*ty) => {
                cast(cx, CastOp::BitCast, new, *ty)
            }
            _ => cast(cx, CastOp::AddrSpaceCast, new, *ty),
        })
    })
}

fn cast(cx: &Context, op: CastOp, value: Const, ty: Type) -> Const {
    let operands = [value].into();
    let expr = ConstExpr { op: Op::Cast(op), flags: Flags::empty(), operands, in_range: None };
    cx.constant(ty, ConstKind::Expr(Box::new(expr)))
}
