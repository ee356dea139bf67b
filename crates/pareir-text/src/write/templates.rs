//! Spares the writer the bodies that it printed for an earlier version of the module.
//!
//! An edit elsewhere renumbers what a body refers to. So its text is kept as a *template*, with a
//! *hole* for each reference, and only the holes are printed again.

use std::ops::Range;
use std::sync::Arc;

use pareir_ir::{
    AttrSet, Body, Definition, Dialect, GlobalId, GlobalSlot, Label, MdSlot, Numbering,
};
use rustc_hash::FxHashMap;

use super::body::CurrentFunction;
use super::printer::Printer;

/// What one write leaves for the next, which must use the same context.
#[derive(Default)]
pub struct WrittenBodies(pub(super) FxHashMap<Label, Arc<Template>>);

pub(super) struct Template {
    body: Arc<Body>,
    dialect: Dialect,
    /// The numbers of the parameters, which are all that a header needs.
    param_numbers: Vec<u32>,
    /// From the opening brace to the closing one.
    text: Box<[u8]>,
    holes: Vec<Hole>,
}

/// A part of the text that depends on more than the body.
pub(super) struct Hole {
    range: Range<usize>,
    filling: Filling,
}

#[derive(Clone, Copy)]
pub(super) enum Filling {
    Symbol(GlobalSlot),
    Metadata(MdSlot),
    Attributes(AttrSet),
}

impl Printer<'_> {
    /// Prints what a body refers to, and notes the hole if a template is being made.
    #[inline(always)]
    pub(super) fn reference(&mut self, filling: Filling) {
        let start = self.bytes.len();
        match filling {
            Filling::Symbol(slot) => self.slot_name(slot),
            Filling::Metadata(slot) => self.metadata(self.current().metadata[slot]),
            Filling::Attributes(set) => self.function_attributes(set),
        }
        let range = start..self.bytes.len();
        if let Some(holes) = &mut self.holes {
            holes.push(Hole { range, filling });
        }
    }

    /// Prints the function `id`, and gives a template for the next time, if it can have one.
    pub(super) fn definition_again(
        &mut self,
        id: GlobalId,
        definition: &Definition,
        earlier: &WrittenBodies,
    ) -> Option<Arc<Template>> {
        let Self { module, .. } = *self;
        let Definition { body, bindings } = definition;
        let has_orders = !bindings.use_list_orders.is_empty();
        let fits = |template: &&Arc<Template>| {
            template.body == *body && template.dialect == module.dialect && !has_orders
        };
        if let Some(template) = earlier.0.get(&module.globals[id].label).filter(fits) {
            let numbering =
                Numbering { params: template.param_numbers.clone(), ..Numbering::default() };
            let function =
                CurrentFunction::with_numbering(self.cx, module, id, body, bindings, numbering);
            self.inside(&function, |printer| printer.fill(template));
            return Some(template.clone());
        }

        let function = CurrentFunction::new(self.cx, module, id, body, bindings);
        let (start, holes) = self.inside(&function, |printer| {
            printer.definition_header();
            let start = printer.bytes.len();
            printer.holes = (!has_orders).then(Vec::new);
            printer.body();
            (start, printer.holes.take())
        });
        let mut holes = holes?;
        for Hole { range, .. } in &mut holes {
            *range = range.start - start..range.end - start;
        }
        Some(Arc::new(Template {
            body: body.clone(),
            dialect: module.dialect,
            param_numbers: function.numbering.into_owned().params,
            text: self.bytes[start..].into(),
            holes,
        }))
    }

    fn fill(&mut self, Template { text, holes, .. }: &Template) {
        self.definition_header();
        // A hole does not say whether it is in debug information, where a symbol may be erased.
        self.describing(|printer| {
            let mut copied = 0;
            for &Hole { ref range, filling } in holes {
                printer.bytes.extend_from_slice(&text[copied..range.start]);
                printer.reference(filling);
                copied = range.end;
            }
            printer.bytes.extend_from_slice(&text[copied..]);
        });
    }
}
