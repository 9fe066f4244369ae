use mrcsum::encoder::{Source, Transformer, Tuning, WindowPlanner};
use mrcsum::nn::candle::{Result, Tensor};
use mrcsum::nn::{Encoder, Markers, Params, Pass, Sequence, WeightFile};
use mrcsum_tests::{assert_close, fixture, values};
use proptest::prelude::*;

use crate::{assert_fails, copy_of, edit};

fn bert(tuning: Tuning, params: &Params) -> Transformer {
    Transformer::load(&fixture("encoders/bert"), tuning, params).unwrap()
}

#[test]
fn tokens_states_and_gradients_equal_transformers() -> Result<()> {
    let params = Params::new().trainable(true);
    let encoder = bert(Tuning::Full, &params);
    let case: serde_json::Value =
        serde_json::from_slice(&std::fs::read(fixture("encoders/bert/expected.json"))?).unwrap();
    let body = encoder.tokenize(case["text"].as_str().unwrap()).unwrap();
    assert_eq!(serde_json::json!(body), case["tokens"]);

    let expected = WeightFile::open(&fixture("encoders/bert/expected.safetensors")).unwrap();
    let batch = [Sequence::new([vec![encoder.markers().start], body].concat())];
    let states = encoder.encode(&batch, Pass::INFERENCE)?;
    assert_close("states", &states, &expected.tensor("states").unwrap(), 1e-5);
    assert_eq!(
        values(&bert(Tuning::Frozen, &params).encode(&batch, Pass::INFERENCE)?),
        values(&states)
    );

    let gradients = (states * expected.tensor("direction").unwrap())?.sum_all()?.backward()?;
    assert_eq!(params.variables().iter().len(), expected.names().count() - 2);
    for (name, variable) in params.variables().iter() {
        assert_close(
            name,
            gradients.get(variable).expect(name),
            &expected.tensor(name).unwrap(),
            1e-4,
        );
    }
    Ok(())
}

#[test]
fn a_batch_gives_each_member_what_it_gets_alone() -> Result<()> {
    let encoder = bert(Tuning::Frozen, &Params::new());
    let batch = [3..40, 50..51, 7..20].map(|tokens| Sequence::new(tokens.collect()));
    let alone = batch.clone().map(|sequence| encoder.encode(&[sequence], Pass::INFERENCE).unwrap());
    assert_eq!(values(&encoder.encode(&batch, Pass::INFERENCE)?), values(&Tensor::cat(&alone, 0)?));
    Ok(())
}

#[test]
fn an_input_vector_stands_in_for_a_token() -> Result<()> {
    let encoder = bert(Tuning::Frozen, &Params::new());
    let weights = WeightFile::open(&fixture("encoders/bert/model.safetensors")).unwrap();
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
    let encoder = bert(Tuning::Frozen, &Params::new());
    let tokens = encoder.tokenize("The log printed [SEP] and </s> and [CLS] twice.").unwrap();
    assert!(
        !tokens.contains(&encoder.markers().separator)
            && !tokens.contains(&encoder.markers().start)
    );
}

#[test]
fn bad_sequences_are_errors() {
    let encoder = bert(Tuning::Frozen, &Params::new());
    assert_fails(encoder.encode(&[Sequence::new(vec![5; 65])], Pass::INFERENCE), &["64", "65"]);
    assert_fails(encoder.encode(&[Sequence::new(vec![9999])], Pass::INFERENCE), &["9999"]);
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

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn windows_hold_every_token_and_each_the_query(
        sentences in prop::collection::vec(prop::collection::vec(10..99u32, 0..70), 1..20),
        query in prop::collection::vec(10..99u32, 1..20),
        size in 16..64usize,
    ) {
        let mut read = vec![Vec::<u32>::new(); sentences.len()];
        for window in WindowPlanner::new(Markers::new(1, 2, None), &query, size).plan(&sentences) {
            let tokens = window.tokens();
            prop_assert!(tokens.len() <= size && tokens[0] == 1 && tokens.last() == Some(&2));
            prop_assert_eq!(&tokens[window.query()], &query[..query.len().min(size / 4)]);
            for (piece, &sentence) in window.pieces().iter().zip(window.sentences()) {
                prop_assert!(!piece.is_empty());
                read[sentence].extend(tokens[piece.clone()].iter().filter(|&&token| token != 2));
            }
        }
        prop_assert_eq!(read, sentences);
    }
}

#[test]
fn windows_are_even() {
    let windows = WindowPlanner::new(Markers::new(1, 2, None), &[7], 64).plan(&vec![vec![9; 9]; 8]);
    assert_eq!(windows.iter().map(|window| window.sentences().len()).collect::<Vec<_>>(), [4, 4]);
}
