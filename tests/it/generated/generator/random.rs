//! SplitMix64. It is written out here because a seed must give the same tree after any dependency update.

use std::cell::Cell;

pub struct Random(Cell<u64>);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Cell::new(seed))
    }

    pub fn below(&self, bound: usize) -> usize {
        self.0.set(self.0.get().wrapping_add(0x9e37_79b9_7f4a_7c15));
        let stir = |bits: u64, shift: u32, factor: u64| (bits ^ (bits >> shift)).wrapping_mul(factor);
        let bits = stir(stir(self.0.get(), 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb);
        (stir(bits, 31, 1) % bound as u64) as usize
    }

    pub fn percent(&self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Picks a choice with a chance in proportion to the weight beside it.
    pub fn weighted<T: Clone>(&self, choices: &[(usize, T)]) -> T {
        let tickets: Vec<&T> = choices.iter().flat_map(|(weight, choice)| vec![choice; *weight]).collect();
        self.pick(&tickets).clone()
    }

    /// Up to `count` of the choices, in random order.
    pub fn sample<T: Clone>(&self, choices: &[T], count: usize) -> Vec<T> {
        let mut left = choices.to_vec();
        (0..count.min(choices.len())).map(|_| left.remove(self.below(left.len()))).collect()
    }
}

#[test]
fn the_sequence_is_that_of_splitmix64() {
    assert_eq!(Random::new(0).below(1_000_000_000) as u64, 0xe220_a839_7b1d_cdaf_u64 % 1_000_000_000);
}
