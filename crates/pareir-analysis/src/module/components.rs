//! The strongly connected components of the call graph: the sets of functions that call each other.
//!
//! ```text
//! main -> even <-> odd -> leaf     =>     {leaf}, {even, odd}, {main}
//! ```
//!
//! This is Kosaraju's algorithm. A depth-first walk along the callers finishes `main`, then `even`
//! and `odd`, then `leaf`. The symbol that finished last, `leaf`, can call nothing outside its own
//! component, so what it reaches is that component. The same holds for the last one of the rest.
//! Both walks keep their own stack, since a chain of calls can be as long as the module.

use la_arena::Idx;
use pareir_ir::{GlobalId, Id, Lists, Table};

use crate::CallGraph;

/// Components are numbered bottom-up: a callee's is never after its caller's.
pub type CallComponent = Idx<CallComponents>;

/// Every symbol is in one component. Only call edges count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallComponents {
    component_of: Table<GlobalId, Option<CallComponent>>,
    members: Lists<CallComponent, GlobalId>,
    is_recursive: Table<CallComponent, bool>,
}

impl CallComponents {
    pub fn new(graph: &CallGraph) -> Self {
        let mut component_of = Table::filled(graph.symbol_count(), None);
        let mut members = Vec::with_capacity(graph.symbol_count());
        let mut is_recursive: Table<CallComponent, bool> = Table::default();
        let mut pending = Vec::new();
        for root in postorder_along_callers(graph).into_iter().rev() {
            if component_of[root].is_some() {
                continue;
            }
            let component = is_recursive.push(false);
            component_of[root] = Some(component);
            pending.push(root);
            while let Some(member) = pending.pop() {
                members.push((component, member));
                for &callee in graph.callees(member) {
                    is_recursive[component] |= callee == root;
                    if component_of[callee].is_none() {
                        component_of[callee] = Some(component);
                        pending.push(callee);
                    }
                }
            }
        }
        Self { component_of, members: Lists::group(is_recursive.len(), &members), is_recursive }
    }

    /// The components, callees before their callers.
    pub fn bottom_up(&self) -> impl DoubleEndedIterator<Item = CallComponent> + use<> {
        (0..self.is_recursive.len()).map(CallComponent::from_index)
    }

    pub fn component_of(&self, symbol: GlobalId) -> CallComponent {
        self.component_of[symbol].expect("every symbol is in a component")
    }

    pub fn members(&self, component: CallComponent) -> &[GlobalId] {
        &self.members[component]
    }

    /// Whether direct calls lead from each member back to itself.
    pub fn is_recursive(&self, component: CallComponent) -> bool {
        self.is_recursive[component]
    }
}

fn postorder_along_callers(graph: &CallGraph) -> Vec<GlobalId> {
    let mut order = Vec::with_capacity(graph.symbol_count());
    let mut is_seen = Table::filled(graph.symbol_count(), false);
    let mut path = Vec::new();
    for root in (0..graph.symbol_count()).map(GlobalId::from_index) {
        if is_seen[root] {
            continue;
        }
        is_seen[root] = true;
        path.push((root, graph.callers(root).iter()));
        while let Some((symbol, callers)) = path.last_mut() {
            if let Some(&caller) = callers.find(|&&caller| !is_seen[caller]) {
                is_seen[caller] = true;
                path.push((caller, graph.callers(caller).iter()));
            } else {
                order.push(*symbol);
                path.pop();
            }
        }
    }
    order
}
