!v = tensor<1000xf32>

func.func @main(%x: !v, %y: !v) -> !v {
  %product = mg.mul %x, %y : !v, !v -> !v
  %sum = mg.add %product, %y : !v, !v -> !v
  return %sum : !v
}
