//! The new function as a symbol: its signature, its attributes and its place in the module.

use std::sync::Arc;

use pareir_analysis::{Destination, call_has_attribute};
use pareir_ir::{
    AttrKind, AttrSet, Attribute, Bindings, Body, BodyBuilder, Context, Definition, Function,
    FunctionType, Global, GlobalId, GlobalKind, GlobalSlot, Inst, Label, Linkage, Metadata,
    ModuleEditor, Name, Op, Signature, SignatureData, Table, Type, TypeData, TypeList, UnnamedAddr,
    Value,
};

use super::build::{BuiltBody, build_body};
use super::lines::Lines;
use super::metadata::NewMetadata;
use super::results::Origin;
use super::{Heritage, Purpose, RegionCopy, SharedRegion, Sources};

/// A function that is not yet in a module.
pub struct NewFunction {
    global: Global,
    body: Body,
    symbols: Table<GlobalSlot, Option<GlobalId>>,
    metadata: NewMetadata,
    purpose: Purpose,
    content_hash: u64,
}

/// A new function, as its callers see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Callee {
    pub name: Name,
    pub(super) signature: Signature,
    pub(super) purpose: Purpose,
}

impl SharedRegion {
    /// The copies' functions must have one [`Heritage`].
    pub fn build(
        &self,
        sources: &Sources<'_>,
        copies: &[RegionCopy],
        purpose: Purpose,
    ) -> NewFunction {
        let Sources { cx, module, .. } = *sources;
        let heritage = Heritage::of(cx, &module.globals[copies[0].function]);
        let signature = self.signature(cx, copies, heritage.attributes, purpose);
        let handles_exceptions =
            self.code.iter().any(|inst| inst.op.is_pad() || inst.op == Op::Resume);
        let function = Function {
            gc: heritage.gc,
            personality: heritage.personality.filter(|_| handles_exceptions),
            is_declaration: false,
            ..Function::declaration(cx.intern(&signature))
        };
        let target = &cx[module.target];
        let pointer = target.pointer_to(cx, signature.ty, target.layout.program_space);
        let mut global = Global {
            linkage: Linkage::Internal,
            unnamed_addr: (purpose != Purpose::Extract).then_some(UnnamedAddr::Global),
            section: heritage.section,
            partition: heritage.partition,
            ..Global::new(Label::Number(0), signature.ty, pointer, GlobalKind::Function(function))
        };
        let mut metadata = NewMetadata::new(Lines::new(sources, copies));
        let builder = BodyBuilder::new(module.target, global.facts(cx));
        let BuiltBody { body, symbols, content_hash } =
            build_body(sources, self, copies, purpose, builder, &mut metadata);
        // Only the members of a comdat may use its local symbols.
        let used = symbols.values().iter().flatten().map(|&id| &module.globals[id]);
        let holds_all = |&comdat: &Name| {
            copies.iter().all(|copy| module.globals[copy.function].comdat == Some(comdat))
        };
        let locals = used.filter(|symbol| symbol.linkage.is_local());
        global.comdat = locals.filter_map(|symbol| symbol.comdat).find(holds_all);
        NewFunction { global, body, symbols, metadata, purpose, content_hash }
    }

    /// The type of the number that says which exit was taken, if there is a choice.
    pub(super) fn selector_type(&self) -> Option<Type> {
        selector_type(self.exit_count())
    }

    /// All that the function returns, the exit selector included.
    pub(super) fn result_types(&self) -> TypeList {
        let results = self.results.all.iter().map(|&(ty, _)| ty);
        results.chain(self.selector_type()).collect()
    }

