//! What stands at the top level of a module, apart from metadata.

use std::sync::Arc;

use pareir_ir::{
    Assembly, AttrSet, Const, Definition, DllStorage, Format, Function, Global, GlobalId,
    GlobalKind, Id, Label, Linkage, ModuleUseListOrder, Name, ThreadLocal, Type, TypeData,
    UnnamedAddr, Value, Variable, Visibility,
};

use super::body::CurrentFunction;
use super::printer::Printer;
use super::templates::{Template, WrittenBodies};

impl Printer<'_> {
    pub(super) fn header(&mut self) {
        let cx = self.cx;
        let module = self.module;
        let target = &cx[module.target];
        self.line_with_string("source_filename = ", module.source_filename);
        self.line_with_string("target datalayout = ", target.layout_text);
        self.line_with_string("target triple = ", target.triple_text);
        self.paragraph(&module.assembly, Self::assembly);
        self.paragraph(&module.types, |printer, &ty| {
            printer.ty(ty);
            printer.put(" = type ");
            match &cx[ty] {
                TypeData::Named(named) if let Some(body) = named.body() => printer.ty(body),
                _ => printer.put("opaque"),
            }
            printer.put("\n");
        });
        self.paragraph(&module.comdats, |printer, &(name, kind)| {
            printer.label("$", Label::Name(name));
            printer.put(" = comdat ");
            printer.put(kind.keyword());
            printer.put("\n");
        });
    }

    fn assembly(&mut self, Assembly { properties, lines }: &Assembly) {
        let mut line_start = "module asm ";
        if !properties.is_empty() {
            self.put("module asm(");
            self.list(properties, |printer, &(key, value)| {
                printer.label("", Label::Name(key));
                printer.string_after(": ", Some(value));
            });
            self.put(")\n");
            line_start = "    ";
        }
        lines.iter().for_each(|&line| self.line_with_string(line_start, Some(line)));
    }

    pub(super) fn trailer(&mut self, groups: &[(u32, AttrSet)]) {
        let module = self.module;
        self.module_use_list_orders(module.globals.len());
        let groups = groups.iter().filter(|&&(_, set)| set != AttrSet::EMPTY);
        let groups: Vec<_> = groups.collect();
        self.paragraph(&groups, |printer, &&(number, set)| printer.attribute_group(number, set));
        self.paragraph(&module.named_metadata, |printer, (name, nodes)| {
            printer.named_metadata(*name, nodes)
        });
    }

    pub(super) fn summary(&mut self) {
        self.paragraph(&self.module.summary, |printer, &entry| {
            printer.raw(entry);
            printer.put("\n");
        });
    }

    fn paragraph<Item>(&mut self, items: &[Item], print: impl Fn(&mut Self, &Item)) {
        self.put_if(!items.is_empty(), "\n");
        items.iter().for_each(|item| print(self, item));
    }

    fn line_with_string(&mut self, prefix: &str, text: Option<Name>) {
        self.string_after(prefix, text);
        self.put_if(text.is_some(), "\n");
    }

    fn string_after(&mut self, prefix: &str, text: Option<Name>) {
        if let Some(text) = text {
            self.put(prefix);
            self.string(text);
        }
    }

    fn module_use_list_orders(&mut self, position: usize) {
        if self.module.format() != Format::Text {
            return;
        }
        let orders = &self.module.use_list_orders;
        let orders = &orders[orders.partition_point(|order| order.position < position)..];
        for ModuleUseListOrder { block, directive, .. } in
            orders.iter().take_while(|order| order.position == position)
        {
            self.put(if block.is_some() { "uselistorder_bb " } else { "uselistorder " });
            match *block {
                Some(block) => self.block_of_function(directive.subject, block),
                None => self.typed_constant(directive.subject),
            }
            self.use_list_order(&directive.order);
        }
    }

    pub(super) fn use_list_order(&mut self, order: &[u32]) {
        self.put(", { ");
        self.list(order, |printer, &index| printer.int(index));
        self.put(" }\n");
    }

    /// With `earlier` bodies, it also gives a template for the next time, if the symbol has one.
    pub(super) fn symbol_at(
        &mut self,
        index: usize,
        earlier: Option<&WrittenBodies>,
    ) -> Option<(Label, Arc<Template>)> {
        let cx = self.cx;
        let module = self.module;
        let id = GlobalId::from_index(index);
        let global = &module.globals[id];
        self.module_use_list_orders(index);
        if module.erased.contains(&id) {
            return None;
        }
        let is_data = |index| module.globals[GlobalId::from_index(index)].function().is_none();
        self.put_if(!(index > 0 && is_data(index - 1) && is_data(index)), "\n");
        match (&global.kind, global.definition()) {
            (_, Some(definition)) if let Some(earlier) = earlier => {
                return Some((global.label, self.definition_again(id, definition, earlier)?));
            }
            (_, Some(Definition { body, bindings })) => {
                let function = CurrentFunction::new(cx, module, id, body, bindings);
                self.inside(&function, |printer| printer.definition());
            }
            (GlobalKind::Function(function), _) => {
                self.function_header(global, function);
                self.put("\n");
            }
            (GlobalKind::Variable(variable), _) => self.variable(global, variable),
            (&GlobalKind::Alias(target), _) => self.alias(global, "alias ", target),
            (&GlobalKind::IFunc(resolver), _) => self.alias(global, "ifunc ", resolver),
        }
        None
    }

    /// Prints the linkage of a symbol and the keywords that go with it, each followed by a space.
    fn prefix(&mut self, global: &Global) {
        let says_external = global.function().is_none() && !global.is_definition();
        let linkage =
            Some(global.linkage).filter(|&linkage| linkage != Linkage::External || says_external);
        self.word(linkage.map(Linkage::keyword));
        self.put_if(global.dso_local, "dso_local ");
        self.word((global.visibility != Visibility::Default).then(|| global.visibility.keyword()));
        self.word(global.dll_storage.map(DllStorage::keyword));
    }

    fn data_prefix(&mut self, global: &Global) {
        self.label("@", global.label);
        self.put(" = ");
        self.prefix(global);
        match global.thread_local {
            Some(ThreadLocal::GeneralDynamic) => self.put("thread_local "),
            Some(model) => self.put(&format!("thread_local({}) ", model.keyword())),
            None => {}
        }
        self.word(global.unnamed_addr.map(UnnamedAddr::keyword));
    }

    fn alias(&mut self, global: &Global, keyword: &str, target: Const) {
        self.data_prefix(global);
        self.put(keyword);
        self.ty(global.value_type);
        self.put(", ");
        self.typed_constant(target);
        self.placement(global, ", ");
        self.symbol_attachments(global, ", ");
        self.put("\n");
    }

    fn variable(&mut self, global: &Global, variable: &Variable) {
        self.data_prefix(global);
        if let Some(space @ 1..) = self.cx.address_space(global.pointer_type) {
            self.put(&format!("addrspace({space}) "));
        }
        self.put_if(variable.externally_initialized, "externally_initialized ");
        self.put(if variable.constant { "constant " } else { "global " });
        match variable.initializer {
            Some(initializer) => self.typed_constant(initializer),
            None => self.ty(global.value_type),
        }
        self.string_after(", code_model ", variable.code_model);
        for mark in &variable.sanitizers {
            self.put(", ");
            self.put(mark.keyword());
        }
        self.placement(global, ", ");
        self.symbol_attachments(global, ", ");
        self.function_attributes(variable.attributes);
        self.put("\n");
    }

    fn placement(&mut self, global: &Global, separator: &str) {
        for (keyword, text) in [("section ", global.section), ("partition ", global.partition)] {
            self.put_if(text.is_some(), separator);
            self.string_after(keyword, text);
        }
        if let Some(comdat) = global.comdat.map(Label::Name) {
            self.put(separator);
            self.put("comdat");
            if comdat != global.label {
                self.label("($", comdat);
                self.put(")");
            }
        }
        if let Some(align) = global.align {
            self.put(separator);
            self.numbered("align ", align.bytes());
        }
    }

    fn symbol_attachments(&mut self, global: &Global, separator: &str) {
        for &(kind, node) in &global.attachments {
            self.put(separator);
            self.attachment(kind, node);
        }
    }

    /// Prints a function's header: a `define` inside the function, and a `declare` elsewhere.
    pub(super) fn function_header(&mut self, global: &Global, function: &Function) {
        let cx = self.cx;
        let defines = self.function.is_some();
        let signature = &cx[function.signature];
        let ty = signature.function_type(cx);
        self.put(if defines { "define" } else { "declare" });
        if !defines {
            self.symbol_attachments(global, " ");
        }
        self.put(" ");
        self.prefix(global);
        self.bytes.pop();
        self.calling_convention(signature.convention);
        self.attributes(signature.result);
        self.put(" ");
        self.ty(ty.result);
        self.label(" @", global.label);
        self.put("(");
        self.list(
            (0..).zip(ty.params.iter().zip(&signature.params)),
            |printer, (index, (&ty, &set))| {
                printer.ty(ty);
                printer.attributes(set);
                if defines {
                    printer.put(" ");
                    printer.value(Value::Param(index));
                }
            },
        );
        self.close_parameters(ty.variadic, ty.params.len());

        if let Some(unnamed_addr) = global.unnamed_addr {
            self.put(" ");
            self.put(unnamed_addr.keyword());
        }
        self.code_address_space(global.pointer_type);
        self.function_attributes(signature.function);
        self.placement(global, " ");
        if let Some(align) = function.preferred_align {
            self.numbered(" prefalign(", align.bytes());
            self.put(")");
        }
        self.string_after(" gc ", function.gc);
        let Function { prefix, prologue, personality, .. } = *function;
        for (keyword, data) in
            [(" prefix ", prefix), (" prologue ", prologue), (" personality ", personality)]
        {
            if let Some(data) = data {
                self.put(keyword);
                self.typed_constant(data);
            }
        }
        if defines {
            self.symbol_attachments(global, " ");
        }
    }

    /// The address space of a function or a callee, unless it goes without saying.
    #[inline]
    pub(super) fn code_address_space(&mut self, pointer: Type) {
        let space = self.cx.address_space(pointer).unwrap_or(0);
        if space != 0 || self.cx[self.module.target].layout.program_space != 0 {
            self.address_space(space);
        }
    }
}
