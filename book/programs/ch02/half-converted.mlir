// The add has been lowered to a buffer, and the signature has not.
func.func @double(%x: tensor<2xf32>) -> tensor<2xf32> {
  %twice = memref.alloc() : memref<2xf32>
  return %twice : memref<2xf32>
}
