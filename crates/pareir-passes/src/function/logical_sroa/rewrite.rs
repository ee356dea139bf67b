//! Makes the new allocations, and points the code at them.

use pareir_analysis::is_lifetime_marker;
use pareir_ir::{
    AttrKind, AttrSet, AttrValue, Attribute, Body, CallData, Const, Context, Editor, FunctionType,
    Inst, InstData, Op, Position, SignatureData, Table, Type, TypeData, Use, Value,
};
use rustc_hash::FxHashMap;

use super::alignment;
use super::demand::access_at;
use super::survey::{Candidate, Survey};
use super::tree::MemberId;
use super::whole_values::constant_member;
use crate::utils::scalar::{debug, lifetime};
use crate::utils::structured::{StructuredGep, constant_index};

pub(super) struct Rewriter<'a> {
    pub(super) survey: &'a Survey<'a>,
    pub(super) editor: Editor<'a>,
    /// The new allocation of each member that has one.
    pub(super) pieces: Table<MemberId, Option<Inst>>,
    /// `llvm.structured.gep`, by its type.
    callees: FxHashMap<Type, Value>,
}

pub(super) fn apply(survey: &Survey) -> Option<Body> {
    let mut split = survey.allocations.iter().filter(|allocation| allocation.is_split()).peekable();
    split.peek()?;
    let mut rewriter = Rewriter {
        survey,
        editor: Editor::new(survey.cx, survey.body),
        pieces: Table::filled(survey.tree.len(), None),
        callees: FxHashMap::default(),
    };
    for allocation in split {
        rewriter.split(allocation);
    }
    let Rewriter { mut editor, pieces, .. } = rewriter;
    let made = pieces.iter().filter_map(|(member, &inst)| Some((inst?, survey.tree[member].ty)));
    alignment::limit_claims(&mut editor, made.collect());
    editor.finish()
}

