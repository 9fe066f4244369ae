use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};

use candle_core::{DType, Tensor, Var};
use candle_nn::VarBuilder;
use mrcsum_core::{Error, ErrorKind, Result};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::{Stored, WeightFile};
use crate::layers::Adapter;
use crate::pass::mix;
use crate::{Backend, Kernels, OrCompute};

/// How a fresh weight is filled.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Init {
    /// With this value.
    Constant(f32),
    /// From a normal distribution with mean 0 and this standard deviation.
    Normal(f32),
}

/// Hands a model its weights by name, so that one constructor serves loaded and fresh ones,
/// frozen and trainable.
#[derive(Clone, Default)]
pub struct Params {
    /// Each with the scope that its names are relative to.
    files: Vec<(String, Arc<WeightFile>)>,
    builder: Option<(String, VarBuilder<'static>)>,
    seed: Option<u64>,
    trainable: bool,
    int8: bool,
    backend: Backend,
    adapter: Option<Arc<Adapter>>,
    prefix: String,
    variables: Arc<Mutex<BTreeMap<String, Var>>>,
}

mrcsum_core::opaque_debug!(Params);

impl Params {
    /// A source of no weights yet, which hands out frozen ones.
    pub fn new() -> Self {
        Self::default()
    }

    /// Looks in `file` for what the files before it do not have. Its names start at this scope.
    #[must_use]
    pub fn with_file(mut self, file: WeightFile) -> Self {
        self.files.push((self.prefix.clone(), Arc::new(file)));
        self
    }

    /// Copies from `builder` what no file has. Its names start at this scope. A `VarMap` behind it
    /// gets no gradients: what trains is in [`Params::variables`].
    #[must_use]
    pub fn with_var_builder(self, builder: VarBuilder<'static>) -> Self {
        Self { builder: Some((self.prefix.clone(), builder)), ..self }
    }

    /// Draws what no file has from `seed`. With `None`, such a weight is an error.
    #[must_use]
    pub fn with_seed(self, seed: Option<u64>) -> Self {
        Self { seed, ..self }
    }

    /// Sets whether the weights handed out get gradients and are listed in [`Params::variables`].
    #[must_use]
    pub fn with_trainable(self, trainable: bool) -> Self {
        Self { trainable, ..self }
    }

    /// Sets whether frozen [`Linear`](crate::Linear) layers compute in 8-bit integers, which is
    /// faster, good to about two digits, and lets no gradient through.
    #[must_use]
    pub fn with_int8(self, int8: bool) -> Self {
        Self { int8, ..self }
    }

    /// Sets where the weights are put, and how the layers made from them compute.
    #[must_use]
    pub fn with_backend(self, backend: &Backend) -> Self {
        Self { backend: backend.clone(), ..self }
    }

    /// Where the weights are put.
    pub fn backend(&self) -> &Backend {
        &self.backend
    }

    /// Gives a frozen [`Linear`](crate::Linear) layer made from these weights a LoRA update
    /// (Hu et al., 2021), scaled by `alpha / rank`, with the weights of `source`. Unless those are
    /// trainable, it is merged into the layer.
    #[must_use]
    pub fn with_lora(self, source: Self, rank: usize, alpha: f32) -> Self {
        Self { adapter: Some(Arc::new(Adapter { source, rank, alpha })), ..self }
    }

    pub(crate) fn adapter(&self) -> Option<&Adapter> {
        self.adapter.as_deref()
    }

    /// Whether [`Params::with_int8`] is set.
    pub fn is_int8(&self) -> bool {
        self.int8
    }

    /// The weights whose names start with `name` and a dot.
    #[must_use]
    pub fn scope(&self, name: impl Display) -> Self {
        Self { prefix: format!("{}{name}.", self.prefix), ..self.clone() }
    }

    /// Whether the weights handed out get gradients.
    pub fn is_trainable(&self) -> bool {
        self.trainable
    }

