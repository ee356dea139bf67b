//! Named structs, whose identity covers their whole definition.
//!
//! Two versions of a module can give one name to different layouts. A [`Type`] must tell them
//! apart, or a body would compare equal after a struct that it uses had changed.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use crate::{Context, Label, MAX_NESTING, Type, TypeData};

#[derive(Clone, Debug)]
pub struct NamedStruct {
    pub label: Label,
    /// A digest of the definition and all that it reaches; the same in every run.
    digest: u128,
    /// Set after interning, because typed pointers let a struct refer to itself.
    body: OnceLock<Type>,
    is_sized: OnceLock<bool>,
}

impl NamedStruct {
    /// Interning this finds the struct, if it was defined.
    pub fn identified_by(label: Label, digest: u128) -> Self {
        Self { label, digest, body: OnceLock::new(), is_sized: OnceLock::new() }
    }

    pub fn digest(&self) -> u128 {
        self.digest
    }

    /// The literal struct that this names, unless it is opaque.
    #[inline]
    pub fn body(&self) -> Option<Type> {
        self.body.get().copied()
    }
}

impl PartialEq for NamedStruct {
    fn eq(&self, other: &Self) -> bool {
        (self.label, self.digest) == (other.label, other.digest)
    }
}

impl Eq for NamedStruct {}

impl Hash for NamedStruct {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.label, self.digest).hash(state);
    }
}

/// `%label = type body`, where `body` refers to named structs by [`Context::placeholder`].
#[derive(Clone, Copy)]
pub struct StructDefinition {
    pub label: Label,
    pub body: Option<Type>,
}

/// The position of a definition that contains itself, or nests past [`MAX_NESTING`].
#[derive(Debug)]
pub struct NestedTooDeeply(pub usize);

impl Context {
    /// Stands for a named struct until [`Self::define_structs`] has run.
    pub fn placeholder(&self, label: Label) -> Type {
        self.named_struct(label, 0)
    }

    fn named_struct(&self, label: Label, digest: u128) -> Type {
        self.intern(&TypeData::Named(NamedStruct::identified_by(label, digest)))
    }

    /// Whether values of `ty` can be in memory, even if only the target knows how large they are.
    pub fn is_sized(&self, ty: Type) -> bool {
        use TypeData::*;
        match &self[ty] {
            Void | Label | Metadata | Token | Function(_) => false,
            Array { element, .. } => self.is_sized(*element),
            Struct { fields, .. } => fields.iter().all(|&field| self.is_sized(field)),
            Named(named) => {
                named.body().is_some_and(|body| *named.is_sized.get_or_init(|| self.is_sized(body)))
            }
            _ => true,
        }
    }

    /// Defines all of a module's named structs. Every placeholder must be among them.
    pub fn define_structs(
        &self,
        definitions: &[StructDefinition],
    ) -> Result<Vec<Type>, NestedTooDeeply> {
        let positions: FxHashMap<Label, usize> =
            definitions.iter().enumerate().map(|(at, named)| (named.label, at)).collect();
        let shallow_structs: Vec<ShallowStruct> =
            definitions.iter().map(|named| ShallowStruct::new(self, named, &positions)).collect();
        check_nesting(&shallow_structs)?;

        let types: Vec<Type> = std::iter::zip(definitions, digests(&shallow_structs))
            .map(|(named, digest)| self.named_struct(named.label, digest))
            .collect();
        let mut resolved: FxHashMap<Type, Type> = std::iter::zip(definitions, &types)
            .map(|(named, &ty)| (self.placeholder(named.label), ty))
            .collect();
        for (definition, &ty) in definitions.iter().zip(&types) {
            if let (Some(body), TypeData::Named(named)) = (definition.body, &self[ty]) {
                named.body.get_or_init(|| self.replace_placeholders(body, &mut resolved));
            }
        }
        Ok(types)
    }

    /// `ty` with its placeholders replaced as `resolved` says, which also remembers the results.
    pub fn replace_placeholders(&self, ty: Type, resolved: &mut FxHashMap<Type, Type>) -> Type {
        if let Some(&known) = resolved.get(&ty) {
            return known;
        }
        let result =
            self.intern(&self[ty].map_parts(|part| self.replace_placeholders(part, resolved)));
        resolved.insert(ty, result);
        result
    }
}

