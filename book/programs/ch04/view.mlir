memref.global constant @numbers : memref<12xf64> =
    dense<[0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11.]>

func.func private @printMemrefF64(memref<*xf64>) attributes {llvm.emit_c_interface}

func.func @main() {
  %all = memref.get_global @numbers : memref<12xf64>
  %view = memref.reinterpret_cast %all to offset: [5], sizes: [2, 2], strides: [1, 4]
      : memref<12xf64> to memref<2x2xf64, strided<[1, 4], offset: 5>>
  %any = memref.cast %view : memref<2x2xf64, strided<[1, 4], offset: 5>> to memref<*xf64>
  call @printMemrefF64(%any) : (memref<*xf64>) -> ()
  return
}
