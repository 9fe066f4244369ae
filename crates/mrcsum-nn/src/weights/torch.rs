//! PyTorch's `pytorch_model.bin`, in its zip format and in the one before it.
//!
//! Both hold a pickle, which Python would run as a program. Here it is only parsed into a tree of
//! values, from which the tensors' places in the file are read. Nothing that it names is called.

use std::collections::{BTreeMap, HashMap};
use std::io::Cursor;
use std::ops::Range;
use std::sync::Arc;

use candle_core::pickle::{Object, Stack};

use super::stored::{Bytes, Format, Stored};

type Result<T> = std::result::Result<T, String>;

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// The pickle of the 80-bit number that opens the old format.
const LEGACY_MAGIC: &[u8] = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";

/// A tensor as the pickle describes it: a strided view of a numbered storage.
struct View {
    storage: String,
    class: String,
    offset: usize,
    shape: Vec<usize>,
    strides: Vec<usize>,
}

/// Where each storage's bytes are in the file.
type Storages = HashMap<String, Range<usize>>;

pub(super) fn is_torch(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP_MAGIC) || bytes.starts_with(LEGACY_MAGIC)
}

pub(super) fn tensors(bytes: &Bytes) -> Result<BTreeMap<String, Stored>> {
    let file = (**bytes).as_ref();
    let (views, storages) = if file.starts_with(ZIP_MAGIC) { zipped(file)? } else { legacy(file)? };
    let mut tensors = BTreeMap::new();
    for (name, view) in views {
        if let (Some(format), _) = element(&view.class)? {
            let stored =
                storages.get(&view.storage).and_then(|storage| view.locate(bytes, storage, format));
            tensors.insert(
                name.clone(),
                stored.ok_or_else(|| format!("the data of {name} is missing"))?,
            );
        }
    }
    Ok(tensors)
}

/// The format of a storage class, if it holds weights, and the bytes of one element.
fn element(class: &str) -> Result<(Option<Format>, usize)> {
    Ok(match class {
        "FloatStorage" => (Some(Format::F32), 4),
        "HalfStorage" => (Some(Format::F16), 2),
        "BFloat16Storage" => (Some(Format::Bf16), 2),
        "LongStorage" => (None, 8),
        "IntStorage" => (None, 4),
        "BoolStorage" | "ByteStorage" => (None, 1),
        other => return Err(format!("it holds a {other}, which is not f32, f16 or bf16")),
    })
}

fn zipped(file: &[u8]) -> Result<(Vec<(String, View)>, Storages)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(file)).map_err(|cause| cause.to_string())?;
    let (mut pickle, mut storages) = (None, Storages::new());
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|cause| cause.to_string())?;
        let name = entry.name().map_err(|cause| cause.to_string())?;
        let start = entry.data_start().unwrap_or(u64::MAX) as usize;
        let place = start..start.saturating_add(entry.size() as usize);
        let data = file
            .get(place.clone())
            .filter(|_| entry.compression() == zip::CompressionMethod::Stored);
        let data = data.ok_or_else(|| format!("{name} is compressed or incomplete"))?;
        match name.split('/').collect::<Vec<_>>()[..] {
            [_, "data.pkl"] => pickle = Some(data),
            [_, "data", key] => drop(storages.insert(key.into(), place)),
            [_, "byteorder"] if data != b"little" => return Err("it is big-endian".into()),
            _ => {}
        }
    }
    Ok((views(unpickle(&mut pickle.ok_or("the archive has no data.pkl")?)?)?, storages))
}

/// After the magic number: a version, facts about the machine, the tensors, the storages' order,
/// and then each storage as its length and its elements.
fn legacy(file: &[u8]) -> Result<(Vec<(String, View)>, Storages)> {
    let mut rest = &file[LEGACY_MAGIC.len()..];
    let [_, _, tensors, keys] =
        [unpickle(&mut rest)?, unpickle(&mut rest)?, unpickle(&mut rest)?, unpickle(&mut rest)?];
    let (views, mut storages) = (views(tensors)?, Storages::new());
    let Object::List(keys) = keys else { return Err("it has no list of storages".into()) };
    for key in keys {
        let user =
            views.iter().map(|(_, view)| view).find(|view| text(&key) == Some(&view.storage));
        let user = user.ok_or("a storage belongs to no tensor")?;
        let (length, data) = rest.split_first_chunk().ok_or("it ends before its last storage")?;
        let size = (u64::from_le_bytes(*length) as usize).saturating_mul(element(&user.class)?.1);
        rest = data.get(size..).ok_or("it ends within a storage")?;
        storages.insert(user.storage.clone(), file.len() - data.len()..file.len() - rest.len());
    }
    Ok((views, storages))
}

