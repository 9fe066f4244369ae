//! The tiny BERT's weights in each layout that published checkpoints have.

use mrcsum_encoder::{Transformer, Tuning};
use mrcsum_nn::{Encoder, Params, Pass};
use mrcsum_tests::{assert_close, fixture};
use tempfile::TempDir;

use crate::encoder::Expected;
use mrcsum_tests::{assert_fails, copy_of, edit};

fn folder(layout: &str) -> TempDir {
    let folder = copy_of(&format!("layouts/{layout}"));
    for file in ["config.json", "tokenizer.json"] {
        std::fs::copy(fixture("encoders/bert").join(file), folder.path().join(file)).unwrap();
    }
    folder
}

fn load(folder: &TempDir) -> mrcsum_core::Result<Transformer> {
    Transformer::load(folder.path(), Tuning::Frozen, &Params::new())
}

#[test]
fn every_layout_gives_the_same_states() {
    let exact = ["sharded", "torch-zip", "torch-legacy"].map(|layout| (layout, 1e-5));
    for (layout, tolerance) in
        exact.into_iter().chain([("f16", 2e-3), ("torch-sharded-bf16", 2e-2)])
    {
        let encoder = load(&folder(layout)).unwrap();
        let expected = Expected::read("bert", &encoder);
        assert_close(
            layout,
            &encoder.encode(&expected.batch, Pass::INFERENCE).unwrap(),
            &expected.tensor("states"),
            tolerance,
        );
    }
}

#[test]
fn a_pickle_is_never_run() {
    // Unpickled, this would call `os.mkdir`.
    let folder = folder("torch-legacy");
    let (path, marker) = (folder.path().join("pytorch_model.bin"), folder.path().join("ran"));
    let name = marker.to_str().unwrap().as_bytes();
    let call = [b"\x80\x02cos\nmkdir\nX", &(name.len() as u32).to_le_bytes()[..], name, b"\x85R."]
        .concat();
    std::fs::write(&path, [&std::fs::read(&path).unwrap()[..15], &call.repeat(4)].concat())
        .unwrap();
    assert_fails(load(&folder), &["pytorch_model.bin", "not a state_dict"]);
    assert!(!marker.exists());
}

#[test]
fn a_damaged_pytorch_file_is_an_error_and_never_a_panic() {
    for layout in ["torch-zip", "torch-legacy"] {
        let folder = folder(layout);
        let path = folder.path().join("pytorch_model.bin");
        let whole = std::fs::read(&path).unwrap();
        for length in (0..whole.len()).step_by(997) {
            std::fs::write(&path, &whole[..length]).unwrap();
            assert_fails(load(&folder), &["pytorch_model.bin", "cut off"]);
        }
        let refused = (0..4000).step_by(13).filter(|&at| {
            let mut bytes = whole.clone();
            bytes[at] ^= 0x04;
            std::fs::write(&path, bytes).unwrap();
            load(&folder).is_err()
        });
        assert!(refused.count() > 100);
    }
}

#[test]
fn a_missing_or_misplaced_shard_is_named() {
    let folder = folder("sharded");
    std::fs::remove_file(folder.path().join("model-2.safetensors")).unwrap();
    assert_fails(load(&folder), &["model-2.safetensors"]);
    edit(&folder.path().join("model.safetensors.index.json"), "model-2", "../model-2");
    assert_fails(load(&folder), &["index.json", "../model-2"]);
}
