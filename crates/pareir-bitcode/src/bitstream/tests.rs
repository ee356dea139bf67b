use fastrand::Rng;

use super::{
    Abbreviation, BitWriter, BlockWriter, CHAR6, Entry, Scalar, Span, Stream, TOP_WIDTH, Tail,
};

#[derive(Debug, PartialEq)]
enum Item {
    Record(u64, Vec<u64>, Vec<u8>),
    Block(u64, Vec<Item>),
}

fn scalar(random: &mut Rng) -> Scalar {
    let choices =
        [Scalar::Fixed(random.u32(1..=32)), Scalar::Vbr(random.u32(2..=32)), Scalar::Char6];
    choices[random.usize(..3)]
}

/// A random value, which usually fits `scalar`.
fn value(random: &mut Rng, scalar: Scalar) -> u64 {
    match scalar {
        Scalar::Literal(value) => value,
        Scalar::Fixed(width) if random.u8(..16) > 0 => random.u64(..) >> (64 - width),
        Scalar::Char6 if random.u8(..16) > 0 => CHAR6[random.usize(..64)].into(),
        _ => random.u64(..) >> random.u32(..64),
    }
}

fn write_block(random: &mut Rng, out: &mut BlockWriter, depth: u32) -> Item {
    let abbreviation = |code| {
        let mut fields = Vec::from_iter((0..random.usize(..5)).map(|_| scalar(random)));
        fields.extend(random.bool().then(|| Scalar::Literal(random.u64(..))));
        let tail = [Tail::None, Tail::Blob, Tail::Array(scalar(random))][random.usize(..3)];
        Abbreviation::new(code, &fields, tail)
    };
    let known = Vec::from_iter((0..9).map(abbreviation));
    let id = random.u64(8..1000);
    let items = out.block(id, &known, |out| {
        out.define(&known);
        let item = |code: u64| {
            let Abbreviation { fields, tail, .. } = &known[code as usize];
            let mut values = Vec::from_iter(fields.iter().map(|&scalar| value(random, scalar)));
            match *tail {
                _ if depth < 3 && random.u8(..8) == 0 => {
                    return write_block(random, out, depth + 1);
                }
                Tail::Blob if fields.is_empty() => {
                    let blob = Vec::from_iter((0..random.usize(..9)).map(|_| random.u8(..)));
                    out.blob(code, &[], &blob);
                    return Item::Record(code, values, blob);
                }
                Tail::Array(element) => {
                    values.extend((0..random.usize(..9)).map(|_| value(random, element)))
                }
                _ => {}
            }
            let mut apart = BitWriter::default();
            apart.entries(BlockWriter::width_for(&known), &known).record(code, &values);
            if random.bool() {
                out.append(&apart)
            } else {
                out.record(code, &values)
            }
            Item::Record(code, values, Vec::new())
        };
        (0..9).map(item).collect()
    });
    Item::Block(id, items)
}

fn read_block(stream: &Stream, span: Span) -> crate::error::Decoded<Item> {
    let mut items = Vec::new();
    stream.each_entry(span, |entry| {
        items.push(match entry {
            Entry::Block(inner) => read_block(stream, inner)?,
            Entry::Record(record) => {
                Item::Record(record.code, record.fields.to_vec(), record.blob.to_vec())
            }
        });
        Ok(())
    })?;
    Ok(Item::Block(span.id, items))
}

#[test]
fn random_streams_read_as_written_and_cut_ones_fail() {
    for seed in 0..500 {
        let random = &mut Rng::with_seed(seed);
        let mut out = BitWriter::default();
        let written = write_block(random, &mut out.entries(TOP_WIDTH, &[]), 0);
        let bytes = out.into_bytes();
        let read = |bytes| {
            let stream = Stream::new(bytes);
            let (span, _) = stream.top_block(0)?;
            read_block(&stream, span)
        };
        assert_eq!(read(&bytes).unwrap(), written, "seed {seed}");
        assert!(read(&bytes[..random.usize(..bytes.len())]).is_err(), "seed {seed}");
    }
}
