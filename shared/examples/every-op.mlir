// Each of the 19 ops, once. The matrices are arguments, so that nothing is folded away.
!m = tensor<2x3xf64>

func.func @elementwise(%a: !m, %b: !m) -> !m {
  %sum = mg.add %a, %b : !m, !m -> !m
  %root = mg.sqrt %sum : !m -> !m
  %log = mg.log %root : !m -> !m
  %difference = mg.sub %log, %a : !m, !m -> !m
  %negated = mg.neg %difference : !m -> !m
  %positive = mg.relu %negated : !m -> !m
  %exp = mg.exp %positive : !m -> !m
  %quotient = mg.div %exp, %b : !m, !m -> !m
  %mask = mg.ge %a, %b : !m, !m -> !m
  %masked = mg.mul %quotient, %mask : !m, !m -> !m
  %result = mg.scalar %masked {op = "sub", reversed = true, value = 10.0 : f64} : !m -> !m
  return %result : !m
}

func.func @shapes(%a: !m) -> tensor<2x3x1xf64> {
  %turned = mg.transpose %a : !m to tensor<3x2xf64>
  %product = mg.matmul %a, %turned : !m, tensor<3x2xf64> -> tensor<2x2xf64>
  %sums = mg.reduce %product {axis = 1 : i64, kind = "sum"} : tensor<2x2xf64> -> tensor<2x1xf64>
  %wide = mg.broadcast %sums : tensor<2x1xf64> -> !m
  %cube = mg.reshape %wide : !m -> tensor<1x2x3xf64>
  %result = mg.permute %cube {permutation = array<i64: 1, 2, 0>}
      : tensor<1x2x3xf64> -> tensor<2x3x1xf64>
  return %result : tensor<2x3x1xf64>
}

func.func @main() {
  %a = mg.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : !m
  %b = mg.constant dense<3.0> : !m
  %c = call @elementwise(%a, %b) : (!m, !m) -> !m
  %d = call @shapes(%c) : (!m) -> tensor<2x3x1xf64>
  mg.print %c : !m
  mg.print %d : tensor<2x3x1xf64>
  return
}
