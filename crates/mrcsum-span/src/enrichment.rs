//! What mrcsum adds to the paper's sentence vectors. A recipe turns each part on.

use mrcsum_nn::candle::{Result, Tensor, bail};
use mrcsum_nn::{BiGru, Init, Linear, Params, Pass, dropout, gelu};

use crate::{HeadConfig, HeadInputs, Pooled};

/// Small, so that a head started from one without an encoder begins as good as that one.
const QUIET: Init = Init::Normal(0.005);
/// Brings differences between cosines to the scale of standardized features.
const COSINE_SCALE: f64 = 10.0;

pub(crate) struct Enrichment {
    vectors: Option<Linear>,
    /// Over a sentence's cosines to the query and to the whole document.
    relations: Option<Linear>,
    features: Option<Linear>,
    /// The paper's encoder sees one window. This carries context from one to the next.
    context: Option<BiGru>,
    vector_dropout: f32,
    dropout: f32,
}

impl Enrichment {
    pub(crate) fn new(
        params: &Params,
        config: &HeadConfig,
        inputs: HeadInputs,
        width: usize,
    ) -> mrcsum_core::Result<Self> {
        let quiet = |name: &str, inputs| Linear::fused(&[params.scope(name)], inputs, width, QUIET);
        let projected = inputs.encoder.filter(|_| config.width.is_some());
        let features = || Linear::new(&params.scope("features"), inputs.features, width);
        let context = || BiGru::new(&params.scope("context"), width, width / 2);
        Ok(Self {
            vectors: projected.map(|inputs| quiet("vectors", inputs)).transpose()?,
            relations: projected
                .filter(|_| config.surface_features)
                .map(|_| quiet("relations", 2))
                .transpose()?,
            features: config.surface_features.then(features).transpose()?,
            context: config.context.then(context).transpose()?,
            vector_dropout: config.vector_dropout,
            dropout: config.dropout,
        })
    }

    /// `[sentences, width]`.
    pub(crate) fn forward(
        &self,
        pooled: Option<&Pooled>,
        features: Option<&Tensor>,
        pass: Pass,
    ) -> Result<Tensor> {
        let vectors = pooled
            .map(|pooled| dropout(&pooled.sentences, self.vector_dropout, pass.at(0)))
            .transpose()?;
        let relations = pooled.filter(|_| self.relations.is_some()).map(relations).transpose()?;
        let mut sum: Option<Tensor> = None;
        for (layer, input) in [
            (&self.vectors, vectors.as_ref()),
            (&self.relations, relations.as_ref()),
            (&self.features, features),
        ] {
            let Some(layer) = layer else { continue };
            let Some(input) = input else {
                bail!("the head lacks its sentence vectors or its features")
            };
            let term = layer.forward(input)?;
            sum = Some(sum.map_or(Ok(term.clone()), |sum| sum + &term)?);
        }
        let hidden = match (sum, vectors) {
            (Some(sum), _) => dropout(&gelu(&sum)?, self.dropout, pass.at(1))?,
            (None, Some(vectors)) => vectors,
            (None, None) => bail!("the head lacks its sentence vectors"),
        };
        match &self.context {
            Some(context) => {
                &hidden + dropout(&context.states(&hidden)?, self.dropout, pass.at(2))?
            }
            None => Ok(hidden),
        }
    }
}

/// `[sentences, 2]`, centred on the document's mean.
fn relations(pooled: &Pooled) -> Result<Tensor> {
    let unit = |rows: &Tensor| rows.broadcast_div(&(rows.sqr()?.sum_keepdim(1)? + 1e-6)?.sqrt()?);
    let sentences = unit(&pooled.sentences)?;
    let cosines = |to: &Tensor| sentences.broadcast_mul(&unit(to)?)?.sum_keepdim(1);
    let both = Tensor::cat(&[cosines(&pooled.queries)?, cosines(&sentences.mean_keepdim(0)?)?], 1)?;
    both.broadcast_sub(&both.mean_keepdim(0)?)? * COSINE_SCALE
}
