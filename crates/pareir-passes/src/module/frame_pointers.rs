//! Gives a function a frame pointer where its unwind entry then shrinks by more than its code grows.
//!
//! ```text
//! define void @f() minsize uwtable   =>   define void @f() minsize uwtable "frame-pointer"="all"
//! ```

use pareir_analysis::{
    Analyses, CostModel, Refusal, function_refusal, has_frame_pointer, instruction_refusal,
    stays_with_caller,
};
use pareir_ir::{
    AttrKind, AttrSet, Attribute, Body, Const, ConstKind, Context, GlobalId, Inst, Module,
    ModuleEditor, SignatureData, Table,
};

use crate::framework::Build;
use crate::{Driver, ModulePass, ModuleReport, PassInfo, Remark, Summary};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "frame-pointers",
    aliases: &[],
    description: "Use a frame pointer where that makes code and unwind tables smaller together",
    options: &[],
    build: Build::Module(|_| Box::new(FramePointers)),
};

const KEY: &str = "frame-pointer";

/// Calling conventions that pass nothing in the frame pointer's register, and keep it over a call.
const CONVENTIONS: &[&str] = &["ccc", "fastcc", "coldcc", "preserve_mostcc"];

/// Constraints of assembly that take no register.
const FREE_CLOBBERS: &[&str] = &["~{cc}", "~{dirflag}", "~{flags}", "~{fpsr}", "~{memory}"];
/// An operand takes at most two of the 14 registers that are left.
const MOST_OPERANDS: usize = 7;

struct FramePointers;

impl ModulePass for FramePointers {
    fn run(&self, cx: &Context, module: &mut ModuleEditor, driver: &dyn Driver) -> ModuleReport {
        let mut report = ModuleReport::default();
        let hot = driver.hot_functions(module);
        let function = |id: GlobalId| module.globals[id].function().expect("it has a body");
        let attributes = |id: GlobalId| cx[function(id).signature].function;
        let functions = Vec::from_iter(module.definitions().map(|(id, _)| id));
        let frames = driver.summaries::<Frame>(module, &functions);
        let frames = Vec::from_iter(functions.into_iter().zip(frames));

        let needy = frames.iter().filter(|(_, frame)| frame.needs_the_register);
        let needy = needy.map(|&(id, _)| id).collect();
        let may_need_it = with_their_inliners(cx, module, driver, needy);

        let mut chosen = Vec::new();
        for (id, frame) in frames {
            if let Some(bytes) = frame.gain
                && attributes(id).has_any(cx, &[AttrKind::OptSize, AttrKind::MinSize])
                && function(id).gc.is_none()
                && function(id).prologue.is_none()
                && !may_need_it[id]
                && !hot.contains(&id)
                && driver.may_change(module, id)
                && driver.allows(module, &mut [id].into_iter())
            {
                let reason = "its unwind entry shrinks by more than its code grows";
                let remark = Remark::passed("FramePointer", reason);
                report.remark(module, id, remark).bytes = Some(bytes);
                report.count("functions", 1);
                report.count("estimated-bytes", bytes);
                chosen.push(id);
            }
        }
        let key = cx.name(KEY);
        let always = Attribute::String(key, Some(cx.name("all")));
        let is_other =
            |old: &&Attribute| !matches!(old, Attribute::String(name, _) if *name == key);
        module.set_attributes(&chosen, |attributes: AttrSet| {
            let others = cx[attributes].iter().filter(is_other);
            cx.intern(Vec::from_iter(others.chain([&always]).cloned()).as_slice())
        });
        report
    }
}

/// Marks `functions`, and those into which a later optimizer may inline them.
fn with_their_inliners(
    cx: &Context,
    module: &Module,
    driver: &dyn Driver,
    functions: Vec<GlobalId>,
) -> Table<GlobalId, bool> {
    if functions.is_empty() {
        return Table::filled(module.globals.len(), false);
    }
    let may_be_inlined = |id: GlobalId| {
        let function = module.globals[id].function().expect("it has a body");
        !cx[function.signature].function.has(cx, AttrKind::NoInline)
    };
    driver.call_graph(module, &driver.overviews(module)).leading_to(functions, may_be_inlined)
}

struct Frame {
    /// The bytes that a frame pointer saves, if it does and the frame is an ordinary one.
    gain: Option<u32>,
    needs_the_register: bool,
}

impl Summary for Frame {
    fn of(cx: &Context, body: &Body, _: &dyn Analyses) -> Self {
        let model = CostModel::for_target(cx, body.target);
        let lacks_one = !has_frame_pointer(cx, body.signature(cx).function);
        let gain = u32::try_from(model.frame_pointer_gain(cx, body)).ok();
        Self {
            gain: gain
                .filter(|&bytes| bytes > model.margin() && lacks_one && is_ordinary(cx, body)),
            needs_the_register: body.all_insts().any(|inst| needs_the_register(cx, body, inst)),
        }
    }
}

fn is_ordinary(cx: &Context, body: &Body) -> bool {
    let is_indifferent = |inst: Inst| {
        body.inst(inst).op.call().is_none()
            || stays_with_caller(cx, body, inst)
            || instruction_refusal(cx, body, inst)
                .is_none_or(|refusal| matches!(refusal, Refusal::VaStart | Refusal::TypeId))
    };
    let signature = body.signature(cx);
    // With `swiftasync`, LLVM sets a bit of the saved register, and unwinding leaves it set.
    has_plain_convention(signature)
        && !signature.params.iter().any(|param| param.has(cx, AttrKind::SwiftAsync))
        && function_refusal(cx, body).is_none()
        && body.all_insts().all(is_indifferent)
}

fn has_plain_convention(signature: &SignatureData) -> bool {
    signature.convention.keyword().is_some_and(|keyword| CONVENTIONS.contains(&keyword))
}

/// Whether `inst` is a call that may overwrite the register, or assembly that may not do without.
fn needs_the_register(cx: &Context, body: &Body, inst: Inst) -> bool {
    let Some(call) = body.inst(inst).op.call() else { return false };
    let overwrites = |signature: &SignatureData| {
        !has_plain_convention(signature)
            || signature.function.string(cx, "no_callee_saved_registers").is_some()
    };
    let assembly_needs_it = |callee: Const| {
        let ConstKind::InlineAsm(assembly) = &cx[callee].kind else { return false };
        let constraints = cx.text(assembly.constraints);
        let operands =
            constraints.split(',').filter(|constraint| !FREE_CLOBBERS.contains(constraint));
        constraints.contains("bp") || operands.count() > MOST_OPERANDS
    };
    overwrites(&cx[call].signature)
        || match body.callee(cx, inst) {
            Some(callee) => callee.signature().is_some_and(|declared| overwrites(&cx[declared])),
            None => body.operands(inst)[0].as_const().is_some_and(assembly_needs_it),
        }
}
