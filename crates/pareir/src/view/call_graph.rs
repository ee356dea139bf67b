//! Which symbols call and mention which.

use std::fmt;
use std::sync::Arc;

use pareir_db as db;
use pareir_ir::{Body, Const, ConstKind, GlobalId, GlobalKind, Id, Label, Table};

use super::constant::without_pointer_casts;
use super::{Module, Symbol};
use crate::query::{Answer, Input, Question, World, downcast};

/// The direct calls of a module, and what calls through pointers can reach.
///
/// An alias counts as calling the function that it names. Lists are in the module's order, and have
/// no repeats.
///
/// ```
/// let mut session = pareir::Session::new();
/// session.load("in.ll", b"
///     @vtable = constant [1 x ptr] [ptr @draw]
///     declare void @log()
///     define void @draw() { call void @log()  ret void }")?;
///
/// let graph = session.module().call_graph();
/// let draw = session.module().symbol("draw").unwrap();
/// assert!(graph.address_taken().eq([draw]));
/// assert!(graph.callees(draw).map(|callee| callee.name()).eq(["log"]));
/// # Ok::<(), pareir::Error>(())
/// ```
#[derive(Clone)]
pub struct CallGraph<'s> {
    module: Module<'s>,
    symbols: Arc<Table<GlobalId, Edges>>,
}

/// What is known of one symbol.
#[derive(Clone, Default, PartialEq)]
struct Edges {
    /// Makes two graphs equal only if their ids mean the same.
    label: Option<Label>,
    callees: Vec<GlobalId>,
    callers: Vec<GlobalId>,
    users: Vec<GlobalId>,
    calls_indirectly: bool,
    /// Only a function's is.
    is_address_taken: bool,
}

impl<'s> Module<'s> {
    /// It is made once for each version of the module, in time for all of its code.
    pub fn call_graph(self) -> CallGraph<'s> {
        let question = self.question(&(), || FindEdges);
        CallGraph { module: self, symbols: downcast(self.answer(question, None)) }
    }
}

impl<'s> Symbol<'s> {
    /// The symbols whose code or initializer mentions this one, in the module's order. Debug
    /// information does not count. It takes the [call graph](Module::call_graph).
    pub fn users(self) -> impl ExactSizeIterator<Item = Symbol<'s>> {
        let users = self.module.call_graph().list(self, |edges| &edges.users).collect::<Vec<_>>();
        users.into_iter()
    }
}

impl<'s> CallGraph<'s> {
    /// What `caller` calls directly, declarations included. An intrinsic is missing if it is not
    /// among the module's [symbols](Module::symbols).
    pub fn callees(
        &self,
        caller: Symbol<'_>,
    ) -> impl ExactSizeIterator<Item = Symbol<'s>> + use<'_, 's> {
        self.list(caller, |edges| &edges.callees)
    }

    /// What calls `callee` directly.
    pub fn callers(
        &self,
        callee: Symbol<'_>,
    ) -> impl ExactSizeIterator<Item = Symbol<'s>> + use<'_, 's> {
        self.list(callee, |edges| &edges.callers)
    }

    /// Whether `caller` has a call through a pointer.
    pub fn calls_indirectly(&self, caller: Symbol<'_>) -> bool {
        self.edges(caller).is_some_and(|edges| edges.calls_indirectly)
    }

    /// Whether `function` is used in any other way than by a direct call of its own type: in code,
    /// in an initializer, by an alias or as a personality.
    pub fn is_address_taken(&self, function: Symbol<'_>) -> bool {
        self.edges(function).is_some_and(|edges| edges.is_address_taken)
    }

    /// The functions whose [address is taken](Self::is_address_taken), declarations included. Other
    /// modules can take that of any function that they can see.
    pub fn address_taken(&self) -> impl Iterator<Item = Symbol<'s>> {
        let taken = self.symbols.iter().filter(|(_, edges)| edges.is_address_taken);
        taken.map(|(id, _)| self.module.symbol_at(id))
    }

    #[track_caller]
    fn edges(&self, symbol: Symbol<'_>) -> Option<&Edges> {
        assert!(self.module.is(symbol.module), "{symbol} is of another module");
        // The answer depends on which symbol a body means, so that has to be read.
        symbol.label();
        Some(&self.symbols[symbol.id?])
    }

    fn list(
        &self,
        symbol: Symbol<'_>,
        select: fn(&Edges) -> &Vec<GlobalId>,
    ) -> impl ExactSizeIterator<Item = Symbol<'s>> + use<'_, 's> {
        let ids = self.edges(symbol).map_or(&[][..], |edges| select(edges));
        ids.iter().map(|&id| self.module.symbol_at(id))
    }
}

