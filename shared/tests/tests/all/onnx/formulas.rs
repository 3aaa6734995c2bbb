//! `nn`'s formulas for sizes. Compiled code skips the checks that they prove, so each simplification
//! is compared with plain arithmetic.

use ch09::nn::Dim;
use proptest::prelude::*;

const NAMES: [&str; 3] = ["aa", "bb", "cc"];

#[derive(Clone, Debug)]
enum Tree {
    Number(i128),
    Name(usize),
    Call(usize, Box<Tree>, Box<Tree>),
}

/// Each gives `None` for operands that it is not meant for.
type Operation = (fn(Dim, Dim) -> Dim, fn(i128, i128) -> Option<i128>);
const OPERATIONS: [Operation; 9] = [
    (|x, y| x + y, |x, y| Some(x + y)),
    (|x, y| x - y, |x, y| Some(x - y)),
    (|x, y| x * y, |x, y| Some(x * y)),
    (|x, y| x / y, |x, y| (y > 0).then(|| x.div_euclid(y))),
    (Dim::min, |x, y| Some(x.min(y))),
    (Dim::max, |x, y| Some(x.max(y))),
    (Dim::less, |x, y| Some((x < y).into())),
    (Dim::equal, |x, y| Some((x == y).into())),
    (Dim::broadcast, |x, y| (x == 1).then_some(y).or((y == 1 || x == y).then_some(x))),
];

impl Tree {
    fn formula(&self) -> Dim {
        match self {
            Self::Number(number) => (*number).into(),
            Self::Name(name) => Dim::named(NAMES[*name]),
            Self::Call(operation, x, y) => OPERATIONS[*operation].0(x.formula(), y.formula()),
        }
    }

    fn value(&self, sizes: [i128; 3]) -> Option<i128> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Name(name) => Some(sizes[*name]),
            Self::Call(operation, x, y) => {
                OPERATIONS[*operation].1(x.value(sizes)?, y.value(sizes)?)
            }
        }
    }
}

fn trees() -> impl Strategy<Value = Tree> {
    let leaves =
        prop_oneof![(-2..6_i128).prop_map(Tree::Number), (0..NAMES.len()).prop_map(Tree::Name)];
    leaves.prop_recursive(5, 24, 2, |inner| {
        (0..OPERATIONS.len(), inner.clone(), inner)
            .prop_map(|(operation, x, y)| Tree::Call(operation, x.into(), y.into()))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_formula_keeps_its_value_and_reads_back(tree in trees()) {
        let formula = tree.formula();
        prop_assume!(!formula.is_too_involved());
        prop_assert_eq!(formula.to_string().parse::<Dim>().unwrap(), formula);
        for point in 0..64 {
            let sizes = [1, 4, 16].map(|place| [0, 1, 2, 7][point / place % 4]);
            let Some(value) = tree.value(sizes) else { continue };
            let put_in = |text: String, name: usize| text.replace(NAMES[name], &sizes[name].to_string());
            let text = (0..NAMES.len()).fold(formula.to_string(), put_in);
            prop_assert_eq!(text.parse::<Dim>().unwrap().number(), Some(value), "{} at {:?}", formula, sizes);
        }
    }
}

#[test]
fn the_usual_arithmetic_of_exporters_simplifies() {
    for (text, simple) in [
        ("div(div(h + 1, 2) + 1, 2)", "div(h + 3, 4)"),
        ("div(12*b*past + 12*b*n, past + n)", "12*b"),
        ("broadcast(min(n, 512), n)", "n"),
        ("min(max(min(n, 512), 0), 1024)", "min(n, 512)"),
        ("equal(n, -1)", "0"),
        ("less(2*div(n, 2), n + 1)", "1"),
        ("'it''s, odd' + 'n'", "'it''s, odd' + n"),
    ] {
        assert_eq!(text.parse::<Dim>().unwrap().to_string(), simple);
    }
}

#[test]
fn a_formula_cannot_grow_without_limit() {
    let grown =
        (0..60).fold(Dim::named("n"), |size, round| (size * size + round).min(Dim::named("m")));
    assert!(grown.is_too_involved());
    assert!(
        format!("{}n{}", "min(1, ".repeat(100_000), ")".repeat(100_000)).parse::<Dim>().is_err()
    );
}
