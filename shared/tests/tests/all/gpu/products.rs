//! Every rung and every tile, against three loops in Rust.

use ch16::{Options, Rung};
use indoc::formatdoc;
use mountain_goat_runtime::DType::{self, *};

use super::{numbers, whole_numbers};
use crate::support::{Gpu, call};

/// Each rung that Vulkan has, with each side of its tile.
const LADDER: &[(Rung, usize)] = &[
    (Rung::Naive, 16),
    (Rung::Coalesced, 16),
    (Rung::Shared, 16),
    (Rung::Registers, 32),
    (Rung::Registers, 64),
    (Rung::Registers, 128),
    (Rung::Vectors, 32),
    (Rung::Vectors, 64),
    (Rung::Vectors, 128),
];

/// How the factors lie: the subscripts of each, in the loops `b`, `i`, `j` and `k`.
type Layout = [&'static str; 2];

const PLAIN: Layout = ["ik", "kj"];

#[derive(Clone, Copy, Debug)]
struct Case {
    layout: Layout,
    /// Those of the factors, and of the sums.
    types: [DType; 2],
    /// Of `b`, `i`, `j` and `k`.
    sizes: [usize; 4],
}

impl Case {
    fn plain(rows: usize, columns: usize, terms: usize) -> Self {
        Self { layout: PLAIN, types: [F32; 2], sizes: [1, rows, columns, terms] }
    }

    fn shape(&self, loops: &str) -> Vec<usize> {
        loops.chars().map(|name| self.sizes["bijk".find(name).unwrap()]).collect()
    }

    /// `result = start + left * right`
    fn program(&self, is_dynamic: bool) -> String {
        let ([left, right], [factor, sum]) = (self.layout, self.types);
        let tensor = |loops, dtype| {
            let size = |size: usize| if is_dynamic { "?x".into() } else { format!("{size}x") };
            format!("tensor<{}{dtype}>", String::from_iter(self.shape(loops).into_iter().map(size)))
        };
        let map = |loops: &str| {
            format!(
                "affine_map<(b, i, j, k) -> ({})>",
                Vec::from_iter(loops.chars().map(String::from)).join(", ")
            )
        };
        let (a, b, c) = (tensor(left, factor), tensor(right, factor), tensor("bij", sum));
        formatdoc! {"
            func.func @f(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
              %d = linalg.contract indexing_maps = [{}, {}, {}] ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
              return %d : {c}
            }}", map(left), map(right), map("bij")}
    }

    fn check(&self, function: &ch16::Function, how: &str) {
        let ([left, right], [factor, sum]) = (self.layout, self.types);
        let operands = [(left, factor, 1), (right, factor, 2), ("bij", sum, 3)];
        let arguments =
            operands.map(|(loops, dtype, seed)| whole_numbers(&self.shape(loops), dtype, seed));
        let [a, b, mut expected] = arguments.each_ref().map(numbers);
        let strides = [left, right].map(|loops| {
            let stride = |name| {
                loops.split_once(name).map_or(0, |(_, inner)| self.shape(inner).iter().product())
            };
            ['b', 'i', 'j', 'k'].map(stride)
        });
        let [_, rows, columns, terms] = self.sizes;
        for (place, sum) in expected.iter_mut().enumerate() {
            let point = [place / columns / rows, place / columns % rows, place % columns];
            let [x, y] =
                strides.map(|steps| (0..3).map(|axis| point[axis] * steps[axis]).sum::<usize>());
            *sum += (0..terms)
                .map(|k| a[x + k * strides[0][3]] * b[y + k * strides[1][3]])
                .sum::<f64>();
        }
        assert!(numbers(&call(function, &arguments)[0]) == expected, "{self:?} is wrong {how}");
    }

    fn check_on(&self, gpu: &Gpu, rung: Rung, side: usize) {
        self.check(
            &gpu.compile(&self.program(false), options(rung, side)),
            &format!("on {rung:?} {side}"),
        );
    }
}

fn options(rung: Rung, side: usize) -> Options {
    let mut options = Options::default();
    (options.rung, options.tile, options.tf32) =
        (Some(rung), Some(side), rung == Rung::TensorCores);
    options
}

fn ladder(gpu: &Gpu) -> Vec<(Rung, usize)> {
    let cores =
        [(Rung::TensorCores, 64), (Rung::TensorCores, 128)].into_iter().filter(|_| gpu.is_cuda());
    LADDER.iter().copied().chain(cores).collect()
}

#[test]
fn one_kernel_serves_sizes_at_every_edge_of_its_tile() {
    let Some(gpu) = Gpu::open() else { return };
    for (rung, side) in ladder(&gpu) {
        let function = gpu.compile(&Case::plain(1, 1, 1).program(true), options(rung, side));
        let edges = [0, 1, side - 1, side, side + 1, 2 * side + 1];
        let mut depths = [0, 1, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 65].into_iter().cycle();
        for (rows, columns) in
            edges.into_iter().flat_map(|rows| edges.map(|columns| (rows, columns)))
        {
            Case::plain(rows, columns, depths.next().unwrap())
                .check(&function, &format!("on {rung:?} {side}"));
        }
    }
}

/// Only static sizes lose their guards, or get vector loads and asynchronous copies.
#[test]
fn static_sizes_may_fit_a_tile_or_a_vector_or_neither() {
    let Some(gpu) = Gpu::open() else { return };
    for (rung, side) in ladder(&gpu) {
        for [rows, columns, terms] in
            [[side, 2 * side, 64], [side + 8, side - 8, 40], [side - 1, side + 1, 33]]
        {
            Case::plain(rows, columns, terms).check_on(&gpu, rung, side);
        }
    }
}

#[test]
fn factors_may_be_transposed_and_come_in_batches() {
    let Some(gpu) = Gpu::open() else { return };
    for layout in [["bki", "bkj"], ["bik", "bjk"], ["ki", "bjk"], ["kj", "ibk"]] {
        for (rung, side) in
            ladder(&gpu).into_iter().filter(|&(rung, side)| rung >= Rung::Vectors && side == 64)
        {
            Case { layout, types: [F32; 2], sizes: [3, 72, 40, 24] }.check_on(&gpu, rung, side);
        }
    }
}

#[test]
fn factors_may_have_any_type() {
    let Some(gpu) = Gpu::open() else { return };
    for types in
        [[F16, F16], [F16, F32], [F64, F64], [F32, F64], [I16, I32], [I16, I16], [I64, I64]]
    {
        let highest = ladder(&gpu).pop().unwrap().0;
        for (rung, side, sizes) in [
            (highest, 64, [1, 72, 56, 40]),
            (highest, 128, [1, 130, 17, 35]),
            (Rung::Naive, 16, [2, 3, 5, 7]),
        ] {
            Case { layout: PLAIN, types, sizes }.check_on(&gpu, rung, side);
        }
    }
}

/// lavapipe would silently end a loop of so many rounds.
#[test]
fn a_sum_may_have_more_terms_than_a_thread_has_rounds() {
    let Some(gpu) = Gpu::open() else { return };
    for rung in [Rung::Naive, Rung::Vectors] {
        let function = gpu.compile(&Case::plain(1, 1, 1).program(true), options(rung, 32));
        // The simulator would take minutes over the longest loop.
        for terms in [1 << 15, (1 << 15) + 1, 300_000].into_iter().skip(gpu.is_cuda().into()) {
            Case::plain(2, 3, terms).check(&function, &format!("on {rung:?}"));
        }
        Case::plain(3, 2, 70_000).check_on(&gpu, rung, 32);
    }
}
