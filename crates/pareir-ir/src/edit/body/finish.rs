//! Compacts an edited function into a body.

use std::borrow::Cow;

use la_arena::Arena;
use rustc_hash::FxHashMap;

use crate::{
    Block, Body, BodyBuilder, Code, Editor, Id, Inst, LocalName, Param, Table, Type, Value,
};

impl Editor<'_> {
    /// The edited body, or `None` if no edit stands. Blocks keep their order, so where none was
    /// added or erased their ids stay the same.
    pub fn finish(self) -> Option<Body> {
        (!self.log.is_empty()).then(|| self.compact())
    }

    /// The edited body without the parameters for which `is_removed` holds. Nothing may use them.
    pub fn finish_without_params(mut self, is_removed: impl Fn(usize) -> bool) -> Body {
        let mut new_indices = Vec::new();
        let mut kept = Vec::new();
        for (index, &param) in self.params().iter().enumerate() {
            new_indices.push(kept.len() as u32);
            if is_removed(index) {
                let first_use = self.uses(Value::Param(index as u32)).next();
                assert!(first_use.is_none(), "a removed parameter is still used");
            } else {
                kept.push(param);
            }
        }
        self.code.storage.params = kept;
        for operand in &mut self.code.storage.operands {
            if let Value::Param(index) = operand {
                *index = new_indices[*index as usize];
            }
        }
        self.compact()
    }

    fn compact(self) -> Body {
        let mut new_blocks = Table::filled(self.blocks.len(), None);
        let mut new_insts = Table::filled(self.inst_count(), None);
        let mut block_count = 0;
        let mut inst_count = 0;
        let mut operand_count = 0;
        for block in self.blocks() {
            new_blocks[block] = Some(Block::from_index(block_count));
            block_count += 1;
            for inst in self.insts(block) {
                new_insts[inst] = Some(Inst::from_index(inst_count));
                inst_count += 1;
                operand_count += self.inst(inst).operand_count as usize;
            }
        }

        let mut builder = BodyBuilder::new(self.target, self.facts);
        let room = builder.body_mut();
        room.blocks = Arena::with_capacity(block_count);
        room.code.storage.insts.reserve(inst_count);
        room.code.storage.operands.reserve(operand_count);
        room.code.storage.name_bytes.reserve(self.code.storage.name_bytes.len());
        room.code.storage.name_ends.reserve(self.code.storage.name_ends.len());
        room.code.globals = self.code.globals.clone();
        room.code.storage.metadata = self.code.storage.metadata.clone();
        let mut names = Names::new(&self);
        for param in self.params() {
            let name = param.name.map(|name| builder.push_name(self.name(name)));
            builder.push_param(Param { name, ..*param });
        }
        let mut operands = Vec::new();
        for block in self.blocks() {
            let name = self.blocks[block].name.map(|name| builder.push_name(&names.unique(name)));
            let new_block = builder.push_block(name);
            builder.body_mut().blocks[new_block].address = self.blocks[block].address;
            for inst in self.insts(block) {
                let data = *self.inst(inst);
                operands.clear();
                operands.extend(self.operands(inst).iter().map(|&operand| match operand {
                    Value::Inst(used) => new_insts[used].map(Value::Inst).unwrap_or_else(|| {
                        assert!(data.op.is_debug(), "an erased instruction is still used");
                        Value::Const(self.cx.poison(self.inst(used).ty))
                    }),
                    Value::Block(used) => {
                        Value::Block(new_blocks[used].expect("an erased block is still used"))
                    }
                    other => other,
                }));
                let name = data.name.filter(|_| data.ty != Type::VOID);
                let name = name.map(|name| builder.push_name(&names.unique(name)));
                builder.push_inst(data.with_name(name), &operands);
            }
        }
        builder.into_body()
    }
}

/// Gives each use of a name a spelling of its own. An original name keeps its spelling once.
struct Names<'a> {
    code: &'a Code,
    original_is_free: Vec<bool>,
    /// Each spelling that is taken, with the last suffix tried after it. Filled when first needed.
    taken: Option<FxHashMap<Cow<'a, [u8]>, u32>>,
}

impl<'a> Names<'a> {
    fn new(editor: &'a Editor) -> Self {
        let mut original_is_free = vec![true; editor.original.storage.name_ends.len()];
        for name in editor.params().iter().filter_map(|param| param.name) {
            original_is_free[name.index()] = false;
        }
        Self { code: &editor.code, original_is_free, taken: None }
    }

    fn unique(&mut self, name: LocalName) -> Cow<'a, [u8]> {
        let stem = self.code.name(name);
        if self.original_is_free.get_mut(name.index()).is_some_and(std::mem::take) {
            return stem.into();
        }
        let taken = self.taken.get_or_insert_with(|| {
            let originals = (0..self.original_is_free.len()).map(LocalName::from_index);
            originals.map(|name| (self.code.name(name).into(), 0)).collect()
        });
        let mut spelling = Cow::Borrowed(stem);
        while taken.contains_key(&spelling) {
            let suffix = taken.entry(stem.into()).or_default();
            *suffix += 1;
            spelling = [stem, suffix.to_string().as_bytes()].concat().into();
        }
        taken.insert(spelling.clone(), 0);
        spelling
    }
}
