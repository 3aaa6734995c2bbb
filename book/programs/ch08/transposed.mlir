func.func @f(%x: tensor<64x32xf32>, %w: tensor<16x32xf32>) -> tensor<1024xf32> {
  %t = mg.transpose %w : tensor<16x32xf32> to tensor<32x16xf32>
  %y = mg.matmul %x, %t : tensor<64x32xf32>, tensor<32x16xf32> -> tensor<64x16xf32>
  %flat = mg.reshape %y : tensor<64x16xf32> -> tensor<1024xf32>
  %z = mg.relu %flat : tensor<1024xf32> -> tensor<1024xf32>
  return %z : tensor<1024xf32>
}
