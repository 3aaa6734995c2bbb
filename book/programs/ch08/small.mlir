!x = tensor<4x256xf32>
!w = tensor<256x16xf32>
!y = tensor<4x16xf32>

func.func @dense(%x: !x, %w: !w, %bias: tensor<1x16xf32>) -> !y {
  %product = mg.matmul %x, %w : !x, !w -> !y
  %biases = mg.broadcast %bias : tensor<1x16xf32> -> !y
  %sum = mg.add %product, %biases : !y, !y -> !y
  %y = mg.relu %sum : !y -> !y
  return %y : !y
}
