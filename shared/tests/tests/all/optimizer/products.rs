//! Sums of products, at sizes that reach every kind of edge, block and sharing among threads.
//! The numbers are small integers, so every order of summing gives the same answer.

use std::collections::BTreeMap;

use indoc::formatdoc;
use mountain_goat_runtime::{Target, Tensor};

use super::compile;
use crate::support::targets;

#[test]
fn matrices_of_awkward_sizes() {
    let sizes =
        [[1, 40, 200], [7, 3, 17], [13, 1100, 67], [97, 130, 129], [9, 600, 531], [200, 50, 1]];
    check_each("mk,kn>mn", &sizes.map(|[m, k, n]| vec![('m', m), ('k', k), ('n', n)]));
}

#[test]
fn a_few_rows_times_a_factor_that_outgrows_the_cache() {
    let sizes = [[1, 403, 701], [3, 264, 1030]];
    check_each("mk,kn>mn", &sizes.map(|[m, k, n]| vec![('m', m), ('k', k), ('n', n)]));
}

#[test]
fn transposed_factors_and_results() {
    for formula in ["km,kn>mn", "mk,nk>mn", "km,nk>mn", "mk,kn>nm"] {
        check_each(formula, &[vec![('m', 37), ('k', 531), ('n', 75)]]);
    }
}

#[test]
fn batches() {
    let sizes = [vec![('b', 6), ('m', 35), ('k', 70), ('n', 81)]];
    for formula in ["bmk,bkn>bmn", "bmk,kn>bmn", "mbk,nbk>bmn"] {
        check_each(formula, &sizes);
    }
}

#[test]
fn vectors_and_several_sums() {
    let sizes = [vec![('m', 301), ('j', 3), ('k', 523)]];
    for formula in ["mk,k>m", "k,km>m", "k,k>", "m,k>mk", "jk,kjm>m"] {
        check_each(formula, &sizes);
    }
}

#[test]
fn one_dynamic_kernel_serves_every_width_and_empty_matrices() {
    for target in targets() {
        let case = |sizes: [usize; 3]| {
            Case::new("mk,kn>mn", "mkn".chars().zip(sizes), "f32", Form::Dynamic)
        };
        let function = compile(&case([1; 3]).program(), &target);
        let widths = (0..=130).map(|n| [n % 14, 5, n]);
        for case in widths.chain([[3, 0, 5], [5, 1500, 300], [150, 150, 150]]).map(case) {
            case.check(&function, &target);
        }
    }
}

