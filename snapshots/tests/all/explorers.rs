//! The data of the explorers that the book embeds, which is kept so that the book needs no MLIR.
//!
//! It is the text of stages that have snapshots, with the origin of each line. So it is nothing to
//! review, and is written as soon as those snapshots have been accepted.

use std::fs;

use snapshots::{Mode, root};

use crate::stages::{ROUTES, Route, await_review};

#[test]
fn the_explorers_show_the_accepted_stages() {
    if await_review() {
        return;
    }
    for path in mountain_goat_book::explorers(&root()).unwrap() {
        let is_shown =
            |it: &&Route| path == format!("snapshots/{}/{}.json", it.chapter, it.program);
        let route = ROUTES.iter().find(is_shown);
        let route = route.unwrap_or_else(|| panic!("no program in `stages.rs` makes {path}"));

        // A line of IR to a line of JSON, so that git can merge it.
        let json = serde_json::to_string(&route.exploration).unwrap();
        let json =
            json.replace(r#"{"text":"#, "\n{\"text\":").replace(r#"{"name":"#, "\n{\"name\":");
        if fs::read_to_string(root().join(&path)).is_ok_and(|kept| kept == json) {
            continue;
        }
        assert!(Mode::current() != Mode::Check, "{path} is out of date; run `./run-all.sh accept`");
        fs::create_dir_all(root().join("snapshots").join(route.chapter)).unwrap();
        fs::write(root().join(&path), json).unwrap();
    }
}