/// One definition, without looking into the named structs that it mentions.
struct ShallowStruct {
    digest: u128,
    depth: u32,
    mentions: Vec<Mention>,
}

struct Mention {
    definition: usize,
    depth: u32,
    behind_pointer: bool,
}

impl ShallowStruct {
    fn new(cx: &Context, named: &StructDefinition, positions: &FxHashMap<Label, usize>) -> Self {
        let mut hasher = Xxh3Default::new();
        let mut deepest = 0;
        let mut mentions = Vec::new();
        hash_label(cx, named.label, &mut hasher);
        let mut pending: Vec<_> = named.body.map(|body| (body, 1, false)).into_iter().collect();
        while let Some((ty, depth, behind_pointer)) = pending.pop() {
            deepest = deepest.max(depth);
            match &cx[ty] {
                TypeData::Named(other) => {
                    hash_label(cx, other.label, &mut hasher);
                    let definition = positions[&other.label];
                    mentions.push(Mention { definition, depth, behind_pointer });
                }
                data => {
                    let behind_pointer = behind_pointer || cx.address_space(ty).is_some();
                    let without_ids = data.map_parts(|part| {
                        pending.push((part, depth + 1, behind_pointer));
                        Type::VOID
                    });
                    match &without_ids {
                        TypeData::Target { name, types, ints } => {
                            (&cx[*name], types, ints).hash(&mut hasher);
                        }
                        _ => without_ids.hash(&mut hasher),
                    }
                }
            }
        }
        Self { digest: hasher.digest128(), depth: deepest, mentions }
    }
}

fn hash_label(cx: &Context, label: Label, hasher: &mut Xxh3Default) {
    match label {
        Label::Name(name) => (true, &cx[name]).hash(hasher),
        Label::Number(number) => (false, number).hash(hasher),
    }
}

/// Definitions after those that they mention, leaving out all that reach a cycle.
fn dependency_order(
    shallow_structs: &[ShallowStruct],
    counts: impl Fn(&Mention) -> bool,
) -> Vec<usize> {
    let mut waiting_for = vec![0u32; shallow_structs.len()];
    let mut dependents = vec![Vec::new(); shallow_structs.len()];
    for (at, shallow) in shallow_structs.iter().enumerate() {
        for mention in shallow.mentions.iter().filter(|mention| counts(mention)) {
            waiting_for[at] += 1;
            dependents[mention.definition].push(at);
        }
    }
    let mut order: Vec<usize> =
        (0..shallow_structs.len()).filter(|&at| waiting_for[at] == 0).collect();
    let mut next = 0;
    while let Some(&done) = order.get(next) {
        next += 1;
        for &dependent in &dependents[done] {
            waiting_for[dependent] -= 1;
            if waiting_for[dependent] == 0 {
                order.push(dependent);
            }
        }
    }
    order
}

fn check_nesting(shallow_structs: &[ShallowStruct]) -> Result<(), NestedTooDeeply> {
    let mut depths = vec![u32::MAX; shallow_structs.len()];
    for at in dependency_order(shallow_structs, |mention| !mention.behind_pointer) {
        let contained =
            shallow_structs[at].mentions.iter().filter(|mention| !mention.behind_pointer);
        depths[at] = contained
            .map(|mention| depths[mention.definition].saturating_add(mention.depth - 1))
            .fold(shallow_structs[at].depth, u32::max);
    }
    match depths.iter().position(|&depth| depth > MAX_NESTING) {
        Some(at) => Err(NestedTooDeeply(at)),
        None => Ok(()),
    }
}

fn digests(shallow_structs: &[ShallowStruct]) -> Vec<u128> {
    // A definition that reaches a cycle is taken to depend on every other one.
    let everything = digest_of(shallow_structs.iter().map(|shallow| shallow.digest));
    let mut digests: Vec<u128> =
        shallow_structs.iter().map(|shallow| digest_of([shallow.digest, everything])).collect();
    for at in dependency_order(shallow_structs, |_| true) {
        let mentioned =
            shallow_structs[at].mentions.iter().map(|mention| digests[mention.definition]);
        digests[at] = digest_of(mentioned.chain([shallow_structs[at].digest]));
    }
    digests
}

fn digest_of(parts: impl IntoIterator<Item = u128>) -> u128 {
    let mut hasher = Xxh3Default::new();
    for part in parts {
        hasher.update(&part.to_le_bytes());
    }
    hasher.digest128()
}
