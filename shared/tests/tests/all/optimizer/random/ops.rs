//! Statements that make one matrix from two.

use super::matrix::Matrix;
use super::writer::Writer;

/// Its text, and its element at a row and a column, from two matrices and a number below 4.
///
/// In the text, `R` is the result and the start of other names, `X` and `Y` are the operands, and `K`
/// is the number. The other words in capitals are sizes, as a type or an op takes them.
type Statement = (&'static str, fn(&Matrix, &Matrix, usize, [usize; 2]) -> f32);

const STATEMENTS: &[Statement] = &[
    ("R = mg.sub X, Y : !t, !t -> !t", |x, y, _, at| x[at] - y[at]),
    ("R = arith.maximumf X, Y : !t", |x, y, _, at| x[at].max(y[at])),
    ("R = mg.matmul X, Y : !t, !t -> !t", |x, y, _, [i, j]| (0..x.rows).map(|k| x[[i, k]] * y[[k, j]]).sum()),
    ("R = linalg.matmul ins(X, X : !t, !t) outs(Y : !t) -> !t", |x, y, _, [i, j]| {
        y[[i, j]] + (0..x.rows).map(|k| x[[i, k]] * x[[k, j]]).sum::<f32>()
    }),
    ("R = linalg.transpose ins(X : !t) outs(Y : !t) permutation = [1, 0]", |x, _, _, [i, j]| x[[j, i]]),
    (
        r#"R = linalg.generic {indexing_maps = [#swapped, #same], iterator_types = ["parallel", "parallel"]}
               ins(X : !t) outs(Y : !t) { ^bb0(%x: f32, %old: f32):
             %i = linalg.index 0 : index
             %sum = arith.addi %i, K : index
             %whole = arith.index_cast %sum : index to i32
             %float = arith.sitofp %whole : i32 to f32
             %both = arith.addf %x, %old : f32
             %new = arith.addf %both, %float : f32
             linalg.yield %new : f32 } -> !t"#,
        |x, y, k, [i, j]| x[[j, i]] + y[[i, j]] + (i + k) as f32,
    ),
    // An integer division gets no kernel.
    (
        "R = linalg.map ins(X : !t) outs(Y : !t) (%x: f32, %old: f32) {
           %whole = arith.fptosi %x : f32 to i32
           %two = arith.constant 2 : i32
           %half = arith.divsi %whole, %two : i32
           %float = arith.sitofp %half : i32 to f32
           linalg.yield %float : f32 }",
        |x, _, _, at| (x[at] as i32 / 2) as f32,
    ),
    // A chain over rows.
    (
        r#"R_empty = tensor.empty(DYNAMIC) : tensor<Nxf32>
           R_start = linalg.fill ins(%zero : f32) outs(R_empty : tensor<Nxf32>) -> tensor<Nxf32>
           R_most = linalg.reduce { arith.maximumf } ins(X : !t) outs(R_start : tensor<Nxf32>) dimensions = [1]
           R_wide = linalg.broadcast ins(R_most : tensor<Nxf32>) outs(Y : !t) dimensions = [1]
           R = linalg.sub ins(Y, R_wide : !t, !t) outs(X : !t) -> !t"#,
        |x, y, _, [i, j]| y[[i, j]] - (0..x.rows).map(|k| x[[i, k]]).fold(0.0, f32::max),
    ),
    (
        "R_padded = tensor.pad X low[K, 1] high[2, %c0] { ^bb0(%i: index, %j: index):
           tensor.yield %seven : f32 } : !t to tensor<?x?xf32>
         R = tensor.extract_slice R_padded[1, 0] [SIZE, SIZE] [1, 1] : tensor<?x?xf32> to !t",
        |x, _, k, [i, j]| match (i + 1).checked_sub(k).filter(|&row| row < x.rows).zip(j.checked_sub(1)) {
            Some((row, column)) => x[[row, column]],
            None => 7.0,
        },
    ),
    (
        "R_both = tensor.concat dim(1) X, Y : (!t, !t) -> tensor<Nx?xf32>
         R = tensor.extract_slice R_both[0, 1] [SIZE, SIZE] [1, 2] : tensor<Nx?xf32> to !t",
        |x, y, _, [i, j]| if 2 * j + 1 < x.rows { x[[i, 2 * j + 1]] } else { y[[i, 2 * j + 1 - x.rows]] },
    ),
    (
        "R_at = arith.remui K, %n : index
         R_column = tensor.extract_slice X[0, 1] [SIZE, 1] [1, 1] : !t to tensor<Nxf32>
         R = tensor.insert_slice R_column into Y[R_at, 0] [1, SIZE] [1, 1] : tensor<Nxf32> into !t",
        |x, y, k, [i, j]| if i == k % x.rows { x[[j, 1]] } else { y[[i, j]] },
    ),
    (
        "R_one = tensor.extract X[%c0, %c1] : !t
         R = tensor.insert R_one into Y[%c1, %c1] : !t",
        |x, y, _, at| if at == [1, 1] { x[[0, 1]] } else { y[at] },
    ),
    (
        "R_swapped = mg.transpose X : !t to !t
         R_flat = tensor.collapse_shape R_swapped [[0, 1]] : !t into tensor<SQUARExf32>
         R = tensor.expand_shape R_flat [[0, 1]] output_shape [SIZE, SIZE] : tensor<SQUARExf32> into !t",
        |x, _, _, [i, j]| x[[j, i]],
    ),
    // A loop whose tensor grows.
    (
        "R_first = tensor.cast X : !t to tensor<?xNxf32>
         R_all = scf.for %round = %c0 to K step %c1 iter_args(%all = R_first) -> tensor<?xNxf32> {
           %longer = tensor.concat dim(0) Y, %all : (!t, tensor<?xNxf32>) -> tensor<?xNxf32>
           scf.yield %longer : tensor<?xNxf32> }
         R = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (k, j)>,
                                            affine_map<(i, j, k) -> (i, j)>]
               ins(R_all, R_all : tensor<?xNxf32>, tensor<?xNxf32>) outs(X : !t) -> !t",
        |x, y, k, [i, j]| {
            let term = |row| x[[row, i]] * x[[row, j]] + k as f32 * y[[row, i]] * y[[row, j]];
            x[[i, j]] + (0..x.rows).map(term).sum::<f32>()
        },
    ),
];

