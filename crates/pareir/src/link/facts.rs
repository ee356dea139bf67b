//! Tells a report what only the IR knows: which pointers a function calls, and where it came from.

use pareir_image::report::Owners;
use pareir_image::{FunctionFacts, ProgramFacts};
use pareir_ir::{
    Body, ConstKind, Context, Definition, Global, GlobalId, Inst, Module, Op, Type, Value,
};
use pareir_link::{is_emitted, suffix_for_locals};
use rustc_hash::{FxHashMap, FxHashSet};

/// Assembly needs one of these to go somewhere through a register.
const BRANCHING_WORDS: &[&str] =
    &["blr", "blx", "br", "bx", "call", "callq", "jalr", "jmp", "jmpq", "jr", "pc"];

/// A function, and the position of one of its parameters.
type Parameter = (GlobalId, usize);

/// `modules` are the inputs of a link, each with the name of its group.
pub(super) fn owners(cx: &Context, modules: &[(String, &Module)]) -> Owners {
    let mut owners = Owners::default();
    // A local keeps its name only if no other symbol has it.
    for locals in [false, true] {
        for (group, module) in modules {
            let suffix = suffix_for_locals(cx, module);
            let defined = module
                .symbols()
                .filter(|(_, global)| is_emitted(global) && global.linkage.is_local() == locals);
            for (_, global) in defined {
                let name = symbol_name(cx, global);
                owners.add(&name, group);
                if locals {
                    owners.add(&format!("{name}{suffix}"), group);
                }
            }
        }
    }
    owners
}

pub(super) fn of_program(cx: &Context, program: &Module) -> ProgramFacts {
    let mut survey =
        Survey { cx, program, called: called_parameters(cx, program), types: FxHashMap::default() };
    let functions = program
        .definitions()
        .map(|(id, definition)| (survey.name_of(id), survey.function(id, definition)));
    ProgramFacts { functions: functions.collect() }
}

struct Survey<'a> {
    cx: &'a Context,
    program: &'a Module,
    called: FxHashSet<Parameter>,
    types: FxHashMap<Type, u32>,
}

impl Survey<'_> {
    fn name_of(&self, id: GlobalId) -> String {
        symbol_name(self.cx, &self.program.globals[id])
    }

    fn number_of(&mut self, ty: Type) -> u32 {
        let next = self.types.len() as u32;
        *self.types.entry(ty).or_insert(next)
    }

    fn function(&mut self, id: GlobalId, definition: &Definition) -> FunctionFacts {
        let cx = self.cx;
        let Definition { body, bindings } = definition;
        let signature = body.signature(cx);
        let mut facts = FunctionFacts {
            signature: self.number_of(self.program.globals[id].value_type),
            is_interrupt_handler: signature.function.string(cx, "interrupt").is_some()
                || signature.convention == pareir_ir::CallingConvention::X86_INTERRUPT,
            ..FunctionFacts::default()
        };
        for inst in pareir_analysis::code(cx, body) {
            let call = body.inst(inst).op.call();
            if let Some(call) = call {
                self.add_call(&mut facts, definition, inst, cx[call].signature.ty);
            }
            facts.has_dynamic_frame |= is_dynamic_allocation(body, inst);

            let mut symbols = Vec::new();
            for constant in body.operands(inst)[usize::from(call.is_some())..]
                .iter()
                .filter_map(|value| value.as_const())
            {
                cx.collect_symbols(bindings.in_module(cx, constant), &mut symbols);
            }
            facts.addresses.extend(symbols.into_iter().map(|symbol| self.name_of(symbol)));
        }
        facts
    }

    fn add_call(
        &mut self,
        facts: &mut FunctionFacts,
        definition: &Definition,
        call: Inst,
        ty: Type,
    ) {
        let cx = self.cx;
        let body = &definition.body;
        let callee = body.operands(call)[0];
        let Some(callee) = symbol_of(cx, definition, callee) else {
            match callee {
                Value::Param(_) => facts.parameter_calls.push(self.number_of(ty)),
                Value::Const(constant)
                    if let ConstKind::InlineAsm(assembly) = &cx[constant].kind =>
                {
                    let text = cx.text(assembly.text).to_ascii_lowercase();
                    let mut words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
                    facts.has_assembly |= words.any(|word| BRANCHING_WORDS.contains(&word));
                }
                // An intrinsic that the module does not declare.
                _ if body.symbol(cx, callee).is_some() => {}
                _ => facts.other_indirect_calls.push(self.number_of(ty)),
            }
            return;
        };
        facts.callees.insert(self.name_of(callee));
        let arguments = body.arguments(cx, call).iter().enumerate();
        for (_, &argument) in
            arguments.filter(|&(position, _)| self.called.contains(&(callee, position)))
        {
            let passed = facts.passed.entry(self.name_of(callee)).or_default();
            match (argument, symbol_of(cx, definition, argument)) {
                (_, Some(function)) => passed.names.push(self.name_of(function)),
                (Value::Param(_), None) => passed.has_parameters = true,
                (Value::Const(constant), None) if cx[constant].kind == ConstKind::Null => {}
                (_, None) => passed.has_others = true,
            }
        }
    }
}

/// A first byte of 1 only tells LLVM to add no prefix.
fn symbol_name(cx: &Context, global: &Global) -> String {
    global.label.text(cx).trim_start_matches('\u{1}').to_owned()
}

fn symbol_of(
    cx: &Context,
    Definition { body, bindings }: &Definition,
    value: Value,
) -> Option<GlobalId> {
    bindings.global(body.symbol(cx, value)?)
}

fn is_dynamic_allocation(body: &Body, inst: Inst) -> bool {
    let has_fixed_size = body.operands(inst).iter().all(|count| count.as_const().is_some());
    matches!(body.inst(inst).op, Op::Alloca(_))
        && !(has_fixed_size && body.block_of(inst) == body.entry())
}

/// The parameters that a function calls, or passes on for such a parameter.
fn called_parameters(cx: &Context, program: &Module) -> FxHashSet<Parameter> {
    let mut pending = Vec::new();
    let mut passed_from = FxHashMap::<Parameter, Vec<Parameter>>::default();
    for (id, definition @ Definition { body, .. }) in program.definitions() {
        for call in body.all_insts().filter(|&inst| body.inst(inst).op.call().is_some()) {
            let callee = body.operands(call)[0];
            if let Value::Param(own) = callee {
                pending.push((id, own as usize));
            }
            let Some(callee) = symbol_of(cx, definition, callee) else { continue };
            for (position, argument) in body.arguments(cx, call).iter().enumerate() {
                if let &Value::Param(own) = argument {
                    passed_from.entry((callee, position)).or_default().push((id, own as usize));
                }
            }
        }
    }
    let mut called = FxHashSet::default();
    while let Some(parameter) = pending.pop() {
        if called.insert(parameter) {
            pending.extend(passed_from.remove(&parameter).unwrap_or_default());
        }
    }
    called
}
