//! Builds the dialect and its PDLL patterns.

// ANCHOR: build
fn main() {
    mountain_goat_build::dialect("Poly.td");
    mountain_goat_build::pdll("Evaluate.pdll");
}
// ANCHOR_END: build