impl fmt::Debug for CallGraph<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CallGraph").finish_non_exhaustive()
    }
}

struct FindEdges;

impl Question for FindEdges {
    fn compute(&self, module: Module<'_>, _: Option<GlobalId>) -> Answer {
        module.read(Input::Everything);
        let world = module.world;
        world.count_run(db::Query::CallGraph, None);
        let mut survey = Survey {
            world,
            symbols: Table::filled(world.module().globals.len(), Edges::default()),
        };
        for (id, _) in world.module().symbols() {
            survey.add_symbol(id);
        }
        Arc::new(survey.symbols)
    }

    fn is_same(&self, first: &Answer, second: &Answer) -> bool {
        first.downcast_ref::<Table<GlobalId, Edges>>() == second.downcast_ref()
    }
}

struct Survey<'s> {
    world: World<'s>,
    symbols: Table<GlobalId, Edges>,
}

impl Survey<'_> {
    fn add_symbol(&mut self, id: GlobalId) {
        let global = self.world.global(id);
        self.symbols[id].label = Some(global.label);
        global.constants().for_each(|constant| self.add_mentions(id, constant, true));
        if let GlobalKind::Alias(target) = global.kind
            && let Some(target) = self.symbol_at(id, without_pointer_casts(self.world.cx(), target))
            && self.world.cx().function_type(global.value_type).is_some()
        {
            self.add_call(id, target);
        }
        if let Some(body) = self.world.body(id) {
            self.add_body(id, body);
        }
        self.symbols[id].callees.sort_unstable_by_key(|callee| callee.index());
    }

    fn add_body(&mut self, id: GlobalId, body: &Body) {
        let cx = self.world.cx();
        for inst in body.all_insts().filter(|&inst| !body.inst(inst).op.is_debug()) {
            let mut operands = body.operands(inst).iter().map(|operand| operand.as_const());
            if let Some(call) = body.inst(inst).op.call() {
                self.add_target(id, operands.next().flatten(), cx[call].signature.ty);
            }
            operands.flatten().for_each(|constant| self.add_mentions(id, constant, true));
        }
    }

    /// `target` is what a call of the type `ty` calls, if that is a constant.
    fn add_target(&mut self, caller: GlobalId, target: Option<Const>, ty: pareir_ir::Type) {
        let cx = self.world.cx();
        let bare = target.map(|target| without_pointer_casts(cx, target));
        let callee = bare.and_then(|bare| self.symbol_at(caller, bare));
        let is_direct =
            |bare: Const| matches!(cx[bare].kind, ConstKind::Slot(_) | ConstKind::InlineAsm(_));
        self.symbols[caller].calls_indirectly |= !bare.is_some_and(is_direct);
        callee.iter().for_each(|&callee| self.add_call(caller, callee));

        let fits = callee.is_some_and(|callee| self.world.global(callee).value_type == ty);
        target.iter().for_each(|&target| self.add_mentions(caller, target, !fits));
    }

    fn add_call(&mut self, caller: GlobalId, callee: GlobalId) {
        if self.symbols[callee].callers.last() != Some(&caller) {
            self.symbols[callee].callers.push(caller);
            self.symbols[caller].callees.push(callee);
        }
    }

    fn add_mentions(&mut self, user: GlobalId, constant: Const, takes_address: bool) {
        let kind = &self.world.cx()[constant].kind;
        if let Some(used) = self.symbol_at(user, constant) {
            let edges = &mut self.symbols[used];
            edges.is_address_taken |= takes_address && self.world.global(used).function().is_some();
            edges.users.extend((edges.users.last() != Some(&user)).then_some(user));
        }
        // The address of a block is no way to call its function.
        let takes_address = takes_address && !matches!(kind, ConstKind::BlockAddress { .. });
        kind.parts().iter().for_each(|&part| self.add_mentions(user, part, takes_address));
    }

    /// The symbol whose address `constant` is, where `user` has it.
    fn symbol_at(&self, user: GlobalId, constant: Const) -> Option<GlobalId> {
        match self.world.cx()[constant].kind {
            ConstKind::Global(id) => Some(id),
            ConstKind::Slot(slot) => Module::new(self.world).symbol_in_slot(user, slot).id,
            _ => None,
        }
    }
}
