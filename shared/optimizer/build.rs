//! Builds the `plan` dialect from its ODS file.

fn main() {
    mountain_goat_build::dialect("Plan.td");
}
