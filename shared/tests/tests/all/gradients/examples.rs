//! The two programs that train.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use mountain_goat_tensor::{Tensor, npy};

use crate::support::{Shell, assert_contains, corpus, root, skip};

/// Cargo builds a test no examples of another package.
static EXAMPLES: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--locked", "-p", "ch14", "--examples"]).current_dir(root());
    assert!(cargo.status().unwrap().success());
    std::env::current_exe().unwrap().ancestors().nth(3).unwrap().join("debug/examples")
});

fn example(name: &str) -> String {
    format!("'{}'", EXAMPLES.join(name).display())
}

fn save(shell: &Shell, name: &str, tensor: mountain_goat_bridge::Result<Tensor>) {
    shell.write(name, npy::write(tensor.unwrap().view()));
}

/// Twenty images, each with a bar that is as long as its label says.
fn with_bars() -> Shell {
    let (shell, is_ink) = (Shell::new(), |at: usize| at % 784 / 28 < 2 * (at / 784 % 10) + 4);
    save(&shell, "bytes.npy", Tensor::from_fn(&[20, 28, 28], |at| 255 * u8::from(is_ink(at))));
    save(&shell, "whole.npy", Tensor::from_fn(&[20, 784], |at| 255.0 * f64::from(is_ink(at))));
    save(&shell, "scaled.npy", Tensor::from_fn(&[20, 1, 28, 28], |at| f32::from(is_ink(at))));
    save(&shell, "labels.npy", Tensor::from_fn(&[20], |at| at as i64 % 10));
    shell
}

#[test]
fn lenet_learns_to_read_and_chapter_10_loads_it() {
    let (Some(test), digits) = (corpus("mnist"), root().join("target/digits")) else { return };
    if !digits.exists() {
        return skip("there are no digits; `./run-all.sh digits` fetches them");
    }
    let (shell, files) = (Shell::new(), |folder: &PathBuf| {
        format!("'{0}/images.npy' '{0}/labels.npy'", folder.display())
    });
    let outcome =
        shell.run(&format!("{} {} --test {}", example("lenet"), files(&digits), files(&test)));
    let percent: f64 = outcome.stdout.split([' ', '%']).nth(2).unwrap().parse().unwrap();
    assert!(percent >= 96.0, "{outcome:?}");
    assert_contains(&outcome.stdout, "of the 10000 test digits");
    assert_contains(&outcome.stderr, "step   2400");
    assert_contains(&shell.read("target/lenet/loss.svg"), "<path");
    assert_contains(&shell.stdout("ch10 --example lenet --weights target/lenet"), "LeNet reads 3");

    // The weights that are loaded are these, and not the ones built in.
    save(
        &shell,
        "target/lenet/fc3.bias.npy",
        Tensor::from_fn(&[10], |digit| 99.0 * f32::from(digit == 7)),
    );
    assert_contains(&shell.stdout("ch10 --example lenet --weights target/lenet"), "LeNet reads 7");
    save(&shell, "target/lenet/fc3.bias.npy", Tensor::from_fn(&[9], |_| 0.0_f32));
    shell.fails(
        "ch10 --example lenet --weights target/lenet",
        "fc3.bias.npy needs f32 of the shape [10]",
    );
}

#[test]
fn the_ways_to_save_images_give_the_same_weights() {
    let shell = with_bars();
    let weights = ["bytes", "whole", "scaled"].map(|name| {
        let outcome = shell.run(&format!(
            "{} {name}.npy labels.npy --steps 1 --rate 0.01 --output {name}",
            example("lenet")
        ));
        assert_eq!(outcome.status, 0, "{outcome:?}");
        fs::read(shell.path(&format!("{name}/fc1.weight.npy"))).unwrap()
    });
    assert!(weights[0] == weights[1] && weights[0] == weights[2]);
}