    /// One weight.
    pub fn tensor(&self, name: &str, shape: &[usize], init: Init) -> Result<Tensor> {
        let values = self.values(name, shape, init)?;
        if !self.trainable {
            return Tensor::from_vec(values, shape, &self.backend.device).or_compute();
        }
        let variable = Var::from_vec(values, shape, &self.backend.device).or_compute()?;
        let mut variables = self.variables.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(variables.entry(self.full_name(name)).or_insert(variable).as_tensor().clone())
    }

    /// The trainable weights of this scope that were handed out so far, by any source that shares
    /// its origin.
    pub fn variables(&self) -> Variables {
        let mut variables = self.variables.lock().unwrap_or_else(PoisonError::into_inner).clone();
        variables.retain(|name, _| name.starts_with(&self.prefix));
        Variables { by_name: variables, kernels: self.backend.kernels }
    }

    fn full_name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    fn find(&self, full_name: &str, shape: &[usize]) -> Result<Option<(&WeightFile, &Stored)>> {
        for (scope, file) in &self.files {
            let Some(name) = full_name.strip_prefix(scope) else { continue };
            if let Some(stored) = file.get(name, shape)? {
                return Ok(Some((file, stored)));
            }
        }
        Ok(None)
    }

    pub(crate) fn stored(&self, name: &str, shape: &[usize]) -> Result<Option<Stored>> {
        Ok(self.find(&self.full_name(name), shape)?.map(|(_, stored)| stored.clone()))
    }

    pub(crate) fn values(&self, name: &str, shape: &[usize], init: Init) -> Result<Vec<f32>> {
        let name = self.full_name(name);
        if let Some((file, stored)) = self.find(&name, shape)? {
            return file.finite_values(&name, stored);
        }
        if let Some((scope, builder)) = &self.builder
            && let Some(name) = name.strip_prefix(scope)
            && (builder.contains_tensor(name) || self.seed.is_none())
        {
            let tensor = builder.get(shape, name).and_then(|tensor| tensor.to_dtype(DType::F32));
            let values = tensor.and_then(|tensor| tensor.flatten_all()?.to_vec1());
            return values.map_err(|cause| Error::caused_by(ErrorKind::Model, cause).at(name));
        }
        let Some(seed) = self.seed else {
            let nowhere = || Error::new(ErrorKind::Model, format!("there is no tensor {name}"));
            return Err(self
                .files
                .last()
                .map_or_else(nowhere, |(scope, file)| file.missing(&name[scope.len()..])));
        };
        let count = shape.iter().product();
        Ok(match init {
            Init::Constant(value) => vec![value; count],
            Init::Normal(deviation) => {
                // Seeded by name, so that a weight does not depend on which others the model has.
                let seed = name.bytes().fold(mix(seed), |seed, byte| mix(seed ^ u64::from(byte)));
                let draws = ChaCha8Rng::seed_from_u64(seed).sample_iter(StandardNormal);
                draws.take(count).map(|draw: f32| draw * deviation).collect()
            }
        })
    }
}

/// The trainable weights of a model, sorted by name.
#[derive(Clone)]
pub struct Variables {
    by_name: BTreeMap<String, Var>,
    pub(crate) kernels: Kernels,
}

mrcsum_core::opaque_debug!(Variables);

impl Variables {
    /// Each weight and its name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Var)> {
        self.by_name.iter().map(|(name, variable)| (name.as_str(), variable))
    }

    /// The weights as [`write_weights`](crate::write_weights) takes them. They are not copies.
    pub fn tensors(&self) -> Vec<(String, Tensor)> {
        self.iter().map(|(name, variable)| (name.into(), variable.as_detached_tensor())).collect()
    }

    /// Sets every weight to its value in `file`.
    pub fn load(&self, file: &WeightFile) -> Result<()> {
        for (name, variable) in self.iter() {
            file.get(name, variable.dims())?;
            let saved = file.tensor(name)?.to_device(variable.device());
            saved.and_then(|saved| variable.set(&saved)).or_compute()?;
        }
        Ok(())
    }
}
