//! Variables, aliases, the headers of functions, and the module's assembly.

use pareir_ir::{
    Align, Assembly, AttrKind, AttrSet, Const, DllStorage, Function, FunctionType, Global,
    GlobalKind, Label, Linkage, SanitizerMark, SignatureData, ThreadLocal, Type, TypeData,
    TypeList, UnnamedAddr, Variable, Visibility,
};

use super::attributes::Place;
use super::constants::starts_expression;
use super::entities::PendingBody;
use super::parser::Parser;
use crate::error::{Parsed, fail};
use crate::lexer::{Kind, Token};

/// What comes first in every symbol's definition.
struct Prefix {
    linkage: Option<Linkage>,
    dso_local: bool,
    visibility: Visibility,
    dll_storage: Option<DllStorage>,
}

impl Prefix {
    fn apply(self, global: Global) -> Global {
        let Self { linkage, dso_local, visibility, dll_storage } = self;
        let linkage = linkage.unwrap_or(Linkage::External);
        Global { linkage, dso_local, visibility, dll_storage, ..global }
    }

    fn declares(&self) -> bool {
        matches!(self.linkage, Some(Linkage::External | Linkage::ExternWeak))
    }
}

impl Parser<'_> {
    fn prefix(&mut self) -> Prefix {
        Prefix {
            linkage: self.eat_keyword(Linkage::from_keyword),
            dso_local: !self.eat_word("dso_preemptable") && self.eat_word("dso_local"),
            visibility: self.eat_keyword(Visibility::from_keyword).unwrap_or(Visibility::Default),
            dll_storage: self.eat_keyword(DllStorage::from_keyword),
        }
    }

    fn symbol_label(&self, token: Token) -> Parsed<Label> {
        match self.label(token)? {
            Label::Name(name) if self.cx[name].is_empty() => {
                fail(token.start, "a name cannot be empty")
            }
            label => Ok(label),
        }
    }

    pub(super) fn variable_or_alias(&mut self) -> Parsed<Global> {
        let name = self.advance();
        let label = self.symbol_label(name)?;
        self.expect(Kind::Equals)?;
        let prefix = self.prefix();
        let thread_local =
            self.eat_word("thread_local").then(|| self.thread_model()).transpose()?;
        let unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword);
        let global = if self.eat_word("alias") {
            self.alias(label, GlobalKind::Alias)?
        } else if self.eat_word("ifunc") {
            self.alias(label, GlobalKind::IFunc)?
        } else {
            self.variable(label, prefix.declares())?
        };
        let mut global = prefix.apply(Global { thread_local, unnamed_addr, ..global });

        let mut attachments = Vec::new();
        while self.eat(Kind::Comma) {
            if self.at(Kind::MetadataName) {
                attachments.push(self.symbol_attachment()?);
            } else if !self.placement(&mut global)? {
                self.variable_property(&mut global.kind)?;
            }
        }
        if let GlobalKind::Variable(variable) = &mut global.kind {
            variable.attributes = self.attributes(Place::Function)?;
        }
        Ok(Global { attachments: attachments.into(), ..global })
    }

    fn thread_model(&mut self) -> Parsed<ThreadLocal> {
        if !self.at(Kind::OpenParen) {
            return Ok(ThreadLocal::GeneralDynamic);
        }
        self.parenthesized(|parser| {
            parser.keyword("a thread-local model", ThreadLocal::from_keyword)
        })
    }

    fn alias(&mut self, label: Label, kind: fn(Const) -> GlobalKind) -> Parsed<Global> {
        let ty = self.ty()?;
        self.comma()?;
        let at = self.token.start;
        let target = if starts_expression(self.word()) {
            self.expression()?
        } else {
            self.typed_constant()?
        };
        let Some(space) = self.cx.address_space(self.cx[target].ty) else {
            return fail(at, "an alias or ifunc must refer to a pointer");
        };
        Ok(Global::new(label, ty, self.target.pointer_to(self.cx, ty, space), kind(target)))
    }

    fn variable(&mut self, label: Label, is_declaration: bool) -> Parsed<Global> {
        let space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.eat_word("externally_initialized");
        let constant = self.keyword("`global`, `constant`, `alias` or `ifunc`", |word| {
            matches!(word, b"global" | b"constant").then_some(word == b"constant")
        })?;
        let at = self.token.start;
        let ty = self.ty()?;
        if matches!(ty, Type::LABEL | Type::METADATA | Type::TOKEN)
            || self.cx.function_type(ty).is_some()
        {
            return fail(at, "a variable cannot have this type");
        }
        let variable = Variable {
            constant,
            externally_initialized,
            initializer: if is_declaration { None } else { Some(self.constant(ty)?) },
            code_model: None,
            sanitizers: Box::default(),
            attributes: AttrSet::EMPTY,
        };
        let pointer = self.target.pointer_to(self.cx, ty, space);
        Ok(Global::new(label, ty, pointer, GlobalKind::Variable(variable)))
    }

    fn variable_property(&mut self, kind: &mut GlobalKind) -> Parsed<()> {
        let GlobalKind::Variable(variable) = kind else { return self.expected("`partition`") };
        if self.eat_word("code_model") {
            variable.code_model = Some(self.string()?);
        } else {
            let mark = self.keyword("a property of a variable", SanitizerMark::from_keyword)?;
            if !variable.sanitizers.contains(&mark) {
                variable.sanitizers = [&variable.sanitizers[..], &[mark]].concat().into();
            }
        }
        Ok(())
    }

    /// Reads one property that says where a symbol goes, if one is next.
    fn placement(&mut self, global: &mut Global) -> Parsed<bool> {
        let at = self.token.start;
        if self.eat_word("align") {
            global.align = Some(self.alignment()?);
        } else if self.eat_word("section") {
            global.section = Some(self.string()?);
        } else if self.eat_word("partition") {
            global.partition = Some(self.string()?);
        } else if self.eat_word("comdat") {
            let mut name = global.label.name();
            if self.at(Kind::OpenParen) {
                let token = self.parenthesized(|parser| parser.expect(Kind::Comdat))?;
                name = Some(self.name(token));
            }
            global.comdat = name.filter(|name| self.env.names.comdats.contains(name));
            if global.comdat.is_none() {
                return fail(at, "this comdat is not defined");
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Reads a `declare`, or a `define` up to its opening brace. The item ends at `end`.
    pub(super) fn function(&mut self, end: u32) -> Parsed<(Global, Option<PendingBody>)> {
        let header = self.token.start;
        let is_declaration = self.word() == b"declare";
        self.advance();
        let mut attachments = Vec::new();
        while is_declaration && self.at(Kind::MetadataName) {
            attachments.push(self.symbol_attachment()?);
        }
        let prefix_at = self.token.start;
        let prefix = self.prefix();
        if is_declaration && prefix.linkage.is_some() && !prefix.declares() {
            return fail(prefix_at, "a function with this linkage needs a body");
        }
        let convention = self.calling_convention()?;
        let result_attributes = self.attributes(Place::Result)?;
        let result_at = self.token.start;
        let result = self.type_or_void()?;
        self.check_result(result_at, result)?;
        let name = self.token;
        let id = self.symbol()?;

        self.expect(Kind::OpenParen)?;
        let mut types = TypeList::new();
        let mut params = Vec::new();
        let mut param_names = Vec::new();
        let variadic = self.parameter_list(|parser| {
            let at = parser.token.start;
            let ty = parser.ty()?;
            parser.check_parameter(at, ty)?;
            types.push(ty);
            params.push(parser.attributes(Place::Parameter)?);
            let is_named = matches!(parser.token.kind, Kind::Local | Kind::LocalNumber);
            param_names.push(is_named.then(|| parser.advance()));
            Ok(())
        })?;
        let ty =
            self.cx.intern(&TypeData::Function(FunctionType { result, params: types, variadic }));
        let unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword);
        let space = self.address_space()?.unwrap_or(self.target.layout.program_space);

        // `align` reads as an attribute, but is a property of the symbol.
        let mut attributes = self.attributes(Place::Function)?;
        let align = attributes.int(self.cx, AttrKind::Align).and_then(Align::new);
        if align.is_some() {
            attributes =
                attributes.filtered(self.cx, |attribute| attribute.kind() != Some(AttrKind::Align));
        }
        let params = params.as_slice().into();
        let signature = SignatureData {
            ty,
            convention,
            function: attributes,
            result: result_attributes,
            params,
        };
        let mut function =
            Function { is_declaration, ..Function::declaration(self.cx.intern(&signature)) };
        let label = self.symbol_label(name)?;
        let pointer = self.target.pointer_to(self.cx, ty, space);
        let global = Global::new(label, ty, pointer, GlobalKind::Function(function.clone()));
        let mut global = prefix.apply(Global { unnamed_addr, align, ..global });
        while self.placement(&mut global)? {}
        if self.eat_word("prefalign") {
            function.preferred_align = Some(self.parenthesized(Self::alignment)?);
        }
        function.gc = self.eat_word("gc").then(|| self.string()).transpose()?;
        function.prefix = self.constant_after("prefix")?;
        function.prologue = self.constant_after("prologue")?;
        function.personality = self.constant_after("personality")?;
        while !is_declaration && self.at(Kind::MetadataName) {
            attachments.push(self.symbol_attachment()?);
        }

        let body = PendingBody { id, param_names, header, start: self.token.start, end };
        if !is_declaration {
            self.expect(Kind::OpenBrace)?;
        }
        let kind = GlobalKind::Function(function);
        let attachments = attachments.into();
        Ok((Global { kind, attachments, ..global }, (!is_declaration).then_some(body)))
    }

    /// Reads what follows `module asm`: `(target_cpu: "x") "first line" "second line"`.
    pub(super) fn assembly(&mut self) -> Parsed<Assembly> {
        let mut properties = Vec::new();
        if self.eat(Kind::OpenParen) {
            self.list(Kind::CloseParen, |parser| {
                if !parser.at(Kind::Label) {
                    return parser.expected("a property such as `target_cpu:`");
                }
                let key = parser.advance();
                properties.push((parser.name(key), parser.string()?));
                Ok(())
            })?;
        }
        let mut lines = vec![self.string()?];
        while self.at(Kind::String) {
            lines.push(self.string()?);
        }
        Ok(Assembly { properties, lines })
    }

    fn constant_after(&mut self, word: &str) -> Parsed<Option<Const>> {
        self.eat_word(word).then(|| self.typed_constant()).transpose()
    }
}
