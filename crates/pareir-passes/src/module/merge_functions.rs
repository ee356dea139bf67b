//! Keeps one body for functions that are equal, or equal but for constants and callees.
//!
//! ```text
//! define internal i32 @a(i32 %x) {           define internal i32 @a.shared(i32 %x, i32 %0) {
//!   %r = mul i32 %x, 5  ...                    %r = mul i32 %x, %0  ...
//! define i32 @b(i32 %x) {               =>   define i32 @b(i32 %x) {
//!   %r = mul i32 %x, 7  ...                    %1 = tail call i32 @a.shared(i32 %x, i32 7)  ...
//! call i32 @a(i32 1)                         call i32 @a.shared(i32 1, i32 5)
//! ```

mod callers;
mod census;
mod debug;
mod equal;
mod events;
mod form;
mod groups;
mod host;
mod partition;
mod patch;
mod policy;
mod promises;
mod rewrite;
mod savings;
mod similar;

use pareir_ir::{Const, Context, GlobalId, Inst, ModuleEditor, Use};

use self::census::Census;
use self::policy::Policy;
use crate::framework::Build;
use crate::utils::promises::allow_recursion;
use crate::{Driver, ModulePass, ModuleReport, OptionInfo, PassInfo};

struct MergeFunctions {
    weighs_cost: bool,
    merges_similar: bool,
    renames: bool,
}

const COST: OptionInfo = OptionInfo::on("cost", "Merge only where that saves bytes");
const SIMILAR: OptionInfo = OptionInfo::on("similar", "Also merge functions that are not equal");
const RENAME: OptionInfo = OptionInfo::off(
    "rename",
    "Call a local function NAME.shared once it serves equal ones too (off by default)",
);

pub(crate) const INFO: PassInfo = PassInfo {
    name: "merge-functions",
    aliases: &["mergefunc"],
    description: "Keep one body for functions that differ at most in constants and callees",
    options: &[COST, SIMILAR, RENAME],
    build: Build::Module(|options| {
        Box::new(MergeFunctions {
            weighs_cost: options.is_on(&COST),
            merges_similar: options.is_on(&SIMILAR),
            renames: options.is_on(&RENAME),
        })
    }),
};

/// Merging makes other functions alike in turn. Each round takes time in proportion to the
/// module, so their number is bounded.
const MAX_ROUNDS: usize = 3;

/// Functions that are to run one body, the host. It is made from the first member's.
struct Merge {
    members: Vec<Member>,
    /// The operands of the first member that become extra parameters, each with its number.
    parameters: Vec<(Use, u32)>,
    /// The first member's calls of itself, which pass the extra parameters on.
    own_calls: Vec<Inst>,
    /// Whether the first member, which is the host, gets a name that says so.
    renames_host: bool,
}

struct Member {
    id: GlobalId,
    fate: Fate,
    redirect: Redirect,
    /// What the member passes for the extra parameters.
    arguments: Vec<Const>,
}

/// What becomes of a member's symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// Only the first member can be the host. If it is not, the host is a new local function.
    Host,
    Erased,
    Alias,
    Stub,
    /// The member keeps its own body.
    Kept,
}

/// Which uses of a member go straight to the host.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Redirect {
    Nothing,
    Calls,
    Everything,
}

impl ModulePass for MergeFunctions {
    fn run(&self, cx: &Context, module: &mut ModuleEditor, driver: &dyn Driver) -> ModuleReport {
        let mut report = ModuleReport::default();
        let mut overviews = driver.overviews(module);
        let mut policy = Policy::new(cx, module, driver, &overviews, self);
        let mut census = Census::take(cx, module, driver, &overviews, &policy);
        let mut hosts = Vec::new();
        let finders = [equal::find, similar::find];
        let finders = if self.merges_similar { &finders[..] } else { &finders[..1] };
        for _ in 0..MAX_ROUNDS {
            let mut has_changed = false;
            for find in finders {
                let mut merges = find(cx, driver, &census, &policy);
                merges.retain(|merge| {
                    driver.allows(module, &mut merge.members.iter().map(|member| member.id))
                });
                if merges.is_empty() {
                    continue;
                }
                events::note_merges(&mut report, module, &merges);
                policy.remember_stubs(&merges);
                let earlier_changes = module.changes().len();
                hosts.extend(rewrite::apply(cx, module, driver, &merges));
                let changes = &module.changes()[earlier_changes..];
                driver.update_overviews(module, &mut overviews, changes);
                census = Census::take(cx, module, driver, &overviews, &policy);
                has_changed = true;
            }
            if !has_changed {
                break;
            }
        }
        events::note_misses(&mut report, module, &census);
        // A host that was merged in turn has left its work to a later one.
        hosts.retain(|&id| module.globals[id].definition().is_some());
        allow_recursion(cx, module, driver, hosts);
        report
    }
}
