// The signature has been converted, and the call has not.
func.func private @double(memref<2xf32>) -> memref<2xf32>

func.func @caller(%x: tensor<2xf32>) {
  %twice = call @double(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return
}
