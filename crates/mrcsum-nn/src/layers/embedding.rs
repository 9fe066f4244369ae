use candle_core::{DType, Device, Module, Result, Tensor, bail};

use crate::weights::Stored;
use crate::{Init, Params};

/// A table with one vector for each id.
#[derive(Clone)]
pub struct Embedding {
    count: usize,
    width: usize,
    table: Table,
}

mrcsum_core::opaque_debug!(Embedding);

#[derive(Clone)]
enum Table {
    /// Left in its file: a document needs few of a vocabulary's rows.
    Stored(Stored),
    Loaded(Tensor),
}

impl Embedding {
    /// A table of `count` vectors. Fresh ones are drawn by `init`.
    pub fn new(
        params: &Params,
        count: usize,
        width: usize,
        init: Init,
    ) -> mrcsum_core::Result<Self> {
        let table = match params.stored("weight", &[count, width])? {
            Some(stored) if !params.is_trainable() && params.backend().device.is_cpu() => {
                Table::Stored(stored)
            }
            _ => Table::Loaded(params.tensor("weight", &[count, width], init)?),
        };
        Ok(Self { count, width, table })
    }

    /// The vectors of `ids`: `[ids, width]`, in f32.
    pub fn forward(&self, ids: &[u32]) -> Result<Tensor> {
        if let Some(id) = ids.iter().find(|&&id| id as usize >= self.count) {
            bail!("id {id} is outside an embedding table of {} rows", self.count);
        }
        match &self.table {
            Table::Loaded(table) => table.index_select(&Tensor::new(ids, table.device())?, 0),
            Table::Stored(table) => {
                let mut values = Vec::with_capacity(ids.len() * self.width);
                for first in ids.iter().map(|&id| id as usize * self.width) {
                    table.read(first..first + self.width, &mut values);
                }
                Tensor::from_vec(values, (ids.len(), self.width), &Device::Cpu)
            }
        }
    }
}

impl Module for Embedding {
    /// Ids of any shape to `[.., width]`.
    fn forward(&self, ids: &Tensor) -> Result<Tensor> {
        let rows = self.forward(&ids.flatten_all()?.to_dtype(DType::U32)?.to_vec1()?)?;
        rows.reshape([ids.dims(), &[self.width]].concat())
    }
}
