//! What the book shows: the output of its commands, and the dialect's reference.

use crate::support::{Shell, root, snapshot};

#[test]
fn every_command_gives_the_output_shown() {
    for run in mountain_goat_book::runs(&root()).unwrap() {
        if crate::exercises::excuse(&run) {
            continue;
        }
        snapshot(&run.folder, &run.name, &Shell::new().run(&run.command).transcript(&run.command));
    }
}

#[test]
fn the_reference_follows_the_ods_file() {
    snapshot("appendix", "mg-reference", mg::REFERENCE);
}
