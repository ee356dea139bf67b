//! Makes one type of all named structs that have one layout.

use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};
use pareir_ir::{Context, Label, Module, NamedStruct, StructDefinition, Type, TypeData};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use xxhash_rust::xxh3::Xxh3Default;

use super::retype::Retyper;
use super::{Input, TypeNames};

pub(crate) struct TypeMap {
    /// What each named struct of the inputs becomes.
    pub(super) named: FxHashMap<Type, Type>,
    /// The named structs of the merged module.
    pub(super) structs: Vec<Type>,
    /// Pointers stay typed only if those of all inputs are.
    pub(super) has_typed_pointers: bool,
}

impl TypeMap {
    pub(crate) fn new(cx: &Context, inputs: &[Input], names: TypeNames) -> Self {
        let modules = inputs.iter().map(|input| &input.module);
        let has_typed_pointers =
            !inputs.is_empty() && modules.clone().all(|module| cx[module.target].typed_pointers);
        let all: IndexSet<Type, FxBuildHasher> =
            modules.flat_map(|module| &module.types).copied().collect();
        let layouts = layouts(cx, &all, has_typed_pointers);

        let mut firsts = IndexMap::<u128, Type, FxBuildHasher>::default();
        for ty in &all {
            firsts.entry(layouts[ty]).or_insert(*ty);
        }
        let labels = labels(cx, &firsts, names);
        let position = |ty: &Type| firsts.get_index_of(&layouts[ty]).expect("it has a layout");

        let named = all.iter().map(|ty| (*ty, cx.placeholder(labels[position(ty)]))).collect();
        let placeholders = Self { named, structs: Vec::new(), has_typed_pointers };
        let mut retyper = Retyper::new(cx, &placeholders);
        let define = |(&ty, &label): (&Type, &Label)| {
            let body = named_struct(cx, ty).body().map(|body| retyper.ty(body));
            StructDefinition { label, body }
        };
        let definitions: Vec<_> = firsts.values().zip(&labels).map(define).collect();
        let structs = cx.define_structs(&definitions).expect("they nest as deeply as before");
        let named = all.iter().map(|ty| (*ty, structs[position(ty)])).collect();
        Self { named, structs, has_typed_pointers }
    }

    /// Whether any type of `module` becomes another.
    pub(super) fn changes(&self, cx: &Context, module: &Module) -> bool {
        cx[module.target].typed_pointers != self.has_typed_pointers
            || module.types.iter().any(|ty| self.named[ty] != *ty)
    }
}

fn named_struct(cx: &Context, ty: Type) -> &NamedStruct {
    match &cx[ty] {
        TypeData::Named(named) => named,
        _ => unreachable!("a module lists only named structs"),
    }
}

/// A digest of each struct's layout. Typed pointers let structs form cycles, so a struct behind a
/// pointer counts with its digest of the round before, until a round tells no more apart.
fn layouts(
    cx: &Context,
    all: &IndexSet<Type, FxBuildHasher>,
    has_typed_pointers: bool,
) -> FxHashMap<Type, u128> {
    let mut before = FxHashMap::default();
    let mut count_before = 0;
    loop {
        let known = FxHashMap::default();
        let mut round = Round { cx, has_typed_pointers, before: &before, known };
        let distinct: FxHashSet<u128> = all.iter().map(|&ty| round.layout(ty)).collect();
        if !has_typed_pointers || distinct.len() == count_before {
            return round.known;
        }
        before = round.known;
        count_before = distinct.len();
    }
}

struct Round<'a> {
    cx: &'a Context,
    has_typed_pointers: bool,
    before: &'a FxHashMap<Type, u128>,
    known: FxHashMap<Type, u128>,
}

impl Round<'_> {
    fn layout(&mut self, ty: Type) -> u128 {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let named = named_struct(self.cx, ty);
        let mut hasher = Box::new(Xxh3Default::new());
        match named.body() {
            Some(body) => self.hash(body, false, &mut hasher),
            None => stem(self.cx, named.label).hash(&mut hasher),
        }
        self.known.insert(ty, hasher.digest128());
        hasher.digest128()
    }

    fn hash(&mut self, ty: Type, is_behind_pointer: bool, hasher: &mut Xxh3Default) {
        let cx = self.cx;
        match &cx[ty] {
            TypeData::Named(_) if is_behind_pointer => self.before.get(&ty).hash(hasher),
            TypeData::Named(_) => self.layout(ty).hash(hasher),
            &TypeData::Pointer { space, .. } if !self.has_typed_pointers => {
                TypeData::Pointer { pointee: None, space }.hash(hasher);
            }
            data => {
                match data.map_parts(|_| Type::VOID) {
                    TypeData::Target { name, types, ints } => (&cx[name], types, ints).hash(hasher),
                    without_ids => without_ids.hash(hasher),
                }
                let is_behind_pointer = is_behind_pointer || cx.address_space(ty).is_some();
                data.map_parts(|part| {
                    self.hash(part, is_behind_pointer, hasher);
                    part
                });
            }
        }
    }
}

/// A struct's name without the counter that LLVM adds on a collision.
fn stem(cx: &Context, label: Label) -> &[u8] {
    let Some(name) = label.name().map(|name| &cx[name]) else { return b"opaque" };
    match name.iter().rposition(|byte| !byte.is_ascii_digit()) {
        Some(dot @ 1..) if name[dot] == b'.' && dot + 1 < name.len() => &name[..dot],
        _ => name,
    }
}

fn labels(
    cx: &Context,
    firsts: &IndexMap<u128, Type, FxBuildHasher>,
    names: TypeNames,
) -> Vec<Label> {
    let mut next_number = 0..;
    // Each name that is taken, with the last suffix tried after it.
    let mut taken = FxHashMap::default();
    let label = |(&layout, &ty): (&u128, &Type)| {
        let named = named_struct(cx, ty);
        let wanted = match (names, named.label) {
            (TypeNames::First, Label::Name(name)) => name,
            (TypeNames::First, Label::Number(_)) => {
                return Label::Number(next_number.next().expect("numbers are left"));
            }
            (TypeNames::ByLayout, label) if named.body().is_none() => cx.name(stem(cx, label)),
            (TypeNames::ByLayout, _) => cx.name(format!("T{:016x}", layout as u64)),
        };
        let mut name = wanted;
        while taken.contains_key(&name) {
            let suffix: &mut u32 = taken.entry(wanted).or_default();
            *suffix += 1;
            name = cx.name([&cx[wanted], format!(".{suffix}").as_bytes()].concat());
        }
        taken.insert(name, 0);
        Label::Name(name)
    };
    firsts.iter().map(label).collect()
}
