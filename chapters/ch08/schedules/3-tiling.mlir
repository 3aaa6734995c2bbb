// Rung 3: finish with one block of w before going on to the next.
!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%program: !op {transform.readonly}) {
    // ANCHOR: steps
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %program : (!op) -> !op

    // A size for each of i, j and k, where 0 leaves a loop whole. A block of w is 128 x 256.
    %block, %j, %k = transform.structured.tile_using_for %matmul tile_sizes [0, 256, 128]
        : (!op) -> (!op, !op, !op)

    // Four rows of the result take turns with one row of the block.
    %step, %i, %term = transform.structured.tile_using_for %block tile_sizes [4, 0, 1]
        : (!op) -> (!op, !op, !op)
    // ANCHOR_END: steps
    transform.yield
  }
}
