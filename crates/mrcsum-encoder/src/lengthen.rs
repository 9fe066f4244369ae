//! Making a Longformer of a short encoder (Beltagy, Peters and Cohan, 2020, section 5).

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{OrCompute, WeightFile};

use crate::Longformer;
use crate::config::{Config, Windows};

const POSITIONS: &str = "embeddings.position_embeddings.weight";

/// Changes `config` to that of the Longformer, and returns its weights.
pub(crate) fn lengthen(
    config: &mut Config,
    mut weights: WeightFile,
    size: Longformer,
) -> Result<WeightFile> {
    if config.reach(0).is_some() {
        return Err(Error::new(
            ErrorKind::Setting,
            "the encoder is a Longformer already: leave out `longformer`",
        ));
    }
    let (reserved, learned) = (config.first_position(), config.max_tokens());
    let rows = (0..reserved).chain((0..size.tokens).map(|position| reserved + position % learned));
    let positions = weights.tensor(POSITIONS)?;
    let repeated = Tensor::from_iter(rows.map(|row| row as u32), positions.device())
        .and_then(|rows| positions.index_select(&rows, 0));
    weights = weights.with_tensor(POSITIONS, &repeated.or_compute()?)?;
    for layer in 0..config.num_hidden_layers {
        for (part, kind) in ["query", "key", "value"]
            .into_iter()
            .flat_map(|part| [(part, "weight"), (part, "bias")])
        {
            let name = format!("encoder.layer.{layer}.attention.self.{part}");
            weights =
                weights.with_copy(&format!("{name}.{kind}"), &format!("{name}_global.{kind}"))?;
        }
    }
    config.max_position_embeddings = reserved + size.tokens;
    config.attention_window = Some(Windows::All(size.attention_window));
    Ok(weights)
}
