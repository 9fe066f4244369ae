/// Whether a forward pass is for training, and if so the seed of its dropout.
///
/// It holds no generator: each use derives its own seed with [`Pass::at`], so running any part of
/// a model again gives the same masks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass {
    seed: Option<u64>,
}

impl Pass {
    /// A pass without dropout.
    pub const INFERENCE: Self = Self { seed: None };

    /// A pass with dropout drawn from `seed`.
    pub fn training(seed: u64) -> Self {
        Self { seed: Some(mix(seed)) }
    }

    /// An independent pass for the `site`-th part of a model.
    #[must_use]
    pub fn at(self, site: usize) -> Self {
        Self { seed: self.seed.map(|seed| mix(seed ^ mix(site as u64))) }
    }

    /// The mask for dropping at `rate`, unless nothing is dropped.
    pub(crate) fn mask(self, rate: f32) -> Option<Mask> {
        let threshold = (f64::from(rate) * 2f64.powi(32)) as u32;
        let scale = 1.0 / (1.0 - rate);
        self.seed.filter(|_| rate > 0.0).map(|seed| Mask {
            seed,
            threshold,
            scale,
            first_column: 0,
        })
    }
}

/// A dropout mask that is computed from positions and never stored. `cuda/dropout.cuh` has its twin.
#[derive(Clone, Copy)]
pub(crate) struct Mask {
    pub(crate) seed: u64,
    pub(crate) threshold: u32,
    pub(crate) scale: f32,
    first_column: u32,
}

impl Mask {
    /// The mask for rows that start at `column`.
    pub(crate) fn at_column(self, column: usize) -> Self {
        Self { first_column: column as u32, ..self }
    }

    /// Calls `visit` with each of a row's `values`, and whether it is dropped.
    #[inline(always)]
    pub(crate) fn visit<T>(self, row: usize, values: &mut [T], visit: impl Fn(&mut T, bool)) {
        let key = mix(self.seed ^ row as u64);
        let (low, high) = ((key as u32).wrapping_add(self.first_column), (key >> 32) as u32);
        for (column, value) in values.iter_mut().enumerate() {
            let mut hash = (column as u32).wrapping_add(low).wrapping_mul(0x9e37_79b1);
            hash = (hash ^ (hash >> 15) ^ high).wrapping_mul(0x85eb_ca6b);
            hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
            visit(value, hash < self.threshold);
        }
    }
}

/// SplitMix64's output function.
#[inline]
pub(crate) fn mix(value: u64) -> u64 {
    let mut z = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
