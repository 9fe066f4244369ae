use mrcsum_encoder::{Longformer, Setup, Source, Transformer, Tuning};
use mrcsum_nn::candle::{Result, Tensor};
use mrcsum_nn::{Encoder, Params, Pass, Precision, Sequence, WeightFile, write_weights};
use mrcsum_tests::{assert_close, fixture, values};

use mrcsum_tests::{assert_fails, copy_of, edit};

const BACKBONES: [&str; 5] = ["bert", "roberta", "xlm-roberta", "longformer", "bart"];

fn load(name: &str, setup: impl Into<Setup>, params: &Params) -> Transformer {
    Transformer::load(fixture("encoders").join(name), setup, params).unwrap()
}

fn bert(tuning: Tuning, params: &Params) -> Transformer {
    load("bert", tuning, params)
}

/// What transformers made of a fixture.
pub(crate) struct Expected {
    pub(crate) batch: [Sequence; 1],
    tensors: WeightFile,
}

impl Expected {
    /// Checks on the way that `encoder` finds the same tokens.
    pub(crate) fn read(name: &str, encoder: &dyn Encoder) -> Self {
        let folder = fixture("encoders").join(name);
        let case: serde_json::Value =
            serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
        let body = encoder.tokenize(case["text"].as_str().unwrap()).unwrap();
        assert_eq!(serde_json::json!(body), case["tokens"]);
        let globals: Vec<usize> = serde_json::from_value(case["globals"].clone()).unwrap();
        let batch =
            [Sequence::new([vec![encoder.markers().start], body].concat()).with_globals(globals)];
        Self { batch, tensors: WeightFile::open(folder.join("expected.safetensors")).unwrap() }
    }

    pub(crate) fn tensor(&self, name: &str) -> Tensor {
        self.tensors.tensor(name).unwrap()
    }

    /// The states, and the gradient of each variable by name.
    fn run(
        &self,
        encoder: &Transformer,
        params: &Params,
        pass: Pass,
    ) -> Result<(Tensor, Vec<(String, Tensor)>)> {
        let states = encoder.encode(&self.batch, pass)?;
        let gradients = (&states * self.tensor("direction"))?.sum_all()?.backward()?;
        let variables = params.variables();
        Ok((
            states,
            variables
                .iter()
                .map(|(name, weight)| (name.into(), gradients.get(weight).expect(name).clone()))
                .collect(),
        ))
    }
}

#[test]
fn a_second_segment_equals_transformers_and_is_its_sequences_alone() -> Result<()> {
    let encoder = bert(Tuning::Frozen, &Params::new());
    let expected = Expected::read("bert", &encoder);
    let [single] = expected.batch.clone();
    let states =
        encoder.encode(&[single.clone().with_second_segment(9), single], Pass::INFERENCE)?;
    let both = Tensor::cat(&[expected.tensor("paired"), expected.tensor("states")], 0)?;
    assert_close("segments", &states, &both, 1e-5);
    Ok(())
}

#[test]
fn tokens_states_and_gradients_equal_transformers() -> Result<()> {
    for backbone in BACKBONES {
        let params = Params::new().with_trainable(true);
        let encoder = load(backbone, Tuning::Full, &params);
        let expected = Expected::read(backbone, &encoder);
        let (states, gradients) = expected.run(&encoder, &params, Pass::INFERENCE)?;
        assert_close(backbone, &states, &expected.tensor("states"), 1e-5);
        assert_eq!(
            values(
                &load(backbone, Tuning::Frozen, &params)
                    .encode(&expected.batch, Pass::INFERENCE)?
            ),
            values(&states)
        );
        assert_eq!(
            gradients.len(),
            expected.tensors.names().filter(|name| name.contains('.')).count()
        );
        gradients.iter().for_each(|(name, gradient)| {
            assert_close(name, gradient, &expected.tensor(name), 1e-4)
        });
    }
    Ok(())
}

/// facebook/bart-large-cnn keeps the word vectors under the decoder's name alone.
#[test]
fn bart_needs_no_decoder_but_for_the_word_vectors_under_any_of_their_names() -> Result<()> {
    for words in ["model.decoder.embed_tokens.weight", "encoder.embed_tokens.weight"] {
        let folder = copy_of("encoders/bart");
        let whole = WeightFile::open(fixture("encoders/bart/model.safetensors")).unwrap();
        let mut kept = vec![(words.into(), whole.tensor("model.shared.weight").unwrap())];
        let own = whole.names().filter(|name| name.starts_with("model.encoder."));
        kept.extend(own.map(|name| (name.to_owned(), whole.tensor(name).unwrap())));
        let bytes = write_weights(&kept, Precision::F32, "").unwrap();
        std::fs::write(folder.path().join("model.safetensors"), bytes).unwrap();

        let encoder = Transformer::load(folder.path(), Tuning::Frozen, &Params::new()).unwrap();
        let expected = Expected::read("bart", &encoder);
        let states = encoder.encode(&expected.batch, Pass::INFERENCE)?;
        assert_close(words, &states, &expected.tensor("states"), 1e-5);
        assert_eq!(encoder.max_tokens(), 64);
    }
    Ok(())
}

