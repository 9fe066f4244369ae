use mrcsum_core::{Document, Error, ErrorKind, Event, Progress, Result};
use mrcsum_text::Terms;
use ndarray::{Array1, Array2, Zip};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::inference::{Bag, Table, bag, exp_digamma, likelihood};
use crate::{TopicModel, Vocabulary};

const BATCH: usize = 1024;
const PASSES: usize = 6;
/// A small corpus is passed over until it has had this many updates.
const MIN_UPDATES: usize = 60;
/// The weight of update `t` is `(2 + t)^-FORGETTING`.
const FORGETTING: f32 = 0.55;

/// The settings for fitting a [`TopicModel`].
#[derive(Clone, Copy, Debug)]
pub struct Lda {
    topics: usize,
    seed: u64,
}

impl Lda {
    pub(crate) const WORDS: usize = 8000;

    /// Settings for this many topics over the vocabulary's 8,000 commonest stems.
    pub fn new(topics: usize, seed: u64) -> Self {
        Self { topics, seed }
    }

    /// Fits the topics of `documents`. The same seed gives the same model on any thread count.
    pub fn fit(
        &self,
        vocabulary: &Vocabulary,
        documents: &[&Document],
        progress: &dyn Progress,
    ) -> Result<TopicModel> {
        let words = Self::WORDS.min(vocabulary.stems().len());
        let mut bags: Vec<Bag> = documents
            .par_iter()
            .map(|document| bag(vocabulary, &Terms::new(document), words))
            .collect();
        bags.retain(|bag| !bag.is_empty());
        if self.topics == 0 || bags.is_empty() {
            return Err(Error::new(
                if self.topics == 0 { ErrorKind::Setting } else { ErrorKind::Input },
                "a topic model needs at least one topic, and two or more documents that share words",
            ));
        }
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        bags.shuffle(&mut random);
        let mut lambda =
            self.starting_point(&bags[..bags.len().min(2 * BATCH)], words, &mut random);
        let (corpus, batches) = (bags.len(), bags.len().div_ceil(BATCH));
        let total = batches * PASSES.max(MIN_UPDATES.div_ceil(batches));
        for update in 0..total {
            let part = update % batches;
            let batch = &bags[part * corpus / batches..(part + 1) * corpus / batches];
            let table = expectation(&lambda);
            let counts = expected_counts(&table, batch);
            let (rate, scale) =
                ((2.0 + update as f32).powf(-FORGETTING), corpus as f32 / batch.len() as f32);
            Zip::from(&mut lambda.weights).and(&counts).and(&table.weights).for_each(
                |lambda, count, weight| {
                    *lambda += rate * (table.prior() + scale * count * weight - *lambda);
                },
            );
            progress.report(Event::Work { stage: "fitting topics", done: update + 1, total })?;
        }
        Ok(TopicModel::new(expectation(&lambda)))
    }

    /// Noise, plus for each topic the words of a document unlike those before, as in k-means++.
    fn starting_point(&self, bags: &[Bag], words: usize, random: &mut ChaCha8Rng) -> Table {
        let mut lambda = Table::zeros(words, self.topics);
        lambda.weights.iter_mut().for_each(|weight| *weight = random.random_range(0.9..1.1));
        let norm = |bag: &Bag| bag.iter().map(|(_, count)| count * count).sum::<f32>().sqrt();
        let mut distances: Vec<(&Bag, f32)> = bags.iter().map(|bag| (bag, 1.0)).collect();
        for topic in 0..self.topics {
            let Ok(&(seed, _)) =
                distances.choose_weighted(random, |(_, distance)| distance.powi(4) + 1e-9)
            else {
                break;
            };
            let (mut dense, seed_norm) = (vec![0.0; words], norm(seed));
            for &(word, count) in seed {
                lambda.weights[[word, topic]] += count;
                dense[word] = count / seed_norm;
            }
            for (bag, distance) in &mut distances {
                let cosine =
                    bag.iter().map(|&(word, count)| dense[word] * count).sum::<f32>() / norm(bag);
                *distance = distance.min(1.0 - cosine);
            }
        }
        lambda
    }
}

/// The table of the topics whose Dirichlet parameters are `lambda`.
fn expectation(lambda: &Table) -> Table {
    let mut table = Table::zeros(lambda.words(), lambda.topics);
    let mut totals = Array1::<f64>::zeros(lambda.weights.ncols());
    for row in lambda.weights.outer_iter() {
        totals.zip_mut_with(&row, |total, &value| *total += f64::from(value));
    }
    let scales = totals.iter().take(lambda.topics).map(|&total| exp_digamma(total as f32).recip());
    let scales: Vec<f32> = scales.collect();
    Zip::from(table.weights.rows_mut()).and(lambda.weights.rows()).par_for_each(|row, lambda| {
        for ((weight, &lambda), scale) in row.into_iter().zip(lambda).zip(&scales) {
            *weight = exp_digamma(lambda) * scale;
        }
    });
    table
}

/// How often `batch` uses each word in each topic, but for a factor of the table's own entry.
fn expected_counts(table: &Table, batch: &[Bag]) -> Array2<f32> {
    let thetas: Vec<Array1<f32>> = batch.par_iter().map(|bag| table.infer(bag).theta).collect();
    let mut counts = Array2::zeros(table.weights.raw_dim());
    // Summed on one thread, in the batch's order.
    for (bag, theta) in batch.iter().zip(&thetas) {
        for &(word, count) in bag {
            let scale = count / likelihood(table.weights.row(word), theta.view());
            counts.row_mut(word).scaled_add(scale, theta);
        }
    }
    counts
}
