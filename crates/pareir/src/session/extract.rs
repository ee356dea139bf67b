//! Moves regions that the user names into functions of their own.

use std::collections::BTreeMap;
use std::sync::Arc;

use pareir_analysis::{Analyses, ControlFlow, Refusal, Region, RegionInterface, RegionTables};
use pareir_db::{QueriedAnalyses, Version};
use pareir_ir::{Block, GlobalId, Label, Value};
use pareir_passes::Plan;
use pareir_passes::extract::{Purpose, RegionCopy, ReplaceRegions, SharedRegion, Sources};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Session;
use crate::engine::Run;
use crate::{Error, ErrorKind, Pipeline};

impl Session {
    /// Moves each region into a new internal function, and returns their names: `parent.extract`,
    /// with a number if that is taken. A region is a function and some of its blocks, named without
    /// `@` and `%`.
    ///
    /// This edits the module as it was loaded. After an error the session reads as it was loaded.
    ///
    /// ```
    /// let mut session = pareir::Session::new();
    /// session.load("f.ll", b"
    ///     define i32 @f(i32 %x) {
    ///       br label %square
    ///     square:
    ///       %y = mul i32 %x, %x
    ///       ret i32 %y
    ///     }")?;
    /// assert_eq!(session.extract(&[("f", &["square"])])?, ["f.extract"]);
    /// assert!(session.function_text("f.extract")?.contains("mul"));
    /// # Ok::<(), pareir::Error>(())
    /// ```
    pub fn extract(&mut self, regions: &[(&str, &[&str])]) -> Result<Vec<String>, Error> {
        if let Some(output) = &mut self.output {
            output.is_current = false;
        }
        self.engine.pool.clone().install(|| self.extract_regions(regions))
    }

    fn extract_regions(&mut self, regions: &[(&str, &[&str])]) -> Result<Vec<String>, Error> {
        let cx = &*self.engine.cx;
        let input = &self.input.snapshot;
        let mut module = input.module.clone();
        let mut names = Vec::new();
        let mut taken = FxHashSet::default();
        let mut calls = BTreeMap::<GlobalId, Vec<_>>::new();
        for &(parent, labels) in regions {
            let refuse = |reason: &str| {
                let message = format!("cannot extract `{parent}:{}`: {reason}", labels.join(";"));
                Error::new(ErrorKind::Refused, message)
            };
            let function = input.find_definition(cx, parent)?;
            let blocks = self.find_blocks(function, labels)?;
            if !blocks.iter().all(|&block| taken.insert((function, block))) {
                return Err(refuse("a block is named twice"));
            }
            let interface =
                self.interface(function, blocks).map_err(|refusal| refuse(refusal.reason()))?;
            let definition = input.definition(function);
            let copies = [RegionCopy { function, definition, interface: &interface }];
            let shared =
                SharedRegion::new(cx, &copies).map_err(|refusal| refuse(refusal.reason()))?;

            let numbered = (1..).map(|number| format!("{parent}.extract.{number}"));
            let is_free = |name: &String| {
                !names.contains(name)
                    && input.scope(cx).symbol(Label::Name(cx.name(name))).is_none()
            };
            let name = [format!("{parent}.extract")].into_iter().chain(numbered).find(is_free);
            let name = name.expect("the numbers never end");
            let new =
                shared.build(&Sources::new(cx, &module, [function]), &copies, Purpose::Extract);
            let callee = module.edit(cx, |editor| new.add_to(cx, editor, cx.name(&name)));
            calls.entry(function).or_default().push(shared.call(cx, &copies, 0, &callee));
            names.push(name);
        }
        let plan = |calls| Arc::new(ReplaceRegions::new(calls)) as Arc<dyn Plan>;
        let plans = calls.into_iter().map(|(function, calls)| (function, plan(calls)));
        Run::new(&self.engine, input, &Pipeline::default(), None)
            .with_driver("extract", |driver| {
                module.edit(cx, |editor| driver.rewrite(editor, plans.collect()))
            })?;
        self.adopt(module);
        Ok(names)
    }

    fn find_blocks(&self, function: GlobalId, labels: &[&str]) -> Result<Vec<Block>, Error> {
        let view = self.view(function);
        let body = view.body;
        let printer = view.printer();
        let label = |block| match body.block(block).name {
            Some(name) => String::from_utf8_lossy(body.name(name)).into_owned(),
            None => printer.value(Value::Block(block)).split_off(1),
        };
        let blocks: FxHashMap<_, _> = body.blocks().map(|block| (label(block), block)).collect();
        let find = |&label: &&str| {
            blocks.get(label).copied().ok_or_else(|| {
                let parent = view.name();
                Error::new(ErrorKind::NotFound, format!("`@{parent}` has no block `%{label}`"))
            })
        };
        labels.iter().map(find).collect()
    }

    fn interface(
        &self,
        function: GlobalId,
        mut blocks: Vec<Block>,
    ) -> Result<RegionInterface, Refusal> {
        let cx = &*self.engine.cx;
        let body = &self.input.snapshot.definition(function).body;
        let db = &self.engine.database();
        let analyses = QueriedAnalyses { db, version: Version::new(db, body) };
        let cfg = analyses.cfg();
        let inside: FxHashSet<Block> = blocks.iter().copied().collect();
        let is_entered = |block| {
            block == body.entry()
                || cfg.predecessors(block).iter().any(|from| !inside.contains(from))
        };
        blocks.sort_by_cached_key(|&block| (!is_entered(block), block));
        let whole = |&block: &Block| body.insts(block).start()..=body.terminator(block);
        let region = Region { pieces: blocks.iter().map(whole).collect() };
        let tables = RegionTables::new(cx, body, &ControlFlow::of(&analyses));
        let mut interface = RegionInterface::new(cx, body, &tables, &region)?;
        interface.sink_allocas(cx, body, &tables);
        Ok(interface)
    }
}
