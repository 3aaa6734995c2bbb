!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !op {transform.readonly}) {
    %product = transform.structured.match ops{["linalg.matmul"]} in %module : (!op) -> !op
    // TODO: this tiles only the rows, and makes no vectors.
    %tile, %rows = transform.structured.tile_using_for %product tile_sizes [1, 0, 0]
        : (!op) -> (!op, !op)
    transform.yield
  }
}
