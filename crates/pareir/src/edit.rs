//! The changes that a pass from outside can make.
//!
//! Edits to a function end in a [`Change`], which names symbols by their labels and so outlasts the
//! module that it was made for. [`install`] puts changes into a module.

mod blocks;
mod builder;
mod change;
mod effects;
mod install;
mod intrinsics;
mod module;
mod operand;
mod rules;
mod symbols;

use std::fmt;

use pareir_ir::{self as ir, Body, Context, Editor, GlobalId, Use};
use rustc_hash::FxHashMap;

pub use self::blocks::BlockRef;
pub use self::builder::Builder;
use self::change::Notes;
pub(crate) use self::change::{Change, OwnRemark};
pub(crate) use self::effects::forget_effects;
pub(crate) use self::install::install;
pub use self::module::ModuleEdits;
pub(crate) use self::module::{ModuleChange, NewParts};
pub use self::operand::Operand;
use self::symbols::NewSlots;
use crate::view::{BinaryOp, Flags, Function, Instruction, Module};

/// The error is the cause of a mistake.
type Attempt<T = ()> = Result<T, String>;

/// The changes that a [`Pass`](crate::Pass) makes to one function. Views go on showing the function
/// as it was, so a value that has been replaced stands for its replacement.
///
/// No method fails. The first mistake, such as an operand of another function or of the wrong type,
/// becomes the error of [`Session::optimize`](crate::Session::optimize), and nothing is changed.
pub struct Edits<'f> {
    module: Module<'f>,
    /// `None` while a module pass defines a function.
    function: Option<&'f Function<'f>>,
    id: GlobalId,
    original: &'f Body,
    /// Made by the first edit, since most functions get none.
    editor: Option<Editor<'f>>,
    replacements: FxHashMap<ir::Value, ir::Value>,
    erased: Vec<ir::Inst>,
    /// Those that were made or changed, with repeats.
    touched: Vec<ir::Inst>,
    /// Whether a phi may name a block that no longer leads to it.
    has_changed_edges: bool,
    slots: NewSlots<'f>,
    notes: Notes,
    mistake: Option<String>,
}

impl<'f> Edits<'f> {
    pub(crate) fn new(function: &'f Function<'f>) -> Self {
        Self {
            function: Some(function),
            ..Self::of_body(function.module, function.id, function.body)
        }
    }

    fn of_body(module: Module<'f>, id: GlobalId, original: &'f Body) -> Self {
        Self {
            module,
            function: None,
            id,
            original,
            editor: None,
            replacements: FxHashMap::default(),
            erased: Vec::new(),
            touched: Vec::new(),
            has_changed_edges: false,
            slots: NewSlots::default(),
            notes: Notes::default(),
            mistake: None,
        }
    }

