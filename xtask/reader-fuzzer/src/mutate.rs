//! Changes that keep an input well framed. Most of libFuzzer's own end at the first check.

use fastrand::Rng;

/// Gives `None` to leave the change to libFuzzer.
pub(crate) type Mutator = fn(&[u8], &mut Rng) -> Option<Vec<u8>>;

/// The ends of the ranges that the readers count in.
const NUMBERS: [&str; 8] =
    ["0", "-1", "1", "65536", "4294967294", "4294967295", "4294967296", "18446744073709551615"];

/// Copies, drops or replaces a word or a line.
pub(crate) fn text(input: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@!#._-\"".contains(byte);
    let mut pieces = match random.u8(..4) {
        0 => return None,
        1 => Vec::from_iter(input.split_inclusive(|&byte| byte == b'\n')),
        _ => Vec::from_iter(input.chunk_by(|a, b| is_word(a) && is_word(b))),
    };
    let filled = pieces.iter().enumerate().filter(|(_, piece)| !piece.trim_ascii().is_empty());
    let filled = Vec::from_iter(filled.map(|(at, _)| at));
    let at = *random.choice(&filled)?;
    let other = pieces[*random.choice(&filled)?];
    let first = pieces[at][0];
    match random.u8(..6) {
        0 => _ = pieces.remove(at),
        1 => pieces.insert(at, other),
        2 => pieces[at] = other,
        3 if first.is_ascii_digit() => pieces[at] = random.choice(NUMBERS)?.as_bytes(),
        // Swaps in a piece that starts alike, such as another value or another integer type.
        _ => {
            pieces[at] =
                random.choice(Vec::from_iter(pieces.iter().filter(|piece| piece[0] == first)))?
        }
    }
    Some(pieces.concat())
}

/// Flips some bits of one field. A block states its length, so nothing may move.
pub(crate) fn bits(input: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let start = random.choice(0..input.len().checked_sub(1)?).filter(|_| random.u8(..4) > 0)?;
    let flips = (random.u16(1..64) >> random.u8(..4)).max(1) << random.u8(..8);
    let mut output = input.to_vec();
    output[start..].iter_mut().zip(flips.to_le_bytes()).for_each(|(byte, flips)| *byte ^= flips);
    Some(output)
}
