!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %module : (!op) -> !op
    %product = transform.structured.match ops{["linalg.matmul"]} in %module : (!op) -> !op
    %relu = transform.structured.match ops{["linalg.generic"]} in %module : (!op) -> !op
    // TODO: the product gets loops of its own, and the other two ops stay outside them.
    %tile, %rows, %columns = transform.structured.tile_using_for %product tile_sizes [4, 8]
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
