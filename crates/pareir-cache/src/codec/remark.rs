//! A remark to bytes and back.

use std::sync::{LazyLock, Mutex, PoisonError};

use pareir_ir::Name;
use pareir_ir::digest::{Decoder, Encodable, Encoder};
use pareir_passes::Remark;
use rustc_hash::FxHashSet;

pub(super) fn encode(remark: &Remark, out: &mut Encoder) {
    let Remark { passed, name, reason, location } = *remark;
    passed.encode(out);
    out.cx().name(name).encode(out);
    out.cx().name(reason).encode(out);
    location.encode(out);
}

pub(super) fn decode(from: &mut Decoder) -> Option<Remark> {
    Some(Remark {
        passed: bool::decode(from)?,
        name: decode_static_text(from)?,
        reason: decode_static_text(from)?,
        location: Option::decode(from)?,
    })
}

/// Leaks each distinct text once. The passes have few names and reasons for their remarks.
fn decode_static_text(from: &mut Decoder) -> Option<&'static str> {
    static LEAKED: LazyLock<Mutex<FxHashSet<&str>>> = LazyLock::new(Mutex::default);
    let text = from.cx().text(Name::decode(from)?);
    let mut leaked = LEAKED.lock().unwrap_or_else(PoisonError::into_inner);
    if !leaked.contains(&*text) {
        leaked.insert(text.to_string().leak());
    }
    leaked.get(&*text).copied()
}
