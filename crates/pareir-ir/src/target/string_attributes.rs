//! The string attributes that pareir knows, by what they mean for code that moves.

use crate::{AttrSet, Attribute, Context};

/// Function attributes whose value is the name of a function that the back end calls.
const NAMING_ATTRIBUTES: &[&str] = &[
    "instrument-function-entry",
    "instrument-function-entry-inlined",
    "instrument-function-exit",
    "instrument-function-exit-inlined",
    "probe-stack",
    "trap-func-name",
];

impl AttrSet {
    /// The functions that these attributes have the back end call.
    pub fn named_functions(self, cx: &Context) -> impl Iterator<Item = &[u8]> {
        NAMING_ATTRIBUTES.iter().filter_map(move |key| self.string(cx, key))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StringRole {
    /// Says how to compile code, so code that moves takes it along.
    Setting,
    /// A setting that also puts code or calls in the prologue or the epilogue. That code keeps only
    /// the registers of the C convention.
    InstrumentedSetting,
    /// Describes one symbol, and changes neither how it is called nor what it may call.
    Description,
    /// A description that has the symbol's prologue or epilogue instrumented.
    InstrumentedDescription,
    /// A description that the back end or the linker acts on at each direct call.
    CalledByName,
    /// Hardware or a host enters the function, so it saves whatever a call could overwrite.
    SpecialEntry,
    /// The frame holds state that a new function would not share.
    SpecialFrame,
    Unknown,
}

/// A key that ends in `*` stands for all keys that start like it.
const ROLES: &[(StringRole, &[&str])] = &[
    (StringRole::Setting, CODE_SETTINGS),
    (StringRole::Setting, FLOAT_SETTINGS),
    (StringRole::Setting, PROTECTION_SETTINGS),
    (StringRole::InstrumentedSetting, &["split-stack", "zero-call-used-regs"]),
    (StringRole::Description, DESCRIPTIONS),
    (
        StringRole::InstrumentedDescription,
        &[
            "fentry-call",
            "function-instrument",
            "instrument-function-*",
            "mnop-mcount",
            "mrecord-mcount",
            "patchable-function*",
            "xray-*",
        ],
    ),
    (
        StringRole::CalledByName,
        &["dontcall-*", "no-prototype", "no_callee_saved_registers", "wasm-import-*"],
    ),
    (
        StringRole::SpecialEntry,
        &[
            "cmse_nonsecure_entry",
            "interrupt",
            "kernel",
            "no_caller_saved_registers",
            "save-fp",
            "signal",
        ],
    ),
    (StringRole::SpecialFrame, &["aarch64_*", "coroutine.presplit"]),
];

const CODE_SETTINGS: &[&str] = &[
    "target-cpu",
    "target-features",
    "frame-pointer",
    "min-legal-vector-width",
    "tune-cpu",
    "backchain",
    "bss-section",
    "data-section",
    "disable-tail-calls",
    "implicit-section-name",
    "indirect-tls-seg-refs",
    "micromips",
    "mips16",
    "no-builtin*",
    "no-frame-pointer-elim*",
    "no-inline-line-tables",
    "no-jump-tables",
    "no-realign-stack",
    "nomicromips",
    "nomips16",
    "nooutline",
    "packed-stack",
    "prefer-vector-width",
    "profile-sample-accurate",
    "relro-section",
    "rodata-section",
    "sample-profile-suffix-elision-policy",
    "stackrealign",
    "target-abi",
    "trap-func-name",
    "use-sample-profile",
    "warn-stack-size",
];

const FLOAT_SETTINGS: &[&str] = &[
    "no-trapping-math",
    "approx-func-fp-math",
    "correctly-rounded-divide-sqrt-fp-math",
    "denormal-fp-math*",
    "less-precise-fpmad",
    "no-infs-fp-math",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
    "reciprocal-estimates",
    "unsafe-fp-math",
    "use-soft-float",
];

const PROTECTION_SETTINGS: &[&str] = &[
    "stack-protector-buffer-size",
    "probe-stack",
    "aarch64-jump-table-hardening",
    "branch-protection-pauth-lr",
    "branch-target-enforcement",
    "darwin-stkchk-strong-link",
    "guarded-control-stack",
    "hw-shadow-stack",
    "no-stack-arg-probe",
    "ptrauth-auth-traps",
    "ptrauth-calls",
    "ptrauth-indirect-gotos",
    "ptrauth-returns",
    "sanitize_thread_no_checking_at_run_time",
    "sign-return-address",
    "sign-return-address-key",
    "stack-probe-size",
];

const DESCRIPTIONS: &[&str] = &[
    "alloc-family",
    "alloc-variant-zeroed",
    "cfi-canonical-jump-table",
    "fmv-features",
    "function-inline-*",
    "modular-format",
    "thunk",
    "wasm-export-name",
];

impl StringRole {
    pub fn of(key: &[u8]) -> Self {
        let matches_key = |pattern: &&str| match pattern.strip_suffix('*') {
            Some(stem) => key.starts_with(stem.as_bytes()),
            None => key == pattern.as_bytes(),
        };
        let row = ROLES.iter().find(|(_, patterns)| patterns.iter().any(matches_key));
        row.map_or(Self::Unknown, |&(role, _)| role)
    }

    /// Whether a function that is made from another's code gets the attribute too.
    pub fn is_inherited(self) -> bool {
        matches!(self, Self::Setting | Self::InstrumentedSetting)
    }
}

/// The roles that the string attributes of one set have.
#[derive(Clone, Copy, Debug, Default)]
pub struct StringRoles(u8);

impl StringRoles {
    pub(crate) fn of(cx: &Context, attributes: AttrSet) -> Self {
        let bits = cx[attributes].iter().map(|attribute| match *attribute {
            Attribute::String(key, _) => 1 << StringRole::of(&cx[key]) as u8,
            _ => 0,
        });
        Self(bits.fold(0, |all, bit| all | bit))
    }

    pub fn has(self, role: StringRole) -> bool {
        self.0 & (1 << role as u8) != 0
    }

    /// Whether every attribute is a plain setting or description.
    pub fn are_ordinary(self) -> bool {
        let ordinary = 1 << StringRole::Setting as u8 | 1 << StringRole::Description as u8;
        self.0 & !ordinary == 0
    }
}
