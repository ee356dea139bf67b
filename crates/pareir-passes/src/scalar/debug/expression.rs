//! Reads and writes `DIExpression`s.

use pareir_ir::*;

/// A run of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fragment {
    pub(crate) offset: u64,
    pub(crate) bits: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Expression<'cx> {
    cx: &'cx Context,
    operations: &'cx [Field],
    /// The part of the variable that is described, if not all of it.
    pub(crate) fragment: Option<Fragment>,
}

impl<'cx> Expression<'cx> {
    pub(crate) fn read(cx: &'cx Context, code: &Code, operand: Value) -> Option<Self> {
        let Shape::Content(Metadata::Inline(node)) = code.shape(operand.as_metadata()?) else {
            return None;
        };
        Some(match &*cx[node].fields {
            [operations @ .., word, offset, bits] if is(cx, word, "DW_OP_LLVM_fragment") => {
                let (offset, bits) = (offset.value.as_int(cx)?, bits.value.as_int(cx)?);
                Self { cx, operations, fragment: Some(Fragment { offset, bits }) }
            }
            operations => Self { cx, operations, fragment: None },
        })
    }

    /// Whether it computes nothing.
    pub(crate) fn is_plain(self) -> bool {
        self.operations.is_empty()
    }

    /// What follows a leading `DW_OP_deref`.
    pub(crate) fn after_deref(self) -> Option<Self> {
        let (first, operations) = self.operations.split_first()?;
        is(self.cx, first, "DW_OP_deref").then_some(Self { operations, ..self })
    }

    /// The bytes that a leading `DW_OP_plus_uconst` adds, and what follows it.
    pub(crate) fn after_offset(self) -> (u64, Self) {
        if let [word, bytes, operations @ ..] = self.operations
            && is(self.cx, word, "DW_OP_plus_uconst")
            && let Some(bytes) = bytes.value.as_int(self.cx)
        {
            return (bytes, Self { operations, ..self });
        }
        (0, self)
    }

    pub(crate) fn with_fragment(self, fragment: Option<Fragment>) -> Self {
        Self { fragment, ..self }
    }

    /// An operand for this expression, applied `bytes` further on.
    pub(crate) fn write(self, editor: &mut Editor, bytes: u64) -> Value {
        let cx = self.cx;
        let (word, int) = (|word| Metadata::Word(cx.name(word)), |it| Metadata::from_int(cx, it));
        let offset = (bytes > 0).then(|| [word("DW_OP_plus_uconst"), int(bytes)]);
        let fragment =
            self.fragment.map(|it| [word("DW_OP_LLVM_fragment"), int(it.offset), int(it.bits)]);
        let operations = (offset.into_iter().flatten())
            .chain(self.operations.iter().map(|field| field.value))
            .chain(fragment.into_iter().flatten());
        let node = Metadata::Inline(cx.intern(&Node::positional(NodeKind::Expression, operations)));
        Value::Metadata(editor.derive_metadata(MdSlotData::Literal(node)))
    }
}

fn is(cx: &Context, field: &Field, word: &str) -> bool {
    field.value.as_bytes(cx) == Some(word.as_bytes())
}
