//! Reads and writes `DIExpression`s.

use pareir_ir::{Code, Context, Editor, Field, MdSlotData, Metadata, Node, NodeKind, Shape, Value};

pub(super) const DEREF: &str = "DW_OP_deref";
pub(super) const PLUS: &str = "DW_OP_plus_uconst";
const FRAGMENT: &str = "DW_OP_LLVM_fragment";

/// A run of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Fragment {
    pub(super) offset: u64,
    pub(super) bits: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Expression<'cx> {
    cx: &'cx Context,
    operations: &'cx [Field],
    /// The part of the variable that is described, if not all of it.
    pub(super) fragment: Option<Fragment>,
}

impl<'cx> Expression<'cx> {
    pub(super) fn read(cx: &'cx Context, code: &Code, operand: Value) -> Option<Self> {
        let Shape::Content(Metadata::Inline(node)) = code.shape(operand.as_metadata()?) else {
            return None;
        };
        Some(match &*cx[node].fields {
            [operations @ .., word, offset, bits] if is(cx, word, FRAGMENT) => {
                let offset = offset.value.as_int(cx)?;
                let bits = bits.value.as_int(cx)?;
                Self { cx, operations, fragment: Some(Fragment { offset, bits }) }
            }
            operations => Self { cx, operations, fragment: None },
        })
    }

    /// Whether the expression computes nothing.
    pub(super) fn is_plain(self) -> bool {
        self.operations.is_empty()
    }

    /// What follows a leading `DW_OP_deref`.
    pub(super) fn after_deref(self) -> Option<Self> {
        let (first, operations) = self.operations.split_first()?;
        is(self.cx, first, DEREF).then_some(Self { operations, ..self })
    }

    /// The bytes that a leading `DW_OP_plus_uconst` adds, and what follows it.
    pub(super) fn after_offset(self) -> (u64, Self) {
        if let [word, bytes, operations @ ..] = self.operations
            && is(self.cx, word, PLUS)
            && let Some(bytes) = bytes.value.as_int(self.cx)
        {
            return (bytes, Self { operations, ..self });
        }
        (0, self)
    }

    /// An operand with these operations between `before` and `after`, for `fragment`.
    pub(super) fn write(
        self,
        editor: &mut Editor,
        [before, after]: [&[Metadata]; 2],
        fragment: Option<Fragment>,
    ) -> Value {
        let cx = self.cx;
        let int = |value| Metadata::from_int(self.cx, value);
        let fragment =
            fragment.map(|fragment| [word(cx, FRAGMENT), int(fragment.offset), int(fragment.bits)]);
        let operations = (before.iter().copied())
            .chain(self.operations.iter().map(|field| field.value))
            .chain(after.iter().copied())
            .chain(fragment.into_iter().flatten());
        let node = Metadata::Inline(cx.intern(&Node::positional(NodeKind::Expression, operations)));
        Value::Metadata(editor.derive_metadata(MdSlotData::Literal(node)))
    }
}

pub(super) fn word(cx: &Context, word: &str) -> Metadata {
    Metadata::Word(cx.name(word))
}

fn is(cx: &Context, field: &Field, word: &str) -> bool {
    field.value.as_bytes(cx) == Some(word.as_bytes())
}
