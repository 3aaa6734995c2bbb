//! Which package may depend on which.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::root;

/// The chapters that each bring a front end. A reader may take them in any order.
const FRONT_ENDS: [&str; 3] = ["ch09", "ch10", "ch11"];

/// The shared crates, from the bottom up. Each stands only on those before it.
#[rustfmt::skip]
const LAYERS: &[&str] = &[
    "features", "browser",
    "tensor",
    "build", "bridge",
    "passes", "dialect", "nn",
    "optimizer",
    "runtime", "gpu",
    "explorer", "driver",
    "interpreter", "bench", "tests",
];

struct Package {
    name: String,
    /// The top-level folder that it is in.
    home: String,
    /// Of every kind: for its library, its tests and its build script.
    dependencies: Vec<String>,
}

fn packages() -> Vec<Package> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).current_dir(root());
    let metadata: Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
    let name = |it: &Value| it["name"].as_str().unwrap().to_owned();
    let package = |it: &Value| {
        let manifest = Path::new(it["manifest_path"].as_str().unwrap());
        let home = manifest.strip_prefix(root()).unwrap().iter().next().unwrap();
        let dependencies = it["dependencies"].as_array().unwrap().iter().map(name).collect();
        Package { name: name(it), home: home.display().to_string(), dependencies }
    };
    metadata["packages"].as_array().unwrap().iter().map(package).collect()
}

/// What a package depends on, directly or through others of the workspace.
fn reach<'a>(packages: &'a [Package], name: &str) -> BTreeSet<&'a str> {
    let direct = packages.iter().filter(|it| it.name == name).flat_map(|it| &it.dependencies);
    let others = direct.filter(|&it| it != name);
    others.flat_map(|it| reach(packages, it).into_iter().chain([&**it])).collect()
}

fn may_depend(from: &Package, on: &Package) -> bool {
    match (&*from.home, &*on.home) {
        _ if from.name == "mountain-goat-tests" => true,
        // It optimizes the programs of that front end.
        _ if (&*from.name, &*on.name) == ("ch13", "ch11") => true,
        // They differentiate the models of that one, and run them on a GPU.
        _ if ["ch14", "ch16"].contains(&&*from.name) && on.name == "ch09" => true,
        ("chapters", "chapters") => on.name < from.name && !FRONT_ENDS.contains(&&*on.name),
        ("chapters" | "shared", home) => home == "shared",
        _ => true,
    }
}

#[test]
fn chapters_look_back_and_shared_crates_know_no_chapter() {
    let packages = packages();
    let chapters = packages.iter().filter(|it| it.home == "chapters");
    assert_eq!(chapters.count(), snapshots::CHAPTERS.len());
    for from in &packages {
        for on in packages.iter().filter(|it| from.dependencies.contains(&it.name)) {
            assert!(may_depend(from, on), "{} must not depend on {}", from.name, on.name);
        }
        let is_misnamed = from.home == "shared" && !from.name.starts_with("mountain-goat-");
        assert!(!is_misnamed, "{} needs the prefix of the shared crates", from.name);
    }
}

#[test]
fn the_shared_crates_stand_in_layers() {
    let layer = |package: &Package| {
        let name = package.name.trim_start_matches("mountain-goat-");
        LAYERS.iter().position(|&it| it == name).unwrap_or_else(|| panic!("{name} has no layer"))
    };
    let packages = packages();
    let shared: Vec<_> = packages.iter().filter(|it| it.home == "shared").collect();
    assert_eq!(shared.len(), LAYERS.len());
    for from in &shared {
        for on in shared.iter().filter(|it| from.dependencies.contains(&it.name)) {
            assert!(layer(on) < layer(from), "{} must not depend on {}", from.name, on.name);
        }
    }
}

#[test]
fn machinery_knows_no_source_dialect() {
    let packages = packages();
    assert!(reach(&packages, "ch02").contains("mountain-goat-dialect"));
    for name in ["bridge", "driver", "optimizer", "passes", "runtime"] {
        let reached = reach(&packages, &format!("mountain-goat-{name}"));
        assert!(reached.contains("melior"), "{name}");
        for dialect in ["mountain-goat-dialect", "mountain-goat-nn"] {
            assert!(!reached.contains(dialect), "{name} knows {dialect}");
        }
    }
}

#[test]
fn the_book_and_the_tensor_crate_build_without_mlir() {
    let packages = packages();
    for (name, needed) in [("book", "mountain-goat-explorer"), ("tensor", "libloading")] {
        let reached = reach(&packages, &format!("mountain-goat-{name}"));
        assert!(reached.contains(needed), "{reached:?}");
        for mlir in ["melior", "mlir-sys", "mountain-goat-build"] {
            assert!(!reached.contains(mlir), "{name} needs {mlir}");
        }
    }
}
