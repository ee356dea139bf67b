//! Attributes and calling conventions.

use pareir_ir::{
    AttrKind, AttrSet, AttrSyntax, AttrValue, Attribute, CAPTURE_COMPONENTS, CallingConvention,
    DenormalModes, Dialect, MemoryAccess, MemoryEffects, MemoryKind,
};

use super::groups::has_unknown_keyword;
use super::printer::Printer;

impl Printer<'_> {
    /// Prints each attribute of `set`, after a space.
    #[inline]
    pub(super) fn attributes(&mut self, set: AttrSet) {
        if set != AttrSet::EMPTY {
            self.cx[set].iter().for_each(|attribute| self.attribute(attribute, false));
        }
    }

    /// Prints `set` as the number of its group, or attribute by attribute if it has no group.
    pub(super) fn function_attributes(&mut self, set: AttrSet) {
        if set != AttrSet::EMPTY {
            match self.groups.get(&set) {
                Some(&number) => self.numbered(" #", number),
                None if has_unknown_keyword(self.cx, set) => self.as_several_groups(set),
                None => self.attributes(set),
            }
        }
    }

    /// Prints a set that has no group and an unknown keyword, which can be read only from a group.
    /// The text of a single function cannot add groups, so this names the module's groups that are
    /// part of `set` and hold such keywords, and spells out the other attributes.
    #[cold]
    fn as_several_groups(&mut self, set: AttrSet) {
        let cx = self.cx;
        let module = self.module;
        let mut remaining = Vec::from_iter(cx[set].iter());
        for &(number, group) in &module.attribute_groups {
            let is_part = cx[group].iter().all(|attribute| cx[set].contains(attribute));
            if is_part && has_unknown_keyword(cx, group) {
                self.numbered(" #", number);
                remaining.retain(|attribute| !cx[group].contains(attribute));
            }
        }
        remaining.into_iter().for_each(|attribute| self.attribute(attribute, false));
    }

    pub(super) fn attribute_group(&mut self, number: u32, set: AttrSet) {
        self.numbered("attributes #", number);
        self.put(" = {");
        self.cx[set].iter().for_each(|attribute| self.attribute(attribute, true));
        self.put(" }\n");
    }

    pub(super) fn attribute(&mut self, attribute: &Attribute, in_group: bool) {
        self.put(" ");
        match *attribute {
            Attribute::Known(kind, ref value) => {
                self.put(kind.keyword());
                match (kind, value) {
                    (_, AttrValue::None) => {}
                    (AttrKind::Align | AttrKind::AlignStack, &AttrValue::Int(bytes))
                        if in_group =>
                    {
                        self.numbered("=", bytes);
                    }
                    (AttrKind::Align, &AttrValue::Int(bytes)) => self.numbered(" ", bytes),
                    _ => {
                        self.put("(");
                        self.attribute_argument(kind.syntax(), value);
                        self.put(")");
                    }
                }
            }
            Attribute::String(key, value) => {
                self.string(key);
                if let Some(value) = value {
                    self.put("=");
                    self.string(value);
                }
            }
            Attribute::Unknown(word, argument) => {
                self.raw(word);
                if let Some(argument) = argument {
                    self.put("(");
                    self.raw(argument);
                    self.put(")");
                }
            }
        }
    }

    fn attribute_argument(&mut self, syntax: AttrSyntax, value: &AttrValue) {
        match *value {
            AttrValue::None => {}
            AttrValue::Int(bits) => match syntax {
                AttrSyntax::Words(table) => self.words(table, bits, " "),
                AttrSyntax::QuotedWords(table) => {
                    self.put("\"");
                    self.words(table, bits, ",");
                    self.put("\"");
                }
                AttrSyntax::Denormals => self.denormal_modes(DenormalModes::from_code(bits as u8)),
                _ => self.int(bits),
            },
            AttrValue::Pair(first, second) => {
                self.int(first);
                second.into_iter().for_each(|second| self.numbered(",", second));
            }
            AttrValue::Type(ty) => self.ty(ty),
            AttrValue::Range(start, end) => {
                let ty = self.cx[start].ty;
                self.ty(ty);
                self.put(" ");
                self.list([start, end], Self::integer);
            }
            AttrValue::Ranges(ref ranges) => {
                self.list(ranges, |printer, &(start, end)| printer.offset_range(start, end))
            }
            AttrValue::Memory(effects) => self.memory_effects(effects),
            AttrValue::Captures { other, returned } => {
                let stated_other = (other != 0 || returned.is_none()).then_some(("", other));
                let parts = stated_other.into_iter().chain(returned.map(|bits| ("ret: ", bits)));
                self.list(parts, |printer, (prefix, bits)| {
                    printer.put(prefix);
                    printer.put_if(bits == 0, "none");
                    printer.words(CAPTURE_COMPONENTS, bits.into(), ", ");
                });
            }
        }
    }

    pub(super) fn offset_range(&mut self, start: i64, end: i64) {
        self.numbered("(", start);
        self.numbered(", ", end);
        self.put(")");
    }

    fn words(&mut self, table: &[(&str, u64)], bits: u64, separator: &str) {
        let mut left = bits;
        for &(word, covered) in table {
            if left & covered == covered {
                self.put_if(left != bits, separator);
                self.put(word);
                left &= !covered;
            }
        }
    }

    fn memory_effects(&mut self, effects: MemoryEffects) {
        let stated = |kind: MemoryKind| effects.stated[kind as usize];
        let joins_targets = self.module.dialect == Dialect::From23
            && stated(MemoryKind::Target0) == stated(MemoryKind::Target1);
        let parts = MemoryKind::ALL.iter().filter_map(|&kind| {
            let keyword = match kind {
                MemoryKind::Target0 if joins_targets => "target_mem",
                MemoryKind::Target1 if joins_targets => return None,
                _ => kind.keyword(),
            };
            Some((Some(keyword), stated(kind)?))
        });
        let states_other = effects.other != MemoryAccess::None || parts.clone().next().is_none();
        let other = states_other.then_some((None, effects.other));
        self.list(other.into_iter().chain(parts), |printer, (keyword, access)| {
            if let Some(keyword) = keyword {
                printer.put(keyword);
                printer.put(": ");
            }
            printer.put(access.keyword());
        });
    }

    fn denormal_modes(&mut self, DenormalModes { default, float }: DenormalModes) {
        let states_float = float != default;
        let states_default = default != DenormalModes::IEEE || !states_float;
        let parts =
            [states_default.then_some(("", default)), states_float.then_some(("float: ", float))];
        self.list(parts.into_iter().flatten(), |printer, (prefix, [results, operands])| {
            printer.put(prefix);
            printer.put(results.keyword());
            if operands != results {
                printer.put("|");
                printer.put(operands.keyword());
            }
        });
    }

    /// Prints a space and the calling convention, unless it is the default.
    #[inline]
    pub(super) fn calling_convention(&mut self, convention: CallingConvention) {
        if convention != CallingConvention::C {
            self.put(" ");
            match convention.keyword() {
                Some(keyword) => self.put(keyword),
                None => self.numbered("cc ", convention.0),
            }
        }
    }
}
