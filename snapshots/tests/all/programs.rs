//! A snapshot shows that the IR has changed. These runs show whether it is still right.

use snapshots::{Example, ROUTES, Shell};

#[test]
fn examples_print_what_they_promise() {
    for program in Example::programs() {
        for (chapter, _) in ROUTES {
            let command = format!("{chapter} {}", program.path);
            let printed = Example::data(&Shell::new().stdout(&command));
            assert_eq!(printed, program.expected_output(), "`{command}`");
        }
    }
}
