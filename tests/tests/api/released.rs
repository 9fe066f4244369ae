//! What programs may rely on, and `cargo semver-checks` cannot see: types, and type inference.

use std::panic::{RefUnwindSafe, UnwindSafe};

use mrcsum::encoder::{DistilBert, Transformer};
use mrcsum::nn::candle::{self, Tensor};
use mrcsum::nn::{Encoder, Pass, Sequence};
use mrcsum::span::HeadInputs;
use mrcsum::text::SentenceVectors;
use mrcsum::tstr::TstrInputs;
use mrcsum::{Error, Length, Model, Recipe, Summary};

const fn is_plain<T: Clone + Send + Sync + UnwindSafe + RefUnwindSafe + 'static>() {}

const _: () = {
    is_plain::<Error>();
    is_plain::<Summary>();
    is_plain::<Recipe>();
    let _: fn(&Transformer, &[Sequence], Pass) -> candle::Result<Tensor> = Encoder::encode;
    let _: fn(&DistilBert, &str) -> mrcsum::Result<Vec<u32>> = Encoder::tokenize;
    let _: fn(&SentenceVectors, std::ops::Range<usize>) -> Vec<f32> = SentenceVectors::cosines;
    let _ = HeadInputs { encoder: Some(1_usize), topics: 1_usize, features: 1_usize };
    let _ = TstrInputs { encoder: Some(1_usize), features: 1_usize };
};

/// The closure's error type is inferred only while nothing else converts into [`Error`].
#[test]
fn a_closure_needs_no_annotation_of_its_error() -> mrcsum::Result<()> {
    let load = |name| Ok((name, Model::load(name)?));
    let (_, model) = load("lead")?;
    assert_eq!(model.summarize_text("It rained.", Length::Auto)?.to_string(), "It rained.");
    Ok(())
}
