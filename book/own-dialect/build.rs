//! Builds the `clock` dialect from its ODS file.

fn main() {
    mountain_goat_build::dialect("Clock.td");
}
