//! The lengths of runs of like bytes. Sixteen are tested at once, with no branch for each.

use wide::u8x16;

const LANES: usize = 16;

#[inline(always)]
pub(super) fn blanks(bytes: &[u8]) -> usize {
    length(bytes, |lanes| !any_of(lanes, *b" \t").move_mask())
}

/// The ASCII letters and signs of a name.
#[inline(always)]
pub(super) fn name(bytes: &[u8]) -> usize {
    length(bytes, |lanes| {
        let letters = within(lanes | u8x16::splat(0x20), b'a', b'z');
        !(letters | within(lanes, b'0', b'9') | any_of(lanes, *b"_-")).move_mask()
    })
}

/// Text with no sign that means something in a template.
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

/// `ends` gives a bit for each byte that ends the run.
#[inline(always)]
fn length(bytes: &[u8], ends: impl Fn(u8x16) -> i32) -> usize {
    let (mut rest, in_chunk) = (bytes, |chunk: [u8; LANES]| (ends(chunk.into()) as u16).trailing_zeros() as usize);
    while let Some((chunk, after)) = rest.split_first_chunk() {
        match in_chunk(*chunk) {
            LANES => rest = after,
            more => return bytes.len() - rest.len() + more,
        }
    }
    bytes.len() - rest.len() + in_chunk(padded(rest)).min(rest.len())
}

#[cold]
fn padded(tail: &[u8]) -> [u8; LANES] {
    std::array::from_fn(|at| tail.get(at).copied().unwrap_or(0))
}
