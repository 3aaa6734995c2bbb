// Both operands are empty, but their product would have 2^64 elements.
func.func @product(%a: tensor<?x0xf64>, %b: tensor<0x?xf64>) {
  // ERROR: its size in bytes overflows
  %c = mg.matmul %a, %b : tensor<?x0xf64>, tensor<0x?xf64> -> tensor<?x?xf64>
  mg.print %c : tensor<?x?xf64>
  return
}

func.func @main() {
  %tall = mg.constant dense<> : tensor<4294967296x0xf64>
  %wide = mg.constant dense<> : tensor<0x4294967296xf64>
  %a = tensor.cast %tall : tensor<4294967296x0xf64> to tensor<?x0xf64>
  %b = tensor.cast %wide : tensor<0x4294967296xf64> to tensor<0x?xf64>
  call @product(%a, %b) : (tensor<?x0xf64>, tensor<0x?xf64>) -> ()
  return
}
