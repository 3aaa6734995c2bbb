//! Builds the `toy` dialect from its ODS file.

fn main() {
    mountain_goat_build::dialect("Toy.td");
}
