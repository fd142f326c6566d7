//! The tensors of a safetensors file, checked against the shapes that the network expects.

use std::fs::File;
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use memmap2::Mmap;
use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};

use super::{Error, Result};

/// The one tensor that every architecture has under the same name.
pub const WORD_TABLE: &str = "embeddings.word_embeddings.weight";

/// Mapped, because the word table is most of a model and a search reads few of its rows.
pub struct Weights {
    path: PathBuf,
    bytes: Mmap,
    /// Where the numbers begin, after the header.
    start: usize,
    metadata: Metadata,
    /// Such as `bert.`, in a model that was saved with a head for some task.
    prefix: String,
}

/// Where a tensor is in its [`Weights`].
#[derive(Clone, Copy)]
pub struct Tensor {
    start: usize,
    dtype: Dtype,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        // SAFETY: model files are replaced by renaming, not changed in place.
        let bytes = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
        let bytes = bytes.map_err(|error| Error::invalid(path, error))?;
        let (header, metadata) =
            SafeTensors::read_metadata(&bytes).map_err(|error| Error::invalid(path, error))?;
        let names = metadata.offset_keys();
        let prefix = names.iter().find_map(|name| name.strip_suffix(WORD_TABLE));
        Ok(Self {
            path: path.into(),
            start: size_of::<u64>() + header,
            prefix: prefix.unwrap_or_default().into(),
            bytes,
            metadata,
        })
    }

    /// The tensor of this name, which must have this shape.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let invalid = |fault| Error::invalid(&self.path, format!("{name} {fault}"));
        let info = self.metadata.info(&format!("{}{name}", self.prefix));
        let info = info.ok_or_else(|| invalid("is missing".into()))?;
        if info.shape != shape {
            let found = &info.shape;
            return Err(invalid(format!("is {found:?}, but config.json says {shape:?}")));
        }
        if !matches!(info.dtype, Dtype::F32 | Dtype::F16 | Dtype::BF16) {
            return Err(invalid(format!("is {}, not F32, F16 or BF16", info.dtype)));
        }
        Ok(Tensor { start: self.start + info.data_offsets.0, dtype: info.dtype })
    }

    /// All the numbers of a [`tensor`](Self::tensor).
    pub fn load(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        Ok(self.row(self.tensor(name, shape)?, 0, shape.iter().product()))
    }

    /// One row of a tensor whose rows have this width.
    pub fn row(&self, tensor: Tensor, row: usize, width: usize) -> Vec<f32> {
        let size = width * tensor.dtype.bitsize() / 8;
        let bytes = &self.bytes[tensor.start + row * size..][..size];
        match tensor.dtype {
            Dtype::F16 => convert(bytes, |bytes| f16::from_le_bytes(bytes).into()),
            Dtype::BF16 => convert(bytes, |bytes| bf16::from_le_bytes(bytes).into()),
            _ => convert(bytes, f32::from_le_bytes),
        }
    }
}

fn convert<const N: usize>(bytes: &[u8], number: impl Fn([u8; N]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(number).collect()
}
