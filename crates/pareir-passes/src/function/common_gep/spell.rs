//! Writes a chain of steps as the indices of one GEP.

use pareir_analysis::{GepStep, Sizes};
use pareir_ir::{Context, Type, TypeData, Value};
use smallvec::SmallVec;

#[derive(Clone)]
pub(super) struct Spelling {
    pub(super) source: Type,
    pub(super) indices: SmallVec<[Value; 4]>,
    /// What the result points to.
    pub(super) reached: Type,
}

#[derive(Clone, Copy)]
pub(super) struct Speller<'a> {
    pub(super) cx: &'a Context,
    pub(super) sizes: Sizes<'a>,
    pub(super) index_bits: u32,
    /// What a typed base points to. Starting from that saves a cast.
    pub(super) pointee: Option<Type>,
    /// The type in which a leading offset may lead to the next step.
    pub(super) written_source: Type,
}

impl Speller<'_> {
    /// Writes `steps` as one GEP, which always works for a single step. No two offsets may follow
    /// each other.
    ///
    /// The indices for one offset all have its sign, so they pass only through addresses that lie
    /// between those of the steps, and the flags of the steps hold for them.
    pub(super) fn spell(self, steps: &[GepStep]) -> Option<Spelling> {
        let natural = match steps {
            [GepStep::Element { ty, .. } | GepStep::Member { ty, .. }, ..] => *ty,
            [_] => Type::I8,
            _ => self.written_source,
        };
        let pointee = self.pointee.filter(|&pointee| self.sizes.size_of(pointee).is_some());
        pointee.into_iter().chain([natural]).find_map(|source| self.spell_in(source, steps))
    }

    /// Adds zeros if that makes the result point to `wanted`.
    pub(super) fn aim_at(self, spelling: &mut Spelling, wanted: Type) {
        let mut longer = spelling.clone();
        if self.enter_until(&mut longer, |reached| reached == wanted).is_some() {
            *spelling = longer;
        }
    }

    fn spell_in(self, source: Type, steps: &[GepStep]) -> Option<Spelling> {
        let mut spelling = Spelling { source, indices: SmallVec::new(), reached: source };
        let rest = match *steps {
            [GepStep::Element { ty, index }, ref rest @ ..] if self.same_size(ty, source) => {
                spelling.indices.push(index);
                rest
            }
            [GepStep::Offset(bytes), ref rest @ ..] => {
                let size = i64::try_from(self.sizes.size_of(source)?).ok()?;
                // A flexible array starts where its struct ends.
                let is_flexible = bytes == size && !rest.is_empty();
                let count = if is_flexible { 0 } else { bytes.checked_div(size)? };
                spelling.indices.push(self.number(count));
                self.advance(&mut spelling, bytes - count * size)?;
                rest
            }
            _ => {
                spelling.indices.push(self.number(0));
                steps
            }
        };
        for &step in rest {
            let index = match step {
                GepStep::Offset(bytes) => {
                    self.advance(&mut spelling, bytes)?;
                    continue;
                }
                GepStep::Element { ty, index } => {
                    self.enter_until(&mut spelling, |reached| {
                        matches!(self.cx[reached], TypeData::Array { element, .. }
                            if self.same_size(element, ty))
                    })?;
                    index
                }
                GepStep::Member { ty, index } => {
                    self.enter_until(&mut spelling, |reached| reached == ty)?;
                    index
                }
                GepStep::Scaled { .. } => unreachable!("a link has an element type"),
            };
            self.push(&mut spelling, index)?;
        }
        Some(spelling)
    }

    /// Enters the members that lead to one that starts `bytes` further on.
    fn advance(self, spelling: &mut Spelling, bytes: i64) -> Option<()> {
        let mut left = u64::try_from(bytes).ok()?;
        while left > 0 {
            let (member, start) = match self.cx[spelling.reached] {
                TypeData::Array { element, len } => {
                    let size = self.sizes.size_of(element)?;
                    let member = left.checked_div(size).filter(|&member| member < len)?;
                    (member, member * size)
                }
                _ => {
                    let field = self.sizes.field_at(spelling.reached, left)?;
                    (field, self.sizes.offset_of(spelling.reached, field)?)
                }
            };
            self.enter(spelling, member)?;
            left -= start;
        }
        Some(())
    }

    fn enter_until(self, spelling: &mut Spelling, is_goal: impl Fn(Type) -> bool) -> Option<()> {
        while !is_goal(spelling.reached) {
            self.enter(spelling, 0)?;
        }
        Some(())
    }

    fn enter(self, spelling: &mut Spelling, member: u64) -> Option<()> {
        let index = match self.cx[spelling.reached] {
            TypeData::Array { .. } => self.number(member as i64),
            TypeData::Vector { .. } => return None,
            _ => Value::Const(self.cx.int(Type::I32, member.into())),
        };
        self.push(spelling, index)
    }

    fn push(self, spelling: &mut Spelling, index: Value) -> Option<()> {
        let field = index.as_const().and_then(|index| self.cx.field_index(index));
        spelling.reached = self.cx.indexed_type(spelling.reached, field)?;
        spelling.indices.push(index);
        Some(())
    }

    fn number(self, value: i64) -> Value {
        Value::Const(self.cx.int(self.cx.int_type(self.index_bits), value.into()))
    }

    fn same_size(self, a: Type, b: Type) -> bool {
        a == b || self.sizes.size_of(a).is_some_and(|size| self.sizes.size_of(b) == Some(size))
    }
}
