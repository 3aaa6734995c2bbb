//! Compiles the PDLL patterns.

fn main() {
    mountain_goat_build::pdll("Identities.pdll");
}
