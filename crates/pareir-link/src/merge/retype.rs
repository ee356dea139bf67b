//! Puts the merged module's types into everything that holds a type.

use pareir_ir::{
    Allocation, AttrKind, AttrSet, AttrValue, Attribute, Call, CallData, CastOp, Const, ConstKind,
    Context, Op, SignatureData, Type, TypeData,
};
use rustc_hash::FxHashMap;

use super::types::TypeMap;

/// Remembers its answers, which hold for every input. Each job has its own.
pub(crate) struct Retyper<'a> {
    cx: &'a Context,
    map: &'a TypeMap,
    types: FxHashMap<Type, Type>,
    constants: FxHashMap<Const, Const>,
    calls: FxHashMap<Call, Call>,
}

impl<'a> Retyper<'a> {
    pub(super) fn new(cx: &'a Context, map: &'a TypeMap) -> Self {
        Self {
            cx,
            map,
            types: FxHashMap::default(),
            constants: FxHashMap::default(),
            calls: FxHashMap::default(),
        }
    }

    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Type {
        match ty {
            Type::VOID | Type::PTR | Type::I1 | Type::I8 | Type::I32 | Type::I64 => ty,
            _ => self.uncommon_type(ty),
        }
    }

    fn uncommon_type(&mut self, ty: Type) -> Type {
        let cx = self.cx;
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let new = match &cx[ty] {
            TypeData::Named(_) => self.map.named.get(&ty).copied().unwrap_or(ty),
            &TypeData::Pointer { space, .. } if !self.map.has_typed_pointers => {
                cx.intern(&TypeData::Pointer { pointee: None, space })
            }
            data => cx.intern(&data.map_parts(|part| self.ty(part))),
        };
        self.types.insert(ty, new);
        new
    }

    pub(super) fn constant(&mut self, constant: Const) -> Const {
        let cx = self.cx;
        let old = &cx[constant];
        let ty = self.ty(old.ty);
        if ty == old.ty && old.kind.parts().is_empty() {
            return constant;
        }
        if let Some(&known) = self.constants.get(&constant) {
            return known;
        }
        let mut kind = old.kind.clone();
        for part in kind.parts_mut() {
            *part = self.constant(*part);
        }
        if let ConstKind::Expr(expr) = &mut kind {
            expr.op = self.op(expr.op);
        }
        let new = match &kind {
            ConstKind::Expr(expr)
                if expr.op == Op::Cast(CastOp::BitCast) && cx[expr.operands[0]].ty == ty =>
            {
                expr.operands[0]
            }
            _ => cx.constant(ty, kind),
        };
        self.constants.insert(constant, new);
        new
    }

    pub(super) fn op(&mut self, op: Op) -> Op {
        match op {
            Op::Gep(source) => Op::Gep(self.ty(source)),
            Op::Alloca(old) => Op::Alloca(Allocation { ty: self.ty(old.ty), ..old }),
            Op::Call(call) => Op::Call(self.call(call)),
            Op::Invoke(call) => Op::Invoke(self.call(call)),
            Op::CallBr(call) => Op::CallBr(self.call(call)),
            _ => op,
        }
    }

    fn call(&mut self, call: Call) -> Call {
        let cx = self.cx;
        if let Some(&known) = self.calls.get(&call) {
            return known;
        }
        let old = &cx[call];
        let new = match self.signature(&old.signature) {
            signature if signature == old.signature => call,
            signature => cx.intern(&CallData { signature, ..old.clone() }),
        };
        self.calls.insert(call, new);
        new
    }

    pub(super) fn signature(&mut self, old: &SignatureData) -> SignatureData {
        SignatureData {
            ty: self.ty(old.ty),
            convention: old.convention,
            function: self.attributes(old.function),
            result: self.attributes(old.result),
            params: old.params.iter().map(|&set| self.attributes(set)).collect(),
        }
    }

    pub(super) fn attributes(&mut self, set: AttrSet) -> AttrSet {
        let cx = self.cx;
        let typed = |attribute: &Attribute| -> Option<(AttrKind, Type)> {
            match *attribute {
                Attribute::Known(kind, AttrValue::Type(ty)) => Some((kind, ty)),
                _ => None,
            }
        };
        if !cx[set].iter().any(|attribute| typed(attribute).is_some()) {
            return set;
        }
        let retype = |attribute: &Attribute| match typed(attribute) {
            Some((kind, ty)) => Attribute::Known(kind, AttrValue::Type(self.ty(ty))),
            None => attribute.clone(),
        };
        cx.intern(cx[set].iter().map(retype).collect::<Vec<_>>().as_slice())
    }
}
