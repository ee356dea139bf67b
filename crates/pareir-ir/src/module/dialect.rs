//! The spellings that differ between versions of LLVM.

use crate::{Context, Module};

/// Decides how a module is written where LLVM 23 has a new spelling for something old: for
/// floating-point literals and for the `memory` attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dialect {
    UpTo22,
    From23,
}

impl Dialect {
    pub fn of_version(major: u32) -> Self {
        if major >= 23 { Self::From23 } else { Self::UpTo22 }
    }

    /// The dialect of the newest clang that `llvm.ident` names. A linked module can name several.
    pub fn of_compiler(cx: &Context, module: &Module) -> Self {
        let lists = module.named_metadata.iter().filter(|(name, _)| &cx[*name] == b"llvm.ident");
        let nodes = lists.flat_map(|(_, nodes)| nodes);
        let banners = nodes.filter_map(|&node| module.nodes.get(cx, node)?.operands().next());
        let versions = banners.filter_map(|banner| clang_version(banner.as_bytes(cx)?));
        versions.max().map_or(Self::UpTo22, Self::of_version)
    }
}

fn clang_version(banner: &[u8]) -> Option<u32> {
    let (vendor, version) = std::str::from_utf8(banner).ok()?.split_once("clang version ")?;
    // Apple numbers its releases apart from LLVM's.
    if vendor.starts_with("Apple") {
        return None;
    }
    version.split('.').next()?.parse().ok()
}