impl Rewriter<'_> {
    fn split(&mut self, old: &Candidate) {
        let survey = self.survey;
        let described: Vec<_> =
            old.pieces.iter().filter_map(|&piece| self.allocate(old.inst, piece)).collect();
        // The pointers that lead into no piece.
        let mut gone = vec![old.inst];
        let mut visited = 0;
        while let Some(&pointer) = gone.get(visited) {
            visited += 1;
            let member = survey.addressed[pointer].filter(|&member| survey.tree[member].is_split);
            for &at in &survey.uses[pointer] {
                if let Some(gep) = StructuredGep::of(survey.cx, survey.body, at.user) {
                    if member.and_then(|member| self.redirect(at.user, gep, member)).is_none() {
                        gone.push(at.user);
                    }
                } else if let Some(member) = member {
                    self.rewrite_use(old, at, member, &described);
                }
            }
        }
        // What still uses these is dead, or has an index out of range.
        for pointer in gone {
            let poison = Value::Const(survey.cx.poison(survey.body.inst(pointer).ty));
            self.editor.replace_all_uses(Value::Inst(pointer), poison);
            self.editor.erase(pointer);
        }
    }

    /// Makes the allocation for `piece`. Returns where it lay in `old`, if the data layout tells.
    fn allocate(&mut self, old: Inst, piece: MemberId) -> Option<debug::Piece> {
        let Survey { cx, body, tree, .. } = self.survey;
        let InstData { op, ty, name, location, .. } = *body.inst(old);
        let mut call = cx[op.call().expect("a structured allocation is a call")].clone();
        call.signature.result = element_type(cx, tree[piece].ty);
        call.bundles = Box::default();
        let name = name.map(|name| self.editor.add_name(self.piece_name(body.name(name), piece)));
        let data = InstData::new(Op::Call(cx.intern(&call)), ty).with_name(name);
        let callee = &body.operands(old)[..1];
        let new = self.editor.insert(Position::Before(old), data.with_location(location), callee);
        self.pieces[piece] = Some(new);

        let bits = body.target.layout_of(cx, tree[piece].ty)?.store_size() * 8;
        let offset_bits = tree[piece].offset_bits?;
        (bits > 0).then_some(debug::Piece { allocation: new, offset_bits, bits })
    }

    fn piece_name(&self, stem: &[u8], member: MemberId) -> Vec<u8> {
        let Some((parent, index)) = self.survey.tree[member].parent else { return stem.to_vec() };
        let mut name = self.piece_name(stem, parent);
        name.extend(format!(".{index}").bytes());
        name
    }

    /// `at` uses the address of `member`, which is split.
    fn rewrite_use(&mut self, old: &Candidate, at: Use, member: MemberId, parts: &[debug::Piece]) {
        let Survey { cx, body, tree, .. } = self.survey;
        if access_at(cx, body, at).is_some() {
            self.split_access(at.user, member);
        } else if is_lifetime_marker(cx, body, at.user) {
            for &piece in &old.pieces {
                let bytes = body.target.layout_of(cx, tree[piece].ty).map(|layout| layout.size);
                let allocation = Value::Inst(self.pieces[piece].expect("all pieces are made"));
                lifetime::copy_marker(&mut self.editor, at.user, allocation, bytes);
            }
            self.editor.erase(at.user);
        } else if body.inst(at.user).op.is_debug()
            && let Some(offset_bits) = tree[member].offset_bits
        {
            debug::split(&mut self.editor, at, offset_bits, parts);
        }
    }

    /// Makes a GEP from the split member `base` start at the piece that it leads into, if any.
    fn redirect(&mut self, inst: Inst, gep: StructuredGep, base: MemberId) -> Option<()> {
        let Survey { cx, tree, .. } = self.survey;
        (tree[base].ty == gep.source).then_some(())?;
        let mut member = base;
        let mut taken = 0;
        while tree[member].is_split {
            member = *tree[member].children.get(&constant_index(cx, *gep.indices.get(taken)?)?)?;
            taken += 1;
        }
        let piece = Value::Inst(self.pieces[member]?);
        if taken == gep.indices.len() {
            self.editor.replace_all_uses(Value::Inst(inst), piece);
            self.editor.erase(inst);
        } else {
            let flags = gep.flags.map(|flags| later_words(cx, flags, taken as u32));
            // An index may be a load that has been replaced since the survey was made.
            let arguments = self.editor.arguments(cx, inst);
            let indices = arguments[arguments.len() + taken - gep.indices.len()..].to_vec();
            let source = tree[member].ty;
            self.respell(inst, StructuredGep { source, base: piece, flags, indices: &indices });
        }
        Some(())
    }

    fn respell(&mut self, inst: Inst, gep: StructuredGep) {
        let cx = self.survey.cx;
        let result = self.survey.body.inst(inst).ty;
        let params = [result].into_iter().chain(gep.flags.map(|flags| cx[flags].ty)).collect();
        let mut signature =
            SignatureData::plain(cx, FunctionType { result, params, variadic: true });
        let callee = *self.callees.entry(signature.ty).or_insert_with(|| {
            let name = gep_name(cx, result, gep.flags);
            self.editor.declare_function(&name, cx.intern(&signature))
        });
        let mut operands = vec![callee, gep.base];
        operands.extend(gep.flags.map(Value::Const).iter().chain(gep.indices));
        signature.params.resize(operands.len() - 1, AttrSet::EMPTY);
        signature.params[0] = element_type(cx, gep.source);
        self.editor.update(inst, |data| data.op = Op::Call(cx.intern(&CallData::new(signature))));
        self.editor.set_operands(inst, &operands);
    }
}

fn element_type(cx: &Context, ty: Type) -> AttrSet {
    cx.intern([Attribute::Known(AttrKind::ElementType, AttrValue::Type(ty))].as_slice())
}

fn gep_name(cx: &Context, pointer: Type, flags: Option<Const>) -> String {
    let name = format!("llvm.structured.gep.p{}", cx.address_space(pointer).unwrap_or(0));
    match flags.map(|flags| &cx[cx[flags].ty]) {
        Some(&TypeData::Vector { element, len, .. }) => {
            format!("{name}.v{len}i{}", cx.int_bits(element).expect("flags are integers"))
        }
        _ => name,
    }
}

/// A vector of flags without its first `dropped` words.
fn later_words(cx: &Context, flags: Const, dropped: u32) -> Const {
    let TypeData::Vector { element, len, .. } = cx[cx[flags].ty] else {
        unreachable!("flags are a vector")
    };
    let word = |index: u32| constant_member(cx, flags, index.into(), element);
    let words = (dropped..len).map(|index| word(index).unwrap_or_else(|| cx.zero(element)));
    let ty = cx.intern(&TypeData::Vector { element, len: len - dropped, scalable: false });
    cx.constant(ty, cx.aggregate(ty, words.collect()))
}