#[test]
fn a_bart_that_computes_otherwise_is_refused() {
    for (old, new, cause) in [
        ("\"scale_embedding\": false", "\"scale_embedding\": true", "scale_embedding"),
        ("\"gelu\"", "\"relu\"", "relu"),
    ] {
        let folder = copy_of("encoders/bart");
        edit(&folder.path().join("config.json"), old, new);
        let loaded = Transformer::load(folder.path(), Tuning::Frozen, &Params::new());
        assert_fails(loaded, &["config.json", cause]);
    }
}

#[test]
fn longformer_equals_transformers_at_every_length_with_and_without_global_tokens() -> Result<()> {
    let encoder = load("longformer", Tuning::Frozen, &Params::new());
    let expected = Expected::read("longformer", &encoder);
    for length in [1, 3, 8, 9, 16, 31] {
        let local = Sequence::new(expected.batch[0].tokens()[..length].to_vec());
        for (kind, sequence) in
            [("global", local.clone().with_globals([0, length - 1])), ("local", local)]
        {
            let name = format!("{kind}_{length}");
            assert_close(
                &name,
                &encoder.encode(&[sequence], Pass::INFERENCE)?,
                &expected.tensor(&name),
                1e-5,
            );
        }
    }
    Ok(())
}

#[test]
fn a_longformer_is_built_from_a_short_encoder() -> Result<()> {
    for backbone in ["roberta", "bert", "bart"] {
        let lengthened = |window| {
            let mut setup = Setup::default();
            setup.longformer = Some(Longformer::new(150, window));
            load(backbone, setup, &Params::new())
        };
        // A window that covers the text, and copied projections, leave the model as it was.
        let expected = Expected::read(backbone, &lengthened(256));
        assert_close(
            backbone,
            &lengthened(256).encode(&expected.batch, Pass::INFERENCE)?,
            &expected.tensor("states"),
            1e-5,
        );

        // The positions repeat after 64, so a text that does too has repeating states.
        let long =
            Sequence::new((0..150).map(|position| 10 + position % 32).collect()).with_globals([0]);
        let states = lengthened(8).encode(&[long], Pass::INFERENCE)?;
        assert_close(backbone, &states.narrow(0, 74, 60)?, &states.narrow(0, 10, 60)?, 1e-5);
        assert_ne!(values(&states.narrow(0, 42, 1)?), values(&states.narrow(0, 10, 1)?));
    }
    Ok(())
}

#[test]
fn a_batch_gives_each_member_what_it_gets_alone() -> Result<()> {
    for (backbone, int8) in
        BACKBONES.into_iter().flat_map(|backbone| [(backbone, false), (backbone, true)])
    {
        let encoder = load(backbone, Tuning::Frozen, &Params::new().with_int8(int8));
        let batch = [(3..40, vec![0, 20]), (30..31, vec![]), (7..20, vec![12])]
            .map(|(tokens, globals)| Sequence::new(tokens.collect()).with_globals(globals));
        let alone =
            batch.clone().map(|sequence| encoder.encode(&[sequence], Pass::INFERENCE).unwrap());
        assert_eq!(
            values(&encoder.encode(&batch, Pass::INFERENCE)?),
            values(&Tensor::cat(&alone, 0)?)
        );
    }
    Ok(())
}

#[test]
fn int8_is_close_but_not_the_same() -> Result<()> {
    let encoder = bert(Tuning::Frozen, &Params::new().with_int8(true));
    let expected = Expected::read("bert", &encoder);
    let gap = (encoder.encode(&expected.batch, Pass::INFERENCE)? - expected.tensor("states"))?
        .abs()?
        .mean_all()?
        .to_scalar::<f32>()?;
    assert!((1e-4..0.03).contains(&gap), "{gap}");
    Ok(())
}

#[test]
fn top_layers_get_their_true_gradients_and_the_rest_none() -> Result<()> {
    let params = Params::new().with_trainable(true);
    let encoder = bert(Tuning::Top(1), &params);
    let expected = Expected::read("bert", &encoder);
    let (_, gradients) = expected.run(&encoder, &params, Pass::INFERENCE)?;
    assert!(
        gradients.len() == 16
            && gradients.iter().all(|(name, _)| name.starts_with("encoder.layer.1."))
    );
    gradients
        .iter()
        .for_each(|(name, gradient)| assert_close(name, gradient, &expected.tensor(name), 1e-4));
    Ok(())
}

