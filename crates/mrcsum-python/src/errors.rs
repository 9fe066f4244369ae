//! The library's errors as the exceptions of `mrcsum.errors`.

use mrcsum::{Error, ErrorKind, Remedy};
use pyo3::{PyErr, import_exception};

import_exception!(mrcsum.errors, DownloadError);
import_exception!(mrcsum.errors, FileError);
import_exception!(mrcsum.errors, InputError);
import_exception!(mrcsum.errors, ModelError);
import_exception!(mrcsum.errors, SettingError);

pub(crate) fn exception(error: Error) -> PyErr {
    let hint = match error.remedy() {
        Some(Remedy::Encoding) => "; `encoding=` names another",
        Some(Remedy::Question) => "; `question=` asks one",
        Some(Remedy::EncoderFolder) => {
            "; `general` and `lite` need no download, and `encoder=` reads the encoder from a folder"
        }
        _ => "",
    };
    let message = format!("{error}{hint}");
    match error.kind() {
        ErrorKind::Io => FileError::new_err(message),
        ErrorKind::Setting => SettingError::new_err(message),
        ErrorKind::Download => DownloadError::new_err(message),
        ErrorKind::Model | ErrorKind::Compute => ModelError::new_err(message),
        _ => InputError::new_err(message),
    }
}

pub(crate) fn setting(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Setting, cause)
}
