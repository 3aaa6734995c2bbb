//! The preprocessor on this book, and on small books made for the purpose.

mod failures;
mod figures;
mod scratch;

use std::path::Path;

#[test]
fn the_book_passes_its_check() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    assert_eq!(mountain_goat_book::check(&root), Ok(()));
}
