func.func private @scalar(memref<f64>)
func.func private @vector(memref<1000000xf64>)
func.func private @cube(memref<2x?x2xf64>)
func.func private @any_rank(memref<*xf64>)
