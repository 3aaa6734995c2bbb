//! Builds the `train` dialect from its ODS file.

fn main() {
    mountain_goat_build::dialect("Train.td");
}
