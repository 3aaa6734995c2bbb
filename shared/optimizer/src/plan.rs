//! The `plan` dialect. `Plan.td` declares its ops, and the modules here read and write them.

mod attention;
mod body;
mod bufferize;
mod combiner;
mod kernel;
mod loops;
mod multiplier;
mod nest;
mod product;
mod subscript;
mod verify;

pub use attention::Heads;
pub use body::{Body, Fold, Leaf, bytes_of, check_type, has_lanes, is_number};
pub use bufferize::{CallModel, ContiguousModel, flat_type};
pub use combiner::Combiner;
pub use kernel::{Access, InputId, Kernel, PerInput, Source};
pub use loops::{Loop, LoopId, Loops, PerLoop};
pub use multiplier::Multiplier;
pub use nest::{Nest, View};
pub use product::{Factors, Product};
pub use subscript::Subscript;
pub use verify::rows::{has_rows, stays_in_row};

mountain_goat_bridge::include_dialect!("plan");
