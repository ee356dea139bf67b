//! The changes that a module pass can make.

mod comdats;
mod steps;

use std::fmt;

use pareir_ir::{
    self as ir, Body, BodyBuilder, ConstKind, Global, GlobalId, GlobalKind, Id, Label, Param,
};
use rustc_hash::{FxHashMap, FxHashSet};

use self::steps::Step;
use super::change::Notes;
use super::symbols::{
    check_initializer, check_same_type, function_declaration, local_variable, own_name,
    variable_declaration,
};
use super::{Attempt, Change, Edits, Operand, intrinsics};
use crate::view::{Function, Linkage, Module, Type};

/// The changes that a [`ModulePass`](crate::ModulePass) makes. Views go on showing the module as it
/// was. A symbol is given by its address: a [`Symbol`](crate::view::Symbol), or what a method here
/// has returned.
///
/// No method fails. The first mistake becomes the error of
/// [`Session::optimize`](crate::Session::optimize), and nothing is changed.
pub struct ModuleEdits<'m> {
    module: Module<'m>,
    new_parts: &'m NewParts,
    new_labels: FxHashMap<Label, GlobalId>,
    /// Why the pass has to leave a symbol alone, if it has to.
    excuse: &'m dyn Fn(&Global) -> Option<&'static str>,
    edited: FxHashSet<GlobalId>,
    plan: ModuleChange,
    mistake: Option<String>,
}

/// Holds what a module pass adds, so that edits can borrow it.
#[derive(Default)]
pub(crate) struct NewParts {
    /// Their ids follow the module's.
    symbols: boxcar::Vec<Global>,
    empty_bodies: boxcar::Vec<Body>,
}

/// All that a module pass has asked for.
#[derive(Default)]
pub(crate) struct ModuleChange {
    new_symbols: Vec<Global>,
    /// The declarations that get a body, each with the empty one that its edits began from.
    defined: Vec<(GlobalId, Body)>,
    pub(crate) functions: Vec<(GlobalId, Change)>,
    steps: Vec<(GlobalId, Step)>,
    pub(crate) notes: Notes,
    /// The symbol that each of the remarks in `notes` is about.
    pub(crate) remarked: Vec<GlobalId>,
}

impl NewParts {
    /// The symbol `id`, unless it is one that `module` has.
    pub(super) fn find(&self, module: Module<'_>, id: GlobalId) -> Option<&Global> {
        self.symbols.get(id.index().checked_sub(module.world.module().globals.len())?)
    }
}

impl<'m> ModuleEdits<'m> {
    pub(crate) fn new(
        module: Module<'m>,
        new_parts: &'m NewParts,
        excuse: &'m dyn Fn(&Global) -> Option<&'static str>,
    ) -> Self {
        Self {
            module,
            new_parts,
            new_labels: FxHashMap::default(),
            excuse,
            edited: FxHashSet::default(),
            plan: ModuleChange::default(),
            mistake: None,
        }
    }

    /// The error is the first mistake.
    pub(crate) fn finish(self) -> Attempt<ModuleChange> {
        let new_symbols = self.new_parts.symbols.iter().map(|(_, symbol)| symbol.clone()).collect();
        self.mistake.map_or(Ok(ModuleChange { new_symbols, ..self.plan }), Err)
    }

