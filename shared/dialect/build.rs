//! Builds the `mg` dialect from its ODS file.

fn main() {
    mountain_goat_build::dialect("Mg.td");
}
