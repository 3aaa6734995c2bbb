// OPT: --split-input-file --verify-diagnostics

// expected-error @below {{a polynomial has 1 to 64 coefficients, not 0}}
func.func private @f(!poly.poly<0>)

// -----
func.func @f(%s: !poly.struct<i32, f64>) {
  // expected-error @below {{cannot take field 2 of !poly.struct<i32, f64>}}
  %x = poly.field %s[2] : !poly.struct<i32, f64>
  return
}

// -----
func.func @f(%n: i32) {
  // expected-error @below {{needs a body whose first argument is an i32}}
  poly.repeat %n () : () -> () { ^round(%i: i64): poly.yield }
  return
}

// -----
func.func @f(%p: !poly.poly<3>) {
  // expected-error @below {{are cast incompatible}}
  %q = poly.widen %p : !poly.poly<3> to !poly.poly<2>
  return
}

// -----
func.func @f() {
  // expected-error @below {{calls @f, which is no `poly.func`}}
  poly.call @f() : () -> ()
  return
}
