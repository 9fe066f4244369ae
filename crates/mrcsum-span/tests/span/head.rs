use mrcsum_core::SpanLabels;
use mrcsum_encoder::{Transformer, Tuning, WindowPlanner};
use mrcsum_nn::candle::Result;
use mrcsum_nn::{Encoder, Init, Params, Pass, Sequence};
use mrcsum_span::{HeadConfig, HeadInputs, Pooled, SpanHead, SpanLogits};
use mrcsum_tests::{TEXT4, fixture, values};

fn enriched() -> HeadConfig {
    let mut config = HeadConfig::default();
    (config.width, config.surface_features, config.context) = (Some(8), true, true);
    config
}

/// TEXT4 through a fully trainable encoder and a fresh head, in windows so small that a sentence is cut.
fn run(
    params: &Params,
    config: &HeadConfig,
    query: &str,
    topic: usize,
    pass: Pass,
) -> Result<SpanLogits> {
    let encoder = Transformer::load(fixture("encoders/bert"), Tuning::Full, params).unwrap();
    let head = SpanHead::new(
        &params.scope("head"),
        config,
        HeadInputs { encoder: Some(12), topics: 3, features: 5 },
    )
    .unwrap();
    let sentences: Vec<_> = mrcsum_text::parse(TEXT4)
        .sentences()
        .iter()
        .map(|sentence| encoder.tokenize(sentence.text()).unwrap())
        .collect();
    let pooler = head.pooler().unwrap();
    let topics = pooler.topic_vectors(&[topic])?;
    let (mut pooled, mut owners) = (Vec::new(), Vec::new());
    for window in WindowPlanner::new(encoder.markers(), &encoder.tokenize(query).unwrap(), 28)
        .plan(&sentences)
    {
        let states = encoder.encode(&[Sequence::new(window.tokens().to_vec())], pass)?;
        pooled.push(pooler.pool(&states, window.query(), topics.as_ref(), window.pieces())?);
        owners.extend(window.sentences());
    }
    assert!(owners.len() > 4);
    let features = params
        .clone()
        .with_trainable(false)
        .tensor("features", &[4, 5], Init::Normal(1.0))
        .unwrap();
    head.forward(Some(&Pooled::join(&pooled, &owners)?), Some(&features), pass)
}

#[test]
fn every_trainable_weight_gets_a_gradient() -> Result<()> {
    for config in [HeadConfig::default(), enriched()] {
        let params = Params::new().with_seed(Some(1)).with_trainable(true);
        let gradients = run(&params, &config, "storm pier", 1, Pass::training(1))?
            .loss(&SpanLabels::new([0, 3], 4))?
            .backward()?;
        assert!(
            params.variables().iter().any(|(name, _)| name == "embeddings.word_embeddings.weight")
        );
        for (name, variable) in params.variables().iter() {
            let gradient = values(gradients.get(variable).expect(name));
            // A softmax ignores a constant, so this one gradient is 0 but for rounding.
            let moves =
                name.ends_with("key.bias") || gradient.iter().any(|slope| slope.abs() > 1e-9);
            assert!(moves && gradient.iter().all(|slope| slope.is_finite()), "{name}");
        }
    }
    Ok(())
}

#[test]
fn changing_the_query_changes_the_scores() {
    let params = Params::new().with_seed(Some(1));
    let mut config = HeadConfig::default();
    config.max_span = 1;
    let scores = |query, topic| {
        run(&params, &config, query, topic, Pass::INFERENCE).unwrap().sentence_scores().unwrap()
    };
    assert_eq!(scores("storm pier", 0), scores("storm pier", 0));
    assert_ne!(scores("storm pier", 0), scores("harbour closed", 0));
    assert_ne!(scores("storm pier", 0), scores("storm pier", 2));
}

/// With all weights 0, every logit is 0: three sentences have 3 starts, 3 ends and 5 spans of up to 2.
#[test]
fn the_loss_and_the_scores_are_as_worked_by_hand() -> Result<()> {
    let params = Params::new().with_seed(Some(1)).with_trainable(true);
    let mut config = enriched();
    config.max_span = 2;
    let head =
        SpanHead::new(&params, &config, HeadInputs { encoder: None, topics: 0, features: 5 })
            .unwrap();
    let set = |bias: f64| {
        params.variables().iter().try_for_each(|(name, variable)| {
            variable
                .set(&(variable.zeros_like()? + if name == "span.p.bias" { bias } else { 0.0 })?)
        })
    };
    let features =
        Params::new().with_seed(Some(1)).tensor("features", &[3, 5], Init::Normal(1.0)).unwrap();
    let forward = || head.forward(None, Some(&features), Pass::INFERENCE);
    set(0.0)?;
    assert!(
        (forward()?.loss(&SpanLabels::new([0, 1], 2))?.to_scalar::<f32>()? - 11.0 * 2f32.ln())
            .abs()
            < 1e-5
    );

    // Now each span has probability 1/10. One is gold, and the middle sentence is in three.
    set(-(9f64.ln()))?;
    let expected = 6.0 * 2f32.ln() - 0.1f32.ln() - 4.0 * 0.9f32.ln();
    assert!(
        (forward()?.loss(&SpanLabels::new([0, 1], 2))?.to_scalar::<f32>()? - expected).abs() < 1e-5
    );
    for (score, expected) in forward()?.sentence_scores()?.into_iter().zip([0.2, 0.3, 0.2]) {
        assert!((score - expected).abs() < 1e-6);
    }
    Ok(())
}

#[test]
fn targets_of_0_and_1_give_the_loss_of_their_labels() -> Result<()> {
    let logits = run(&Params::new().with_seed(Some(1)), &enriched(), "pier", 1, Pass::INFERENCE)?;
    let soft = |targets: [f32; 4]| logits.soft_loss(&targets)?.to_scalar::<f32>();
    let hard =
        |extract: &[usize]| logits.loss(&SpanLabels::new(extract.to_vec(), 4))?.to_scalar::<f32>();
    assert!((soft([1.0, 1.0, 0.0, 1.0])? - hard(&[0, 1, 3])?).abs() < 1e-4);
    // In between, it is the loss to expect.
    let expected = 0.25 * hard(&[0, 1, 3])? + 0.75 * hard(&[0, 3])?;
    assert!((soft([1.0, 0.25, 0.0, 1.0])? - expected).abs() < 1e-4);
    Ok(())
}
