//! Programs that must be refused, each with its error in a comment above the line at fault.

use snapshots::{Example, ROUTES, Shell, assert_contains, snapshot};

#[test]
fn each_gets_one_clear_message_by_every_route() {
    let shell = Shell::new();
    for program in Example::folder("rejected") {
        let (place, cause) = match program.expectations("ERROR")[..] {
            [(comment, cause)] => (format!("{}:{}:", program.path, comment + 1), cause),
            _ => (format!("{}: ", program.path), program.expectations("ERROR IN FILE")[0].1),
        };
        // From chapter 6 on, an entry may take arguments.
        let routes =
            ROUTES.iter().filter(|it| program.name != "main-with-arguments" || it.0 < "ch06");
        for (index, (chapter, _)) in routes.enumerate() {
            let command = format!("cargo run -p {chapter} -- {}", program.path);
            let outcome = shell.fails(&command, cause);
            assert!(outcome.stderr.starts_with(&place), "`{command}`: {outcome:#?}");
            assert_eq!(Example::data(&outcome.stdout), program.expected_output(), "`{command}`");
            if index == 0 {
                snapshot("rejected", &program.name, &outcome.transcript(&command));
            }
        }
    }
}

#[test]
fn earlier_output_comes_before_the_error() {
    let both = Shell::new().run("ch05 shared/examples/rejected/dynamic-mismatch.mlir 2>&1").stdout;
    assert_contains(&both, "[1,  2]\nshared/examples/rejected/dynamic-mismatch.mlir:6:10: error");
}
