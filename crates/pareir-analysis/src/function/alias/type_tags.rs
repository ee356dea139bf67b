//! Type-based alias analysis: `!tbaa`.
//!
//! ```llvm
//! !{base type, access type, i64 offset}                      ; a tag
//! !{!"name", member type, i64 offset, ...}                   ; a type; a scalar's member is its parent
//! !{base type, access type, i64 offset, i64 size}            ; a sized tag
//! !{parent, i64 size, !"name", member type, i64 offset, i64 size, ...}
//! ```

use pareir_ir::{
    Code, Context, InlineNode, Inst, MAX_NESTING, Metadata, Node, NodeKind, Shape, Type,
};

/// Says as what type, and as which member of what aggregate, memory is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeTag {
    base: TypeNode,
    access: TypeNode,
    offset: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct TypeNode {
    node: InlineNode,
}

impl TypeTag {
    /// The tag of `inst`; `None` if it has none, or one of unknown form.
    pub fn of(cx: &Context, code: &Code, inst: Inst) -> Option<Self> {
        let Shape::Content(tag) = code.shape(code.inst(inst).attachment(cx, "tbaa")?) else {
            return None;
        };
        let tag = TypeNode::new(tag)?;
        let Some(base) = tag.node_at(cx, 0) else {
            // The oldest tags are bare scalar types.
            return Some(Self { base: tag, access: tag, offset: 0 });
        };
        Some(Self { base, access: tag.node_at(cx, 1)?, offset: tag.int_at(cx, 2)? })
    }

    /// The tag for one access that stands for this one in every round of a loop.
    pub fn repeated(self, cx: &Context, bytes: Option<u64>) -> Option<Metadata> {
        let int = |value: u64| Metadata::Const(cx.int(Type::I64, value.into()));
        let mut operands = vec![
            Metadata::Inline(self.base.node),
            Metadata::Inline(self.access.node),
            int(self.offset),
        ];
        if self.access.is_sized(cx) {
            operands.push(int(bytes?));
        }
        Some(Metadata::Inline(cx.intern(&Node::positional(NodeKind::Tuple, operands))))
    }

    /// A tag that may alias all that either of these may.
    pub fn merge(self, other: Self, cx: &Context) -> Option<Self> {
        if self == other {
            return Some(self);
        }
        let common = self.access.common_ancestor(other.access, cx)?;
        common.parent(cx).map(|_| Self { base: common, access: common, offset: 0 })
    }

    pub(super) fn may_alias(self, other: Self, cx: &Context) -> bool {
        // Types under different roots belong to unrelated type systems.
        let Some(common) = self.access.common_ancestor(other.access, cx) else { return true };
        // With sized tags an access can be to a whole aggregate, and so to any of its members.
        self.access.has_sized_members(cx)
            || other.access.has_sized_members(cx)
            || (self.reaches(other, common, cx))
                .or_else(|| other.reaches(self, common, cx))
                .unwrap_or(false)
    }

    /// If the path of this access leads through the base type of `inner`: whether it goes on to
    /// the same member.
    fn reaches(self, inner: Self, common: TypeNode, cx: &Context) -> Option<bool> {
        if self.base == self.access && self.access == common {
            return Some(true);
        }
        let mut ty = self.base;
        let mut offset = self.offset;
        for _ in 0..MAX_NESTING {
            if ty == inner.base {
                return Some(offset == inner.offset || ty == self.access || ty == inner.access);
            }
            let (member, offset_in_member) = ty.member_at(offset, cx)?;
            ty = member;
            offset = offset_in_member;
        }
        Some(true)
    }
}

impl TypeNode {
    fn new(metadata: Metadata) -> Option<Self> {
        match metadata {
            Metadata::Inline(node) => Some(Self { node }),
            _ => None,
        }
    }

    fn node_at(self, cx: &Context, position: usize) -> Option<Self> {
        Self::new(cx[self.node].fields.get(position)?.value)
    }

    fn int_at(self, cx: &Context, position: usize) -> Option<u64> {
        cx[self.node].fields.get(position)?.value.as_int(cx)
    }

    fn is_sized(self, cx: &Context) -> bool {
        cx[self.node].fields.len() >= 3 && self.node_at(cx, 0).is_some()
    }

    fn has_sized_members(self, cx: &Context) -> bool {
        self.is_sized(cx) && cx[self.node].fields.len() > 3
    }

    fn parent(self, cx: &Context) -> Option<Self> {
        self.node_at(cx, if self.is_sized(cx) { 0 } else { 1 })
    }

    fn common_ancestor(self, other: Self, cx: &Context) -> Option<Self> {
        let ancestors = |start| {
            std::iter::successors(Some(start), |ty: &Self| ty.parent(cx)).take(MAX_NESTING as usize)
        };
        ancestors(self).find(|&mine| ancestors(other).any(|theirs| mine == theirs))
    }

    /// The member that holds `offset`, or a scalar's parent, and the offset within it.
    fn member_at(self, offset: u64, cx: &Context) -> Option<(Self, u64)> {
        let (first, stride) = if self.is_sized(cx) { (3, 3) } else { (1, 2) };
        let members = (first..cx[self.node].fields.len()).step_by(stride).filter_map(|position| {
            let member = self.node_at(cx, position)?;
            let start = self.int_at(cx, position + 1)?;
            Some((member, offset.checked_sub(start)?))
        });
        members.last().or_else(|| Some((self.parent(cx)?, offset)))
    }
}
