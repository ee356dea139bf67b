//! What a new function takes over from the functions that its code comes from.

use pareir_ir::*;

/// Functions may share code only if theirs are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Heritage {
    pub(super) attributes: AttrSet,
    pub(super) section: Option<Name>,
    pub(super) partition: Option<Name>,
    pub(super) personality: Option<Const>,
    pub(super) gc: Option<Name>,
}

/// Most string attributes say how to compile code. Those that start like this describe one symbol.
const OWN_STRINGS: &[&str] = &[
    "alloc-",
    "arm64ec_",
    "cmse_nonsecure_entry",
    "dontcall-",
    "fentry-call",
    "function-in",
    "instrument-function-",
    "interrupt",
    "kernel",
    "mnop-mcount",
    "modular-format",
    "mrecord-mcount",
    "no_callee_saved_registers",
    "no_caller_saved_registers",
    "patchable-function",
    "signal",
    "thunk",
    "wasm-export-",
    "wasm-import-",
];

impl Heritage {
    pub fn of(cx: &Context, global: &Global) -> Self {
        let function = global.function().expect("code comes from a function");
        Self {
            attributes: cx[function.signature].function.filtered(cx, |it| is_inherited(cx, it)),
            section: global.section,
            partition: global.partition,
            personality: function.personality,
            gc: function.gc,
        }
    }
}

fn is_inherited(cx: &Context, attribute: &Attribute) -> bool {
    use AttrKind::*;
    match *attribute {
        Attribute::Known(kind, _) => {
            matches!(kind, UwTable | NoRedZone | StrictFp | NoImplicitFloat | NullPointerIsValid)
                || matches!(kind, Ssp | SspReq | SspStrong | SafeStack | ShadowCallStack)
                || matches!(kind, SpeculativeLoadHardening | FnRetThunkExtern | VScaleRange)
                || matches!(kind, NoProfile | SkipProfile | OptForFuzzing)
                || kind.keyword().contains("sanitize")
        }
        Attribute::String(key, _) => {
            !OWN_STRINGS.iter().any(|stem| cx[key].starts_with(stem.as_bytes()))
        }
        Attribute::Unknown(..) => false,
    }
}
