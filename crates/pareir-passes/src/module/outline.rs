//! Replaces regions that repeat with calls to one function.
//!
//! ```llvm
//! %a = load i32, ptr %p           ; in @f
//! %b = mul i32 %a, 10                  =>  %b = call i32 @outlined.1f0c(ptr %p, i32 10)
//! %x = load i32, ptr %q           ; in @g
//! %y = mul i32 %x, 60                  =>  %y = call i32 @outlined.1f0c(ptr %q, i32 60)
//! ```

mod constants;
mod emit;
mod estimate;
mod group;
mod identity;
mod localized;
mod measures;
mod memo;
mod price;
mod queue;
mod search;
mod select;
mod sequence;

use pareir_analysis::{CostModel, HOT};
use pareir_ir::{Context, GlobalId, Id, Linkage, Module, ModuleEditor, Target};
use tracing::info_span;

use self::group::Matcher;
use self::localized::Localized;
use self::price::Prices;
use self::search::Index;
use self::select::Findings;
use self::sequence::Reader;
use crate::framework::Build;
use crate::utils::promises::allow_recursion;
use crate::{Driver, ModulePass, ModuleReport, OptionInfo, Pass, PassInfo, Remark};

/// Calls to outlined functions repeat in their turn, but each round finds far less.
const ROUNDS: usize = 3;
/// A round that adds less than one part in this many is the last.
const LAST_ROUND_SHARE: u64 = 10;

#[derive(Clone, Copy)]
struct Outline {
    counts_bytes: bool,
    takes_linkonce: bool,
    pads_calls: bool,
    localizes: bool,
    tidies: bool,
}

/// What one run leaves for the next.
struct Memory {
    /// The prices depend on it.
    target: Target,
    rounds: [(Index, Findings); ROUNDS],
}

const COST: OptionInfo = OptionInfo::on("cost", "Outline only what saves bytes");
const LINKONCE: OptionInfo = OptionInfo::on(
    "linkonce",
    "Also outline from functions that the linker may drop as duplicates",
);
const PADDING: OptionInfo =
    OptionInfo::on("padding", "Count the padding of wasm calls, which wasm-opt would remove");
const LOCALIZE: OptionInfo = OptionInfo::off(
    "localize",
    "Run localize first, and undo it where nothing is outlined (off by default)",
);
const TIDY: OptionInfo = OptionInfo::off(
    "tidy",
    "Run tidy afterwards, if the back end merges no tails (off by default)",
);

pub(crate) const INFO: PassInfo = PassInfo {
    name: "outline",
    aliases: &["iroutliner"],
    description: "Replace regions that repeat with calls to one function",
    options: &[COST, LINKONCE, PADDING, LOCALIZE, TIDY],
    build: Build::Module(|options| {
        Box::new(Outline {
            counts_bytes: options.is_on(&COST),
            takes_linkonce: options.is_on(&LINKONCE),
            pads_calls: options.is_on(&PADDING),
            localizes: options.is_on(&LOCALIZE),
            tidies: options.is_on(&TIDY),
        })
    }),
};