/// It keeps the numbers small.
const REMAINDER: &str = "R_sevens = tensor.splat %seven[DYNAMIC_TWICE] : !t
                         R_rest = arith.remf R, R_sevens : !t";

impl Writer {
    pub fn op(&mut self) {
        let (text, element) = STATEMENTS[self.dice.usize(..STATEMENTS.len())];
        let (x, y, raw, result) = (self.pick(), self.pick(), self.name(), self.name());
        let (index, number) = (self.dice.choice(self.indices.clone()), self.dice.usize(..4));
        let may_grow = ["sub", "matmul", "addf"].iter().any(|word| text.contains(word));
        let text = if may_grow {
            format!("{text}\n{REMAINDER}").replace("R_rest", &result.to_string())
        } else {
            text.into()
        };

        let is_dynamic = self.declared == "?";
        let either =
            |dynamic: &str, known: String| if is_dynamic { dynamic.to_owned() } else { known };
        let words = [
            ("[DYNAMIC_TWICE]", either("[%n, %n]", String::new())),
            ("DYNAMIC", either("%n", String::new())),
            ("SQUARE", either("?", (self.size * self.size).to_string())),
            ("SIZE", either("%n", self.size.to_string())),
            ("N", self.declared.clone()),
            ("K", index.map_or(format!("%c{number}"), |index| index.to_string())),
            ("X", x.to_string()),
            ("Y", y.to_string()),
            ("R", if may_grow { raw } else { result }.to_string()),
        ];
        self.line(words.iter().fold(text, |text, (word, meaning)| text.replace(word, meaning)));
        self.matrices.push(result);
        self.act(move |state| {
            let (x, y) = (&state.matrices[&x], &state.matrices[&y]);
            let number = index.map_or(number, |index| state.indices[&index]);
            let raw = |i, j| element(x, y, number, [i, j]);
            let matrix = x.like(|i, j| if may_grow { raw(i, j) % 7.0 } else { raw(i, j) });
            state.matrices.insert(result, matrix);
        });
    }
}
