//! Builds the `nn` dialect from its ODS file.

fn main() {
    mountain_goat_build::dialect("Nn.td");
}
