//! Measures the run of blanks, name characters or plain text at the start of some bytes. Scanning spends much of its
//! time here, so sixteen bytes are tested at once.

use wide::u8x16;

const LANES: usize = 16;

#[inline(always)]
pub(super) fn blanks(bytes: &[u8]) -> usize {
    length(bytes, |lanes| !any_of(lanes, *b" \t").move_mask())
}

/// ASCII letters, digits, `_` and `-`.
#[inline(always)]
pub(super) fn name(bytes: &[u8]) -> usize {
    length(bytes, |lanes| {
        // Setting this bit turns a capital into a small letter.
        let letters = within(lanes | u8x16::splat(0x20), b'a', b'z');
        !(letters | within(lanes, b'0', b'9') | any_of(lanes, *b"_-")).move_mask()
    })
}

/// Text up to the first character that may mean something in a template.
#[inline(always)]
pub(super) fn text(bytes: &[u8]) -> usize {
    length(bytes, |lanes| any_of(lanes, *b"$%\"\\\n").move_mask())
}

#[inline(always)]
fn any_of<const N: usize>(lanes: u8x16, wanted: [u8; N]) -> u8x16 {
    wanted.into_iter().fold(u8x16::splat(0), |found, byte| found | lanes.cmp_eq(u8x16::splat(byte)))
}

#[inline(always)]
fn within(lanes: u8x16, first: u8, last: u8) -> u8x16 {
    let offsets = lanes - first;
    offsets.min(u8x16::splat(last - first)).cmp_eq(offsets)
}

/// `ends` gives a bit for each byte of a chunk that would end the run.
#[inline(always)]
fn length(bytes: &[u8], ends: impl Fn(u8x16) -> i32) -> usize {
    let length_in = |chunk: [u8; LANES]| (ends(chunk.into()) as u16).trailing_zeros() as usize;
    let mut rest = bytes;
    while let Some((chunk, after)) = rest.split_first_chunk() {
        let in_chunk = length_in(*chunk);
        if in_chunk < LANES {
            return bytes.len() - rest.len() + in_chunk;
        }
        rest = after;
    }
    let in_tail = length_in(padded(rest)).min(rest.len());
    bytes.len() - rest.len() + in_tail
}

#[cold]
fn padded(tail: &[u8]) -> [u8; LANES] {
    std::array::from_fn(|at| tail.get(at).copied().unwrap_or(0))
}
