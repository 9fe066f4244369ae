//! Against the paper's equations in PyTorch: `tests/fixtures/makers/heads.py`.

use mrcsum_core::SpanLabels;
use mrcsum_nn::candle::Result;
use mrcsum_nn::{Backend, Init, Kernels, Params, Pass, WeightFile};
use mrcsum_span::{HeadConfig, HeadInputs, SpanHead};
use mrcsum_tests::{assert_same_as_pytorch, fixture};

#[test]
fn scores_loss_and_gradients_equal_pytorchs() -> Result<()> {
    for kernels in [Kernels::Cpu, Kernels::Composed] {
        let path = fixture("heads/mrcsum.safetensors");
        let params = Params::new().with_file(WeightFile::open(&path).unwrap()).with_trainable(true);
        let params = params.with_backend(&Backend::default().with_kernels(kernels).unwrap());
        let mut config = HeadConfig::default();
        config.max_span = 3;
        let inputs = HeadInputs { encoder: Some(8), topics: 3, features: 0 };
        let head = SpanHead::new(&params, &config, inputs).unwrap();
        let states = params.tensor("states", &[20, 8], Init::Constant(0.0)).unwrap();

        let pooler = head.pooler().unwrap();
        let topics = pooler.topic_vectors(&[2])?;
        let pooled =
            pooler.pool(&states, 1..4, topics.as_ref(), &[5..9, 10..11, 12..16, 17..19])?;
        let logits = head.forward(Some(&pooled), None, Pass::INFERENCE)?;
        let loss = logits.loss(&SpanLabels::new([0, 1, 3], 3))?;
        assert_same_as_pytorch(&path, &logits.sentence_scores()?, &loss, params.variables().iter());
    }
    Ok(())
}
