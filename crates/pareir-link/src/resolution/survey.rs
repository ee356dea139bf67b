//! What all inputs together say about each name that the linker knows.

use pareir_ir::{Align, Context, Global, Label, Linkage, Name, UnnamedAddr, Visibility};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Resolution, linker_name};
use crate::merge::program::{is_emitted, narrower};
use crate::{Input, MergeError};

pub(super) struct Survey {
    verdicts: FxHashMap<Name, Verdict>,
    /// The names that some input has only in its module assembly.
    pub(super) assembly_symbols: FxHashSet<Name>,
}

pub(super) struct Verdict {
    /// The input whose IR has the prevailing definition.
    pub(super) definer: Option<usize>,
    /// The first input with a copy that can be inlined, should the definition be machine code.
    pub(super) first_copy: Option<usize>,
    pub(super) is_final: bool,
    pub(super) is_redefined: bool,
    is_visible: bool,
    /// Some input needs the symbol to exist: it has it, and not as `extern_weak`.
    pub(super) is_required: bool,
    pub(super) visibility: Visibility,
    pub(super) has_unnamed_addr: bool,
    pub(super) common_size: u64,
    pub(super) common_align: Option<Align>,
    /// How the first input spells the name.
    label: Label,
}

impl Survey {
    pub(super) fn of(
        cx: &Context,
        inputs: &[Input],
        resolutions: &[FxHashMap<Name, Resolution>],
    ) -> Result<Self, MergeError> {
        let mut verdicts = FxHashMap::<Name, Verdict>::default();
        let mut assembly_symbols = FxHashSet::default();
        for (input, (Input { name: file, module }, symbols)) in
            inputs.iter().zip(resolutions).enumerate()
        {
            for (_, global) in module.symbols() {
                let Some(name) = linker_name(cx, global) else { continue };
                let resolution = match symbols.get(&name) {
                    Some(&resolution) => resolution,
                    None if !is_emitted(global) => Resolution::default(),
                    None => {
                        let name = cx.text(name);
                        return Err(MergeError(format!(
                            "the linker did not resolve `{name}` of {file}"
                        )));
                    }
                };
                let verdict = verdicts.entry(name).or_insert_with(|| Verdict::new(global));
                verdict.add(global, resolution);
                if global.linkage == Linkage::Common {
                    let layout = module.target.layout_of(cx, global.value_type);
                    let size = layout.map_or(0, |layout| layout.size);
                    verdict.common_size = verdict.common_size.max(size);
                    verdict.common_align = verdict.common_align.max(global.align);
                }
                if resolution.prevails && is_emitted(global) {
                    if let Some(other) = verdict.definer.replace(input) {
                        return Err(MergeError(format!(
                            "`{}` prevails in both {} and {file}",
                            cx.text(name),
                            inputs[other].name,
                        )));
                    }
                } else if is_true_copy(global) {
                    verdict.first_copy.get_or_insert(input);
                }
            }
            if !module.assembly.is_empty() {
                let in_ir: FxHashSet<Name> =
                    module.symbols().filter_map(|(_, global)| global.label.name()).collect();
                assembly_symbols.extend(symbols.keys().filter(|name| !in_ir.contains(name)));
            }
        }
        for name in &assembly_symbols {
            verdicts.entry(*name).and_modify(|verdict| verdict.is_visible = true);
        }
        Ok(Self { verdicts, assembly_symbols })
    }

    pub(super) fn verdict(&self, cx: &Context, global: &Global) -> Option<&Verdict> {
        self.verdicts.get(&linker_name(cx, global)?)
    }
}

/// Whether the definition is known to behave like any other of its name.
pub(super) fn is_true_copy(global: &Global) -> bool {
    use Linkage::{AvailableExternally, LinkOnceOdr, WeakOdr};
    matches!(global.linkage, LinkOnceOdr | WeakOdr | AvailableExternally)
}

impl Verdict {
    fn new(global: &Global) -> Self {
        Self {
            definer: None,
            first_copy: None,
            is_final: false,
            is_redefined: false,
            is_visible: false,
            is_required: false,
            visibility: Visibility::Default,
            has_unnamed_addr: true,
            common_size: 0,
            common_align: None,
            label: global.label,
        }
    }

    fn add(&mut self, global: &Global, resolution: Resolution) {
        self.is_final |= resolution.is_final;
        self.is_redefined |= resolution.is_redefined;
        // `@f` and `@"\01f"` are two symbols of the module, which only the linker can connect.
        self.is_visible |= resolution.is_visible || global.label != self.label;
        self.is_required |= global.linkage != Linkage::ExternWeak;
        self.visibility = narrower(self.visibility, global.visibility);
        self.has_unnamed_addr &= global.unnamed_addr == Some(UnnamedAddr::Global);
    }

    pub(super) fn is_unseen(&self) -> bool {
        !self.is_visible && !self.is_redefined
    }
}
