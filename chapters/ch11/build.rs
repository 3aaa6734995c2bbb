//! Builds the `bril` dialect from its ODS file, and the C functions that Bril programs call.

fn main() {
    mountain_goat_build::dialect("Bril.td");
    mountain_goat_build::support("support/bril.c");
}