/// Tries each form, and takes the targets and the element types in turn.
fn check_each(formula: &str, all_sizes: &[Vec<(char, usize)>]) {
    let mut settings = targets().into_iter().cycle().zip(["f32", "f32", "f64"].into_iter().cycle());
    for sizes in all_sizes {
        for form in [Form::Static, Form::Static, Form::Dynamic, Form::Constant] {
            let (target, element) = settings.next().unwrap();
            let case = Case::new(formula, sizes.iter().copied(), element, form);
            case.check(&compile(&case.program(), &target), &target);
        }
        settings.next();
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Static,
    Dynamic,
    /// The second factor is part of the program.
    Constant,
}

/// `max(start + sum(x * y), 0)`, where a letter names each axis of `x`, `y` and the result.
#[derive(Debug)]
struct Case {
    axes: Vec<String>,
    sizes: BTreeMap<char, usize>,
    element: &'static str,
    form: Form,
}

impl Case {
    fn new(
        formula: &str,
        sizes: impl Iterator<Item = (char, usize)>,
        element: &'static str,
        form: Form,
    ) -> Self {
        let axes = formula.split([',', '>']).map(str::to_owned).collect();
        Self { axes, sizes: sizes.filter(|it| formula.contains(it.0)).collect(), element, form }
    }

    fn shape(&self, operand: usize) -> Vec<usize> {
        self.axes[operand].chars().map(|it| self.sizes[&it]).collect()
    }

    fn numbers(&self, operand: usize) -> Vec<f64> {
        let number = |i: usize| ((i * 7919 + operand) % 1009 % 9) as f64 - 4.0;
        (0..self.shape(operand).iter().product()).map(number).collect()
    }

    fn tensor(&self, operand: usize, numbers: &[f64]) -> Tensor {
        let shape = self.shape(operand);
        match self.element {
            "f32" => Tensor::from_fn(&shape, |i| numbers[i] as f32).unwrap(),
            _ => Tensor::from_fn(&shape, |i| numbers[i]).unwrap(),
        }
    }

    fn program(&self) -> String {
        let (e, list) = (self.element, |letters: &str| {
            letters.chars().map(String::from).collect::<Vec<_>>().join(", ")
        });
        let [x, y, z] = [0, 1, 2].map(|operand| {
            let size =
                |size| if self.form == Form::Dynamic { "?x".into() } else { format!("{size}x") };
            format!("tensor<{}{e}>", self.shape(operand).into_iter().map(size).collect::<String>())
        });
        let map = |from: &str, to: &str| format!("affine_map<({}) -> ({})>", list(from), list(to));
        let kinds = |loops: &str| {
            let kind = |it| if self.axes[2].contains(it) { "parallel" } else { "reduction" };
            format!("{:?}", loops.chars().map(kind).collect::<Vec<_>>())
        };
        let (loops, result) = (&self.sizes.keys().collect::<String>(), &self.axes[2]);
        let maps: Vec<_> = self.axes.iter().map(|axes| map(loops, axes)).collect();
        let (maps, same, all, outer) =
            (maps.join(", "), map(result, result), kinds(loops), kinds(result));

        let (factor, constant) = if self.form == Form::Constant {
            let bytes = self.tensor(1, &self.numbers(1));
            let digits: String =
                bytes.view().as_bytes().iter().map(|it| format!("{it:02x}")).collect();
            ("%w", format!(r#"%w = arith.constant dense<"0x{digits}"> : {y}"#))
        } else {
            ("%y", String::new())
        };
        formatdoc! {"
            func.func @f(%x: {x}, %y: {y}, %start: {z}) -> {z} {{
              {constant}
              %sum = linalg.generic {{indexing_maps = [{maps}], iterator_types = {all}}}
                  ins(%x, {factor} : {x}, {y}) outs(%start : {z}) {{
              ^bb0(%a: {e}, %b: {e}, %c: {e}):
                %p = arith.mulf %a, %b : {e}
                %s = arith.addf %c, %p : {e}
                linalg.yield %s : {e}
              }} -> {z}
              %relu = linalg.generic {{indexing_maps = [{same}, {same}], iterator_types = {outer}}}
                  ins(%sum : {z}) outs(%start : {z}) {{
              ^bb0(%a: {e}, %unused: {e}):
                %zero = arith.constant 0.0 : {e}
                %m = arith.maximumf %a, %zero : {e}
                linalg.yield %m : {e}
              }} -> {z}
              return %relu : {z}
            }}"}
    }

    fn expected(&self) -> Vec<f64> {
        let [x, y, mut sums] = [0, 1, 2].map(|operand| self.numbers(operand));
        let stride = |axes: &str, letter| {
            axes.split_once(letter)
                .map_or(0, |(_, inner)| inner.chars().map(|it| self.sizes[&it]).product())
        };
        let loops: Vec<_> = self
            .sizes
            .iter()
            .map(|(&it, &size)| (size, [0, 1, 2].map(|i| stride(&self.axes[i], it))))
            .collect();
        visit(&loops, [0; 3], &mut |[i, j, k]| sums[k] += x[i] * y[j]);
        sums.into_iter().map(|sum| sum.max(0.0)).collect()
    }

    fn check(&self, function: &mountain_goat_runtime::Function, target: &Target) {
        let arguments = [0, 1, 2].map(|operand| self.tensor(operand, &self.numbers(operand)));
        let results = function.call(&arguments.each_ref().map(Tensor::view)).unwrap();
        assert!(results == [self.tensor(2, &self.expected())], "{self:?} for {target:?}");
        assert!(arguments[2] == self.tensor(2, &self.numbers(2)), "{self:?} wrote its argument");
    }
}

/// Each loop is a size, and a stride in each operand.
fn visit(loops: &[(usize, [usize; 3])], at: [usize; 3], body: &mut impl FnMut([usize; 3])) {
    let Some(((size, [x, y, z]), inner)) = loops.split_first() else { return body(at) };
    for i in 0..*size {
        visit(inner, [at[0] + i * x, at[1] + i * y, at[2] + i * z], body);
    }
}
