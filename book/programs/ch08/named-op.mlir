!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%program: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %program : (!op) -> !op
    %swapped = transform.structured.interchange %matmul iterator_interchange = [0, 2, 1]
        : (!op) -> !op
    transform.yield
  }
}
