// RUN: ch13 opt %s --apply-identities | FileCheck %s

// CHECK-LABEL: @there_and_back
// CHECK-SAME: (%[[X:.*]]: i64)
// CHECK-NOT: bril.add
// CHECK: bril.ret %[[X]]
bril.func @there_and_back(%x: i64) -> i64 {
  %up = bril.const 5 : i64
  %down = bril.const -5 : i64
  %there = bril.add %up, %x
  %back = bril.add %there, %down
  bril.ret %back : i64
}
