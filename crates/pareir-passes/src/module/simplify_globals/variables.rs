//! Decides whether a variable is a constant, or of no use.

use pareir_ir::{
    AttrSet, ConstKind, Context, Global, GlobalKind, Module, SanitizerMark, Type, TypeData,
    Variable,
};
use rustc_hash::FxHashSet;

use super::accesses::Uses;

/// A variable of zeros takes no room in the program's file, and a constant does.
const MOST_CONSTANT_ZEROS: u64 = 256;

/// Either way, the variable's writes are erased.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Constant,
    Unread,
}

/// Why a variable stays although no change to it, or no read of it, is in sight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    Placed,
    Escapes,
    Fixed,
    LeakRoot,
    ManyZeros,
}

impl Obstacle {
    pub(super) fn reason(self) -> &'static str {
        match self {
            Self::Placed => "it is not in ordinary memory",
            Self::Escapes => "its address escapes, or an access is volatile",
            Self::Fixed => "an access is atomic, or a write cannot be erased",
            Self::LeakRoot => "it may hold a pointer that a leak checker must find",
            Self::ManyZeros => "as a constant, its zeros would take room in the file",
        }
    }
}

pub(super) fn judge(
    cx: &Context,
    module: &Module,
    global: &Global,
    uses: Uses,
) -> Result<Option<Verdict>, Obstacle> {
    let GlobalKind::Variable(variable) = &global.kind else { return Ok(None) };
    let verdict = match (uses.contains(Uses::READ), uses.contains(Uses::CHANGED)) {
        _ if variable.constant || !global.linkage.is_local() => return Ok(None),
        (true, false) => Verdict::Constant,
        (false, _) if uses.contains(Uses::WRITTEN) => Verdict::Unread,
        _ => return Ok(None),
    };
    if !is_in_ordinary_memory(cx, module, global, variable) {
        return Err(Obstacle::Placed);
    }
    if uses.contains(Uses::ESCAPES) {
        return Err(Obstacle::Escapes);
    }
    if uses.contains(Uses::FIXED) {
        return Err(Obstacle::Fixed);
    }
    if uses.contains(Uses::GIVEN_UNKNOWN) && holds_pointer(cx, global.value_type) {
        return Err(Obstacle::LeakRoot);
    }
    if verdict == Verdict::Constant && has_many_zeros(cx, module, variable) {
        return Err(Obstacle::ManyZeros);
    }
    Ok(Some(verdict))
}

/// On a GPU or under BPF, the host reaches variables by their names.
fn is_in_ordinary_memory(
    cx: &Context,
    module: &Module,
    global: &Global,
    variable: &Variable,
) -> bool {
    module.target.allows_new_calls(cx)
        && cx.address_space(global.pointer_type) == Some(0)
        && global.section.is_none()
        && variable.attributes == AttrSet::EMPTY
        && !variable.sanitizers.contains(&SanitizerMark::MemTag)
}

fn holds_pointer(cx: &Context, ty: Type) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![ty];
    while let Some(ty) = pending.pop() {
        match cx[ty] {
            _ if !seen.insert(ty) => {}
            TypeData::Pointer { .. } => return true,
            TypeData::Array { element, .. } | TypeData::Vector { element, .. } => {
                pending.push(element);
            }
            _ => pending.extend(cx.struct_fields(ty).into_iter().flat_map(|(fields, _)| fields)),
        }
    }
    false
}

fn has_many_zeros(cx: &Context, module: &Module, variable: &Variable) -> bool {
    let initializer = variable.initializer.expect("the variable is a definition");
    let layout = module.target.layout_of(cx, cx[initializer].ty);
    if layout.is_some_and(|layout| layout.size <= MOST_CONSTANT_ZEROS) {
        return false;
    }
    let mut is_blank = true;
    cx.walk_constant(initializer, &mut |part| {
        use ConstKind::{Aggregate, Bytes, Float, Int, Null, Numbers, Poison, Undef, Zero};
        is_blank &= match &part.kind {
            Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
            Numbers(numbers) => numbers.iter().all(|&bits| bits == 0),
            kind => matches!(kind, Aggregate(_) | Float(0) | Int(0) | Null | Poison | Undef | Zero),
        };
    });
    is_blank
}
