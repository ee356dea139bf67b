//! Sizes, alignments and offsets.

use std::sync::Arc;

use crate::{Align, Architecture, Context, Target, Triple, Type, TypeData};

/// A parsed `target datalayout`. Widths are in bits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DataLayout {
    pub big_endian: bool,
    pub alloca_space: u32,
    pub program_space: u32,
    pub globals_space: u32,
    pub native_ints: Vec<u32>,
    /// Some pointers have state, such as a validity tag, that lies outside their bytes.
    pub has_tagged_pointers: bool,
    non_integral_spaces: Vec<u32>,
    pointers: Vec<PointerLayout>,
    /// The alignments of integers. This list and the like ones below are sorted by width.
    ints: Vec<(u32, Align)>,
    floats: Vec<(u32, Align)>,
    vectors: Vec<(u32, Align)>,
    /// A vector whose width is not listed is aligned as its element, and not to its own size.
    aligns_vectors_as_elements: bool,
    aggregate: Align,
    /// The alignments that locals get unless they state one. A later entry overrides an earlier.
    preferred: Vec<(Class, Align)>,
    /// The module leaves its layout to a target that we do not know, so no type has a size.
    unknown: bool,
}

/// The types that one part of a layout speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Class {
    Int { bits: u32 },
    Float { bits: u32 },
    Vector { bits: u32 },
    Pointer { space: u32 },
    Aggregate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointerLayout {
    space: u32,
    pub bits: u32,
    pub index_bits: u32,
    pub align: Align,
    /// Whether the bits of `null` are all clear. Otherwise they are all set.
    pub null_is_zero: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeLayout {
    /// The bits that hold the value.
    pub bits: u64,
    /// The distance in bytes between neighbours in an array.
    pub size: u64,
    pub align: Align,
}

impl TypeLayout {
    /// The bytes that a load or store touches.
    pub fn store_size(self) -> u64 {
        self.bits.div_ceil(8)
    }
}

#[derive(Debug)]
pub struct StructLayout {
    pub whole: TypeLayout,
    pub offsets: Box<[u64]>,
}

impl Default for DataLayout {
    fn default() -> Self {
        let align = |bits: u32| Align::new(u64::from(bits / 8)).unwrap_or(Align::ONE);
        let natural = |widths: &[u32]| widths.iter().map(|&bits| (bits, align(bits))).collect();
        let mut ints: Vec<_> = natural(&[1, 8, 16, 32]);
        ints.push((64, align(32)));
        Self {
            big_endian: false,
            alloca_space: 0,
            program_space: 0,
            globals_space: 0,
            native_ints: Vec::new(),
            has_tagged_pointers: false,
            non_integral_spaces: Vec::new(),
            pointers: vec![PointerLayout {
                space: 0,
                bits: 64,
                index_bits: 64,
                align: align(64),
                null_is_zero: true,
            }],
            ints,
            floats: natural(&[16, 32, 64, 128]),
            vectors: Vec::new(),
            aligns_vectors_as_elements: false,
            aggregate: Align::ONE,
            preferred: vec![(Class::Int { bits: 64 }, align(64)), (Class::Aggregate, align(64))],
            unknown: false,
        }
    }
}

impl DataLayout {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut layout = Self::default();
        for part in text.split('-') {
            layout.apply(part).ok_or_else(|| format!("invalid data layout component `{part}`"))?;
        }
        Ok(layout)
    }

    /// LLVM's tools give a module without a layout the one of its triple.
    pub(crate) fn implied_by(triple: Triple) -> Self {
        let unknown = Self { unknown: true, ..Self::default() };
        let text = match triple.architecture {
            Architecture::Host => return Self::default(),
            _ if triple.has_narrow_pointers || triple.is_big_endian => return unknown,
            Architecture::X86_64 => "i64:64-i128:128-f80:128-n8:16:32:64",
            Architecture::AArch64 => "i8:8:32-i16:16:32-i64:64-i128:128-n32:64",
            Architecture::RiscV64 => "i64:64-i128:128-n32:64",
            Architecture::RiscV32 => "p:32:32-i64:64-n32",
            Architecture::Wasm32 => "p:32:32-i64:64-i128:128-n32:64-ni:1:10:20",
            _ => return unknown,
        };
        Self::parse(text).expect("the layouts above are valid")
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let letters = part.bytes().take_while(u8::is_ascii_alphabetic).count();
        let (kind, rest) = part.split_at(letters);
        if kind == "m" {
            return (rest.len() == 2).then_some(());
        }
        let number = |text: &str| match text {
            "" => Some(0),
            _ => text.parse().ok().filter(|&value| value < 1 << 24),
        };
        // A pointer's address space may be followed by a name in parentheses.
        let fields = rest.split(':').map(|field| field.split('(').next().and_then(number));
        let numbers: Vec<u32> = fields.collect::<Option<_>>()?;
        let align = |bits: u32| Align::new(u64::from(bits / 8)).filter(|_| bits.is_multiple_of(8));
        let set = |table: &mut Vec<(u32, Align)>, bits: u32, align: Align| {
            table.retain(|&(width, _)| width != bits);
            table.insert(table.partition_point(|&(width, _)| width < bits), (bits, align));
        };
        match (kind, numbers.as_slice()) {
            ("e" | "E", [0]) => self.big_endian = kind == "E",
            ("A", &[space]) => self.alloca_space = space,
            ("P", &[space]) => self.program_space = space,
            ("G", &[space]) => self.globals_space = space,
            ("S", [0]) | ("s", _) => {}
            ("S" | "Fi" | "Fn", &[bits]) => _ = align(bits)?,
            ("n", widths) => self.native_ints = widths.to_vec(),
            ("ni", [0, spaces @ ..]) => self.non_integral_spaces.extend(spaces),
            ("i", &[bits @ (1..), abi, ..]) => set(&mut self.ints, bits, align(abi)?),
            ("f", &[bits @ (1..), abi, ..]) => set(&mut self.floats, bits, align(abi)?),
            ("v", &[bits @ (1..), abi, ..]) => set(&mut self.vectors, bits, align(abi)?),
            ("ve", [0]) => self.aligns_vectors_as_elements = true,
            ("a", &[_, abi, ..]) => self.aggregate = align(abi.max(8))?,
            (_, &[space, bits @ (1..), abi, ref more @ ..]) if is_pointer_kind(kind) => {
                let index_bits = more.get(1).copied().unwrap_or(bits);
                (1..=bits).contains(&index_bits).then_some(())?;
                let align = align(abi)?;
                let null_is_zero = !kind.contains('o');
                self.pointers.push(PointerLayout { space, bits, index_bits, align, null_is_zero });
                self.has_tagged_pointers |= kind.contains('e');
                if kind.contains(['e', 'u']) {
                    self.non_integral_spaces.push(space);
                }
            }
            _ => return None,
        }
        self.note_preferred(kind, &numbers);
        Some(())
    }

    /// A part that states no preferred alignment prefers that of the ABI.
    fn note_preferred(&mut self, kind: &str, numbers: &[u32]) {
        let (class, alignments) = match (kind, numbers) {
            ("i", &[bits, ref rest @ ..]) => (Class::Int { bits }, rest),
            ("f", &[bits, ref rest @ ..]) => (Class::Float { bits }, rest),
            ("v", &[bits, ref rest @ ..]) => (Class::Vector { bits }, rest),
            ("a", [_, rest @ ..]) => (Class::Aggregate, rest),
            (_, &[space, _, ref rest @ ..]) if is_pointer_kind(kind) => {
                (Class::Pointer { space }, rest)
            }
            _ => return,
        };
        let bits = alignments.get(1).or(alignments.first()).copied().unwrap_or(0);
        self.preferred.push((class, Align::new(u64::from(bits / 8)).unwrap_or(Align::ONE)));
    }

    /// The entry for the narrowest integers that have at least `bits`, or else for the widest.
    fn int_entry(&self, bits: u32) -> Option<(u32, Align)> {
        self.ints.iter().find(|&&(width, _)| width >= bits).or(self.ints.last()).copied()
    }

    pub fn pointer(&self, space: u32) -> PointerLayout {
        let find = |space| self.pointers.iter().rfind(|pointer| pointer.space == space);
        *find(space).or_else(|| find(0)).expect("address space 0 always has a layout")
    }

    /// Whether pointers in `space` survive a trip through an integer, in which `null` is zero.
    pub fn is_integral(&self, space: u32) -> bool {
        !self.non_integral_spaces.contains(&space) && self.pointer(space).null_is_zero
    }
}