    /// Changes the code of a function, which a pass can do once. One that the pipeline skips, or
    /// that is `naked`, gets a remark instead.
    pub fn edit<'f>(&mut self, function: &'f Function<'f>, edit: impl FnOnce(&mut Edits<'f>))
    where
        'm: 'f,
    {
        self.attempt(format_args!("edit `{function:?}`"), |this| {
            if !function.module.is(this.module) {
                return Err("it is of another module".into());
            }
            if this.is_left_alone(function.id) {
                return Ok(());
            }
            this.run_edits(Edits::new(function), edit)
        });
    }

    /// The address of the function `@name`, which is declared unless the module has it. One of
    /// another type is a mistake.
    pub fn declare_function(&mut self, name: &str, ty: Type<'_>) -> Operand<'m> {
        let id = self.attempt(format_args!("declare `@{name}`"), |this| {
            this.declare(function_declaration(this.module, name, ty)?)
        });
        self.address(id)
    }

    /// Gives a body to the function `@name`, which is new or only declared. `build` starts with an
    /// empty [entry block](Edits::entry). A new function has external linkage.
    pub fn define_function(
        &mut self,
        name: &str,
        ty: Type<'_>,
        build: impl FnOnce(&mut Edits<'m>),
    ) -> Operand<'m> {
        let id = self.attempt(format_args!("define `@{name}`"), |this| {
            own_name(this.module, name)?;
            let id = this.declare(function_declaration(this.module, name, ty)?)?;
            let declaration = this.global(id);
            if declaration.is_definition() {
                return Err("it is already defined".into());
            }
            let bodies = &this.new_parts.empty_bodies;
            let body = &bodies[bodies.push(empty_body(this.module, declaration))];
            this.plan.defined.push((id, body.clone()));
            let mut edits = Edits::of_body(this.module, id, body);
            // With no editor, a function that stays empty would pass for unchanged.
            edits.editor();
            this.run_edits(edits, build).map(|()| id)
        });
        self.address(id)
    }

    /// The address of the variable `@name`, which is declared unless the module has it. One of
    /// another type is a mistake.
    pub fn declare_variable(&mut self, name: &str, ty: Type<'_>) -> Operand<'m> {
        let id = self.attempt(format_args!("declare `@{name}`"), |this| {
            this.declare(variable_declaration(this.module, name, ty)?)
        });
        self.address(id)
    }

    /// The address of a new internal variable. A name that is taken is a mistake.
    pub fn add_variable(&mut self, name: &str, initializer: impl Into<Operand<'m>>) -> Operand<'m> {
        self.add_local(name, initializer.into(), false)
    }

    /// The address of a new private constant. A name that is taken is a mistake.
    pub fn add_constant(&mut self, name: &str, content: impl Into<Operand<'m>>) -> Operand<'m> {
        self.add_local(name, content.into(), true)
    }

    /// Gives a variable other content of the same type. One that was only declared becomes defined.
    pub fn set_initializer(
        &mut self,
        variable: impl Into<Operand<'m>>,
        content: impl Into<Operand<'m>>,
    ) {
        let content = content.into();
        self.step("set the initializer of", variable.into(), |this| {
            Ok(Step::Initializer(this.initializer(content)?))
        });
    }

    /// Gives a definition external, local, weak or linkonce linkage.
    pub fn set_linkage(&mut self, symbol: impl Into<Operand<'m>>, linkage: Linkage) {
        self.step("set the linkage of", symbol.into(), |_| Ok(Step::Linkage(linkage.inner())));
    }

    /// Puts a function or a variable in the section `name`.
    pub fn set_section(&mut self, symbol: impl Into<Operand<'m>>, name: &str) {
        let name = self.module.cx().name(name);
        self.step("set the section of", symbol.into(), |_| Ok(Step::Section(name)));
    }

    /// Adds or removes one of a function's attributes `alwaysinline`, `noinline`, `inlinehint`,
    /// `cold`, `hot`, `minsize`, `optsize`, `noreturn`, `nounwind` and `norecurse`.
    pub fn set_attribute(&mut self, function: impl Into<Operand<'m>>, name: &str, is_set: bool) {
        self.step("set an attribute of", function.into(), |_| Step::attribute(name, is_set));
    }

    /// Gives a symbol a name that no other has. Assembly that names it is not changed.
    pub fn rename(&mut self, symbol: impl Into<Operand<'m>>, name: &str) {
        self.step("rename", symbol.into(), |this| Ok(Step::Rename(own_name(this.module, name)?)));
    }

    /// Makes all code and data that mention `old` mention `new`. That includes the code of `new`.
    pub fn replace(&mut self, old: impl Into<Operand<'m>>, new: impl Into<Operand<'m>>) {
        let new = new.into();
        self.step("replace", old.into(), |this| Ok(Step::Replace(this.symbol(new)?)));
    }

    /// Removes a symbol. By the end of the pass, only others that are erased may mention it.
    pub fn erase(&mut self, symbol: impl Into<Operand<'m>>) {
        self.step("erase", symbol.into(), |_| Ok(Step::Erase));
    }

    /// Adds a [`Remark`](crate::Remark) about something that the pass did. `name` is a short
    /// identifier for its kind.
    pub fn passed(&mut self, symbol: impl Into<Operand<'m>>, name: &str, reason: &str) {
        let id = self.attempt("remark", |this| this.symbol(symbol.into()));
        id.into_iter().for_each(|id| self.remark(id, true, name, reason));
    }

    /// Adds a [`Remark`](crate::Remark) about a chance that the pass left.
    pub fn missed(&mut self, symbol: impl Into<Operand<'m>>, name: &str, reason: &str) {
        let id = self.attempt("remark", |this| this.symbol(symbol.into()));
        id.into_iter().for_each(|id| self.remark(id, false, name, reason));
    }

    /// Adds to one of the pass's [counters](crate::Stats::counter).
    pub fn count(&mut self, counter: &'static str, amount: u64) {
        self.plan.notes.count(counter, amount);
    }

    fn remark(&mut self, symbol: GlobalId, is_passed: bool, name: &str, reason: &str) {
        self.plan.notes.remark(self.module.cx(), is_passed, name, reason, None);
        self.plan.remarked.push(symbol);
    }

    fn is_left_alone(&mut self, id: GlobalId) -> bool {
        let is_old = self.new_parts.find(self.module, id).is_none();
        let excuse = is_old.then(|| (self.excuse)(self.global(id))).flatten();
        excuse.inspect(|reason| self.remark(id, false, "Skipped", reason)).is_some()
    }

    fn attempt<T>(
        &mut self,
        action: impl fmt::Display,
        work: impl FnOnce(&mut Self) -> Attempt<T>,
    ) -> Option<T> {
        if self.mistake.is_some() {
            return None;
        }
        work(self).map_err(|cause| self.mistake = Some(format!("cannot {action}: {cause}"))).ok()
    }

    fn run_edits<'f>(&mut self, mut edits: Edits<'f>, edit: impl FnOnce(&mut Edits<'f>)) -> Attempt
    where
        'm: 'f,
    {
        let id = edits.id;
        if !self.edited.insert(id) {
            return Err("the pass has already done so".into());
        }
        edits.slots.new_parts = Some(self.new_parts);
        edit(&mut edits);
        self.plan.functions.push((id, edits.finish()?));
        Ok(())
    }

    fn step(
        &mut self,
        action: &str,
        symbol: Operand<'_>,
        make: impl FnOnce(&Self) -> Attempt<Step>,
    ) {
        let Some(id) =
            self.attempt(format_args!("{action} an operand"), |this| this.symbol(symbol))
        else {
            return;
        };
        let name = self.global(id).label.text(self.module.cx());
        let step = self.attempt(format_args!("{action} `@{name}`"), |this| make(this));
        if let Some(step) = step.filter(|_| !self.is_left_alone(id)) {
            self.plan.steps.push((id, step));
        }
    }

    fn add_local(
        &mut self,
        name: &str,
        initializer: Operand<'_>,
        is_constant: bool,
    ) -> Operand<'m> {
        let id = self.attempt(format_args!("add `@{name}`"), |this| {
            let cx = this.module.cx();
            let target = this.module.world.module().target;
            let label = Label::Name(own_name(this.module, name)?);
            if this.find(label).is_some() {
                return Err("the name is taken".into());
            }
            Ok(this.add(local_variable(
                cx,
                target,
                label,
                this.initializer(initializer)?,
                is_constant,
            )))
        });
        self.address(id)
    }

    fn declare(&mut self, wanted: Global) -> Attempt<GlobalId> {
        let cx = self.module.cx();
        match self.find(wanted.label) {
            Some(id) => check_same_type(cx, self.global(id).facts(cx), &wanted).map(|()| id),
            None => intrinsics::check_new(cx, &wanted).map(|()| self.add(wanted)),
        }
    }

    fn add(&mut self, symbol: Global) -> GlobalId {
        let label = symbol.label;
        let old_count = self.module.world.module().globals.len();
        let id = GlobalId::from_index(old_count + self.new_parts.symbols.push(symbol));
        self.new_labels.insert(label, id);
        id
    }

    fn find(&self, label: Label) -> Option<GlobalId> {
        self.module.find(label).or_else(|| self.new_labels.get(&label).copied())
    }

    fn global(&self, id: GlobalId) -> &'m Global {
        self.new_parts.find(self.module, id).unwrap_or_else(|| self.module.world.global(id))
    }

    fn address(&self, id: Option<GlobalId>) -> Operand<'m> {
        let address = |id| Operand::address(self.module, id, self.global(id).pointer_type);
        id.map_or(Operand::failed(self.module), address)
    }

    fn constant(&self, operand: Operand<'_>) -> Attempt<ir::Const> {
        let constant = operand.id_in(self.module)?.as_const().filter(|_| operand.owner.is_none());
        Ok(constant.ok_or("it needs a constant that belongs to no function")?)
    }

    fn symbol(&self, address: Operand<'_>) -> Attempt<GlobalId> {
        match self.module.cx()[self.constant(address)?].kind {
            ConstKind::Global(id) => Ok(id),
            _ => Err("it needs the address of a symbol".into()),
        }
    }

    fn initializer(&self, operand: Operand<'_>) -> Attempt<ir::Const> {
        let cx = self.module.cx();
        let constant = self.constant(operand)?;
        check_initializer(cx, constant, |kind| match *kind {
            ConstKind::Global(id) => cx[self.global(id).facts(cx)].intrinsic().is_some(),
            _ => false,
        })?;
        Ok(constant)
    }
}

/// The parameters of `declaration`, and one empty block.
fn empty_body(module: Module<'_>, declaration: &Global) -> Body {
    let cx = module.cx();
    let mut body = BodyBuilder::new(module.world.module().target, declaration.facts(cx));
    if let GlobalKind::Function(function) = &declaration.kind {
        for &ty in &cx[function.signature].function_type(cx).params {
            body.push_param(Param { ty, name: None });
        }
    }
    body.push_block(None);
    body.build()
}

impl fmt::Debug for ModuleEdits<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModuleEdits").finish_non_exhaustive()
    }
}
