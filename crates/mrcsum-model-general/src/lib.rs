//! The files of mrcsum's `general` model. Use it through the `mrcsum` crate, as `Model::load("general")`.
//!
//! Each model is a crate of its own, so that each packs under the registry's size limit.
//!
//! ```
//! assert!(mrcsum_model_general::FILES.iter().any(|(name, _)| *name == "config.json"));
//! ```

/// The name and the contents of each file of the model folder.
pub static FILES: &[(&str, &[u8])] = &[
    ("config.json", include_bytes!("../model/config.json")),
    ("vocabulary.json", include_bytes!("../model/vocabulary.json")),
    ("weights.safetensors", include_bytes!("../model/weights.safetensors")),
];
