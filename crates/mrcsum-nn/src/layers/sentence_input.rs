use candle_core::{Result, Tensor, bail};

use crate::{Backend, Init, Linear, Params, Pass, add, dropout, gelu};

/// Beside features it is small, so that a head started from one without an encoder begins as good as
/// that one.
const QUIET: Init = Init::Normal(0.005);
/// Brings differences between cosines to the scale of standardized features.
const COSINE_SCALE: f64 = 10.0;

/// The first layer of a head: an encoder's sentence vectors and surface features, made one vector.
///
/// With neither projected it hands on the encoder's vectors as they are, which is what the papers do.
#[derive(Clone)]
pub struct SentenceInput {
    vectors: Option<Linear>,
    /// Over a sentence's cosines to its anchor and to the whole document. It comes with features.
    relations: Option<Linear>,
    features: Option<Linear>,
    vector_dropout: f32,
    dropout: f32,
    backend: Backend,
}

mrcsum_core::opaque_debug!(SentenceInput);

impl SentenceInput {
    /// A layer that projects to `width` the `vectors` and the `features` whose sizes are given.
    pub fn new(
        params: &Params,
        vectors: Option<usize>,
        features: Option<usize>,
        width: usize,
    ) -> mrcsum_core::Result<Self> {
        let encoded = |name: &str, inputs| match features {
            Some(_) => Linear::fused(&[params.scope(name)], inputs, width, QUIET),
            None => Linear::new(&params.scope(name), inputs, width),
        };
        Ok(Self {
            vectors: vectors.map(|inputs| encoded("vectors", inputs)).transpose()?,
            relations: vectors.and(features).map(|_| encoded("relations", 2)).transpose()?,
            features: features
                .map(|inputs| Linear::new(&params.scope("features"), inputs, width))
                .transpose()?,
            vector_dropout: 0.0,
            dropout: 0.0,
            backend: params.backend().clone(),
        })
    }

    /// Sets the dropout on the encoder's vectors, and on the projection.
    #[must_use]
    pub fn with_dropout(self, vector_dropout: f32, dropout: f32) -> Self {
        Self { vector_dropout, dropout, ..self }
    }

    /// `[sentences, width]`. The sentences' vectors come with an anchor to compare them with, such
    /// as the query's vector: one row, or one for each.
    pub fn forward(
        &self,
        encoded: Option<(&Tensor, &Tensor)>,
        features: Option<&Tensor>,
        pass: Pass,
    ) -> Result<Tensor> {
        let own = |(vectors, _): (&Tensor, &Tensor)| match self.relations {
            // What all of a document's sentences share cannot rank them, and only helps to memorize it.
            Some(_) => add(vectors, &vectors.mean_keepdim(0)?.neg()?),
            None => Ok(vectors.clone()),
        };
        let vectors = encoded
            .map(|encoded| dropout(&own(encoded)?, self.vector_dropout, pass.at(0)))
            .transpose()?;
        let relations = encoded.filter(|_| self.relations.is_some()).map(relations).transpose()?;
        let features = features.map(|features| self.backend.adopt(features)).transpose()?;
        let mut sum: Option<Tensor> = None;
        for (layer, input) in [
            (&self.vectors, vectors.as_ref()),
            (&self.relations, relations.as_ref()),
            (&self.features, features.as_ref()),
        ] {
            let Some(layer) = layer else { continue };
            let Some(input) = input else {
                bail!("the head lacks its sentence vectors or its features")
            };
            let term = layer.forward(input)?;
            sum = Some(sum.map_or(Ok(term.clone()), |sum| sum + &term)?);
        }
        match (sum, vectors) {
            (Some(sum), _) => dropout(&gelu(&sum)?, self.dropout, pass.at(1)),
            (None, Some(vectors)) => Ok(vectors),
            (None, None) => bail!("the head lacks its sentence vectors"),
        }
    }
}

/// `[sentences, 2]`, centred on the document's mean.
fn relations((vectors, anchor): (&Tensor, &Tensor)) -> Result<Tensor> {
    let unit = |rows: &Tensor| rows.broadcast_div(&(rows.sqr()?.sum_keepdim(1)? + 1e-6)?.sqrt()?);
    let sentences = unit(vectors)?;
    let cosines = |to: &Tensor| sentences.broadcast_mul(&unit(to)?)?.sum_keepdim(1);
    let both = Tensor::cat(&[cosines(anchor)?, cosines(&sentences.mean_keepdim(0)?)?], 1)?;
    both.broadcast_sub(&both.mean_keepdim(0)?)? * COSINE_SCALE
}
