!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%program: !op {transform.readonly}) {
    // ANCHOR: steps
    %product = transform.structured.match ops{["linalg.matmul"]} in %program : (!op) -> !op
    %tile = transform.param.constant #plan.tile<rows = 2, vectors = 2> -> !transform.any_param
    transform.annotate %product "plan.tile" = %tile : !op, !transform.any_param
    transform.annotate %program "plan.optimize" : !op
    // ANCHOR_END: steps
    transform.yield
  }
}
