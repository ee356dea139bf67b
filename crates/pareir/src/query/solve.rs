//! Makes answers final, for questions of one type.
//!
//! A chain of calls can be longer than any stack, so a run never waits for another of its type. A
//! first run, with guesses, shows whom it asks. That graph is then settled from the callees
//! upwards, a level at a time and on all threads. Only runs that guessed wrong are repeated.

use std::any::TypeId;
use std::sync::Arc;

use indexmap::IndexSet;
use pareir_ir::Label;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::answers::{Key, Run, State};
use super::tracker::{Guesses, Setting};
use super::{Answer, QuestionId, World};

/// Fewer instructions are not worth waking another thread.
const LEAST_PARALLEL_SIZE: usize = 2048;

/// A run that stops at the first guess finds one more callee each time. After this many times, all
/// its callees are answered in advance.
const MOST_SURPRISES: u32 = 4;

/// A run whose answer may not be final.
pub(super) struct Draft {
    pub(super) run: Run,
    /// Whether the run was final before the last edits.
    pub(super) is_old: bool,
    /// All keys of its own type that any of its runs has asked.
    pub(super) edges: Vec<Key>,
    times_blocked: u32,
}

/// Keys that all ask each other, or a single one.
struct Component {
    members: Vec<Key>,
    is_cycle: bool,
}

/// A run that has asked about something which the plan did not foresee.
pub(super) type Blocked = (Key, Run);

pub(super) struct Solver<'a> {
    pub(super) world: World<'a>,
    pub(super) waiting: &'a [TypeId],
    pub(super) drafts: FxHashMap<Key, Draft>,
    /// The last level is next. The components of one level do not ask each other.
    agenda: Vec<Vec<Component>>,
}

impl World<'_> {
    /// The final answer. `waiting` are the types of the questions that wait for it.
    pub(super) fn settled(self, key: Key, waiting: &[TypeId]) -> Answer {
        self.answers.final_answer(key).unwrap_or_else(|| {
            self.solve(vec![key], waiting);
            self.answers.final_answer(key).expect("solving makes it final")
        })
    }

    /// Settles `question` for each function, in time for those that edits have marked.
    pub(super) fn settle_all(self, question: QuestionId, waiting: &[TypeId]) {
        match self.answers.gaps.get(&question).map(|gaps| gaps.clone()) {
            Some(gaps) => self.solve(gaps, waiting),
            None => {
                let functions = self.module().definitions().map(|(id, _)| self.global(id).label);
                let key = |label| Key { question, function: Some(label) };
                let keys = Vec::from_iter(functions.map(key));
                self.sweep_through_cache(question, &keys, || self.solve(keys.clone(), waiting));
            }
        }
        self.answers.gaps.insert(question, Vec::new());
    }

    fn solve(self, goals: Vec<Key>, waiting: &[TypeId]) {
        let drafts = FxHashMap::default();
        let mut solver = Solver { world: self, waiting, drafts, agenda: Vec::new() };
        solver.plan(goals);
        while let Some(level) = solver.agenda.pop() {
            let keys = level.iter().flat_map(|component| &component.members);
            let outcomes = self.map(&level, keys, |component| solver.settle(component));
            let blocked = Vec::from_iter(outcomes.into_iter().filter_map(Result::err).flatten());
            let goals = Vec::from_iter(blocked.iter().map(|&(key, _)| key));
            blocked.into_iter().for_each(|(key, run)| solver.redraft(key, run));
            solver.plan(goals);
        }
    }

    /// `keys` are what the `items` will run on.
    pub(super) fn map<'k, Item: Sync, Output: Send>(
        self,
        items: &[Item],
        keys: impl IntoIterator<Item = &'k Key>,
        work: impl Fn(&Item) -> Output + Send + Sync,
    ) -> Vec<Output> {
        let mut size = 0;
        let is_large = |key: &Key| {
            let body = key.function.and_then(|label| self.body(self.find(label)?));
            size += body.map_or(0, |body| body.inst_count());
            size >= LEAST_PARALLEL_SIZE
        };
        if items.len() > 1 && !self.answers.is_scratch && keys.into_iter().any(is_large) {
            self.engine.pool.install(|| items.par_iter().map(work).collect())
        } else {
            items.iter().map(work).collect()
        }
    }
}

