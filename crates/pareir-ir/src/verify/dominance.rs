//! Every path to a use passes the definition.

use super::{Check, Verifier};
use crate::{Block, Inst, InstData, Op, Use, Value};

impl Verifier<'_> {
    #[inline]
    pub(super) fn check_dominance(&mut self, user: Inst) -> Check {
        let body = self.body;
        let &InstData { op, block, .. } = body.inst(user);
        for (index, &operand) in (0..).zip(body.operands(user)) {
            let Value::Inst(definition) = operand else { continue };
            let is_earlier_in_block =
                definition < user && body.block_of(definition) == block && op != Op::Phi;
            let at = Use { user, index };
            if !is_earlier_in_block && !self.is_available(definition, at) {
                return Err(self.explain_unavailable(definition, at));
            }
        }
        Ok(())
    }

    /// Whether `definition` dominates a use that does not simply follow it in one block. The cheap
    /// answers come first, so that most functions need no dominator tree.
    fn is_available(&mut self, definition: Inst, at: Use) -> bool {
        let body = self.body;
        let home = body.block_of(definition);
        let block = body.block_of_use(at);
        let is_phi = body.inst(at.user).op == Op::Phi;
        let normal_destination = self.normal_destination(definition);
        let is_plainly_available = match normal_destination {
            Some(normal) => is_phi && block == home && body.block_of(at.user) == normal,
            None if block == home => is_phi,
            None => home == body.entry(),
        };
        if is_plainly_available
            || self.is_wrapped_as_metadata(at)
            || !self.dominators().is_reachable(block)
        {
            return true;
        }
        match normal_destination {
            Some(normal) => {
                self.dominators().dominates(normal, block) && self.is_sole_entry(definition, normal)
            }
            None => block != home && self.dominators().dominates(home, block),
        }
    }

    /// The end of the one edge on which a result exists, if it does not exist on all of them.
    fn normal_destination(&self, definition: Inst) -> Option<Block> {
        let call = match self.body.inst(definition).op {
            Op::Invoke(call) => call,
            // LLVM 17, which has no typed pointers, made these results exist on every edge.
            Op::CallBr(call) if self.cx[self.body.target].typed_pointers => call,
            _ => return None,
        };
        self.body.operands(definition).get(self.cx[call].input_count())?.as_block()
    }

    /// Whether all edges into `normal` but one from `call` are back edges or unreachable.
    fn is_sole_entry(&mut self, call: Inst, normal: Block) -> bool {
        let predecessors = self.cfg().predecessors(normal);
        let dominators = self.dominators();
        if predecessors.len() == 1 || self.sole_entries.contains(&call) {
            return true;
        }
        let entries = predecessors
            .iter()
            .filter(|&&from| dominators.is_reachable(from) && !dominators.dominates(normal, from));
        let is_sole = entries.eq([&self.body.block_of(call)]);
        if is_sole {
            self.sole_entries.insert(call);
        }
        is_sole
    }

    #[cold]
    fn explain_unavailable(&self, definition: Inst, at: Use) -> String {
        let body = self.body;
        let name = self.name(Value::Inst(definition));
        let block = body.block_of_use(at);
        if self.normal_destination(definition).is_some() {
            let call = body.inst(definition).op.keyword();
            format!(
                "{name} exists only on the normal edge of its `{call}`, which a path here avoids"
            )
        } else if body.inst(at.user).op == Op::Phi {
            let from = self.name(Value::Block(block));
            format!("{name} is not defined on every path through {from}")
        } else if definition == at.user {
            format!("{name} is used in its own definition")
        } else if block == body.block_of(definition) {
            format!("{name} is used before it is defined")
        } else {
            format!("{name} is not defined on every path to this use")
        }
    }

    /// A block or a result, as the text spells it.
    #[cold]
    pub(super) fn name(&self, value: Value) -> String {
        let body = self.body;
        let numbering = self.body.numbering();
        let (name, number) = match value {
            Value::Block(block) => (body.block(block).name, numbering.blocks[block]),
            Value::Inst(inst) => (body.inst(inst).name, numbering.insts[inst]),
            _ => return "a value".into(),
        };
        match name {
            Some(name) => format!("`%{}`", body.name(name).escape_ascii()),
            None => format!("`%{number}`"),
        }
    }
}
