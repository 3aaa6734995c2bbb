// Rung 4: copy each block of w to a buffer of its own, where its rows lie end to end.
!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%program: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %program : (!op) -> !op

    // A size for each of i, j and k, where 0 leaves a loop whole. A block of w is 128 x 256.
    %block, %j, %k = transform.structured.tile_using_for %matmul tile_sizes [0, 256, 128]
        : (!op) -> (!op, !op, !op)

    // ANCHOR: pack
    // Widen a narrow last block to 256 columns with zeros. Padding of no width would fold
    // away, so the flags, one each for x, w and the result, insist on a copy of w.
    %packed, %pads, %copies = transform.structured.pad %block pad_to_multiple_of [256]
        {padding_dimensions = [1], nofold_flags = [0, 1, 0], copy_back_op = "none"}
        : (!op) -> (!op, !op, !op)
    // ANCHOR_END: pack

    // Four rows of the result take turns with one row of the block.
    %step, %i, %term = transform.structured.tile_using_for %packed tile_sizes [4, 0, 1]
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