    /// The function's parameter at this position.
    pub fn parameter(&self, position: usize) -> Operand<'f> {
        let id =
            (position < self.original.params().len()).then_some(ir::Value::Param(position as u32));
        self.operand(id.ok_or("the function has no such parameter"))
    }

    /// A constant of the type that `like` has, which must be an integer type. `value` is cut to fit.
    pub fn integer(&mut self, like: impl Into<Operand<'f>>, value: i128) -> Operand<'f> {
        let cx = self.cx();
        let made = self.attempt("make an integer", None, |edits| {
            let like = edits.id_of(like)?;
            let ty = edits.type_of(like);
            cx.int_bits(ty).ok_or("it needs a value of an integer type")?;
            Ok(ir::Value::Const(cx.int(ty, value)))
        });
        self.result(made)
    }

    /// Inserts an operation with no flags, such as `add` or `shl`, before an instruction and at its
    /// source line. [`Builder::binary`] takes an enum instead.
    pub fn insert_binary(
        &mut self,
        before: Instruction<'f>,
        opcode: &str,
        left: impl Into<Operand<'f>>,
        right: impl Into<Operand<'f>>,
    ) -> Operand<'f> {
        let op = self.attempt("insert before", Some(before), |_| {
            let op = ir::BinaryOp::from_keyword(opcode.as_bytes());
            op.ok_or_else(|| format!("`{opcode}` is no binary operation"))
        });
        match op {
            Some(op) => self.before(before).binary(BinaryOp::of(op), left, right),
            None => self.result(None),
        }
    }

    /// Makes all that uses the result of `old` use `new` instead, and erases `old`.
    pub fn replace(&mut self, old: Instruction<'f>, new: impl Into<Operand<'f>>) {
        self.attempt("replace", Some(old), |edits| {
            edits.check_function(old.function)?;
            let result = ir::Value::Inst(old.id);
            let new = edits.id_of(new)?;
            if result == new {
                return Ok(());
            }
            // Building a terminator has erased the old one, whose result may still be used.
            if !old.is_terminator() || !edits.editor().is_erased(old.id) {
                let inst = edits.inst_of(old)?;
                edits.erase_inst(inst);
            }
            if edits.type_of(result) == edits.type_of(new) {
                edits.replace_uses(result, new);
            } else if edits.editor().is_used(result) {
                return Err("the replacement has another type".into());
            }
            edits.replacements.insert(result, new);
            Ok(())
        });
    }

    /// Changes the operand at this position of [`Instruction::operands`].
    pub fn set_operand(
        &mut self,
        of: Instruction<'f>,
        position: usize,
        new: impl Into<Operand<'f>>,
    ) {
        self.attempt("set an operand of", Some(of), |edits| {
            let user = edits.inst_of(of)?;
            let new = edits.id_of(new)?;
            if position >= of.operands().len() {
                return Err(format!("it has no operand {position}"));
            }
            rules::check_new_operand(edits.editor(), user, position, new)?;
            edits.touched.push(user);
            edits.has_changed_edges |= of.is_terminator();
            edits.editor().set_operand(Use { user, index: position as u32 }, new);
            Ok(())
        });
    }

    /// Gives an instruction these flags in place of its own.
    pub fn set_flags(&mut self, of: Instruction<'f>, flags: Flags) {
        self.attempt("set the flags of", Some(of), |edits| {
            let inst = edits.inst_of(of)?;
            edits.touched.push(inst);
            edits.editor().update(inst, |data| data.flags = flags.0);
            Ok(())
        });
    }

    /// Removes an instruction. By the end of the pass, no code may use its result.
    pub fn erase(&mut self, instruction: Instruction<'f>) {
        self.attempt("erase", Some(instruction), |edits| {
            let inst = edits.inst_of(instruction)?;
            edits.erase_inst(inst);
            Ok(())
        });
    }

    /// Whether any code uses the result of `instruction`, after the edits so far.
    pub fn is_used(&mut self, instruction: Instruction<'f>) -> bool {
        let is_used = self.attempt("count the uses of", Some(instruction), |edits| {
            edits.check_function(instruction.function)?;
            Ok(edits.editor().is_used(ir::Value::Inst(instruction.id)))
        });
        is_used.unwrap_or(true)
    }

    /// Adds a [`Remark`](crate::Remark) about something that the pass did. `name` is a short
    /// identifier for its kind.
    pub fn passed(&mut self, at: Instruction<'f>, name: &str, reason: &str) {
        self.remark(true, at, name, reason);
    }

    /// Adds a [`Remark`](crate::Remark) about a chance that the pass left.
    pub fn missed(&mut self, at: Instruction<'f>, name: &str, reason: &str) {
        self.remark(false, at, name, reason);
    }

    /// Adds to one of the pass's [counters](crate::Stats::counter).
    pub fn count(&mut self, counter: &'static str, amount: u64) {
        self.notes.count(counter, amount);
    }

    fn remark(&mut self, is_passed: bool, at: Instruction<'f>, name: &str, reason: &str) {
        self.attempt("remark on", Some(at), |edits| {
            edits.check_function(at.function)?;
            let location = edits.original.inst(at.id).location;
            edits.notes.remark(edits.module.cx(), is_passed, name, reason, location);
            Ok(())
        });
    }

    /// Does `work`, unless there has been a mistake. `action` reads on with `subject`.
    #[inline]
    fn attempt<T>(
        &mut self,
        action: impl fmt::Display,
        subject: Option<Instruction<'_>>,
        work: impl FnOnce(&mut Self) -> Attempt<T>,
    ) -> Option<T> {
        if self.mistake.is_some() {
            return None;
        }
        let note = |cause| {
            let subject = subject.map(|instruction| format!(" `{instruction}`"));
            format!("cannot {action}{}: {cause}", subject.unwrap_or_default())
        };
        work(self).map_err(|cause| self.mistake = Some(note(cause))).ok()
    }

    fn replace_uses(&mut self, old: ir::Value, new: ir::Value) {
        let users = Vec::from_iter(self.editor().uses(old).map(|at| at.user));
        self.touched.extend(users);
        self.editor().replace_all_uses(old, new);
    }

    fn erase_inst(&mut self, inst: ir::Inst) {
        self.has_changed_edges |= self.editor().inst(inst).op.is_terminator();
        self.editor().erase(inst);
        self.erased.push(inst);
    }

    fn cx(&self) -> &'f Context {
        self.module.cx()
    }

    #[inline]
    fn editor(&mut self) -> &mut Editor<'f> {
        self.editor.get_or_insert_with(|| Editor::new(self.module.cx(), self.original))
    }

    fn type_of(&mut self, value: ir::Value) -> ir::Type {
        let cx = self.cx();
        self.editor().type_of(cx, value)
    }

    fn check_function(&self, function: &Function<'_>) -> Attempt {
        let is_ours = self.function.is_some_and(|ours| ours.is(function));
        if is_ours { Ok(()) } else { Err(format!("it is in {function:?}")) }
    }

    /// An instruction that is still there.
    fn inst_of(&mut self, instruction: Instruction<'_>) -> Attempt<ir::Inst> {
        self.check_function(instruction.function)?;
        if self.editor().is_erased(instruction.id) {
            return Err("it has been erased".into());
        }
        Ok(instruction.id)
    }
}

impl fmt::Debug for Edits<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edits").field("function", &self.function).finish_non_exhaustive()
    }
}
