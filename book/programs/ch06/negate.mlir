func.func @negate(%x: tensor<?xf32>) -> tensor<?xf32> {
  %minus = mg.neg %x : tensor<?xf32> -> tensor<?xf32>
  return %minus : tensor<?xf32>
}
