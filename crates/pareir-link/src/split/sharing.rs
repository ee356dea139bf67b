//! Decides how one partition reaches a definition in another.

use pareir_ir::digest::Digest;
use pareir_ir::{
    Context, Global, GlobalId, Label, Linkage, Module, Name, ObjectFormat, Table, UnnamedAddr,
    Visibility,
};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::symbols::{name_of, with_suffix};
use super::ties::Ties;
use super::uses::Uses;
use super::{ALIAS_SUFFIX, Partition, Purpose};

/// Systems on which thread-local storage is emulated by default, which defeats an alias.
const EMULATING_TLS: &[&str] = &["android", "openbsd", "ohos"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// No other partition uses the symbol, or any can as it is.
    Unchanged,
    /// It was `linkonce`, which its own partition could drop, and becomes `weak`.
    Retained,
    /// It was local, and becomes hidden under its own name.
    Promoted,
    /// As [`Self::Promoted`], but weak, since another module may have a routine of this name.
    PromotedPersonality,
    /// It stays local and gets a hidden alias.
    Aliased,
    /// It cannot have an alias, so it becomes hidden under the name that the alias would have.
    Renamed,
}

pub(super) struct Sharing {
    pub(super) access: Table<GlobalId, Access>,
    pub(super) suffix: String,
}

impl Sharing {
    pub(super) fn new(
        cx: &Context,
        module: &Module,
        purpose: Purpose,
        uses: &Table<GlobalId, Uses>,
        ties: &Ties,
        homes: &Table<GlobalId, Option<usize>>,
        partitions: &[Partition],
    ) -> Self {
        let mut is_shared = Table::filled(module.globals.len(), false);
        for (index, partition) in partitions.iter().enumerate() {
            let users = partition.definitions.iter().chain(&partition.copies);
            for used in users.flat_map(|&user| uses[user].symbols()) {
                is_shared[used] |= homes[used].is_some_and(|home| home != index);
            }
        }
        let access = |(id, global): (GlobalId, &Global)| match global.linkage {
            Linkage::LinkOnce | Linkage::LinkOnceOdr if is_shared[id] => Access::Retained,
            linkage if !linkage.is_local() || homes[id].is_none() => Access::Unchanged,
            _ if !is_shared[id] => Access::Unchanged,
            _ if purpose == Purpose::Optimize => Access::Promoted,
            _ if is_personality(name_of(cx, global)) => Access::PromotedPersonality,
            _ if ties.is_named_in_text[id] || can_have_alias(cx, module, global) => Access::Aliased,
            _ => Access::Renamed,
        };
        let access = module.globals.iter().map(access).collect();
        Self { access, suffix: free_suffix(cx, module, String::new()) }
    }

    pub(super) fn make_suffix_unique(&mut self, cx: &Context, module: &Module) {
        self.suffix = free_suffix(cx, module, format!(".{:016x}", module_identity(cx, module)));
    }

    pub(super) fn aliases(&self, cx: &Context, module: &Module) -> Vec<Name> {
        let has_alias = |&(id, global): &(GlobalId, &Global)| match self.access[id] {
            Access::Aliased => true,
            Access::Renamed => global.linkage == Linkage::Private,
            _ => false,
        };
        let aliased = module.symbols().filter(has_alias);
        aliased.map(|(_, global)| with_suffix(cx, global, &self.suffix)).collect()
    }

    /// Changes the definition of `id` as its own partition needs it.
    pub(super) fn adapt_definition(&self, cx: &Context, id: GlobalId, global: &mut Global) {
        global.linkage = match (self.access[id], global.linkage) {
            (Access::Unchanged | Access::Aliased, _) => return,
            (Access::Retained, Linkage::LinkOnceOdr) => Linkage::WeakOdr,
            (Access::Retained | Access::PromotedPersonality, _) => Linkage::Weak,
            (Access::Promoted | Access::Renamed, _) => Linkage::External,
        };
        self.expose(cx, id, global);
    }

    /// Gives `global` the name and the visibility by which other partitions know `id`.
    pub(super) fn expose(&self, cx: &Context, id: GlobalId, global: &mut Global) {
        match self.access[id] {
            Access::Unchanged | Access::Retained => return,
            Access::Promoted | Access::PromotedPersonality => {}
            Access::Aliased | Access::Renamed => {
                global.label = Label::Name(with_suffix(cx, global, &self.suffix));
                // The two forms say the same of a local symbol, and lld keeps only this one.
                global.unnamed_addr = global.unnamed_addr.and(Some(UnnamedAddr::Global));
            }
        }
        global.visibility = Visibility::Hidden;
        global.dso_local = true;
    }
}

/// The back end knows these by name, and gives an unknown one a table in every function.
fn is_personality(name: &[u8]) -> bool {
    name == b"rust_eh_personality"
        || (name.starts_with(b"__") && name.ends_with(b"_personality_v0"))
}

fn can_have_alias(cx: &Context, module: &Module, global: &Global) -> bool {
    let target = &cx[module.target];
    let is_thread_local = global.thread_local.is_some();
    match target.triple.object_format {
        // The key of a comdat cannot change its name.
        _ if global.comdat.is_some() && global.comdat == global.label.name() => true,
        ObjectFormat::Elf if is_thread_local => {
            let triple = target.triple_text.map(|text| cx.text(text)).unwrap_or_default();
            !EMULATING_TLS.iter().any(|system| triple.contains(system))
        }
        ObjectFormat::Elf => true,
        ObjectFormat::Wasm => !is_thread_local && cx.address_space(global.pointer_type) == Some(0),
        _ => false,
    }
}

/// A suffix that starts with `tag` and that ends no name, even if the module is itself a partition.
fn free_suffix(cx: &Context, module: &Module, tag: String) -> String {
    let names = module.symbols().map(|(_, global)| name_of(cx, global));
    let taken = FxHashSet::from_iter(names.filter(|name| name.ends_with(ALIAS_SUFFIX.as_bytes())));
    let numbered = (1..).map(|number| format!("{tag}.{number}{ALIAS_SUFFIX}"));
    let mut suffixes = [format!("{tag}{ALIAS_SUFFIX}")].into_iter().chain(numbered);
    let is_free = |suffix: &String| !taken.iter().any(|name| name.ends_with(suffix.as_bytes()));
    suffixes.find(is_free).expect("the numbers never end")
}

/// Differs between modules that can be linked together. No two of them have a strong definition of
/// one name, so any such name will do, and one alone survives nearly every edit.
fn module_identity(cx: &Context, module: &Module) -> u64 {
    let is_strong = |global: &&Global| {
        global.is_definition() && global.linkage == Linkage::External && global.comdat.is_none()
    };
    let strong = module.globals.values().filter(is_strong);
    strong.map(|global| xxh3_64(name_of(cx, global))).min().unwrap_or_else(|| {
        let mut hasher = Xxh3::new();
        hasher.update(module.source_filename.map_or(&[], |name| &cx[name]));
        for (_, global) in module.symbols() {
            hasher.update(name_of(cx, global));
            let code = global.definition().and_then(|code| Digest::of_body(cx, &code.body));
            let data =
                global.constants().filter_map(|data| Digest::of_initializer(cx, module, data));
            data.chain(code).for_each(|digest| hasher.update(&digest.bits().to_le_bytes()));
        }
        hasher.digest()
    })
}
