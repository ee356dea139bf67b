//! A [`Product`] to bytes and back.
//!
//! A product is encoded after its input, so it spells out only the values that a pass added.

mod check;
mod remark;

use std::sync::Arc;

use pareir_ir::digest::{Decoder, Digest, Encodable, Encoder};
use pareir_ir::{Body, Context};
use pareir_passes::Remark;

use crate::BUILD;

/// What some work made of a body.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Product {
    /// `None` if the body stayed as it was.
    pub body: Option<Arc<Body>>,
    /// The remarks, each with the position of its pass in the work.
    pub remarks: Vec<(u32, Remark)>,
}

/// Encodes and decodes the products of one input.
pub(crate) struct Codec<'a> {
    input: &'a Body,
    /// Has numbered the interned values of `input`.
    encoder: Encoder<'a>,
    /// The digest of the build, the work and `input`.
    pub(crate) key: Digest,
}

impl<'a> Codec<'a> {
    /// `None` if `input` has no digest.
    pub(crate) fn new(cx: &'a Context, work: &str, input: &'a Body) -> Option<Self> {
        let mut encoder = Encoder::new(cx);
        encoder.text(BUILD.as_bytes());
        encoder.text(work.as_bytes());
        input.encode(&mut encoder);
        let key = encoder.take_digest()?;
        Some(Self { input, encoder, key })
    }

    /// `None` if a part of `product` has no encoding.
    pub(crate) fn encode(mut self, product: &Product) -> Option<Vec<u8>> {
        let Product { body, remarks } = product;
        let out = &mut self.encoder;
        body.encode(out);
        remarks.len().encode(out);
        for (position, remark) in remarks {
            position.encode(out);
            remark::encode(remark, out);
        }
        self.encoder.take_bytes()
    }

    /// `None` unless `blob` holds a product that passes could have made of the input.
    pub(crate) fn decode(&self, blob: &[u8]) -> Option<Product> {
        let from = &mut Decoder::after(&self.encoder, blob);
        let body = Option::<Arc<Body>>::decode(from)?;
        let mut remarks = Vec::new();
        for _ in 0..usize::decode(from)? {
            let position = u32::decode(from)?;
            remarks.push((position, remark::decode(from)?));
        }
        let product = Product { body, remarks };
        check::is_sound(from, self.input, &product).then_some(product)
    }
}

/// Encodes what a user's pass made of `input`: a body, and `more` that goes with it.
pub fn encode_change(
    cx: &Context,
    input: &Body,
    body: &Option<Arc<Body>>,
    more: &impl Encodable,
) -> Option<Vec<u8>> {
    let mut out = Codec::new(cx, "", input)?.encoder;
    body.encode(&mut out);
    more.encode(&mut out);
    out.take_bytes()
}

/// Reads what [`encode_change`] wrote. The caller has to bind the slots that the body adds.
pub fn decode_change<More: Encodable>(
    cx: &Context,
    input: &Body,
    blob: &[u8],
) -> Option<(Option<Arc<Body>>, More)> {
    let encoder = Codec::new(cx, "", input)?.encoder;
    let from = &mut Decoder::after(&encoder, blob);
    let (body, more) = <(Option<Arc<Body>>, More)>::decode(from)?;
    body.as_ref().is_none_or(|body| check::is_sound_body(from, input, body)).then_some((body, more))
}
