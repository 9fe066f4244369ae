use std::cmp::Ordering;

/// No sentence is taken while one of a higher tier fits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    LastResort,
    /// It would come without its antecedent.
    Dangling,
    Sound,
}

/// A sentence that may yet be taken. The best is the greatest.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) tier: Tier,
    /// What candidates are ordered by: the score, or under coverage what it adds.
    pub(super) worth: f32,
    /// After the redundancy penalty.
    pub(super) score: f32,
    pub(super) index: usize,
    /// How many of the chosen sentences that it is compared with the score accounts for.
    pub(super) compared: usize,
    /// Whether the worth accounts for the antecedents that it would bring.
    pub(super) is_grouped: bool,
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.tier.cmp(&other.tier))
            .then(self.worth.total_cmp(&other.worth))
            .then(other.index.cmp(&self.index))
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate {}
