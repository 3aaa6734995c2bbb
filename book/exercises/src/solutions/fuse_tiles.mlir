!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%module: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %module : (!op) -> !op
    %product = transform.structured.match ops{["linalg.matmul"]} in %module : (!op) -> !op
    %relu = transform.structured.match ops{["linalg.generic"]} in %module : (!op) -> !op
    %tile, %rows, %columns = transform.structured.tile_using_for %relu tile_sizes [4, 8]
        : (!op) -> (!op, !op, !op)
    %product_tile, %loop = transform.structured.fuse_into_containing_op %product into %columns
        : (!op, !op) -> (!op, !op)
    transform.structured.fuse_into_containing_op %fill into %loop : (!op, !op) -> (!op, !op)
    transform.yield
  }
}
