!t = tensor<4xi32>

func.func @f(%x: !t, %y: !t) -> !t {
  %q = arith.divsi %x, %y : !t
  return %q : !t
}