impl ModulePass for Outline {
    fn run(&self, cx: &Context, module: &mut ModuleEditor, driver: &dyn Driver) -> ModuleReport {
        let mut report = ModuleReport::default();
        let model = CostModel::for_target(cx, module.target);
        let prices = Prices::new(cx, model, self.counts_bytes);
        let prices = if self.pads_calls { prices.with_padded_calls() } else { prices };
        let old_symbols = module.globals.len();
        let hot = driver.hot_functions(module);
        for (id, _) in module.definitions().filter(|(id, _)| hot.contains(id)) {
            report.remark(module, id, Remark::missed("Spared", HOT));
        }
        let localized = self.localizes.then(|| Localized::run(module, driver));

        // Without costs the first round takes everything, and later ones would only wrap its calls.
        let rounds = if self.counts_bytes { ROUNDS } else { 1 };
        let mut first_new = None;
        let mut total_gain = 0;
        let target = module.target;
        let memory = driver.recall::<Memory>().filter(|memory| memory.target == target);
        let mut indexes = memory.map(|memory| memory.rounds).unwrap_or_default();
        for (round, (index, findings)) in indexes.iter_mut().enumerate().take(rounds) {
            let is_source = |id: &GlobalId| !hot.contains(id) && self.takes(module, driver, *id);
            let functions = module.definitions().map(|(id, _)| id).filter(is_source).collect();
            let sequences = info_span!("measure").in_scope(|| {
                Reader::new(cx, module, first_new, &index.sequences).read(driver, functions)
            });
            first_new = Some(GlobalId::from_index(module.globals.len()));

            info_span!("search").in_scope(|| index.update(sequences, &prices, driver));
            let repeats = index.repeats(driver);
            let sequences = &index.sequences;
            let matcher = Matcher { cx, module, driver, sequences, prices: &prices };
            let findings = driver.runs_again().then_some(findings);
            let (mut groups, refusals) =
                info_span!("select").in_scope(|| select::select(matcher, &repeats, findings));
            groups.retain(|group| {
                let mut sources = group.sites.iter().map(|site| site.sequence(sequences).id);
                driver.allows(module, &mut sources)
            });
            if round == 0 {
                matcher.report_refusals(&refusals, module, &mut report);
            }
            if groups.is_empty() {
                break;
            }

            info_span!("emit")
                .in_scope(|| emit::emit(cx, module, driver, sequences, &groups, &mut report));
            if !driver.runs_again() {
                *index = Index::default();
            }
            let gain: u64 = groups.iter().map(|group| group.sharing.gain).sum();
            if gain < total_gain / LAST_ROUND_SHARE {
                break;
            }
            total_gain += gain;
        }
        driver.remember(Box::new(Memory { target, rounds: indexes }));

        if let Some(localized) = localized {
            localized.undo_where_unused(module);
        }
        let has_outlined = module.globals.len() > old_symbols;
        if has_outlined {
            report_old_back_end(cx, module, GlobalId::from_index(old_symbols), &mut report);
        }
        let outlined = (old_symbols..module.globals.len()).map(GlobalId::from_index);
        allow_recursion(cx, module, driver, outlined);
        if self.tidies && has_outlined && !model.back_end_merges_tails() {
            merge_new_tails(module, driver);
        }
        report
    }
}

/// Blocks that differed in an offset or a callee may now end with calls to the same function, which
/// differ only in their arguments. `tidy` keeps one such call.
fn merge_new_tails(module: &mut ModuleEditor, driver: &dyn Driver) {
    let Ok(Pass::Function(tidy)) = Pass::parse("tidy", &[]) else {
        unreachable!("the table has that function pass");
    };
    driver.run_pass(module, &tidy);
}

/// Says once, at the `first` new function, if a better convention was not known to be safe.
fn report_old_back_end(cx: &Context, module: &Module, first: GlobalId, report: &mut ModuleReport) {
    if module.target.has_preserve_most(cx) && !module.target.has_sound_preserve_most(cx) {
        let reason = "preserve_mostcc needs LLVM 22, and the module's producer is older or unknown";
        report.remark(module, first, Remark::missed("PlainConvention", reason));
    }
}

impl Outline {
    /// Whether code may be outlined from the function `id`.
    fn takes(self, module: &Module, driver: &dyn Driver, id: GlobalId) -> bool {
        // A collector may run at a new call, and would take each argument for a whole object.
        let has_collector =
            module.globals[id].function().is_some_and(|function| function.gc.is_some());
        driver.may_change(module, id)
            && !driver.is_spared(&module.globals[id])
            && !has_collector
            && match module.globals[id].linkage {
                Linkage::AvailableExternally => false,
                Linkage::LinkOnce | Linkage::LinkOnceOdr => self.takes_linkonce,
                _ => true,
            }
    }
}
