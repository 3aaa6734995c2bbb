//! Builds the reader's dialect, `my`, and the finished one, `kid`.

fn main() {
    mountain_goat_build::dialect("src/starters/My.td");
    mountain_goat_build::dialect("src/solutions/Kid.td");
}
