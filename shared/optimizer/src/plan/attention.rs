//! Seeing a nest as an attention.

use super::{AttendOp, Body, InputId, LoopId, Nest, Role};

/// The inputs and the loops of a nest that has a `plan.attend`.
#[derive(Clone, Copy)]
pub struct Heads<'c> {
    pub op: AttendOp<'c>,
    pub queries: InputId,
    pub keys: InputId,
    pub values: InputId,
    pub query: LoopId,
    pub key: LoopId,
    /// The elements in a query or a key, and in a value.
    pub depth: usize,
    pub features: usize,
}

impl<'c> Heads<'c> {
    /// The rows that a panel of queries takes on the stack: the queries and their sums, in whole
    /// squares, and their tops and totals.
    pub fn panel_rows(self, lanes: usize) -> usize {
        self.depth.next_multiple_of(lanes).saturating_add(self.features.next_multiple_of(lanes) + 2)
    }

    /// Gives `None` unless each input moves only with the loops that it may.
    pub fn of(nest: &Nest<'c>, body: &Body<'c>) -> Option<Self> {
        let (op, [x, y], loops) = (body.attention?, body.multiplied_floats()?, &nest.loops);
        let only = |role| loops.with(role).next().filter(|_| loops.with(role).count() == 1);
        let (query, key, feature) = (only(Role::Query)?, only(Role::Key)?, only(Role::Feature)?);
        let stays = |input: InputId, roles: &[Role]| {
            roles
                .iter()
                .flat_map(|&role| loops.with(role))
                .all(|id| !nest.moves(&nest.inputs[input], id))
        };
        let (queries, keys) = [(x, y), (y, x)].into_iter().find(|&(queries, keys)| {
            stays(queries, &[Role::Key, Role::Feature])
                && stays(keys, &[Role::Query, Role::Feature])
        })?;
        let values =
            body.as_input(op.value()).filter(|&id| stays(id, &[Role::Query, Role::Reduction]))?;
        let of_score =
            [body.inputs_for(op.score()), body.inputs_for(body.reduction?.start)].concat();
        let holds = of_score.into_iter().all(|id| stays(id, &[Role::Feature, Role::Reduction]))
            && body.inputs_for(body.result).into_iter().all(|id| stays(id, &[Role::Key]))
            && !body.needed_for(body.result).contains(&body.reduction?.total)
            && !body.needed_for(body.reduction?.start).contains(&op.mean())
            && loops.with(Role::Reduction).count() <= 1
            && nest.output.strides[feature].is(1);
        let (depth, features) = (loops.rounds(Role::Reduction)?, loops.rounds(Role::Feature)?);
        holds.then_some(Self { op, queries, keys, values, query, key, depth, features })
    }
}
