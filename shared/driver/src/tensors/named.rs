//! `--input NAME=X`, for arguments that have names.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use mountain_goat_bridge::{Result, bail, ensure};

/// Each `X`, in the order of the arguments. Words without a name fill the places that are left.
pub fn in_order<'a>(words: &'a [OsString], names: &[String]) -> Result<Vec<&'a Path>> {
    let (mut places, mut unnamed) = (vec![None; names.len()], Vec::new());
    for word in words {
        match split(word, names)? {
            Some((index, value)) => {
                let earlier = places[index].replace(value);
                ensure!(earlier.is_none(), "there are two --input for `{}`", names[index]);
            }
            None => unnamed.push(Path::new(word)),
        }
    }
    if unnamed.len() == words.len() {
        return Ok(unnamed);
    }
    let (mut unnamed, mut all) = (unnamed.into_iter(), Vec::new());
    for (place, name) in places.into_iter().zip(names) {
        let Some(value) = place.or_else(|| unnamed.next()) else {
            bail!("there is no --input for `{name}`");
        };
        all.push(value);
    }
    Ok(all.into_iter().chain(unnamed).collect())
}

/// The word itself, and what follows each `=` in it.
pub fn possible_files(word: &OsStr) -> impl Iterator<Item = &Path> {
    [Path::new(word)].into_iter().chain(splits(word).map(|(_, value)| value))
}

/// A name may hold a `=`, so the longest counts. So may a file's, and such a word is never split.
fn split<'a>(word: &'a OsStr, names: &[String]) -> Result<Option<(usize, &'a Path)>> {
    let first = splits(word).next().filter(|_| !names.is_empty() && !Path::new(word).exists());
    let Some((first, _)) = first else { return Ok(None) };
    let index = |name| names.iter().position(|it| OsStr::new(it) == name);
    match splits(word).filter_map(|(name, value)| Some((index(name)?, value))).last() {
        Some(found) => Ok(Some(found)),
        None => bail!(
            "there is no input `{}`, and no file {}; the inputs are `{}`",
            first.display(),
            word.display(),
            names.join("`, `")
        ),
    }
}

fn splits(word: &OsStr) -> impl Iterator<Item = (&OsStr, &Path)> {
    let bytes = word.as_bytes();
    let signs = (0..bytes.len()).filter(|&at| bytes[at] == b'=');
    signs
        .map(|at| (OsStr::from_bytes(&bytes[..at]), Path::new(OsStr::from_bytes(&bytes[at + 1..]))))
}
