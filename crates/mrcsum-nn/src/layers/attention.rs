use std::ops::Range;

use candle_core::{Result, Tensor, bail};

use crate::{Backend, Kernels, Pass, Sequence, composed, cuda};

/// Multi-head attention within each sequence of an unpadded batch. It has no weights of its own.
#[derive(Clone, Debug)]
pub struct Attention {
    pub(super) backend: Backend,
    pub(crate) heads: usize,
    pub(crate) dropout: f32,
    pub(crate) reach: Option<usize>,
    pub(crate) members: Vec<Member>,
}

/// One sequence's rows among the batch's queries and keys.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub(crate) queries: Range<usize>,
    pub(crate) keys: Range<usize>,
    /// Counted from the sequence's start.
    globals: Vec<usize>,
}

impl Attention {
    /// Attention of every token to every token of its own sequence.
    pub fn new(backend: &Backend, heads: usize, dropout: f32, batch: &[Sequence]) -> Self {
        let mut end = 0;
        let member = |sequence: &Sequence| {
            let rows = end..end + sequence.tokens().len();
            end = rows.end;
            Member { queries: rows.clone(), keys: rows, globals: sequence.globals().to_vec() }
        };
        Self {
            backend: backend.clone(),
            heads,
            dropout,
            reach: None,
            members: batch.iter().map(member).collect(),
        }
    }

    /// Longformer's pattern: a token attends to those up to `reach` away, and to its sequence's
    /// [global](Sequence::with_globals) ones. Their own rows are left 0 for [`Attention::global`].
    #[must_use]
    pub fn windowed(&self, reach: usize) -> Self {
        Self { reach: Some(reach), ..self.clone() }
    }

    /// Queries, keys and values side by side, `[tokens, 3 * width]`, to `[tokens, width]`.
    pub fn forward(&self, qkv: &Tensor, pass: Pass) -> Result<Tensor> {
        self.attend(&[qkv], qkv.dim(1)? / 3, pass)
    }

    /// The batch's rows of global tokens, as a tensor of indices, if it has any.
    pub fn global_rows(&self) -> Result<Option<Tensor>> {
        let rows = self.members.iter().flat_map(|member| {
            member.globals.iter().map(|position| (member.keys.start + position) as u32)
        });
        let rows: Vec<u32> = rows.collect();
        (!rows.is_empty()).then(|| Tensor::new(rows, &self.backend.device)).transpose()
    }

    /// The attention of the global tokens' `queries`, `[globals, width]`, to all of their sequences'
    /// `keys_and_values`, `[tokens, 2 * width]`. The result is `[globals, width]`.
    pub fn global(&self, queries: &Tensor, keys_and_values: &Tensor, pass: Pass) -> Result<Tensor> {
        let (mut layer, mut end) = (Self { reach: None, ..self.clone() }, 0);
        for member in &mut layer.members {
            member.queries = end..end + member.globals.len();
            end = member.queries.end;
        }
        layer.attend(&[queries, keys_and_values], queries.dim(1)?, pass)
    }

    /// The first of `inputs` starts with the queries, and the last ends with the keys and values.
    fn attend(&self, inputs: &[&Tensor], width: usize, pass: Pass) -> Result<Tensor> {
        let (count, keys) =
            self.members.last().map_or((0, 0), |last| (last.queries.end, last.keys.end));
        let expected = if inputs.len() == 1 {
            vec![[count, 3 * width]]
        } else {
            vec![[count, width], [keys, 2 * width]]
        };
        let found: Vec<_> = inputs.iter().map(|input| input.dims()).collect();
        if found != expected || count * width == 0 || !width.is_multiple_of(self.heads) {
            bail!(
                "attention with {} heads expected shapes {expected:?}, got {found:?}",
                self.heads
            );
        }
        if self.members.iter().any(|member| member.globals.last() >= Some(&member.keys.len())) {
            bail!("a global position is outside its sequence");
        }
        match self.backend.kernels {
            Kernels::Cpu => self.attend_on_cpu(inputs, width, pass),
            Kernels::Cuda if width / self.heads <= cuda::attention::WIDEST_HEAD => {
                cuda::attention::attend(self, inputs, width, pass)
            }
            _ => composed::attention::attend(self, &split_parts(inputs, width)?, pass),
        }
    }

    /// Only a sliding window tells global tokens from the rest.
    pub(crate) fn globals_of<'a>(&self, member: &'a Member) -> &'a [usize] {
        if self.reach.is_some() { &member.globals } else { &[] }
    }
}

/// The queries, the keys and the values in `inputs`, as views.
pub(crate) fn split_parts(inputs: &[&Tensor], width: usize) -> Result<[Tensor; 3]> {
    let (first, last) = (inputs[0], inputs[inputs.len() - 1]);
    let from_end = |parts: usize| last.narrow(1, last.dim(1)? - parts * width, width);
    Ok([first.narrow(1, 0, width)?, from_end(2)?, from_end(1)?])
}
