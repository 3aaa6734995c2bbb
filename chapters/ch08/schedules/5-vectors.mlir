// Rung 5: sum a tile of the result in vector registers.
!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%program: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %program : (!op) -> !op

    // A size for each of i, j and k, where 0 leaves a loop whole. A block of w is 128 x 256.
    %block, %j, %k = transform.structured.tile_using_for %matmul tile_sizes [0, 256, 128]
        : (!op) -> (!op, !op, !op)

    // Widen a narrow last block to 256 columns with zeros. Padding of no width would fold
    // away, so the flags, one each for x, w and the result, insist on a copy of w.
    %packed, %pads, %copies = transform.structured.pad %block pad_to_multiple_of [256]
        {padding_dimensions = [1], nofold_flags = [0, 1, 0], copy_back_op = "none"}
        : (!op) -> (!op, !op, !op)

    // ANCHOR: vectors
    // 4 x 16 floats fill half of the registers of AVX2 or NEON. For AVX-512, try 4 x 64.
    %tile, %rows, %columns = transform.structured.tile_using_for %packed tile_sizes [4, 16, 0]
        : (!op) -> (!op, !op, !op)

    // A vector's size is static, so a short last tile is padded to 4 rows.
    %whole, %row_pads, %row_copies = transform.structured.pad %tile pad_to_multiple_of [4]
        {padding_dimensions = [0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)

    // One term of each sum at a time: 4 numbers of x, times 16 of w.
    %step, %term = transform.structured.tile_using_for %whole tile_sizes [0, 0, 1]
        : (!op) -> (!op, !op)
    transform.structured.vectorize %step {create_named_contraction} : !op
    // ANCHOR_END: vectors

    // ANCHOR: hoist
    // Each step still reads and writes the tile. Tidy up, and move both out of the loop.
    %function = transform.structured.match ops{["func.func"]} in %program : (!op) -> !op
    transform.apply_patterns to %function { transform.apply_patterns.canonicalization } : !op
    transform.apply_cse to %function : !op
    %hoisted = transform.apply_registered_pass "loop-invariant-subset-hoisting" to %function
        : (!op) -> !op
    // ANCHOR_END: hoist
    transform.yield
  }
}
