use mrcsum_core::SectionKind;
use mrcsum_encoder::{Transformer, Tuning, WindowPlanner};
use mrcsum_nn::candle::{Result, Tensor};
use mrcsum_nn::{Encoder, Init, Params, Pass};
use mrcsum_tests::{TEXT4, fixture, values};
use mrcsum_tstr::{Architecture, Sentences, TstrConfig, TstrHead, TstrInputs, TstrTargets};

fn head(params: &Params, architecture: Architecture, alpha: f32) -> TstrHead {
    let mut config = TstrConfig::default();
    (config.architecture, config.heads, config.feed_forward, config.k, config.alpha) =
        (architecture, 2, 16, 3, alpha);
    TstrHead::new(params, &config, TstrInputs { encoder: Some(12), features: 0 }).unwrap()
}

fn random(name: &str, count: usize) -> Sentences {
    Sentences {
        vectors: Params::new()
            .with_seed(Some(1))
            .tensor(name, &[count, 12], Init::Normal(1.0))
            .ok(),
        features: None,
    }
}

#[test]
fn another_introduction_changes_the_ranking_of_the_other_sentences() {
    let head = head(&Params::new().with_seed(Some(1)), Architecture::Tstr, 0.5);
    let ranking = |introduction: Sentences| {
        let scores = head
            .forward(&random("source", 30), Some(&introduction), Pass::INFERENCE)
            .unwrap()
            .sentence_scores()
            .unwrap();
        let mut order: Vec<usize> = (0..30).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        order
    };
    assert_eq!(ranking(random("one", 5)), ranking(random("one", 5)));
    assert_ne!(ranking(random("one", 5)), ranking(random("another", 5)));
    // One sentence is fewer than k.
    assert_ne!(ranking(random("one", 1)), ranking(random("another", 1)));
}

#[test]
fn the_source_loss_alone_reaches_the_introductory_encoder() -> Result<()> {
    let params = Params::new().with_seed(Some(1)).with_trainable(true);
    let encode = |scope: &str, text: &str| -> Result<Sentences> {
        let encoder =
            Transformer::load(fixture("encoders/longformer"), Tuning::Full, &params.scope(scope))
                .unwrap();
        let tokens: Vec<_> = mrcsum_text::parse(text)
            .sentences()
            .iter()
            .map(|sentence| encoder.tokenize(sentence.text()).unwrap())
            .collect();
        let mut markers = Vec::new();
        for window in WindowPlanner::marking_sentences(encoder.markers(), 64).plan(&tokens) {
            let states = encoder.encode(&[window.sequence()], Pass::INFERENCE)?;
            markers.extend(
                window.pieces().iter().map(|piece| states.narrow(0, piece.start - 1, 1).unwrap()),
            );
        }
        Ok(Sentences { vectors: Some(Tensor::cat(&markers, 0)?), features: None })
    };
    let logits = head(&params.scope("head"), Architecture::Tstr, 1.0).forward(
        &encode("source", TEXT4)?,
        Some(&encode("introduction", "It rained. It shut.")?),
        Pass::INFERENCE,
    )?;
    let gradients = logits
        .loss(TstrTargets {
            source: &[1.0, 0.0, 0.0, 1.0],
            introduction: &[1.0, 0.0],
            sections: &[],
        })?
        .backward()?;
    assert!(
        params
            .variables()
            .iter()
            .any(|(name, _)| name == "introduction.embeddings.word_embeddings.weight")
    );
    for (name, variable) in params.variables().iter() {
        let moves = gradients
            .get(variable)
            .is_some_and(|all| values(all).iter().any(|slope| slope.abs() > 1e-9));
        // Select is hard, so only the introduction's own loss teaches its classifier. And only the
        // markers are read from the top layer, so its local projections are never used.
        let is_idle = name.starts_with("head.introduction.output")
            || name.contains("layer.1.attention.self") && !name.contains("global");
        assert!(moves != is_idle || name.contains(".key") && name.ends_with("bias"), "{name}");
    }
    Ok(())
}

/// With all weights 0 but the output's bias, the source's probabilities are 1/10 and the rest 1/2.
#[test]
fn the_joint_loss_is_as_worked_by_hand() -> Result<()> {
    let source = -(0.1f32.ln() + 0.9f32.ln()) / 2.0;
    let joint = 0.75 * source + 0.25 * 2f32.ln();
    for (architecture, expected) in [
        (Architecture::Tstr, joint),
        (Architecture::BertsumextMulti, joint),
        (Architecture::Bertsumext, source),
    ] {
        let params = Params::new().with_seed(Some(1)).with_trainable(true);
        let head = head(&params, architecture, 0.75);
        for (name, variable) in params.variables().iter() {
            variable.set(
                &(variable.zeros_like()? - if name == "output.bias" { 9f64.ln() } else { 0.0 })?,
            )?;
        }
        let targets = TstrTargets {
            source: &[1.0, 0.0],
            introduction: &[0.3],
            sections: &[SectionKind::Methods; 2],
        };
        let loss = head
            .forward(&random("source", 2), Some(&random("one", 1)), Pass::INFERENCE)?
            .loss(targets)?;
        assert!((loss.to_scalar::<f32>()? - expected).abs() < 1e-5);
    }
    Ok(())
}
