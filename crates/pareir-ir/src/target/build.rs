//! What a module's flags and its producer say about the rest of the build.

use crate::{Context, Metadata, Module};

/// Flags of builds that check every indirect call: kcfi, Clang's CFI and Control Flow Guard.
const CHECKED_CALL_FLAGS: &[&[u8]] =
    &[b"kcfi", b"CFI Canonical Jump Tables", b"Cross-DSO CFI", b"cfguard"];

/// Flags of builds in which an indirect call must land on an instruction such as `endbr` or `bti`.
const LANDING_PAD_FLAGS: &[&[u8]] = &[b"cf-protection-branch", b"branch-target-enforcement"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BuildSettings {
    /// The oldest major version of LLVM that can be compiling the module; `None` if nothing says.
    pub oldest_back_end: Option<u32>,
    /// The front end put a check before each indirect call, which a new one would lack.
    pub checks_indirect_calls: bool,
    /// Only a function that starts with a landing pad may be called indirectly.
    pub needs_landing_pads: bool,
    pub is_position_independent: bool,
    /// The flag `require-logical-pointer`, which forbids plain `alloca` and GEP.
    pub logical_pointers: bool,
}

impl BuildSettings {
    /// Reads the settings off the module's symbols and metadata. It needs no bodies.
    pub fn of(cx: &Context, module: &Module) -> Self {
        let has_flag = |keys: &[&[u8]]| module.flags(cx).any(|(key, _)| keys.contains(&key));
        let has_flag_on = |keys: &[&[u8]]| {
            module.flags(cx).any(|(key, value)| keys.contains(&key) && value.as_int(cx) != Some(0))
        };
        Self {
            oldest_back_end: oldest_back_end(cx, module),
            checks_indirect_calls: has_flag(CHECKED_CALL_FLAGS)
                || sanitizes_function_types(cx, module),
            needs_landing_pads: has_flag_on(LANDING_PAD_FLAGS),
            is_position_independent: has_flag(&[b"PIC Level"]),
            logical_pointers: has_flag_on(&[b"require-logical-pointer"]),
        }
    }
}

/// `-fsanitize=function` sets no flag, but records the type of each function.
fn sanitizes_function_types(cx: &Context, module: &Module) -> bool {
    let mut attachments = module.globals.values().flat_map(|global| &global.attachments);
    attachments.any(|&(kind, _)| &cx[kind] == b"func_sanitize")
}

/// LLVM reads what older versions wrote but not what newer ones did. So the back end is at least as
/// new as every tool that left its mark on the module.
fn oldest_back_end(cx: &Context, module: &Module) -> Option<u32> {
    let bitcode_writer = module.producer.and_then(|producer| release(&cx.text(producer), "LLVM"));
    let compilers = identifications(cx, module).filter_map(|line| clang_release(&line));
    compilers.chain(bitcode_writer).chain(release_by_syntax(cx, module)).max()
}

/// The lines of `!llvm.ident`.
fn identifications<'a>(cx: &'a Context, module: &'a Module) -> impl Iterator<Item = String> + 'a {
    let lists = module.named_metadata.iter().filter(|(name, _)| &cx[*name] == b"llvm.ident");
    let entries = lists.flat_map(|(_, entries)| entries);
    let nodes = entries.filter_map(|&entry| module.nodes.get(cx, entry));
    nodes.filter_map(|node| match node.operands().next()? {
        Metadata::String(line) => Some(cx.text(line).into_owned()),
        _ => None,
    })
}

fn clang_release(line: &str) -> Option<u32> {
    // Apple numbers its versions apart from LLVM's.
    if line.starts_with("Apple") {
        return None;
    }
    release(line, "clang version ")
}

/// The newest release all of whose fixes the version after `marker` has.
fn release(text: &str, marker: &str) -> Option<u32> {
    /// From this version on, `N.0` is a snapshot on the way to the release `N.1`.
    const FIRST_WITH_SNAPSHOTS: u32 = 18;
    let (_, version) = text.split_once(marker)?;
    let (major, rest) = version.split_once('.')?;
    let major: u32 = major.parse().ok()?;
    let is_snapshot = major >= FIRST_WITH_SNAPSHOTS && rest.starts_with("0.");
    Some(if is_snapshot { major - 1 } else { major })
}

/// rustc does not name its LLVM in text. But only LLVM 22 and later read a lifetime marker that
/// has no size.
fn release_by_syntax(cx: &Context, module: &Module) -> Option<u32> {
    let marker = module.globals.values().find(|global| {
        global.label.name().is_some_and(|name| cx[name].starts_with(b"llvm.lifetime."))
    })?;
    let has_no_size = cx.function_type(marker.value_type)?.params.len() == 1;
    has_no_size.then_some(22)
}
