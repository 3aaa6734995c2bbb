// Gives every op a kernel of its own, before the optimizer can merge any. Views stay free.
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    transform.annotate %root "plan.optimize" : !op
    %a = transform.apply_registered_pass "form-lookups" to %root : (!op) -> !op
    %b = transform.apply_registered_pass "form-kernels" to %a : (!op) -> !op
    %c = transform.apply_registered_pass "fold-views" to %b : (!op) -> !op
    %d = transform.apply_registered_pass "choose-layouts" to %c : (!op) -> !op
    transform.yield
  }
}
