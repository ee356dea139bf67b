//! The call that stands for one region, and what follows it.

use pareir_analysis::{Destination, insts_of};
use pareir_ir::{DebugKind, DebugOp, Inst, InstData, LocalName, Op, Position, Type, Use, Value};

use super::Rewrite;
use crate::utils::extract::call::{ExitPlan, Supply};
use crate::utils::extract::function::{selector_type, selector_value};
use crate::utils::extract::{CallPlan, Purpose};

struct CallSite<'a> {
    plan: &'a CallPlan,
    call: Inst,
    /// The instruction that was placed last.
    cursor: Inst,
    /// The results and the selector, once they are taken out of what the call returns.
    members: Vec<Option<Value>>,
}

impl Rewrite<'_> {
    /// Inserts the call, and what receives its results. The call gets its arguments later.
    pub(super) fn place_call(&mut self, plan: &CallPlan) -> Inst {
        let cx = self.editor.cx;
        let body = self.body;
        let callee = *self.callees.entry(plan.callee.name).or_insert_with(|| {
            self.editor.declare_function(&cx.text(plan.callee.name), plan.callee.signature)
        });
        let start = *plan.pieces[0].start();
        let after_phis = insts_of(&(start..=body.terminator(body.block_of(start))))
            .find(|&inst| body.inst(inst).op != Op::Phi)
            .expect("a block has a terminator");
        let result = cx[plan.call].signature.function_type(cx).result;
        let data = InstData::new(Op::Call(plan.call), result).with_location(plan.location);
        let operands = vec![callee; 1 + plan.arguments.len()];
        let call = self.editor.insert(Position::Before(after_phis), data, &operands);

        let members = vec![None; plan.result_count + usize::from(plan.exits.len() > 1)];
        let site = &mut CallSite { plan, call, cursor: call, members };
        for &marker in &plan.markers.before_call {
            self.editor.move_to(marker, Position::Before(call));
        }
        self.receive_outputs(site);
        for &marker in &plan.markers.after_call {
            self.follow(site, marker);
        }
        self.keep_debug_records(site);
        let ends = plan.pieces.iter().map(|piece| *piece.end());
        let terminators = ends.filter(|&end| body.inst(end).op.is_terminator());
        self.vacated.extend(terminators.map(|end| body.block_of(end)));
        if body.inst(*plan.pieces[0].end()).op.is_terminator() {
            self.dispatch(site);
        }
        call
    }

    fn receive_outputs(&mut self, site: &mut CallSite) {
        let cx = self.editor.cx;
        let body = self.body;
        let lost = |inst| Value::Const(cx.poison(body.inst(inst).ty));
        for &phi in &site.plan.kept_phis {
            self.phis.entry(phi).or_default();
            self.replacements.insert(phi, lost(phi));
        }
        for &(output, result) in &site.plan.outputs {
            let value = result.map(|index| self.member(site, index, body.inst(output).name));
            self.replacements.insert(output, value.unwrap_or_else(|| lost(output)));
        }
    }

    /// Moves the region's debug records behind the call. What a record says still holds after
    /// straight code. After code that branches, its variable is lost.
    fn keep_debug_records(&mut self, site: &mut CallSite) {
        let cx = self.editor.cx;
        let body = self.body;
        for user in site.plan.pieces.iter().flat_map(insts_of) {
            let Op::Debug(DebugOp { kind, .. }) = body.inst(user).op else { continue };
            if kind == DebugKind::Label {
                self.editor.erase(user);
                continue;
            }
            self.follow(site, user);
            if site.plan.is_straight || matches!(kind, DebugKind::Declare | DebugKind::DeclareValue)
            {
                continue;
            }
            let values = body.operands(user).iter().zip(0..).skip(kind.first_value());
            for (&value, index) in values.filter(|(value, _)| value.as_metadata().is_none()) {
                let lost = Value::Const(cx.poison(body.type_of(cx, value)));
                self.editor.set_operand(Use { user, index }, lost);
            }
        }
    }

    /// Ends the block of the call with the way to each exit.
    fn dispatch(&mut self, site: &mut CallSite) {
        let cx = self.editor.cx;
        let plan = site.plan;
        let (op, operands) = match (&plan.exits[..], selector_type(plan.exits.len())) {
            ([], _) => (Op::Unreachable, Vec::new()),
            ([only], _) if only.destination == Destination::Return => {
                (Op::Ret, self.supplies(site, only))
            }
            (exits, ty) => {
                let blocks: Vec<_> =
                    exits.iter().map(|exit| self.destination(site, exit)).collect();
                let selector = ty.map(|_| self.member(site, plan.result_count, None));
                let mut operands: Vec<_> = selector.into_iter().chain([blocks[0]]).collect();
                for (exit, &block) in blocks.iter().enumerate().skip(1) {
                    if exits.len() > 2
                        && let Some(ty) = ty
                    {
                        operands.push(selector_value(cx, ty, exit));
                    }
                    operands.push(block);
                }
                let op = if exits.len() > 2 { Op::Switch } else { Op::Br };
                (op, operands)
            }
        };
        let terminator = self.append(site, InstData::new(op, Type::VOID), &operands);
        if op == Op::Br && operands.len() == 1 && plan.callee.purpose != Purpose::Extract {
            self.jumps.push(terminator);
        }
    }

    fn destination(&mut self, site: &mut CallSite, exit: &ExitPlan) -> Value {
        let values = self.supplies(site, exit);
        let from = Value::Block(self.editor.block_of(site.call));
        for (phi, &value) in exit.values.iter().filter_map(|&(phi, _)| phi).zip(&values) {
            self.phis.entry(phi).or_default().extend([value, from]);
        }
        Value::Block(match exit.destination {
            Destination::Block(block) | Destination::RestOf(block) => block,
            Destination::Return => {
                let block = self.editor.add_block(None, None);
                let ret = InstData::new(Op::Ret, Type::VOID).with_location(site.plan.location);
                self.editor.insert(Position::End(block), ret, &values);
                block
            }
        })
    }

    fn supplies(&mut self, site: &mut CallSite, exit: &ExitPlan) -> Vec<Value> {
        let values = exit.values.iter().map(|&(_, supply)| match supply {
            Supply::Result(index) => self.member(site, index, None),
            Supply::Value(value) => value,
        });
        values.collect()
    }

    fn member(&mut self, site: &mut CallSite, index: usize, name: Option<LocalName>) -> Value {
        let cx = self.editor.cx;
        let packed = Value::Inst(site.call);
        if site.members.len() == 1 {
            self.editor.update(site.call, |call| call.name = call.name.or(name));
            return packed;
        }
        let value = site.members[index].unwrap_or_else(|| {
            let ty = cx.member_type(self.editor.type_of(cx, packed), index as u64);
            let op = Op::ExtractValue(cx.intern(&[index as u32][..]));
            let data = InstData::new(op, ty.expect("each result is a member")).with_name(name);
            Value::Inst(self.append(site, data, &[packed]))
        });
        *site.members[index].insert(value)
    }

    fn append(&mut self, site: &mut CallSite, data: InstData, operands: &[Value]) -> Inst {
        let data = data.with_location(site.plan.location);
        site.cursor = self.editor.insert(Position::After(site.cursor), data, operands);
        site.cursor
    }

    fn follow(&mut self, site: &mut CallSite, inst: Inst) {
        self.editor.move_to(inst, Position::After(site.cursor));
        site.cursor = inst;
    }
}
