//! Chapter 10.

mod agreement;
mod api;
mod command_line;
mod edges;
mod files;
#[path = "../../../../chapters/ch10/examples/layer.rs"]
mod layer;
mod specification;
mod transformer;
