//! A driver with no threads and no database, for tests and one-off edits.

use std::sync::Arc;

use pareir_analysis::FreshAnalyses;
use pareir_ir::*;

use crate::*;

pub struct SerialDriver<'a>(pub &'a Context);

fn body(module: &Module, id: GlobalId) -> &Body {
    &module.globals[id].definition().expect("only a definition has a body").body
}

impl Driver for SerialDriver<'_> {
    fn is_skipped(&self, _: &Global) -> bool {
        false
    }

    fn context(&self) -> &Context {
        self.0
    }

    fn any_summaries(
        &mut self,
        module: &Module,
        kind: SummaryKind,
        of: &[GlobalId],
    ) -> Vec<AnySummary> {
        let bodies = of.iter().map(|&id| body(module, id));
        bodies.map(|body| (kind.compute)(self.0, body, &FreshAnalyses::new(self.0, body))).collect()
    }

    fn apply(&mut self, module: &Module, plans: &[(GlobalId, Arc<dyn Plan>)]) -> Vec<Arc<Body>> {
        plans.iter().map(|(id, plan)| Arc::new(plan.apply(self.0, body(module, *id)))).collect()
    }

    fn optimize(
        &mut self,
        module: &Module,
        pass: FunctionPass,
        of: &[GlobalId],
    ) -> Vec<(GlobalId, Arc<Body>)> {
        let changed = |&id: &GlobalId| {
            let body = body(module, id);
            Some((id, Arc::new(pass.run(self.0, body, &FreshAnalyses::new(self.0, body)).body?)))
        };
        of.iter().filter_map(changed).collect()
    }

    fn for_each(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(work);
    }
}