/// With `B = 0` the model is the pretrained one, and `dB = dW Aᵀ alpha / rank`.
#[test]
fn lora_starts_as_the_pretrained_model_and_follows_its_gradient() -> Result<()> {
    let params = Params::new().with_seed(Some(1)).with_trainable(true);
    let encoder = bert(Tuning::Lora { rank: 3, alpha: 6.0, all_linear: false }, &params);
    let expected = Expected::read("bert", &encoder);
    let (states, gradients) = expected.run(&encoder, &params, Pass::INFERENCE)?;
    assert_close("states", &states, &expected.tensor("states"), 1e-5);
    assert_eq!(gradients.len(), 8);
    for ([_, (name, of_b)], [(_, a), _]) in
        gradients.as_chunks().0.iter().zip(params.variables().tensors().as_chunks().0)
    {
        let of_weight = expected.tensor(&name.replace(".lora_B", ""));
        assert_close(name, of_b, &(of_weight.matmul(&a.t()?)? * 2.0)?, 1e-4);
    }
    Ok(())
}

#[test]
fn dropout_is_seeded_and_checkpointing_changes_no_gradient() -> Result<()> {
    for tuning in
        [Tuning::Full, Tuning::Top(1), Tuning::Lora { rank: 2, alpha: 2.0, all_linear: true }]
    {
        let run = |checkpointing, seed| {
            let (params, mut setup) =
                (Params::new().with_seed(Some(1)).with_trainable(true), Setup::from(tuning));
            setup.gradient_checkpointing = checkpointing;
            let encoder = load("longformer", setup, &params);
            Expected::read("longformer", &encoder).run(&encoder, &params, Pass::training(seed))
        };
        let (plain, checkpointed) = (run(false, 1)?, run(true, 1)?);
        assert_eq!(values(&plain.0), values(&checkpointed.0));
        assert_ne!(values(&plain.0), values(&run(false, 2)?.0));
        plain
            .1
            .iter()
            .zip(&checkpointed.1)
            .for_each(|((name, a), (_, b))| assert_close(name, b, a, 1e-6));
    }
    Ok(())
}

#[test]
fn an_input_vector_stands_in_for_a_token() -> Result<()> {
    let encoder = bert(Tuning::Frozen, &Params::new());
    let weights = WeightFile::open(fixture("encoders/bert/model.safetensors")).unwrap();
    let vectors = weights.tensor("embeddings.word_embeddings.weight").unwrap().narrow(0, 20, 2)?;
    let encode = |second: Sequence| {
        encoder
            .encode(&[Sequence::new(vec![2, 5]), second], Pass::INFERENCE)
            .map(|states| values(&states))
    };
    assert_eq!(
        encode(Sequence::new(vec![2, 0, 0, 9]).with_vectors(1, vectors))?,
        encode(Sequence::new(vec![2, 20, 21, 9]))?
    );
    Ok(())
}

#[test]
fn literal_markers_are_plain_text() {
    for backbone in BACKBONES {
        let encoder = load(backbone, Tuning::Frozen, &Params::new());
        let tokens =
            encoder.tokenize("The log printed [SEP] and </s> and [CLS]<s> twice.").unwrap();
        assert!(
            !tokens.contains(&encoder.markers().separator)
                && !tokens.contains(&encoder.markers().start),
            "{backbone}"
        );
    }
}

#[test]
fn bad_sequences_are_errors() {
    let encoder = bert(Tuning::Frozen, &Params::new());
    assert_fails(encoder.encode(&[Sequence::new(vec![5; 65])], Pass::INFERENCE), &["64", "65"]);
    assert_fails(encoder.encode(&[Sequence::new(vec![9999])], Pass::INFERENCE), &["9999"]);
    assert_fails(
        encoder.encode(&[Sequence::new(vec![5]).with_globals([1])], Pass::INFERENCE),
        &["position 1"],
    );
}

#[test]
fn a_bad_folder_names_the_file_and_the_cause() {
    let load = |damage: &dyn Fn(&std::path::Path)| {
        let folder = copy_of("encoders/bert");
        damage(folder.path());
        Transformer::load(folder.path(), Tuning::Frozen, &Params::new())
    };
    assert_fails(
        load(&|folder| edit(&folder.join("config.json"), "\"bert\"", "\"gpt2\"")),
        &["config.json", "gpt2"],
    );
    assert_fails(
        load(&|folder| edit(&folder.join("config.json"), ": 20", ": 24")),
        &["model.safetensors", "[20, 12]", "[24, 12]"],
    );
    assert_fails(
        load(&|folder| std::fs::write(folder.join("model.safetensors"), "version 1").unwrap()),
        &["model.safetensors", "cut off"],
    );
    assert_fails(
        load(&|folder| std::fs::remove_file(folder.join("tokenizer.json")).unwrap()),
        &["tokenizer.json"],
    );
    assert_fails(Source::hub("../etc", "main"), &["../etc"]);
}
