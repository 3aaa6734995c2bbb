// Rung 1: no change. Each op becomes plain loops, and the order for a product is i, j, k.
!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%program: !op {transform.readonly}) {
    transform.yield
  }
}