    fn signature(
        &self,
        cx: &Context,
        copies: &[RegionCopy],
        inherited: AttrSet,
        purpose: Purpose,
    ) -> SignatureData {
        use AttrKind::*;
        let body = copies[0].body();
        let fields = self.result_types();
        let result = match fields[..] {
            [] => Type::VOID,
            [only] => only,
            _ => cx.intern(&TypeData::Struct { fields, packed: false }),
        };
        let params = self.arguments(0).iter().map(|&value| body.type_of(cx, value)).collect();
        let mut signature =
            SignatureData::plain(cx, FunctionType { result, params, variadic: false });

        let mut flags = vec![MinSize, NoInline, OptSize];
        match purpose {
            Purpose::Outline { convention } => signature.convention = convention,
            Purpose::Extract => {
                flags.retain(|&kind| kind != NoInline && body.signature(cx).function.has(cx, kind));
            }
        }
        if self.exit_count() == 0 {
            flags.push(NoReturn);
        }
        if !copies.iter().any(|copy| may_unwind(cx, copy)) {
            flags.push(NoUnwind);
        }
        flags.sort();
        let attributes = flags.into_iter().map(Attribute::flag).chain(cx[inherited].to_vec());
        signature.function = cx.intern(attributes.collect::<Vec<_>>().as_slice());
        signature.result = self.extension(cx, &copies[0], result);
        signature
    }

    /// A tail call, to the new function or from it, needs both sides to extend a result alike.
    fn extension(&self, cx: &Context, copy: &RegionCopy, result: Type) -> AttrSet {
        let parent = copy.body().signature(cx);
        let returns =
            copy.interface.exits.iter().all(|exit| exit.destination == Destination::Return);
        let model = match self.results.all[..] {
            _ if returns && parent.function_type(cx).result == result => Some(parent.result),
            [(ty, Origin::Output(position))] if ty == result => {
                self.code[position].op.call().map(|call| cx[call].signature.result)
            }
            _ => None,
        };
        let extends = |attribute: &&Attribute| {
            matches!(attribute.kind(), Some(AttrKind::ZeroExt | AttrKind::SignExt))
        };
        model.map_or(AttrSet::EMPTY, |model| model.filtered(cx, extends))
    }
}

pub(super) fn selector_type(exit_count: usize) -> Option<Type> {
    match exit_count {
        0 | 1 => None,
        2 => Some(Type::I1),
        _ => Some(Type::I32),
    }
}

/// Of two exits the first is `true`, so that a branch's condition can be returned as it is.
pub(super) fn selector_value(cx: &Context, ty: Type, exit: usize) -> Value {
    Value::Const(cx.int(ty, if ty == Type::I1 { (exit == 0).into() } else { exit as i128 }))
}

fn may_unwind(cx: &Context, copy: &RegionCopy) -> bool {
    let body = copy.body();
    let throws = |&inst: &Inst| match body.inst(inst).op {
        Op::Resume => true,
        op => op.call().is_some() && !call_has_attribute(cx, body, inst, AttrKind::NoUnwind),
    };
    !body.signature(cx).function.has(cx, AttrKind::NoUnwind)
        && copy.interface.code.iter().any(throws)
}

impl NewFunction {
    /// A hash that is the same in every run, with or without debug information, and
    /// after edits elsewhere.
    /// Functions that differ only in details, such as which local variable they use, share it.
    pub fn content_hash(&self) -> u64 {
        self.content_hash
    }

    /// The location for the call in one of the copies, if it needs a new one.
    pub fn call_location(&self, copy: usize) -> Option<Metadata> {
        self.metadata.lines.as_ref()?.calls[copy]
    }

    /// No symbol may have this name yet.
    pub fn add_to(self, cx: &Context, module: &mut ModuleEditor, name: Name) -> Callee {
        let Self { mut global, body, symbols, metadata, purpose, .. } = self;
        global.label = Label::Name(name);
        let (subprogram, metadata) = metadata.add_to(cx, module, name);
        global.attachments = subprogram.map(|node| (cx.name("dbg"), node)).into_iter().collect();
        let body = Arc::new(body);
        let bindings = Bindings { globals: symbols, metadata, use_list_orders: Vec::new() };
        let function = global.function_mut().expect("it was built as one");
        function.definition = Some(Definition { body, bindings: Arc::new(bindings) });
        let signature = function.signature;
        module.add_function(global);
        Callee { name, signature, purpose }
    }
}
