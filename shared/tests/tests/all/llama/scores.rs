//! A model's scores, against a Llama in numpy.

use std::fs;
use std::path::Path;

use ch15::{Caching, Checkpoint, Format, Model, Vocabulary};
use mountain_goat_runtime::Target;
use mountain_goat_tensor::{Tensor, npy};

use super::{TINY, make};
use crate::support::{Shell, folder_named_by, python, root, targets};

/// The scores after each of some tokens.
struct Expected(Vec<u32>, Tensor);

impl Expected {
    fn new(folder: &Path, tokens: Vec<u32>) -> Option<Self> {
        let (shell, script) =
            (Shell::new(), root().join("shared/tests/tests/all/llama/numpy_llama.py"));
        shell.write(
            "tokens.npy",
            npy::write(Tensor::from(Vec::from_iter(tokens.iter().map(|&it| it as i32))).view()),
        );
        let [python, script, folder] =
            [&python()?, &script, folder].map(|it| it.display().to_string());
        shell.stdout(&format!(
            "OPENBLAS_NUM_THREADS=1 '{python}' -B '{script}' '{folder}' tokens.npy scores.npy"
        ));
        Some(Self(tokens, npy::read(&fs::read(shell.path("scores.npy")).unwrap()).unwrap()))
    }

    fn random(folder: &Path, length: usize) -> Option<Self> {
        let (mut dice, config) = (fastrand::Rng::with_seed(1), ch15::Config::read(folder).unwrap());
        Self::new(folder, Vec::from_iter((0..length).map(|_| dice.u32(..config.vocabulary as u32))))
    }

    /// Feeds the tokens in batches of some lengths, and gives the largest difference.
    fn distance(&self, model: &Model, caching: Caching, batches: &[usize]) -> f64 {
        let mut text = model.begin(batches.iter().sum()).unwrap().with_caching(caching);
        let (mut end, mut differences) = (0, Vec::new());
        for &length in batches {
            end += length;
            let scores = text.feed(&self.0[end - length..end]).unwrap();
            assert_eq!(scores.len(), self.1.shape()[1]);
            differences.extend(
                scores
                    .iter()
                    .enumerate()
                    .map(|(i, &it)| (self.1.at(&[end - 1, i]).as_f64() - f64::from(it)).abs()),
            );
        }
        differences.into_iter().max_by(f64::total_cmp).unwrap()
    }
}

fn load(folder: &Path, format: Option<Format>, target: &Target) -> Model {
    Model::load(&Checkpoint::open(folder).unwrap(), format, target).unwrap()
}

#[test]
fn random_checkpoints_agree_in_batches_of_any_length() {
    let cases = [
        "--bytes --layers 3 --hidden 160 --intermediate 336 --heads 8 --key-heads 2 --width 32 --dtype F16 --files 3",
        "--bytes --layers 2 --hidden 90 --intermediate 331 --heads 3 --key-heads 3 --width 22 --dtype F32 --tied",
        "--layers 1 --hidden 2 --intermediate 2 --heads 1 --key-heads 1 --width 2",
        "--layers 2 --hidden 192 --intermediate 128 --heads 5 --key-heads 1 --width 128",
    ];
    for (flags, target) in cases.into_iter().zip(targets().iter().cycle()) {
        let shell = Shell::new();
        let Some(folder) = make(&shell, flags) else { return };
        let (expected, model) =
            (Expected::random(&folder, 1050).unwrap(), load(&folder, None, target));
        for batches in [&[1, 1, 2, 3, 5, 1, 17, 70, 1][..], &[1000, 1, 1, 48]] {
            let distance = expected.distance(&model, Caching::InPlace, batches);
            assert!(distance < 2e-3, "{flags}, {batches:?}: {distance}");
        }
    }
}

#[test]
fn every_way_to_cache_gives_the_same_scores() {
    let folder = root().join(TINY);
    let Some(expected) = Expected::random(&folder, 12) else { return };
    let model = load(&folder, Some(Format::F32), &Target::default());
    for caching in [Caching::None, Caching::Copied, Caching::InPlace] {
        assert!(expected.distance(&model, caching, &[7, 1, 1, 3]) < 1e-4, "{caching:?}");
    }
}

#[test]
fn narrower_weights_take_less_room_and_are_a_little_off() {
    let shell = Shell::new();
    let Some(folder) =
        make(&shell, "--bytes --layers 1 --hidden 160 --intermediate 250 --width 32 --dtype F32")
    else {
        return;
    };
    let expected = Expected::random(&folder, 20).unwrap();
    let [bf16, int8] =
        [Format::Bf16, Format::Int8].map(|format| load(&folder, Some(format), &Target::default()));
    for (model, range) in [(&bf16, 1e-3..0.15), (&int8, 1e-3..0.5)] {
        let distance = expected.distance(model, Caching::InPlace, &[15, 1, 1, 3]);
        assert!(range.contains(&distance), "{distance}");
    }
    assert!(int8.bytes_per_token() * 10 < bf16.bytes_per_token() * 6);
}

/// `./run-all.sh models` fetches it.
#[test]
fn smollm2_agrees() {
    let Some(folder) = folder_named_by("MG_MODELS").map(|it| it.join("smollm2")) else { return };
    let tokens = Vocabulary::open(&folder).unwrap().encode_chat("Why do goats climb?").unwrap();
    // As transformers has them.
    assert_eq!(
        (tokens.len(), &tokens[..3], &tokens[32..]),
        (35, &[1, 9690, 198][..], &[520, 9531, 198][..])
    );
    let Some(expected) = Expected::new(&folder, tokens) else { return };
    let distance = expected.distance(
        &load(&folder, None, &Target::default().with_threads(2)),
        Caching::InPlace,
        &[33, 1, 1],
    );
    assert!(distance < 2e-3, "{distance}");
}

#[test]
fn the_script_makes_the_tiny_checkpoint() {
    let shell = Shell::new();
    if make(&shell, "").is_some() {
        shell.stdout(&format!("diff -r model {TINY}"));
    }
}

#[test]
fn the_program_is_as_long_for_any_number_of_layers() {
    let shell = Shell::new();
    let lines = |layers| {
        make(&shell, &format!("--layers {layers}"))
            .map(|_| shell.stdout("ch15 model --emit kernels").lines().count())
    };
    assert_eq!(lines(20), lines(200));
}
