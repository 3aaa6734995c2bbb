//! A model as it is published: a `config.json`, and tensors by name in one file or several.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use mountain_goat_bridge::{Result, bail, ensure};
use mountain_goat_tensor::DType;
use safetensors::tensor::TensorInfo;
use safetensors::{Dtype, SafeTensorError, SafeTensors};

use crate::{Config, Format, files};

/// A folder whose headers have been read, but none of whose weights.
pub struct Checkpoint {
    folder: PathBuf,
    config: Config,
    tensors: BTreeMap<String, Stored>,
}

/// Where a tensor lies.
struct Stored {
    file: PathBuf,
    /// What the offsets of `info` count from.
    start: usize,
    info: TensorInfo,
}

impl Checkpoint {
    /// Reads the configuration, and lists the tensors.
    pub fn open(folder: &Path) -> Result<Self> {
        let (config, mut tensors) = (Config::read(folder)?, BTreeMap::new());
        for file in weight_files(folder)? {
            let (length, header) = SafeTensors::read_metadata(&files::map(&file)?)
                .map_err(|cause| files::about(&file, explain(cause)))?;
            for (name, info) in header.tensors() {
                let start = size_of::<u64>() + length;
                let stored = Stored { file: file.clone(), start, info: info.clone() };
                if tensors.insert(name.clone(), stored).is_some() {
                    return Err(files::about(&file, format!("another file has `{name}` too")));
                }
            }
        }
        if let Some((name, stored)) = tensors.iter().find(|(name, _)| name.ends_with(".bias")) {
            return Err(files::about(
                &stored.file,
                format!("the file has `{name}`, and biases are not implemented"),
            ));
        }
        Ok(Self { folder: folder.to_owned(), config, tensors })
    }

    /// What its `config.json` says.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The narrowest format that holds all its matrices exactly.
    pub(crate) fn format(&self) -> Format {
        let all_are = |dtype| {
            self.tensors.values().all(|it| it.info.shape.len() != 2 || it.info.dtype == dtype)
        };
        let halves = [(Dtype::BF16, Format::Bf16), (Dtype::F16, Format::F16)];
        halves
            .into_iter()
            .find(|&(dtype, _)| all_are(dtype))
            .map_or(Format::F32, |(_, format)| format)
    }

    /// The element type of a tensor, which must be there and have this shape.
    pub(crate) fn check(&self, name: &str, shape: &[usize]) -> Result<DType> {
        let Some(Stored { file, info, .. }) = self.tensors.get(name) else {
            bail!("{}: the tensor `{name}` is missing", self.folder.display());
        };
        let file = file.display();
        ensure!(
            info.shape == shape,
            "{file}: `{name}` has the shape {:?}, but config.json makes it {shape:?}",
            info.shape
        );
        match info.dtype {
            Dtype::BF16 => Ok(DType::BF16),
            Dtype::F16 => Ok(DType::F16),
            Dtype::F32 => Ok(DType::F32),
            other => {
                bail!("{file}: `{name}` holds {other}, and only BF16, F16 and F32 are implemented")
            }
        }
    }

    // ANCHOR: read
    /// Lends a tensor's bytes. The file is mapped only meanwhile, so that its pages do not pile up
    /// beside what is made of them.
    pub(crate) fn read<T>(
        &self,
        name: &str,
        shape: &[usize],
        read: impl FnOnce(DType, &[u8]) -> T,
    ) -> Result<T> {
        let dtype = self.check(name, shape)?;
        let Stored { file, start, info: TensorInfo { data_offsets: (first, end), .. } } =
            &self.tensors[name];
        match files::map(file)?.get(start + first..start + end) {
            Some(bytes) => Ok(read(dtype, bytes)),
            None => Err(files::about(file, "the file has become shorter since it was opened")),
        }
    }
    // ANCHOR_END: read
}

/// A large model is cut into several, and has an index that says which holds what.
fn weight_files(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let (whole, index) =
        (folder.join("model.safetensors"), folder.join("model.safetensors.index.json"));
    if whole.exists() {
        return Ok([whole].into());
    }
    ensure!(
        index.exists(),
        "{} has no model.safetensors, nor a model.safetensors.index.json",
        folder.display()
    );
    let map: BTreeMap<String, PathBuf> =
        serde_json::from_value(files::json(&index)?["weight_map"].take()).map_err(|cause| {
            files::about(&index, format!("`weight_map` must give a file for each tensor: {cause}"))
        })?;
    let beside = |name: PathBuf| match name.file_name() == Some(name.as_os_str()) {
        true => Ok(folder.join(name)),
        false => Err(files::about(
            &index,
            format!("`{}` is not a file of the same folder", name.display()),
        )),
    };
    map.into_values().map(beside).collect()
}

fn explain(cause: SafeTensorError) -> String {
    use SafeTensorError::{HeaderTooSmall, InvalidHeaderLength, MetadataIncompleteBuffer};
    match cause {
        HeaderTooSmall | InvalidHeaderLength | MetadataIncompleteBuffer => {
            "the file is truncated, or otherwise not as long as its header says; download it again"
                .into()
        }
        other => format!("this is no safetensors file: {other}"),
    }
}
