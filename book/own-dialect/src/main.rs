//! The `own-dialect` command.

fn main() -> std::process::ExitCode {
    mountain_goat_driver::main(own_dialect::compiler)
}
