func.func @squares(%a: memref<100xf64>, %x: f64) {
  affine.for %i = 0 to 10 {
    affine.store %x, %a[%i * %i] : memref<100xf64>
  }
  return
}
