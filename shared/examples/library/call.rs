//! Calls `libadd.so` from Rust. It depends only on `mountain-goat-tensor`, and needs no MLIR.

// ANCHOR: call
use mountain_goat_tensor::{Function, Result, Tensor};

fn main() -> Result {
    let add = Function::load("libadd.so", "add")?;
    println!("{}", add.prototype().signature());

    let a = Tensor::new(&[2, 3], vec![1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    let b = Tensor::from_fn(&[2, 3], |i| 10.0 * (i + 1) as f32)?;
    let sums = add.call(&[a.view(), b.view()])?;
    println!("{}", sums[0]);

    let row = Tensor::new(&[1, 3], vec![0.0_f32; 3])?;
    if let Err(error) = add.call(&[a.view(), row.view()]) {
        println!("failed: {error}");
    }
    Ok(())
}
// ANCHOR_END: call
