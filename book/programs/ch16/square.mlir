!m = tensor<128x128xf32>

func.func @main(%a: !m, %b: !m) -> !m {
  %c = mg.matmul %a, %b : !m, !m -> !m
  return %c : !m
}
