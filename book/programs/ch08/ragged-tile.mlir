!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%program: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %program : (!op) -> !op
    %tile, %rows = transform.structured.tile_using_for %matmul tile_sizes [3] : (!op) -> (!op, !op)
    transform.structured.vectorize %tile : !op
    transform.yield
  }
}
