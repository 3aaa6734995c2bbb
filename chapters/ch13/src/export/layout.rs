//! The order of a function's blocks. A `jmp` is an instruction, and falling through is not.

use std::collections::HashSet;
use std::iter::successors;

use ch11::syntax::{Code, Instruction, Position};

use crate::cost::MAX_COPIED;

/// A block, out of SSA form.
pub struct Piece {
    pub code: Vec<Instruction>,
    pub exit: Exit,
    pub frequency: f64,
}

/// The place of a piece in reverse postorder. The one after the last is the end of the function.
pub type PieceId = usize;

#[derive(Clone)]
pub enum Exit {
    Jump(PieceId),
    /// A jump to the piece that is written next.
    Fall(PieceId),
    Branch(String, [PieceId; 2]),
    Return(String),
    End,
}

// ANCHOR: lay_out
/// The code, and for each piece the number of instructions that are executed on the way through it.
pub fn lay_out(mut pieces: Vec<Piece>) -> (Vec<Code>, Vec<usize>) {
    let own = |piece: &Piece| piece.code.len() + usize::from(!matches!(piece.exit, Exit::Jump(_)));
    let mut counts: Vec<_> = pieces.iter().map(own).collect();
    pieces.push(Piece { code: Vec::new(), exit: Exit::End, frequency: 0.0 });

    let kept = bypass_empty_pieces(&mut pieces);
    fall_through(&mut pieces, &kept);
    for &id in kept.iter().rev() {
        let Exit::Jump(target) = pieces[id].exit else { continue };
        match short_tail(&pieces, target) {
            Some((code, exit)) => {
                pieces[id].code.extend(code);
                pieces[id].exit = exit;
            }
            None => counts[id] += 1,
        }
    }
    (write(&pieces, &kept), counts)
}
// ANCHOR_END: lay_out

/// Has what leads to a mere jump go where that goes. Returns the pieces that are still needed.
fn bypass_empty_pieces(pieces: &mut [Piece]) -> Vec<PieceId> {
    let onward = |id: PieceId| match pieces[id].exit {
        Exit::Jump(target) if id > 0 && pieces[id].code.is_empty() => Some(target),
        _ => None,
    };
    let mut destinations: Vec<_> = (0..pieces.len()).collect();
    for id in (0..pieces.len()).rev() {
        // One piece of an empty loop must stay.
        if let Some(target) = onward(id).filter(|&target| target > id || onward(target).is_none()) {
            destinations[id] = destinations[target];
        }
    }
    for piece in pieces {
        match &mut piece.exit {
            Exit::Jump(target) => *target = destinations[*target],
            Exit::Branch(_, targets) => *targets = targets.map(|target| destinations[target]),
            _ => {}
        }
    }
    (0..destinations.len()).filter(|&id| destinations[id] == id).collect()
}

/// Of the pieces that jump forwards to one, the most frequent gets to stand before it.
fn fall_through(pieces: &mut [Piece], kept: &[PieceId]) {
    let (mut order, mut taken) = (kept.to_vec(), HashSet::new());
    order.sort_by(|&x, &y| pieces[y].frequency.total_cmp(&pieces[x].frequency));
    for id in order {
        match pieces[id].exit {
            Exit::Jump(target) if target > id && taken.insert(target) => {
                pieces[id].exit = Exit::Fall(target);
            }
            _ => {}
        }
    }
}

/// What runs from a piece up to a `br` or a `ret`, if that is short enough to copy in place of a jump.
fn short_tail(pieces: &[Piece], start: PieceId) -> Option<(Vec<Instruction>, Exit)> {
    let mut code = Vec::new();
    for piece in chain(pieces, start).map(|id| &pieces[id]) {
        if code.len() + piece.code.len() > MAX_COPIED {
            break;
        }
        code.extend_from_slice(&piece.code);
        if let Exit::Branch(..) | Exit::Return(_) = piece.exit {
            return Some((code, piece.exit.clone()));
        }
    }
    None
}

/// A piece, and those that it falls through to.
fn chain(pieces: &[Piece], start: PieceId) -> impl Iterator<Item = PieceId> {
    successors(Some(start), |&id| match pieces[id].exit {
        Exit::Fall(next) => Some(next),
        _ => None,
    })
}

fn write(pieces: &[Piece], kept: &[PieceId]) -> Vec<Code> {
    let end = pieces.len() - 1;
    let followers: HashSet<_> = kept.iter().filter_map(|&id| chain(pieces, id).nth(1)).collect();
    let mut starts: Vec<_> = kept.iter().copied().filter(|id| !followers.contains(id)).collect();
    starts.sort_by_cached_key(|&start| chain(pieces, start).last() == Some(end));

    let exits: Vec<_> = pieces.iter().map(|piece| last_instruction(&piece.exit, end)).collect();
    let named: HashSet<_> =
        kept.iter().flat_map(|&id| &exits[id]).flat_map(|it| &it.labels).collect();
    let mut code = Vec::new();
    for id in starts.into_iter().flat_map(|start| chain(pieces, start)) {
        if named.contains(&label(id)) {
            code.push(Code::Label(label(id), Position::default()));
        }
        code.extend(pieces[id].code.iter().chain(&exits[id]).cloned().map(Code::Instruction));
    }
    code
}

fn last_instruction(exit: &Exit, end: PieceId) -> Option<Instruction> {
    let (op, argument, targets): (_, _, &[_]) = match exit {
        Exit::Jump(target) if *target == end => ("ret", None, &[]),
        Exit::Jump(target) => ("jmp", None, &[*target]),
        Exit::Branch(condition, targets) => ("br", Some(condition), targets),
        Exit::Return(value) => ("ret", Some(value), &[]),
        Exit::Fall(_) | Exit::End => return None,
    };
    Some(Instruction {
        op: op.to_owned(),
        args: argument.cloned().into_iter().collect(),
        labels: targets.iter().copied().map(label).collect(),
        ..Instruction::default()
    })
}

fn label(id: PieceId) -> String {
    format!("b{id}")
}
