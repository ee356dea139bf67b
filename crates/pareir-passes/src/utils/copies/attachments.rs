//! The metadata attachments that several instructions have in common.

use pareir_ir::{Attachment, Attachments, Context, MdSlot, Shape};

use super::{Home, Instance};

/// When an attachment of the first copy is kept.
#[derive(Clone, Copy)]
enum Condition {
    Always,
    /// Every copy has a node with the same [content](Shape::Content).
    SameContent,
    /// Every copy has the very same node.
    SameNode,
    SameContentOrNode,
    Never,
}

fn condition(kind: &[u8], home: Home) -> Condition {
    match (kind, home) {
        // An alias scope tells accesses apart within one run of one function.
        (b"alias.scope" | b"noalias", Home::SameFunction) => Condition::SameNode,
        (b"alias.scope" | b"noalias", Home::NewFunction { keeps_scopes: true }) => {
            Condition::SameNode
        }
        (b"alias.scope" | b"noalias", _) => Condition::Never,
        // A loop's node names one loop, and holds locations in its function. Its shape depends on
        // whether there is debug information, which must not change the code.
        (b"llvm.loop", Home::SameFunction) => Condition::SameNode,
        (b"llvm.loop", _) => Condition::Never,
        // These kinds say nothing about behaviour. A function that takes over from others keeps its
        // own debug information and profile, of which they are a part.
        (b"DIAssignID" | b"heapallocsite" | b"srcloc" | b"prof", Home::Host) => Condition::Always,
        // A node of these kinds means the same in any function, even if it is distinct.
        (b"tbaa" | b"callees" | b"srcloc", _) => Condition::SameContentOrNode,
        (_, Home::SameFunction) => Condition::SameContentOrNode,
        // Any other distinct node may belong to its function.
        _ => Condition::SameContent,
    }
}

/// Whether `attachment` of the copy `first` may stay on an instruction that also stands for `others`.
pub(crate) fn keeps_attachment<'a>(
    cx: &Context,
    home: Home,
    attachment: Attachment,
    first: Instance,
    others: impl IntoIterator<Item = Instance<'a>>,
) -> bool {
    let shape = first.code.shape(attachment.slot);
    let has_content = matches!(shape, Shape::Content(_));
    let compares_content = match condition(&cx[attachment.kind], home) {
        Condition::Always => return true,
        Condition::Never => return false,
        Condition::SameContent if !has_content => return false,
        Condition::SameContent | Condition::SameContentOrNode => has_content,
        Condition::SameNode => false,
    };
    others.into_iter().all(|other| {
        let attachments = &cx[other.data.attachments];
        let Some(theirs) = attachments.iter().find(|theirs| theirs.kind == attachment.kind) else {
            return false;
        };
        if compares_content {
            other.code.shape(theirs.slot) == shape
        } else {
            is_same_node(first, attachment.slot, other, theirs.slot)
        }
    })
}

fn is_same_node(first: Instance, first_slot: MdSlot, other: Instance, other_slot: MdSlot) -> bool {
    match (first.bindings, other.bindings) {
        (Some(ours), Some(theirs)) => ours.metadata[first_slot] == theirs.metadata[other_slot],
        _ => first_slot == other_slot,
    }
}

/// The attachments of `kept` that may stay on an instruction that also stands for `other`.
pub(super) fn common_attachments(
    cx: &Context,
    home: Home,
    kept: Instance,
    other: Instance,
) -> Attachments {
    let attachments = &cx[kept.data.attachments];
    let is_kept = |attachment: &Attachment| keeps_attachment(cx, home, *attachment, kept, [other]);
    if attachments.iter().all(is_kept) {
        return kept.data.attachments;
    }
    let common: Vec<_> = attachments.iter().copied().filter(is_kept).collect();
    cx.intern(common.as_slice())
}
