// Rung 2: the order i, k, j, so that the innermost loop runs along rows.
!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%program: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %program : (!op) -> !op

    // A named op's loops have a fixed order. Those of a linalg.generic can be permuted.
    %generic = transform.structured.generalize %matmul : (!op) -> !op
    %swapped = transform.structured.interchange %generic iterator_interchange = [0, 2, 1]
        : (!op) -> !op
    transform.yield
  }
}
