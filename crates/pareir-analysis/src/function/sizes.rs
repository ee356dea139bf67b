//! The sizes and offsets that a pass may turn into numbers.

use pareir_ir::{Context, Target, TargetData, Type};

/// The sizes and offsets of types on one target.
///
/// A module with no data layout and no triple takes the layout of the tool that compiles it, where
/// `{ i32, i64 }` is larger than by LLVM's defaults. For such a module, only what is the same by
/// the defaults and on a common 64-bit host is known.
#[derive(Clone, Copy)]
pub struct Sizes<'a> {
    cx: &'a Context,
    target: Target,
    likely_host: Option<Target>,
}

impl<'a> Sizes<'a> {
    pub fn new(cx: &'a Context, target: Target) -> Self {
        let TargetData { triple_text, layout_text, typed_pointers, .. } = cx[target];
        let is_open =
            [triple_text, layout_text].into_iter().flatten().all(|text| cx[text].is_empty());
        let likely_host = is_open.then(|| {
            let host = TargetData::new(cx, Some(cx.name("x86_64")), None, typed_pointers);
            cx.intern(&host.expect("a target with no layout text has none to get wrong"))
        });
        Self { cx, target, likely_host }
    }

    /// The distance in bytes between neighbours in an array.
    pub fn size_of(self, ty: Type) -> Option<u64> {
        self.agreed(|target| Some(target.layout_of(self.cx, ty)?.size))
    }

    /// The bytes that a load or store touches.
    pub fn stored_size_of(self, ty: Type) -> Option<u64> {
        self.agreed(|target| Some(target.layout_of(self.cx, ty)?.store_size()))
    }

    pub fn offset_of(self, structure: Type, field: u64) -> Option<u64> {
        self.agreed(|target| {
            Some(target.struct_layout(self.cx, structure)?.offsets[field as usize])
        })
    }

    /// The last field that starts at or before `offset`.
    pub fn field_at(self, structure: Type, offset: u64) -> Option<u64> {
        let offsets = &self.target.struct_layout(self.cx, structure)?.offsets;
        (offsets.partition_point(|&start| start <= offset) as u64).checked_sub(1)
    }

    fn agreed(self, measure: impl Fn(Target) -> Option<u64>) -> Option<u64> {
        let bytes = measure(self.target)?;
        self.likely_host.is_none_or(|host| measure(host) == Some(bytes)).then_some(bytes)
    }
}