fn unpickle(bytes: &mut &[u8]) -> Result<Object> {
    let mut stack = Stack::empty();
    // candle puts a backtrace after the message when one is asked for.
    let first_line =
        |cause: candle_core::Error| cause.to_string().lines().next().unwrap_or("").to_owned();
    stack.read_loop(bytes).and_then(|()| stack.finalize()).map_err(first_line)
}

fn views(root: Object) -> Result<Vec<(String, View)>> {
    let Object::Dict(entries) = root else { return Err("it is not a state_dict".into()) };
    let tensor = |(name, value): &(Object, Object)| Some((text(name)?.into(), View::of(value)?));
    Ok(entries.iter().filter_map(tensor).collect())
}

fn text(object: &Object) -> Option<&str> {
    if let Object::Unicode(text) = object { Some(text) } else { None }
}

fn items(object: &Object) -> Option<&[Object]> {
    if let Object::Tuple(items) = object { Some(items) } else { None }
}

fn class_name(object: &Object) -> Option<&str> {
    if let Object::Class { class_name, .. } = object { Some(class_name) } else { None }
}

fn number(object: &Object) -> Option<usize> {
    match *object {
        Object::Int(number) => number.try_into().ok(),
        Object::Long(number) => number.try_into().ok(),
        _ => None,
    }
}

impl View {
    fn of(object: &Object) -> Option<Self> {
        let Object::Reduce { callable, args } = object else { return None };
        let numbers = |object| items(object)?.iter().map(number).collect::<Option<Vec<_>>>();
        match (class_name(callable)?, items(args)?) {
            ("_rebuild_parameter", [tensor, ..]) => Self::of(tensor),
            (
                "_rebuild_tensor" | "_rebuild_tensor_v2",
                [Object::PersistentLoad(storage), offset, shape, strides, ..],
            ) => {
                let [_, class, key, ..] = items(storage)? else { return None };
                Some(Self {
                    storage: text(key)?.into(),
                    class: class_name(class)?.into(),
                    offset: number(offset)?,
                    shape: numbers(shape)?,
                    strides: numbers(strides)?,
                })
            }
            _ => None,
        }
    }

    /// The tensor, if `storage` holds all of it. Checkpoints converted from TensorFlow keep their
    /// matrices transposed, and those are copied into order.
    fn locate(&self, bytes: &Bytes, storage: &Range<usize>, format: Format) -> Option<Stored> {
        let (size, shape) = (format.size(), self.shape.clone());
        let data = (**bytes).as_ref()[storage.clone()].get(self.offset.checked_mul(size)?..)?;
        let count = shape.iter().try_fold(1_usize, |count, &length| count.checked_mul(length))?;
        if count > data.len() / size || shape.len() != self.strides.len() {
            return None;
        }
        let axes = || shape.iter().zip(&self.strides).rev();
        let in_order = axes().try_fold(1, |next, (&length, &stride)| {
            (length == 1 || stride == next).then(|| next * length)
        });
        if in_order.is_some() {
            return Some(Stored {
                bytes: bytes.clone(),
                offset: storage.end - data.len(),
                format,
                shape,
            });
        }
        let mut ordered = Vec::with_capacity(count * size);
        for index in 0..count {
            let step = |(rest, at): (usize, usize), (&length, &stride): (&usize, &usize)| {
                (rest / length, at.saturating_add((rest % length).saturating_mul(stride)))
            };
            ordered
                .extend_from_slice(data.chunks_exact(size).nth(axes().fold((index, 0), step).1)?);
        }
        Some(Stored { bytes: Arc::new(ordered), offset: 0, format, shape })
    }
}
