!m = tensor<4096x4096xf32>
!h = tensor<4096x4096xf16>
!any = tensor<?x?xf32>

func.func @large(%a: !m, %b: !m) -> !m {
  %c = mg.matmul %a, %b : !m, !m -> !m
  return %c : !m
}

func.func @halves(%a: !h, %b: !h) -> !h {
  %zeros = arith.constant dense<0.0> : !h
  %c = linalg.matmul ins(%a, %b : !h, !h) outs(%zeros : !h) -> !h
  return %c : !h
}

func.func @any(%a: !any, %b: !any) -> !any {
  %c = mg.matmul %a, %b : !any, !any -> !any
  return %c : !any
}
