//! A quick answer to whether a body has an argument, without searching or building the body.

/// Many blocks are only ever asked whether they have these, so each gets a bit of its own.
const OFTEN_ASKED: [&[u8]; 4] = [b"count", b"for_each", b"default", b"sensitive"];
const OFTEN_ASKED_BITS: u64 = (1 << OFTEN_ASKED.len()) - 1;

/// A set of names with one bit for each. Most names share their bit with others, as in a Bloom filter.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NameFilter(u64);

#[derive(PartialEq)]
pub enum Presence {
    Absent,
    Present,
    Possible,
}

impl NameFilter {
    #[inline]
    pub fn insert(&mut self, name: &[u8]) {
        self.0 |= bit_of(name);
    }

    #[inline]
    pub fn presence(self, name: &str) -> Presence {
        let bit = bit_of(name.as_bytes());
        if self.0 & bit == 0 {
            Presence::Absent
        } else if bit & OFTEN_ASKED_BITS != 0 {
            Presence::Present
        } else {
            Presence::Possible
        }
    }
}

#[inline]
fn bit_of(name: &[u8]) -> u64 {
    if let Some(position) = OFTEN_ASKED.iter().position(|known| *known == name) {
        return 1 << position;
    }
    let hash = name.len() * 7 + usize::from(name.first().copied().unwrap_or(0));
    let shared_bits = 64 - OFTEN_ASKED.len();
    1 << (OFTEN_ASKED.len() + hash % shared_bits)
}
