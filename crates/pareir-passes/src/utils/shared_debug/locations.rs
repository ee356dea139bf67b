//! Makes the locations of calls that lead into shared code.

use pareir_ir::{Context, FieldKey, Location, Metadata, Node, NodeKind, Nodes};

/// Zero if the location has none.
pub(crate) fn discriminator(cx: &Context, nodes: &Nodes, location: Location) -> u32 {
    nodes.get(cx, location.scope).map_or(0, |scope| scope.number(FieldKey::Discriminator))
}

/// `scope`, with `discriminator` in place of any that it has.
pub(crate) fn with_discriminator(
    cx: &Context,
    nodes: &Nodes,
    scope: Metadata,
    discriminator: u32,
) -> Metadata {
    let Some(node) = nodes.get(cx, scope) else { return scope };
    if node.number(FieldKey::Discriminator) == discriminator {
        return scope;
    }
    let is_block_file = node.kind == NodeKind::LexicalBlockFile;
    let fields = [
        (FieldKey::Scope, if is_block_file { node.get(FieldKey::Scope) } else { Some(scope) }),
        (FieldKey::File, node.get(FieldKey::File)),
        (FieldKey::Discriminator, Some(Metadata::Int(discriminator))),
    ];
    Metadata::Inline(cx.intern(&Node::with_fields(NodeKind::LexicalBlockFile, &fields)))
}

/// Where the code of `subprogram` begins.
pub(crate) fn start_of(cx: &Context, nodes: &Nodes, subprogram: Metadata) -> Location {
    let line = nodes.get(cx, subprogram).map_or(0, |node| match node.number(FieldKey::ScopeLine) {
        0 => node.number(FieldKey::Line),
        line => line,
    });
    Location { line, column: 0, scope: subprogram, inlined_at: None }
}

/// Where `first` is, seen from the innermost function that also holds all `others`. So a call that
/// stands for them all names no inlined function that may have ended.
pub(crate) fn common_frame(
    cx: &Context,
    nodes: &Nodes,
    first: Metadata,
    others: impl Iterator<Item = Metadata>,
) -> Option<Location> {
    let frames = Vec::from_iter(Location::chain(cx, nodes, first).map(|(_, frame)| frame));
    let mut depth = 0;
    for other in others {
        // An inlined function is known by the call that it replaced.
        let depth_of = |(_, theirs): (Metadata, Location)| {
            frames.iter().position(|ours| ours.inlined_at == theirs.inlined_at)
        };
        depth = depth.max(Location::chain(cx, nodes, other).find_map(depth_of).unwrap_or(0));
    }
    frames.get(depth).copied()
}
