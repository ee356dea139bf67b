//! What a new function takes over from the functions that its code comes from.

use pareir_ir::{AttrKind, AttrSet, Attribute, Const, Context, Global, Name, StringRole};

/// Two functions may share code only if they have the same heritage.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Heritage {
    pub(super) attributes: AttrSet,
    pub(super) section: Option<Name>,
    pub(super) partition: Option<Name>,
    pub personality: Option<Const>,
    pub(super) gc: Option<Name>,
}

impl Heritage {
    pub fn of(cx: &Context, global: &Global) -> Self {
        let function = global.function().expect("code comes from a function");
        Self::with_attributes(Self::attributes(cx, cx[function.signature].function), global)
    }

    /// Those of a function's `attributes` that are passed on.
    pub fn attributes(cx: &Context, attributes: AttrSet) -> AttrSet {
        attributes.filtered(cx, |attribute| is_inherited(cx, attribute))
    }

    /// Like [`Self::of`], for a caller that knows the [attributes](Self::attributes).
    pub fn with_attributes(attributes: AttrSet, global: &Global) -> Self {
        let function = global.function().expect("code comes from a function");
        Self {
            attributes,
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
                || matches!(
                    kind,
                    NoProfile | SkipProfile | OptForFuzzing | DenormalFpEnv | NoOutline
                )
                || kind.keyword().contains("sanitize")
        }
        Attribute::String(key, _) => StringRole::of(&cx[key]).is_inherited(),
        Attribute::Unknown(..) => false,
    }
}
