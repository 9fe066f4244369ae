//! An `Encoder` of your own, and a head trained over it.
//!
//! `cargo run --release -p mrcsum-examples --example own_encoder -- TRAIN VALIDATION OUTPUT`

use std::sync::Arc;

use mrcsum::nn::candle::{self, Device, Tensor};
use mrcsum::nn::{Encoder, Markers, Pass, Sequence};
use mrcsum::{Length, Loader, Training};

const WIDTH: usize = 32;

/// Gives each word a fixed vector from its hash. A real one would call a pretrained model.
struct Hashing;

impl Encoder for Hashing {
    fn width(&self) -> usize {
        WIDTH
    }

    fn max_tokens(&self) -> usize {
        512
    }

    fn markers(&self) -> Markers {
        Markers::new(0, 1, None)
    }

    fn tokenize(&self, text: &str) -> mrcsum::Result<Vec<u32>> {
        let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        Ok(text.to_lowercase().split_whitespace().map(|word| word.bytes().fold(7, mix)).collect())
    }

    fn encode(&self, batch: &[Sequence], _: Pass) -> candle::Result<Tensor> {
        let bits = |&token: &u32| (0..WIDTH).map(move |bit| (token >> bit & 1) as f32 - 0.5);
        let states: Vec<f32> = batch.iter().flat_map(Sequence::tokens).flat_map(bits).collect();
        Tensor::from_vec(states, ((), WIDTH), &Device::Cpu)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [train, validation, output] = arguments.as_slice() else {
        return Err("usage: own_encoder TRAIN VALIDATION OUTPUT".into());
    };
    // The empty table says that the model has an encoder, and leaves open which.
    let recipe = "name = 'hashing'\nencoder = {}\nquery.topics = 0\nhead.context = true".parse()?;
    Training::new(recipe, [train], [validation]).with_encoder(Arc::new(Hashing)).run(output)?;

    let model = Loader::new().with_encoder(Arc::new(Hashing)).load(output)?;
    println!("{}", model.summarize_text(include_str!("data/article.txt"), Length::Sentences(2))?);
    Ok(())
}
