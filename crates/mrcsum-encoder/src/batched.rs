use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_nn::candle::{self, Tensor};
use mrcsum_nn::{Encoder, Markers, Pass, Sequence};

/// An encoder that makes one batch of what many threads ask for while the last batch runs, which
/// is how a GPU is kept full. It never waits for more, and training passes go straight through.
pub(crate) struct Batched {
    encoder: Arc<dyn Encoder>,
    requests: Sender<Request>,
}

struct Request {
    sequences: Vec<Sequence>,
    tokens: usize,
    /// An error is shared by all of a batch, and candle's cannot be cloned.
    reply: Sender<Result<Tensor, String>>,
}

impl Batched {
    /// Joins calls to `encoder` up to `max_tokens` in all. One call is never split.
    pub(crate) fn new(encoder: Arc<dyn Encoder>, max_tokens: usize) -> Result<Self> {
        // A pool of its own, as every thread of the callers' may be waiting for it.
        // Without a handler a panic aborts the process. With one, the callers get an error.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).panic_handler(drop).build();
        let (inner, (requests, waiting)) = (encoder.clone(), channel());
        pool.map_err(|cause| Error::caused_by(ErrorKind::Io, cause))?
            .spawn(move || serve(&*inner, &waiting, max_tokens));
        Ok(Self { encoder, requests })
    }
}

fn serve(encoder: &dyn Encoder, waiting: &Receiver<Request>, max_tokens: usize) {
    let mut left_over = None;
    while let Some(first) = left_over.take().or_else(|| waiting.recv().ok()) {
        let (mut tokens, mut batch) = (first.tokens, vec![first]);
        for request in waiting.try_iter() {
            if tokens + request.tokens > max_tokens {
                left_over = Some(request);
                break;
            }
            tokens += request.tokens;
            batch.push(request);
        }
        let sequences: Vec<_> = batch.iter_mut().flat_map(|one| one.sequences.drain(..)).collect();
        // A GPU only queues the work. Waiting for it lets the next batch grow meanwhile.
        let states = (encoder.encode(&sequences, Pass::INFERENCE))
            .and_then(|states| states.device().synchronize().map(|()| states));
        let mut start = 0;
        for Request { tokens, reply, .. } in batch {
            let own = states.as_ref().map_err(ToString::to_string).and_then(|states| {
                states.narrow(0, start, tokens).map_err(|error| error.to_string())
            });
            // The caller is gone only if its thread has panicked.
            let _ = reply.send(own);
            start += tokens;
        }
    }
}

impl Encoder for Batched {
    fn width(&self) -> usize {
        self.encoder.width()
    }

    fn max_tokens(&self) -> usize {
        self.encoder.max_tokens()
    }

    fn markers(&self) -> Markers {
        self.encoder.markers()
    }

    fn tokenize(&self, text: &str) -> Result<Vec<u32>> {
        self.encoder.tokenize(text)
    }

    fn encode(&self, batch: &[Sequence], pass: Pass) -> candle::Result<Tensor> {
        if pass != Pass::INFERENCE || batch.is_empty() {
            return self.encoder.encode(batch, pass);
        }
        // Here, so that one bad sequence does not fail the others of its batch.
        batch.iter().try_for_each(|sequence| sequence.check(self.max_tokens()))?;
        let tokens = batch.iter().map(|sequence| sequence.tokens().len()).sum();
        let (reply, replies) = channel();
        let sent = self.requests.send(Request { sequences: batch.to_vec(), tokens, reply });
        let states = sent.ok().and_then(|()| replies.recv().ok());
        states
            .unwrap_or_else(|| Err("the encoder's thread has stopped".into()))
            .map_err(candle::Error::Msg)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Mutex, mpsc};

    use mrcsum_tests::{assert_fails, values};

    use super::*;

    /// Gives each token as its own state. It reports the size of each batch, and then waits for leave.
    struct Gated {
        sizes: mpsc::Sender<usize>,
        leave: Mutex<mpsc::Receiver<()>>,
    }

    impl Encoder for Gated {
        fn width(&self) -> usize {
            1
        }

        fn max_tokens(&self) -> usize {
            4
        }

        fn markers(&self) -> Markers {
            Markers::new(0, 1, None)
        }

        fn tokenize(&self, _: &str) -> Result<Vec<u32>> {
            Ok(Vec::new())
        }

        fn encode(&self, batch: &[Sequence], _: Pass) -> candle::Result<Tensor> {
            let states: Vec<f32> =
                batch.iter().flat_map(Sequence::tokens).map(|&id| id as f32).collect();
            self.sizes.send(states.len()).unwrap();
            self.leave.lock().unwrap().recv().ok();
            Tensor::from_vec(states, ((), 1), &candle::Device::Cpu)
        }
    }

    #[test]
    fn calls_from_many_threads_share_batches_and_get_their_own_rows() {
        let ((sizes, reported), (give_leave, leave)) = (mpsc::channel(), mpsc::channel());
        let batched = &Batched::new(Arc::new(Gated { sizes, leave: leave.into() }), 7).unwrap();
        let encode = |tokens: Vec<u32>| batched.encode(&[Sequence::new(tokens)], Pass::INFERENCE);
        assert_fails(encode(vec![1; 5]), &["1 to 4 tokens"]);
        let mut sizes = Vec::new();
        // Whether calls overlap is up to the scheduler, so there are as many rounds as that takes.
        std::thread::scope(|scope| {
            for _ in 0..1000 {
                for id in 0..5 {
                    scope.spawn(move || {
                        assert_eq!(values(&encode(vec![id; 3]).unwrap()), [id as f32; 3])
                    });
                }
                while sizes.is_empty() || sizes.iter().sum::<usize>() % 15 != 0 {
                    sizes.push(reported.recv().unwrap());
                    std::thread::yield_now();
                    give_leave.send(()).unwrap();
                }
                if sizes.contains(&6) {
                    break;
                }
                sizes.clear();
            }
        });
        assert!(sizes.contains(&6) && sizes.iter().all(|&size| size <= 7), "{sizes:?}");
    }
}
