//! Where a tensor is updated in place.
//!
//! Merging one op into a later one makes its reads later too. If they then came after an update, the
//! old elements would have to survive it, and One-Shot Bufferize would copy the whole tensor.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Op, Shaped, Value};

use super::control::Carried;
use super::tensor_ops::{destination, is_reshape};

pub const READS_TOO_LATE: &str = "it would read a tensor that has been updated by then";

/// Whether to do a producer's work in a consumer would cost a copy larger than the producer's result.
pub fn would_read_too_late<'c>(producer: Op<'c>, consumer: Op<'c>) -> bool {
    let count = |value| Shaped::of(value)?.shape().element_count();
    let is_large = |&tensor: &Value<'c>| {
        count(tensor).zip(count(producer.result(0))).is_none_or(|(read, made)| read >= made)
    };
    let is_between =
        |op: Op<'c>| precedes(producer, op) && (op.holds(consumer) || precedes(op, consumer));
    let own = destination(producer.result(0));
    let read =
        producer.operands().filter(|&value| value.r#type().is_tensor() && Some(value) != own);
    read.filter(is_large).any(|tensor| {
        tensor.users().into_iter().any(|user| is_between(user) && updates(user, tensor))
    })
}

/// Whether the result of an op that only picks elements is used, as it is or reshaped, too late.
pub fn outlives_its_source(view: Op<'_>) -> bool {
    let mut users = view.result(0).users();
    while let Some(user) = users.pop() {
        if is_reshape(user) {
            users.extend(user.result(0).users());
        } else if would_read_too_late(view, user) {
            return true;
        }
    }
    false
}

/// An op of `linalg` gets a new destination when it becomes a kernel, so it updates nothing.
fn updates<'c>(op: Op<'c>, tensor: Value<'c>) -> bool {
    Carried::by(op).iter().any(|carried| carried.initial == tensor)
        || op.indexing_maps().is_none()
            && op.results().any(|result| destination(result) == Some(tensor))
}

/// Whether one op comes before another, in the innermost block that has both.
fn precedes<'c>(first: Op<'c>, second: Op<'c>) -> bool {
    second
        .outwards()
        .any(|second| holder_beside(first, second).is_some_and(|first| first.is_before(second)))
}

/// The op in the same block as another that is or holds this one.
pub fn holder_beside<'c>(op: Op<'c>, other: Op<'c>) -> Option<Op<'c>> {
    op.outwards().find(|holder| holder.block() == other.block())
}
