use mrcsum_core::{Error, ErrorKind};
use mrcsum_nn::candle::{Result, Tensor};
use mrcsum_nn::{Init, Linear, Params};
use serde::{Deserialize, Serialize};

/// The `[matchsum]` table of a recipe. The defaults are its paper's for CNN/DailyMail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MatchSumConfig {
    /// `ext`: how many of the extractor's best sentences the candidates are made of.
    pub pool: usize,
    /// `sel`: the numbers of sentences that a candidate may have.
    pub sentences: Vec<usize>,
    /// `γ1`: how much closer to the document than any candidate the reference should be.
    pub reference_margin: f32,
    /// `γ2`: how much closer a candidate should be than the one ranked just below it.
    pub rank_margin: f32,
    /// The hidden width of a residual layer over the encoder's vector, which gives a frozen encoder
    /// something to train. The paper has none.
    pub adapter: Option<usize>,
}

impl Default for MatchSumConfig {
    fn default() -> Self {
        Self {
            pool: 5,
            sentences: vec![2, 3],
            reference_margin: 0.0,
            rank_margin: 0.01,
            adapter: None,
        }
    }
}

impl MatchSumConfig {
    /// Fails, naming the setting, if it is out of range.
    pub fn validate(&self) -> mrcsum_core::Result<()> {
        let fits = |size: &usize| (1..=self.pool).contains(size);
        let is_margin = |margin: &f32| (0.0..=1.0).contains(margin);
        let problem = if self.pool > 10 || self.sentences.is_empty() {
            "matchsum.pool must be at most 10, and matchsum.sentences must not be empty"
        } else if !self.sentences.iter().all(fits) {
            "each of matchsum.sentences must be from 1 to matchsum.pool"
        } else if ![self.reference_margin, self.rank_margin].iter().all(is_margin) {
            "matchsum.reference_margin and matchsum.rank_margin must be from 0 to 1"
        } else if self.adapter.is_some_and(|width| !(1..=4096).contains(&width)) {
            "matchsum.adapter must be from 1 to 4096"
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Setting, problem))
    }
}

/// The head of MatchSum (Zhong et al., 2020), which reranks an extractor's candidate summaries by how
/// close each is to the document. One encoder and this head read both.
pub struct MatchSum {
    adapter: Option<[Linear; 2]>,
    config: MatchSumConfig,
}

mrcsum_core::opaque_debug!(MatchSum);

impl MatchSum {
    /// A head over an encoder of `encoder_width`, with the weights of `params`, loaded or fresh.
    pub fn new(
        params: &Params,
        config: &MatchSumConfig,
        encoder_width: usize,
    ) -> mrcsum_core::Result<Self> {
        config.validate()?;
        let adapter = |width| {
            Ok([
                Linear::new(&params.scope("down"), encoder_width, width)?,
                // From 0, so that training starts from the encoder's own cosines.
                Linear::fused(&[params.scope("up")], width, encoder_width, Init::Constant(0.0))?,
            ])
        };
        Ok(Self { adapter: config.adapter.map(adapter).transpose()?, config: config.clone() })
    }

    /// Every allowed set of the best sentences by the extractor's `scores`, each in document order.
    /// Fewer sentences than any set needs make one candidate.
    pub fn candidates(&self, scores: &[f32]) -> Vec<Vec<usize>> {
        let mut pool: Vec<usize> = (0..scores.len()).collect();
        pool.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        pool.truncate(self.config.pool);
        pool.sort_unstable();
        let members = |set: usize| {
            let places = (0..pool.len()).filter(|place| set >> place & 1 == 1);
            places.map(|place| pool[place]).collect::<Vec<_>>()
        };
        let is_allowed = |set: &Vec<usize>| self.config.sentences.contains(&set.len());
        let sets: Vec<_> = (1..1 << pool.len()).map(members).filter(is_allowed).collect();
        if sets.is_empty() { vec![pool] } else { sets }
    }

    /// `f(D, C)`: the cosine of the first row of `vectors`, the document's, to each of the others.
    pub fn similarities(&self, vectors: &Tensor) -> Result<Tensor> {
        let vectors = match &self.adapter {
            Some([down, up]) => (vectors + up.forward(&down.forward_gelu(vectors)?)?)?,
            None => vectors.clone(),
        };
        let units = vectors.broadcast_div(&(vectors.sqr()?.sum_keepdim(1)? + 1e-12)?.sqrt()?)?;
        units.narrow(0, 1, units.dim(0)? - 1)?.broadcast_mul(&units.narrow(0, 0, 1)?)?.sum(1)
    }

    /// `L1 + L2`, each a mean over its pairs. The `similarities` are the reference's, and then the
    /// candidates' in falling order of ROUGE.
    pub fn loss(&self, similarities: &Tensor) -> Result<Tensor> {
        let count = similarities.dim(0)?;
        let MatchSumConfig { reference_margin, rank_margin, .. } = self.config;
        let ranked_pairs = count.saturating_sub(1) * count.saturating_sub(2) / 2;
        let term = |cell: usize| match (cell / count, cell % count) {
            (better, worse) if worse <= better => (0.0, 0.0),
            (0, _) => (reference_margin, 1.0 / (count - 1) as f32),
            (better, worse) => ((worse - better) as f32 * rank_margin, 1.0 / ranked_pairs as f32),
        };
        let (margins, weights): (Vec<f32>, Vec<f32>) = (0..count * count).map(term).unzip();
        let matrix = |values| Tensor::from_vec(values, (count, count), similarities.device());
        let gaps = similarities.unsqueeze(0)?.broadcast_sub(&similarities.unsqueeze(1)?)?;
        ((gaps + matrix(margins)?)?.relu()? * matrix(weights)?)?.sum_all()
    }
}

#[cfg(test)]
mod tests {
    use mrcsum_nn::candle::Device;

    use super::*;

    fn head(pool: usize) -> MatchSum {
        MatchSum::new(&Params::new(), &MatchSumConfig { pool, ..MatchSumConfig::default() }, 2)
            .unwrap()
    }

    #[test]
    fn candidates_are_the_sets_of_the_best_sentences() {
        let found = head(3).candidates(&[0.5, 0.1, 0.9, 0.3]);
        assert_eq!(found, [vec![0, 2], vec![0, 3], vec![2, 3], vec![0, 2, 3]]);
        assert_eq!(head(5).candidates(&[0.5; 9]).len(), 20);
        assert_eq!(head(5).candidates(&[0.5]), [[0]]);
    }

    /// The cosines are 0.8 for the reference, and 0.6, 0 and 1 for the candidates. The last passes
    /// the reference by 0.2, the first by 0.4 at two ranks' distance, and the second by 1 at one.
    #[test]
    fn the_margin_losses_are_as_worked_by_hand() -> Result<()> {
        let rows = [[2f32, 0.0], [4.0, 3.0], [3.0, 4.0], [0.0, 1.0], [7.0, 0.0]];
        let similarities = head(5).similarities(&Tensor::new(&rows, &Device::Cpu)?)?;
        let loss = head(5).loss(&similarities)?.to_scalar::<f32>()?;
        assert!((loss - (0.2 / 3.0 + (0.42 + 1.01) / 3.0)).abs() < 1e-6, "{loss}");
        Ok(())
    }
}
