//! Removes what does nothing, and keeps once what several paths through a function repeat.
//!
//! ```llvm
//! a: call void @fail(i32 1, ptr %p)        a: br label %tail
//!    unreachable                           b: br label %tail
//! b: call void @fail(i32 2, ptr %p)   =>   tail: %0 = phi i32 [ 1, %a ], [ 2, %b ]
//!    unreachable                              call void @fail(i32 %0, ptr %p)
//!                                             unreachable
//! ```

mod branches;
mod edges;
mod likeness;
mod tails;
mod twins;
mod values;

use pareir_analysis::Analyses;
use pareir_ir::{Block, Body, Cfg, Code, Context, Editor, Inst, Table};

use crate::framework::Build;
use crate::{FunctionPass, Outcome, PassInfo, Report};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "tidy",
    aliases: &[],
    description: "Remove dead code and needless branches, and merge repeated blocks and tails",
    options: &[],
    build: Build::Function(|_| Box::new(Tidy)),
};

/// One rewrite of a body, in linear time. Every step but `branches::prune` needs each block that
/// holds code to be reachable.
type Step = fn(Input, &mut Report) -> Option<Body>;

const STEPS: &[Step] = &[
    branches::prune,
    values::remove_trivial_phis,
    values::remove_dead,
    branches::join,
    branches::skip_empty,
    twins::merge,
    tails::merge,
];

/// One step's result can give another work. The limit keeps the time linear.
const MOST_ROUNDS: usize = 8;

#[derive(Clone, Copy)]
struct Input<'a> {
    cx: &'a Context,
    body: &'a Body,
    cfg: &'a Cfg,
    /// The reachable blocks, in reverse postorder.
    order: &'a [Block],
    /// Each block's position in `order`.
    ranks: &'a Table<Block, usize>,
}

impl Input<'_> {
    /// Whether the edge leads to a block no later in reverse postorder. Every cycle has such an
    /// edge.
    fn goes_back(self, from: Block, to: Block) -> bool {
        self.ranks[to] <= self.ranks[from]
    }
}

struct Tidy;

impl FunctionPass for Tidy {
    fn run(&self, cx: &Context, original: &Body, analyses: &dyn Analyses) -> Outcome {
        let mut outcome = Outcome::default();
        let mut steps = STEPS.iter().cycle().take(STEPS.len() * MOST_ROUNDS);
        loop {
            let body = outcome.body.as_ref().unwrap_or(original);
            let changed_cfg = outcome.body.as_ref().map(Cfg::new);
            let cfg = changed_cfg.as_ref().unwrap_or_else(|| analyses.cfg());
            let order = &cfg.reverse_postorder();
            let ranks = &ranks(body, order);
            let input = Input { cx, body, cfg, order, ranks };
            let mut round = steps.by_ref().take(STEPS.len());
            match round.find_map(|step| step(input, &mut outcome.report)) {
                Some(changed) => outcome.body = Some(changed),
                None => return outcome,
            }
        }
    }
}

/// The position of each block in `order`; `usize::MAX` for a block that is not in it.
fn ranks(body: &Body, order: &[Block]) -> Table<Block, usize> {
    let mut ranks = Table::filled(body.block_count(), usize::MAX);
    for (rank, &block) in order.iter().enumerate() {
        ranks[block] = rank;
    }
    ranks
}

/// An editor that is made on first use, since most steps change nothing.
struct LazyEditor<'a> {
    input: Input<'a>,
    editor: Option<Editor<'a>>,
}

impl<'a> LazyEditor<'a> {
    fn new(input: Input<'a>) -> Self {
        Self { input, editor: None }
    }

    fn get(&mut self) -> &mut Editor<'a> {
        self.editor.get_or_insert_with(|| Editor::new(self.input.cx, self.input.body))
    }

    fn code(&self) -> &Code {
        self.editor.as_deref().unwrap_or(self.input.body)
    }

    fn finish(self) -> Option<Body> {
        self.editor?.finish()
    }
}

fn code_of(body: &Body, block: Block) -> impl DoubleEndedIterator<Item = Inst> {
    body.insts(block).filter(|&inst| !body.inst(inst).op.is_debug())
}
