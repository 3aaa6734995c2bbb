func.func @total(%a: memref<8xf64>) -> f64 {
  %zero = arith.constant 0.0 : f64
  %total = affine.for %i = 0 to 8 iter_args(%sum = %zero) -> f64 {
    %x = affine.load %a[%i] : memref<8xf64>
    %next = arith.addf %sum, %x : f64
    affine.yield %next : f64
  }
  return %total : f64
}
