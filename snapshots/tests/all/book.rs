//! What the book shows: the output of its commands, and the references that are generated.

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

#[test]
fn the_reference_of_chapter_11_follows_its_ods_file() {
    snapshot("appendix", "bril-reference", ch11::bril::REFERENCE);
}

#[test]
fn the_references_of_chapter_9_follow_its_code() {
    // ODS lists the element types for every operand. The page has them once, at its top.
    let elements = " of 32-bit float or 64-bit float or 1-bit signless integer or 8-bit signless \
                    integer or 32-bit signless integer or 64-bit signless integer values";
    snapshot("appendix", "nn-reference", &ch09::nn::REFERENCE.replace(elements, ""));
    snapshot("appendix", "onnx-operators", &ch09::operator_reference());
}