/// `p` and its flags: `e` for external state, `u` for unstable bits, and `z` or `o` for a `null`
/// of zeros or of ones.
fn is_pointer_kind(kind: &str) -> bool {
    let Some(flags) = kind.strip_prefix('p') else { return false };
    flags.chars().all(|flag| "euzo".contains(flag)) && flags.matches(['z', 'o']).count() <= 1
}

impl Target {
    /// `None` for a type with no fixed size: opaque, scalable, too large, or not a value at all.
    pub fn layout_of(self, cx: &Context, ty: Type) -> Option<TypeLayout> {
        let layout = &cx[self].layout;
        if layout.unknown {
            return None;
        }
        let listed = |table: &[(u32, Align)], bits: u64| {
            table.iter().find(|&&(width, _)| u64::from(width) == bits).map(|&(_, align)| align)
        };
        let natural = |bits: u64| Align::new(bits.div_ceil(8).next_power_of_two());
        let (bits, align) = match cx[ty] {
            TypeData::Int(bits) | TypeData::Byte(bits) => (bits.into(), layout.int_entry(bits)?.1),
            TypeData::Float(kind) => {
                let bits = kind.bits().into();
                (bits, listed(&layout.floats, bits).or(natural(bits))?)
            }
            TypeData::Pointer { space, .. } => {
                let pointer = layout.pointer(space);
                (pointer.bits.into(), pointer.align)
            }
            TypeData::Vector { element, len, scalable: false } => {
                let element = self.layout_of(cx, element)?;
                let bits = element.bits.checked_mul(len.into())?;
                let of_element = layout.aligns_vectors_as_elements.then_some(element.align);
                (bits, listed(&layout.vectors, bits).or(of_element).or(natural(bits))?)
            }
            TypeData::Array { element, len } => {
                let element = self.layout_of(cx, element)?;
                (element.size.checked_mul(len)?.checked_mul(8)?, element.align)
            }
            TypeData::Struct { .. } | TypeData::Named(_) => {
                return Some(self.struct_layout(cx, ty)?.whole);
            }
            _ => return None,
        };
        Some(TypeLayout { bits, size: bits.div_ceil(8).next_multiple_of(align.bytes()), align })
    }

