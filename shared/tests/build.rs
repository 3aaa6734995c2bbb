//! Builds the small dialect with which the bridge is tested.

fn main() {
    mountain_goat_build::dialect("Tiny.td");
    mountain_goat_build::pdll("Tiny.pdll");
}
