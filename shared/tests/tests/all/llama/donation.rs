//! An argument that is given away, and comes back as a result.

use indoc::indoc;
use mountain_goat_tensor::{Function, Tensor};

use crate::support::{Shell, assert_contains, assert_lacks};

const APPEND: &str = "ch15 book/programs/ch15/cache.toy --entry append";

/// Each body gets `a` and `b`, which are both donated.
#[test]
fn the_results_are_the_same_however_the_function_is_called() {
    for (body, expected) in [
        ("a[0] = 9; b = b + a; return {a, b};", "[9, 2, 3] [13, 7, 9]"),
        ("return {a, b};", "[1, 2, 3] [4, 5, 6]"),
        ("return {b, a};", "[4, 5, 6] [1, 2, 3]"),
        ("return {a, a, b};", "[1, 2, 3] [1, 2, 3] [4, 5, 6]"),
        ("return {a[::-1], b * 2, a};", "[3, 2, 1] [8, 10, 12] [1, 2, 3]"),
        ("var c = a; a[1] = 0; return {a, c, c + b};", "[1, 0, 3] [1, 2, 3] [5, 7, 9]"),
        (
            "for i in 0..3 { var c = a + b; a = b; b = c; } return {a, b};",
            "[9, 12, 15] [14, 19, 24]",
        ),
        ("if a[0] > 0 { a = b; } else { b[0] = 1; } return {a, b};", "[4, 5, 6] [4, 5, 6]"),
    ] {
        for dynamic in ["", "--dynamic a.0 --dynamic b.0"]
            .into_iter()
            .filter(|it| it.is_empty() || !body.contains(['+', '=']))
        {
            let shell = Shell::new();
            shell.write("f.toy", format!("def f(a, b) {{ {body} }}"));
            shell.stdout(&format!("ch15 f.toy --entry f --input '[1,2,3]' --input '[4,5,6]' {dynamic} --donate a --donate 1 --emit shared -o f.so"));
            let f = Function::load(shell.path("f.so"), "f").unwrap();
            let inputs = [vec![1.0, 2.0, 3.0], vec![4.0, 5.0, 6.0]].map(Tensor::from);
            let (lent, text) = (inputs.each_ref().map(Tensor::view), |all: &[Tensor]| {
                Vec::from_iter(all.iter().map(Tensor::to_string)).join(" ")
            });

            let mut results = f.call(&lent).unwrap();
            assert_eq!(text(&results), expected, "{body}");
            results.fill(Tensor::from(vec![0.0; 3]));
            f.call_into(&lent, &mut Vec::from_iter(results.iter_mut().map(Tensor::view_mut)))
                .unwrap();
            assert_eq!(
                (text(&results), text(&inputs)),
                (expected.into(), "[1, 2, 3] [4, 5, 6]".into()),
                "{body}"
            );
            results[..2].clone_from_slice(&inputs);
            f.call_donating(&[], &mut Vec::from_iter(results.iter_mut().map(Tensor::view_mut)))
                .unwrap();
            assert_eq!(text(&results), expected, "{body}");
            assert_contains(
                &f.call_donating(&lent, &mut []).unwrap_err().message,
                "borrows 0 arguments",
            );
        }
    }
}

#[test]
fn only_a_donated_argument_is_written_without_a_copy() {
    let shell = Shell::new();
    assert_contains(&shell.stdout(&format!("{APPEND} --emit bufferized")), "memref.copy");
    assert_lacks(
        &shell.stdout(&format!("{APPEND} --donate cache --emit bufferized")),
        "memref.copy",
    );
    assert_lacks(&shell.stdout(&format!("ch15 {} --emit bufferized", super::TINY)), "memref.copy");
}

#[test]
fn a_caller_in_c_passes_one_buffer_for_both() {
    let shell = Shell::new();
    shell.stdout(&format!("{APPEND} --donate cache --emit shared -o libappend.so"));
    assert_contains(&shell.read("libappend.h"), "argument 0 as result 0");
    let build = "cc -std=c11 -Wall -Wextra -Werror -I. book/programs/ch15/append.c -L. -lappend -Wl,-rpath,. -o append";
    assert_eq!(shell.stdout(&format!("{build} && ./append")), "0 1 2 3 4 0\n");
}

#[test]
fn a_donation_needs_an_argument_and_a_result_of_its_type() {
    let shell = Shell::new();
    shell.fails(&format!("{APPEND} --donate nothing --emit nn"), "has no argument `nothing`");
    shell.fails(&format!("{APPEND} --donate row --emit nn"), "has no result of tensor<4xf64>");
    for pairs in ["0", "0, 1", "1, 0", "-1, 0", "0, 0, 0, 0"] {
        let text = indoc! {"
            func.func @f(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<2xf32> attributes {donations = array<i64: PAIRS>} {
              return %x : tensor<2xf32>
            }"};
        shell
            .write("f.mlir", text.replace("PAIRS", pairs))
            .fails("ch15 opt f.mlir --borrow-arguments", "must pair each donated argument");
    }
}