    /// The alignment of an `alloca` that states none.
    pub fn preferred_align(self, cx: &Context, ty: Type) -> Option<Align> {
        let layout = &cx[self].layout;
        let TypeLayout { bits, align, .. } = self.layout_of(cx, ty)?;
        let class = match cx[ty] {
            TypeData::Int(bits) | TypeData::Byte(bits) => {
                Class::Int { bits: layout.int_entry(bits)?.0 }
            }
            TypeData::Float(_) => Class::Float { bits: bits.try_into().ok()? },
            TypeData::Vector { .. } => Class::Vector { bits: bits.try_into().ok()? },
            TypeData::Pointer { space, .. } => {
                Class::Pointer { space: layout.pointer(space).space }
            }
            TypeData::Array { element, .. } => return self.preferred_align(cx, element),
            _ => Class::Aggregate,
        };
        let stated = layout.preferred.iter().rfind(|&&(listed, _)| listed == class);
        Some(stated.map_or(align, |&(_, preferred)| preferred.max(align)))
    }

    pub fn struct_layout(self, cx: &Context, ty: Type) -> Option<Arc<StructLayout>> {
        if let Some(known) = cx.struct_layouts.get(&(self, ty)) {
            return known.clone();
        }
        let layout = self.lay_out_struct(cx, ty).map(Arc::new);
        cx.struct_layouts.insert((self, ty), layout.clone());
        layout
    }

    fn lay_out_struct(self, cx: &Context, ty: Type) -> Option<StructLayout> {
        let (fields, packed) = cx.struct_fields(ty)?;
        let mut end = 0u64;
        let mut align = Align::ONE;
        let mut offsets = Vec::with_capacity(fields.len());
        for &field in fields {
            let field = self.layout_of(cx, field)?;
            if !packed {
                align = align.max(field.align);
                end = end.checked_next_multiple_of(field.align.bytes())?;
            }
            offsets.push(end);
            end = end.checked_add(field.size)?;
        }
        let bytes = end.checked_next_multiple_of(align.bytes())?;
        if !packed {
            align = align.max(cx[self].layout.aggregate);
        }
        let bits = bytes.checked_mul(8)?;
        let size = bytes.next_multiple_of(align.bytes());
        Some(StructLayout { whole: TypeLayout { bits, size, align }, offsets: offsets.into() })
    }
}
