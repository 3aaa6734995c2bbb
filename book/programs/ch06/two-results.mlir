!vector = tensor<?xf32>

func.func @both(%x: !vector, %n: i32) -> (!vector, !vector, i32) {
  %minus = mg.neg %x : !vector -> !vector
  return %minus, %x, %n : !vector, !vector, i32
}