#[test]
fn a_run_that_fails_or_is_stopped_leaves_the_weights() {
    let (shell, lenet) = (with_bars(), format!("{} --output out", example("lenet")));
    shell.stdout("mkdir out && echo old > out/conv1.weight.npy && head -c 999 bytes.npy > cut.npy");
    save(&shell, "small.npy", Tensor::from_fn(&[20, 8, 8], |_| 0_u8));
    save(&shell, "none.npy", Tensor::from_fn(&[0, 784], |_| 0_u8));
    save(
        &shell,
        "nan.npy",
        Tensor::from_fn(&[20, 784], |at| if at == 2000 { f32::NAN } else { 0.5 }),
    );
    save(&shell, "centred.npy", Tensor::from_fn(&[20, 784], |_| -0.4_f32));
    save(&shell, "ten.npy", Tensor::from_fn(&[20], |at| at as i64));
    save(&shell, "few.npy", Tensor::from_fn(&[3], |_| 0_i32));
    for (words, cause) in [
        ("", "run `./run-all.sh digits`"),
        ("missing.npy labels.npy", "cannot read missing.npy"),
        ("cut.npy labels.npy", "cut.npy"),
        ("small.npy labels.npy", "small.npy has the shape [20, 8, 8]"),
        ("labels.npy bytes.npy", "images need [n, 28, 28]"),
        ("none.npy labels.npy", "none.npy has no images"),
        ("nan.npy labels.npy", "nan.npy has the pixel NaN in image 2"),
        ("centred.npy labels.npy", "has the pixel -0.4 in image 0"),
        ("bytes.npy ten.npy", "ten.npy has the label 10 for image 10"),
        ("bytes.npy few.npy", "bytes.npy has 20 images, but few.npy has 3 labels"),
        ("bytes.npy labels.npy --test bytes.npy few.npy", "has 3 labels"),
        ("bytes.npy labels.npy --rate 1e9", "try a lower --rate"),
    ] {
        shell.fails(&format!("{lenet} {words}"), cause);
    }
    // The last weight cannot be written, or the run is stopped once it has shown some progress.
    shell.stdout("mkdir out/fc3.bias.npy");
    shell.fails(
        &format!("{lenet} bytes.npy labels.npy --steps 1 --rate 0.01"),
        "cannot write out/fc3.bias.npy",
    );
    shell.stdout(&format!(
        "rmdir out/fc3.bias.npy; {lenet} bytes.npy labels.npy --steps 99999 --rate 0.01 2>log &
        until grep -q 'step\\|error' log; do sleep 0.1; done 2>&-; kill $! && {{ wait 2>&-; }}"
    ));
    assert_eq!(shell.stdout("ls -A out; cat out/*"), "conv1.weight.npy\nold\n");
}

#[cfg(target_os = "linux")]
#[test]
fn memory_is_flat_over_ten_thousand_steps() {
    let command = format!(
        "{} bytes.npy labels.npy --steps 10500 --rate 0.01 2>log >/dev/null &
        for step in 550 9900; do
            until grep -q \" $step \\|error\" log; do sleep 0.05; done 2>&-; awk '/VmHWM/ {{ print $2 }}' /proc/$!/status
        done; wait $!",
        example("lenet")
    );
    let peaks = Vec::from_iter(
        with_bars().stdout(&command).lines().map(|line| line.parse::<f64>().unwrap()),
    );
    assert!(peaks[1] - peaks[0] < 1024.0, "from {} kB to {} kB", peaks[0], peaks[1]);
}

#[test]
fn the_writer_learns_a_text() {
    let (shell, writer) = (Shell::new(), example("writer"));
    shell
        .write("goats.txt", format!("\u{feff}{}", "Goats climb rocks.\r\n".repeat(20)))
        .write("short.txt", "Goats");
    let outcome =
        shell.run(&format!("{writer} goats.txt --steps 100 --prompt 'Goats cl' --temperature 0.1"));
    assert!(outcome.stdout.starts_with(&"Goats climb rocks.\n".repeat(10)), "{outcome:?}");
    shell.fails(&format!("{writer} short.txt"), "the text has 5 characters");

    let outcome = shell.run(&format!("{writer} --steps 1"));
    assert_eq!(
        (outcome.status, outcome.stdout.len()),
        (0, "The compiler \n".len() + 320),
        "{outcome:?}"
    );
    assert!(shell.path("target/writer/loss.svg").exists());
}
