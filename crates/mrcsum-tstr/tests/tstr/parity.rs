//! Against the paper's equations in PyTorch: `tests/fixtures/makers/heads.py`.

use mrcsum_nn::candle::Result;
use mrcsum_nn::{Backend, Init, Kernels, Params, Pass, WeightFile};
use mrcsum_tests::{assert_same_as_pytorch, fixture};
use mrcsum_tstr::{Sentences, TstrConfig, TstrHead, TstrInputs, TstrTargets};

/// With fewer introductory sentences than `k`, and with more.
#[test]
fn scores_loss_and_gradients_equal_pytorchs() -> Result<()> {
    for (count, kernels) in [(2, Kernels::Cpu), (5, Kernels::Cpu), (5, Kernels::Composed)] {
        let path = fixture(&format!("heads/tstr-{count}.safetensors"));
        let params = Params::new().with_file(WeightFile::open(&path).unwrap()).with_trainable(true);
        let params = params.with_backend(&Backend::default().with_kernels(kernels).unwrap());
        let mut config = TstrConfig::default();
        (config.heads, config.feed_forward, config.k, config.alpha) = (2, 12, 3, 0.7);
        let head =
            TstrHead::new(&params, &config, TstrInputs { encoder: Some(8), features: 0 }).unwrap();
        let [source, introduction] =
            [("vectors", 6), ("opening", count)].map(|(name, rows)| Sentences {
                vectors: params.tensor(name, &[rows, 8], Init::Constant(0.0)).ok(),
                features: None,
            });

        let logits = head.forward(&source, Some(&introduction), Pass::INFERENCE)?;
        let gold = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];
        let loss = logits.loss(TstrTargets {
            source: &gold,
            introduction: &gold[..count],
            sections: &[],
        })?;
        assert_same_as_pytorch(&path, &logits.sentence_scores()?, &loss, params.variables().iter());
    }
    Ok(())
}
