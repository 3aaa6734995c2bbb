bril.func @double(%x: i64) -> i64 {
  %twice = bril.add %x, %x
  bril.ret %twice : i64
}
