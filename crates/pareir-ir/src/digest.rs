//! The one place that knows the parts of a body, and the equivalences that are built on it.
//!
//! [`Code::walk`](crate::Code::walk) shows each part of an instruction to a [`Policy`], which
//! says what it leaves out or loosens. The [`Encoder`] is the policy that leaves out nothing. It
//! spells out every interned value, so its bytes are the same in every process: a [`Digest`] is
//! their hash, and a [`Decoder`] reads them back.
//!
//! Every pattern here is exhaustive. When the IR gains a field or a variant, this module does not
//! compile until it is told about it.

mod encoding;
mod interned;
mod parts;
mod policy;

use xxhash_rust::xxh3::xxh3_128;

pub use self::encoding::{Decoder, Encodable, Encoder};
pub use self::interned::Interned;
pub use self::policy::{Annotations, InstParts, Operation, Policy};
use crate::{Body, Const, Context, Metadata, Module};

/// A hash of content that is the same in every process and on every machine, for one build.
///
/// A value has no digest if it nests more than twice as deeply as
/// [`MAX_NESTING`](crate::MAX_NESTING), which only metadata can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(u128);

impl Digest {
    /// Covers all that a function pass can see. The body's bindings are no part of that.
    pub fn of_body(cx: &Context, body: &Body) -> Option<Self> {
        let mut encoder = Encoder::new(cx);
        body.encode(&mut encoder);
        encoder.take_digest()
    }

    /// Covers the labels of the symbols that `initializer` mentions, and not their contents.
    pub fn of_initializer(cx: &Context, module: &Module, initializer: Const) -> Option<Self> {
        let mut encoder = Encoder::in_module(cx, module);
        initializer.encode(&mut encoder);
        encoder.take_digest()
    }

    /// Covers every node that `metadata` reaches, whatever numbers the nodes have in `module`.
    pub fn of_metadata(cx: &Context, module: &Module, metadata: Metadata) -> Option<Self> {
        let mut encoder = Encoder::in_module(cx, module);
        metadata.encode(&mut encoder);
        encoder.reached_nodes();
        encoder.take_digest()
    }

    pub fn bits(self) -> u128 {
        self.0
    }
}

impl Encoder<'_> {
    /// The digest of the bytes that [`Self::take_bytes`] would give.
    pub fn take_digest(&mut self) -> Option<Digest> {
        self.take_bytes().map(|bytes| Digest(xxh3_128(&bytes)))
    }
}
