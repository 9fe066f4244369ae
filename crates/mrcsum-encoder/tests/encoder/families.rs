//! Choosing by `model_type`, and the other ways to give an encoder its weights and its tokens.

use std::path::Path;

use mrcsum_core::{ErrorKind, Result};
use mrcsum_encoder::{Encoders, Source, Transformer, Tuning};
use mrcsum_nn::candle::{DType, Device};
use mrcsum_nn::{Encoder, OrCompute, Params, Pass, Sequence, VarBuilder};
use mrcsum_tests::{assert_close, assert_fails, copy_of, edit, fixture};

use crate::encoder::Expected;

fn load(folder: &Path) -> Result<Encoders> {
    Encoders::load(folder, Tuning::Frozen, &Params::new(), None)
}

fn assert_equals_transformers(name: &str, encoder: &dyn Encoder, tolerance: f32) {
    let expected = Expected::read(name, encoder);
    let states = encoder.encode(&expected.batch, Pass::INFERENCE).unwrap();
    assert_close(name, &states, &expected.tensor("states"), tolerance);
}

#[test]
fn each_family_is_chosen_by_its_type_and_equals_transformers_or_names_its_feature() {
    // DistilBERT's GELU is an approximation.
    let families = [
        ("roberta", true, 1e-5),
        ("distilbert", cfg!(feature = "distilbert"), 1e-3),
        ("modernbert", cfg!(feature = "modernbert"), 1e-5),
    ];
    for (name, is_built, tolerance) in families {
        let encoders = load(&fixture("encoders").join(name));
        if !is_built {
            assert_fails(encoders, &[name, "Cargo feature"]);
            continue;
        }
        assert_equals_transformers(name, encoders.as_ref().unwrap().first(), tolerance);
        assert_eq!(encoders.unwrap().fingerprint().len(), 12);
    }
    let tuned =
        Encoders::load(fixture("encoders/modernbert"), Tuning::Top(1), &Params::new(), None);
    assert_fails(tuned, &["modernbert", "cannot be tuned"]);
}

#[cfg(feature = "distilbert")]
#[test]
fn the_adapter_agrees_with_transformers() {
    let encoder = mrcsum_encoder::DistilBert::load(fixture("encoders/distilbert")).unwrap();
    assert_equals_transformers("distilbert", &encoder, 1e-3);
}

#[cfg(feature = "modernbert")]
#[test]
fn what_candle_transformers_would_pass_over_is_refused() {
    for (file, from, to, cause) in [
        (
            "config.json",
            "\"hidden_activation\": \"gelu\"",
            "\"hidden_activation\": \"silu\"",
            "gelu",
        ),
        ("config.json", "\"default\"", "\"yarn\"", "rotary"),
        ("config.json", "    \"sliding_attention\",", "    \"full_attention\",", "full attention"),
        (
            "config.json",
            "\"num_attention_heads\": 2",
            "\"num_attention_heads\": 0",
            "num_attention_heads",
        ),
        (
            "config.json",
            "\"num_hidden_layers\": 4",
            "\"num_hidden_layers\": 5",
            "layers.4.attn_norm",
        ),
    ] {
        let folder = copy_of("encoders/modernbert");
        edit(&folder.path().join(file), from, to);
        assert_fails(load(folder.path()), &[cause]);
    }
}

#[test]
fn an_encoder_is_built_from_a_var_builder() {
    let folder = fixture("encoders/bert");
    let bytes = std::fs::read(folder.join("model.safetensors")).unwrap();
    let builder = VarBuilder::from_buffered_safetensors(bytes, DType::F32, &Device::Cpu).unwrap();
    let build =
        |builder| Transformer::from_var_builder(&folder, builder, Tuning::Frozen, &Params::new());
    let encoder = build(builder.clone()).unwrap();
    assert_equals_transformers("bert", &encoder, 1e-5);
    assert_eq!(encoder.fingerprint(), load(&folder).unwrap().fingerprint());
    assert_fails(build(builder.pp("roberta")), &["roberta.embeddings"]);
}

#[test]
fn a_folder_with_only_vocab_txt_gives_the_same_tokens() {
    let (folder, text) = (copy_of("encoders/bert"), "The Café [SEP] closed, 東京!");
    let path = |name: &str| folder.path().join(name);
    let tokens = |folder: &Path| load(folder).unwrap().first().tokenize(text).unwrap();
    let expected = tokens(folder.path());
    let json: serde_json::Value =
        serde_json::from_slice(&std::fs::read(path("tokenizer.json")).unwrap()).unwrap();
    let mut list: Vec<_> = json["model"]["vocab"].as_object().unwrap().iter().collect();
    list.sort_by_key(|(_, id)| id.as_u64());
    let lines: String = list.iter().map(|(token, _)| format!("{token}\r\n")).collect();
    std::fs::write(path("vocab.txt"), format!("\u{feff}{lines}")).unwrap();
    std::fs::remove_file(path("tokenizer.json")).unwrap();
    assert_eq!(tokens(folder.path()), expected);
    assert_equals_transformers("bert", load(folder.path()).unwrap().first(), 1e-5);

    // A cased model is known by its options, which a copy keeps, or else by its capitals.
    std::fs::write(path("tokenizer_config.json"), r#"{"do_lower_case": false}"#).unwrap();
    Source::folder(folder.path()).copy_to(path("copy"), &mrcsum_core::Silent).unwrap();
    assert_eq!(tokens(&path("copy"))[0], 1);
    std::fs::remove_file(path("tokenizer_config.json")).unwrap();
    edit(&path("vocab.txt"), "\nthe\r", "\nThe\r");
    assert_eq!(tokens(folder.path())[..2], [expected[0], 1]);
}

#[test]
fn a_cache_that_cannot_be_written_is_an_io_error() {
    let folder = fixture("encoders/bert");
    let encoders = load(&folder).unwrap().with_cache(folder.join("config.json")).unwrap();
    let states = encoders.first().encode(&[Sequence::new(vec![2, 5])], Pass::INFERENCE);
    assert_eq!(states.or_compute().unwrap_err().kind(), ErrorKind::Io);
}