impl Solver<'_> {
    /// Puts `goals`, and all that they are known to need, first on the agenda.
    fn plan(&mut self, goals: Vec<Key>) {
        let region = self.discover(goals);
        if region.is_empty() {
            return;
        }
        let mut graph = DiGraph::<(), ()>::with_capacity(region.len(), region.len());
        region.iter().for_each(|_| _ = graph.add_node(()));
        for (asker, key) in region.iter().enumerate() {
            for asked in self.drafts[key].edges.iter().filter_map(|key| region.get_index_of(key)) {
                graph.add_edge(NodeIndex::new(asker), NodeIndex::new(asked), ());
            }
        }

        // A component comes after all that it asks.
        let mut heights = vec![None; region.len()];
        let mut levels: Vec<Vec<Component>> = Vec::new();
        for nodes in kosaraju_scc(&graph) {
            let asked = nodes.iter().flat_map(|&node| graph.neighbors(node));
            let below = asked.filter_map(|node| heights[node.index()]).max();
            let height = below.map_or(0, |below: usize| below + 1);
            nodes.iter().for_each(|node| heights[node.index()] = Some(height));
            levels.resize_with(levels.len().max(height + 1), Vec::new);
            levels[height].push(Component {
                is_cycle: nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]),
                members: nodes.iter().map(|node| region[node.index()]).collect(),
            });
        }
        self.agenda.extend(levels.into_iter().rev());
    }

    /// Gives a draft to each key that can be reached from `goals` and is not final, and lists them.
    fn discover(&mut self, goals: Vec<Key>) -> IndexSet<Key, FxBuildHasher> {
        let mut region = IndexSet::default();
        let mut frontier = goals;
        while !frontier.is_empty() {
            let is_new = |key: &Key| !self.drafts.contains_key(key);
            let (new, mut drafted): (Vec<Key>, Vec<Key>) = frontier.into_iter().partition(is_new);
            let drafts = self.world.map(&new, &new, |&key| self.first_draft(key));
            for (key, draft) in new.into_iter().zip(drafts) {
                if let Some(draft) = draft {
                    self.drafts.insert(key, *draft);
                    drafted.push(key);
                }
            }

            drafted.retain(|&key| !self.world.answers.is_final(key) && region.insert(key));
            let asked = drafted.iter().flat_map(|key| &self.drafts[key].edges).copied();
            let unseen = asked.filter(|key| !region.contains(key));
            frontier = IndexSet::<_, FxBuildHasher>::from_iter(unseen).into_iter().collect();
        }
        region
    }

    /// `None` if the key is final, as most are after one run.
    fn first_draft(&self, key: Key) -> Option<Box<Draft>> {
        let answers = self.world.answers;
        let suspect = match answers.nodes.get(&key) {
            Some(node) if node.state == State::Final => return None,
            Some(node) if node.state == State::Suspect => Some(node.run.clone()),
            _ => None,
        };
        let is_old = suspect.is_some();
        let (run, needs_settling) = match suspect {
            Some(run) => (run, true),
            None => self.world.run(key, Setting::new(self.waiting)),
        };
        if !needs_settling {
            answers.publish([(key, run)], false);
            return None;
        }
        let edges = self.asked_of_own_type(key, &run).collect();
        Some(Box::new(Draft { run, is_old, edges, times_blocked: 0 }))
    }

    fn redraft(&mut self, key: Key, run: Run) {
        let Draft { edges, times_blocked, .. } = &self.drafts[&key];
        let times_blocked = times_blocked + 1;
        let mut edges = IndexSet::<_, FxBuildHasher>::from_iter(edges.iter().copied());
        edges.extend(self.asked_of_own_type(key, &run));
        if times_blocked == MOST_SURPRISES
            && let Some(&last) = edges.last()
        {
            edges.extend(
                self.functions_used_by(key).map(|callee| Key { function: Some(callee), ..last }),
            );
        }
        let edges = edges.into_iter().collect();
        self.drafts.insert(key, Draft { run, is_old: false, edges, times_blocked });
    }

    fn functions_used_by(&self, key: Key) -> impl Iterator<Item = Label> {
        let world = self.world;
        let bindings =
            world.subject(key).flatten().map(|id| &world.snapshot.definition(id).bindings);
        let used =
            bindings.into_iter().flat_map(|bindings| bindings.globals.values().iter().flatten());
        used.filter(move |&&id| world.body(id).is_some()).map(move |&id| world.global(id).label)
    }

    fn asked_of_own_type(&self, key: Key, run: &Run) -> impl Iterator<Item = Key> {
        let questions = &self.world.answers.questions;
        let ty = questions.get(key.question).ty;
        let asked = run.asked.iter().map(|&(asked, _)| asked);
        asked.filter(move |asked| questions.get(asked.question).ty == ty)
    }

    fn settle(&self, component: &Component) -> Result<(), Vec<Blocked>> {
        let answers = self.world.answers;
        let members = component.members.iter().copied();
        let members = Vec::from_iter(members.filter(|&key| !answers.is_final(key)));
        let &[key, ..] = &members[..] else { return Ok(()) };
        if component.is_cycle {
            return self.settle_cycle(&members);
        }

        let mut run = self.drafts[&key].run.clone();
        if !self.holds(key, &run, &Guesses::default()) {
            let has_guessed;
            (run, has_guessed) = self.world.run(key, Setting::new(self.waiting));
            if has_guessed {
                return Err(vec![(key, run)]);
            }
        }
        answers.publish([(key, run)], false);
        Ok(())
    }

    /// Whether `run`, which is one of `key`, got the answers that it would get now.
    pub(super) fn holds(&self, key: Key, run: &Run, guesses: &Guesses) -> bool {
        let answers = self.world.answers;
        let ty = answers.questions.get(key.question).ty;
        run.asked.iter().all(|(asked, seen)| {
            let entry = answers.questions.get(asked.question);
            if entry.ty == ty {
                let present = answers.final_answer(*asked).or_else(|| guesses.get(asked).cloned());
                return present.is_some_and(|present| entry.is_same(seen, &present));
            }
            let waiting = [self.waiting, &[ty]].concat();
            !waiting.contains(&entry.ty) && Arc::ptr_eq(seen, &self.world.settled(*asked, &waiting))
        })
    }
}
