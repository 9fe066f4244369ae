//! The head of MRCSum (Kim, Kim and Kim, "Title-based Extractive Summarization via MRC
//! Framework", 2024), which reads a summary as the answer to a query.
//!
//! ```text
//! token states -> SentencePooler (eq. 2, 5, 6) -> sentence vectors
//!              -> Enrichment (optional: surface features, a token scorer, a layer across sentences)
//!              -> boundary classifiers (eq. 7) and SpanMatrix (eq. 9) -> SpanLogits
//! SpanLogits   -> sentence scores, or with SpanLabels the loss (eq. 10 to 12)
//! ```
//!
//! [`MrcSum`] is all of it as a [`Head`](mrcsum_head::Head). [`SpanHead`] is its layers alone, which
//! never see text or an encoder, only their vectors. [`Focus`] is MRCSum for a user's own question.
//!
//! ```
//! use mrcsum_nn::candle::{Device, Tensor};
//! use mrcsum_nn::{Params, Pass};
//! use mrcsum_span::{HeadConfig, HeadInputs, SpanHead};
//!
//! let mut config = HeadConfig::default();
//! (config.width, config.surface_features) = (Some(8), true);
//! let inputs = HeadInputs { encoder: None, topics: 0, features: 2 };
//! let head = SpanHead::new(&Params::new().with_seed(Some(1)), &config, inputs)?;
//! let features = Tensor::new(&[[0f32, 1.0], [1.0, 0.0], [1.0, 1.0]], &Device::Cpu)?;
//! assert_eq!(head.forward(None, Some(&features), Pass::INFERENCE)?.sentence_scores()?.len(), 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Departures from the paper
//!
//! Its authors' code was not consulted.
//!
//! | in the paper | here | why |
//! |---|---|---|
//! | one window of 512 tokens | even windows of whole sentences, each with the query and each pooled at once | any part of a document can be read, in bounded memory |
//! | the encoder reads the query with the text | so by default; optionally apart | a frozen BART was trained on plain articles, and its states are too costly to compute for each query |
//! | the topic vector is an input of the encoder | so under full fine-tuning; otherwise it joins at the query GRU | learning it below frozen layers would take a full backward pass |
//! | TextRank "using TF-IDF" | TF-IDF weights the walk's restarts | no more is said |
//! | KeyBERT reads 512 tokens, and takes the best "combination" of five words | it reads every passage; the set is found by a beam search | no search is named, and trying all sets is too slow |
//! | equation 9 is linear | a hidden layer of d/2, which also sees the span's length | a linear score cannot pair a start with an end |
//! | a full span matrix | spans of up to `max_span` sentences | linear size |
//! | equation 8 takes the argmax | a sentence scores the summed probability of its spans; the free length has a threshold set on validation data | the argmax often picks nothing, and obeys no length |
//! | equation 6 is unscaled | so by default; optionally divided by √d | over a frozen encoder, sharp pooling is noise |
//! | BERT's input marks the query and the text as two segments | segment ids are all 0, except under [[`Focus`]](#questions) | the summarizing models' encoders were trained on single texts |
//! | sentence vectors enter the head as they are | beside surface features, they are first centred on their block's mean | what all sentences share cannot rank them, and only helps to memorize the document |
//! | a span has its own probability | it is capped by those of its start and its end | equation 8 considers only spans between a likely start and a likely end |
//! | encoder vectors only | optional surface features, and a GRU across sentences | on tens of thousands of articles they are worth more than a frozen encoder |
//! | labels for sentences only | optionally also for tokens | see below |
//!
//! ## The token scorer
//!
//! With `head.token_loss`, a small layer predicts for each token whether the reference summary has it,
//! the pair that ends with it, and the triple. It sees the token's state, and how often and how early the
//! document has the same n-grams. A sentence's mean prediction, an estimate of its ROUGE precision,
//! joins its vector. An article thus gives the encoder hundreds of labels in place of two or three.
//!
//! ## Questions
//!
//! [`Focus`] is MRCSum with a question as its query, changed to suit a cross-encoder:
//!
//! | in the paper | here | why |
//! |---|---|---|
//! | a separator follows each sentence | a window is `[CLS] question [SEP] sentences [SEP]`, and a heading stands before its section | the encoder was trained on a question and a running passage |
//! | equations 5 and 6 pool a sentence by attention to the query | its tokens' mean and maximum, beside the window's first state | the encoder has already compared each token with the question |
//! | no features | BM25 and word overlap: the sentence's own, its neighbours', and with the best matches | a second hop often lies in another window, and shares a name with the first |
//! | spans, starts and ends each have a loss | a sentence's odds are the sum of its spans'. Its loss is binary cross-entropy plus a softmax over the sentences | evidence is marked by sentence. The first loss makes scores comparable between texts, and the second ranks them |
//! | all is trained together | the encoder on a few windows of each text, then the head alone on whole texts | whole texts cost too much to tune on, and a head that saw few windows finds an answer in every one |

mod config;
mod enrichment;
mod focus;
mod head;
mod logits;
mod matrix;
mod model;
mod ngrams;
mod pooler;
mod tokens;

pub use config::{HeadConfig, HeadInputs};
pub use focus::{Focus, FocusConfig};
pub use head::SpanHead;
pub use logits::SpanLogits;
pub use model::MrcSum;
pub use pooler::{Pooled, SentencePooler};
