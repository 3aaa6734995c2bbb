//! Chapter 10.

mod agreement;
