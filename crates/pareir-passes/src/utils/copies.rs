//! What one instruction may say when it stands for several copies: only what is true of them all.
//!
//! ```llvm
//! %a = tail call nonnull align 16 ptr @get(), !srcloc !0
//! %b = call align 8 ptr @get()                      =>   %c = call align 8 ptr @get()
//! ```
//!
//! `outline`, `merge-functions` and `tidy` each decide for themselves which instructions are copies.
//! This module gives all three the flags, call attributes, tail kind and attachments of the result.
//! Debug locations are no promise, and each pass has its own use for them.

mod attachments;
mod calls;
#[cfg(test)]
mod tests;

use pareir_ir::{Bindings, Code, Context, Flags, InstData, Op};

pub(crate) use self::attachments::keeps_attachment;
pub(crate) use self::calls::{common_op, weaken_signature};

/// The function that will hold the shared instruction. Some metadata has a meaning only within
/// one function, so this is all that the rules for the three passes differ in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    /// All copies are in one function, and the shared instruction stays there.
    SameFunction,
    /// The copies are in several functions, and the first copy's function hosts them all.
    Host,
    /// The code moves to a function that is made for it.
    NewFunction {
        /// Whether the new function serves one place, and no alias scope starts afresh in it.
        keeps_scopes: bool,
    },
}

/// One of the copies of an instruction.
#[derive(Clone, Copy)]
pub(crate) struct Instance<'a> {
    pub(crate) data: &'a InstData,
    /// The code whose metadata slots `data` refers to.
    pub(crate) code: &'a Code,
    /// `None` in a function pass, which sees no bindings and whose copies share their slots.
    pub(crate) bindings: Option<&'a Bindings>,
}

/// Every flag, such as `nsw` or `nnan`, is a promise, and needs all copies to make it.
pub(crate) fn common_flags<'a>(copies: impl IntoIterator<Item = &'a InstData>) -> Flags {
    copies.into_iter().fold(Flags::all(), |common, copy| common & copy.flags)
}

/// The instruction `kept`, without what is not also true of `other`. The two must differ in nothing
/// but promises and operands.
pub(crate) fn common_instruction(
    cx: &Context,
    home: Home,
    kept: Instance,
    other: Instance,
) -> InstData {
    let mut common = *kept.data;
    common.flags = common_flags([kept.data, other.data]);
    if let Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) = &mut common.op
        && let Some(other_call) = other.data.op.call()
    {
        *call = calls::common_call(cx, *call, other_call);
    }
    common.attachments = attachments::common_attachments(cx, home, kept, other);
    common
}
