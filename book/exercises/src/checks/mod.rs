//! The checks of each chapter. A check looks at what an attempt does, and never at its text.

pub mod ch01;
pub mod ch02;
pub mod ch03;
pub mod ch04;
pub mod ch05;
pub mod ch06;
pub mod ch07;
pub mod ch08;
pub mod ch09;
pub mod ch10;
pub mod ch11;
pub mod ch12;
pub mod ch13;
pub mod ch14;
pub mod ch15;
pub mod ch16;

/// Ends a check with a complaint, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($complaint:tt)+) => {
        if $condition {
        } else {
            return Err(format!($($complaint)+));
        }
    };
}
use require;
