//! Moves regions that the user names into functions of their own.

use std::collections::BTreeMap;
use std::sync::Arc;

use pareir_analysis::{Refusal, Region, RegionInterface, RegionTables};
use pareir_ir::{Block, Cfg, GlobalId, Label, Value};
use pareir_passes::extract::{Purpose, RegionCopy, ReplaceRegions, SharedRegion};
use pareir_passes::{Driver, Plan, SerialDriver};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Session;
use crate::{Error, ErrorKind};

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
        self.is_optimized = false;
        self.pool.clone().install(|| self.extract_regions(regions))
    }

    fn extract_regions(&mut self, regions: &[(&str, &[&str])]) -> Result<Vec<String>, Error> {
        let (cx, mut module) = (&*self.cx, self.module.clone());
        let (mut names, mut taken) = (Vec::new(), FxHashSet::default());
        let mut calls = BTreeMap::<GlobalId, Vec<_>>::new();
        for &(parent, labels) in regions {
            let refuse = |reason: &str| {
                let message = format!("cannot extract `{parent}:{}`: {reason}", labels.join(";"));
                Error::new(ErrorKind::Refused, message)
            };
            let function = self.find_definition(parent)?;
            let blocks = self.find_blocks(function, labels)?;
            if !blocks.iter().all(|&block| taken.insert((function, block))) {
                return Err(refuse("a block is named twice"));
            }
            let interface = self.interface(function, blocks).map_err(|it| refuse(it.reason()))?;
            let definition = self.definition(function);
            let copies = [RegionCopy { function, definition, interface: &interface }];
            let shared = SharedRegion::new(cx, &copies).map_err(|it| refuse(it.reason()))?;

            let numbered = (1..).map(|number| format!("{parent}.extract.{number}"));
            let is_free = |name: &String| {
                !names.contains(name) && self.scope.symbol(Label::Name(cx.name(name))).is_none()
            };
            let name = [format!("{parent}.extract")].into_iter().chain(numbered).find(is_free);
            let name = name.expect("the numbers never end");
            let new = shared.build(cx, &module, &copies, Purpose::Extract);
            let callee = new.add_to(cx, &mut module, cx.name(&name));
            calls.entry(function).or_default().push(shared.call(cx, &copies, 0, &callee));
            names.push(name);
        }
        let plan = |calls| Arc::new(ReplaceRegions::new(calls)) as Arc<dyn Plan>;
        let plans = calls.into_iter().map(|(function, calls)| (function, plan(calls)));
        <dyn Driver>::rewrite(&mut SerialDriver(cx), &mut module, plans.collect());
        self.adopt(module);
        Ok(names)
    }

    fn find_blocks(&self, function: GlobalId, labels: &[&str]) -> Result<Vec<Block>, Error> {
        let body = &self.definition(function).body;
        let printer = self.printer(function, body);
        let label = |block| match body.block(block).name {
            Some(name) => String::from_utf8_lossy(body.name(name)).into_owned(),
            None => printer.value(Value::Block(block)).split_off(1),
        };
        let blocks: FxHashMap<_, _> = body.blocks().map(|block| (label(block), block)).collect();
        let find = |&label: &&str| {
            blocks.get(label).copied().ok_or_else(|| {
                let parent = self.module.globals[function].label.text(&self.cx);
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
        let (cx, body) = (&*self.cx, &*self.definition(function).body);
        let cfg = Cfg::new(body);
        let inside: FxHashSet<Block> = blocks.iter().copied().collect();
        let is_entered = |block| {
            block == body.entry()
                || cfg.predecessors(block).iter().any(|from| !inside.contains(from))
        };
        blocks.sort_by_cached_key(|&block| (!is_entered(block), block));
        let whole = |&block: &Block| body.insts(block).start()..=body.terminator(block);
        let region = Region { pieces: blocks.iter().map(whole).collect() };
        let tables = RegionTables::new(cx, body);
        let mut interface = RegionInterface::new(cx, body, &tables, &region)?;
        interface.sink_allocas(cx, body, &tables);
        Ok(interface)
    }
}
