//! Sparse forward analyses, on upstream's solver.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ffi::c_void;

use crate::callback::{shield, shield_op};
use crate::diagnostics::capture_here;
use crate::wire::{self, Call};
use crate::{Block, Context, Editor, Op, Result, Value, ValueExt, ensure, ffi};

/// What an analysis can know of a value. The solver adds a bottom element, for "not reached yet".
pub trait Lattice: Clone + PartialEq + 'static {
    /// How often what is known of one value may change. The solver then takes the top, so that it
    /// ends even on a lattice of great height, such as ranges.
    const MAX_CHANGES: usize = 32;

    /// Nothing is known.
    fn top() -> Self;

    /// What holds of a value that may be either.
    fn join(&self, other: &Self) -> Self;
}

/// An analysis whose facts flow from operands to results. [`Editor::analyze`] runs it.
///
/// The solver carries facts along branches, through regions and across calls, as far as the ops have
/// the interfaces for that. It leaves out what constants show never to run.
pub trait ForwardAnalysis {
    /// What it knows of a value.
    type Lattice: Lattice;

    /// The *transfer function*: a fact for each of an op's results, from those of its operands. With
    /// `None`, each result gets its [`start`](Self::start).
    fn transfer(&self, op: Op, operands: &[Self::Lattice]) -> Option<Vec<Self::Lattice>>;

    /// What is known of a value that nothing flows to, such as an argument of a public function.
    fn start(&self, _value: Value) -> Self::Lattice {
        Lattice::top()
    }

    /// Where values meet, as at a block's argument, a fact has grown from `old` to `joined` after so
    /// many earlier changes. This may give one that is larger still, so that a loop settles soon.
    fn widen(&self, _old: &Self::Lattice, joined: Self::Lattice, _changes: usize) -> Self::Lattice {
        joined
    }
}

/// What an analysis has found.
pub struct Facts<'c, L> {
    values: HashMap<usize, L>,
    live: HashSet<Block<'c>>,
}

impl<'c, L> Facts<'c, L> {
    /// What holds of a value, unless it is never computed or is newer than the analysis.
    pub fn of(&self, value: Value<'c>) -> Option<&L> {
        self.values.get(&value.id())
    }

    /// Whether a block may run.
    pub fn is_reachable(&self, block: Block<'c>) -> bool {
        self.live.contains(&block)
    }
}

impl Editor<'_> {
    /// Runs an analysis until nothing changes.
    pub fn analyze<A: ForwardAnalysis>(&self, analysis: &A) -> Result<Facts<'_, A::Lattice>> {
        let root = self.root();
        // The solver's own analyses fold ops, which must be as their verifiers promise.
        capture_here(root.context(), || {
            // SAFETY: the op is alive.
            unsafe { mlir_sys::mlirOperationVerify(root.to_raw()) }.then_some(())
        })?;
        let ops: Vec<_> = [root].into_iter().chain(root.descendants()).collect();
        let blocks: Vec<_> = ops.iter().flat_map(|op| op.block_list()).collect();
        let results = ops.iter().skip(1).flat_map(|op| op.results());
        let values: Vec<_> = results.chain(blocks.iter().flat_map(|it| it.arguments())).collect();

        let elements = RefCell::new(vec![Element { fact: Lattice::top(), changes: 0 }]);
        let run = Run { analysis, elements, context: root.context() };
        let solver = ffi::Solver {
            start: start::<A>,
            transfer: transfer::<A>,
            join: join::<A>,
            data: wire::address(&run),
        };
        let arguments = (wire::address(&solver), root, &values, &blocks);
        // SAFETY: these are the function's arguments and its answer, and the solver erases nothing.
        let (ids, live): (Vec<Id>, Vec<bool>) =
            capture_here(root.context(), || unsafe { wire::call(ffi::bridgeSolve, arguments) })?;

        let known = values.into_iter().zip(ids).filter(|&(_, id)| id != BOTTOM);
        Ok(Facts {
            values: known.map(|(value, id)| (value.id(), run.get(id).fact)).collect(),
            live: blocks
                .into_iter()
                .zip(live)
                .filter_map(|(it, is_live)| is_live.then_some(it))
                .collect(),
        })
    }
}

/// C++ knows an element of the lattice by its number, from 1.
type Id = usize;
const BOTTOM: Id = 0;
const TOP: Id = 1;

#[derive(Clone)]
struct Element<L> {
    fact: L,
    /// The number of joins that have led to it.
    changes: usize,
}

struct Run<'r, A: ForwardAnalysis> {
    analysis: &'r A,
    elements: RefCell<Vec<Element<A::Lattice>>>,
    context: &'r Context,
}

impl<A: ForwardAnalysis> Run<'_, A> {
    fn get(&self, id: Id) -> Element<A::Lattice> {
        self.elements.borrow()[id - 1].clone()
    }

    fn add(&self, fact: A::Lattice, changes: usize) -> Id {
        let mut elements = self.elements.borrow_mut();
        elements.push(Element { fact, changes });
        elements.len()
    }

    /// # Safety
    ///
    /// The next argument must be the address of a run that outlives the call.
    unsafe fn take<'r>(call: &mut Call) -> &'r Self {
        // SAFETY: the caller vouches for it.
        unsafe { &*call.take::<*const c_void>().cast() }
    }
}

unsafe extern "C" fn start<A: ForwardAnalysis>(call: &mut Call) -> bool {
    // SAFETY: C++ passes the run and a value.
    let (run, value) = unsafe { (Run::<A>::take(call), call.take()) };
    call.reply(shield(run.context, || Ok(run.add(run.analysis.start(value), 0))).unwrap_or(TOP))
}

unsafe extern "C" fn transfer<A: ForwardAnalysis>(call: &mut Call) -> bool {
    // SAFETY: C++ passes the run, an op and the numbers of its operands' facts.
    let (run, (op, ids)): (_, (Op, Vec<Id>)) = unsafe { (Run::<A>::take(call), call.take()) };
    let results = op.results().len();
    let ids = shield_op(op, || {
        let operands: Vec<_> = ids.into_iter().map(|id| run.get(id).fact).collect();
        let starts = || op.results().map(|it| run.analysis.start(it)).collect();
        let facts: Vec<_> = run.analysis.transfer(op, &operands).unwrap_or_else(starts);
        ensure!(facts.len() == results, "has {results} results, but gets {} facts", facts.len());
        Ok(facts.into_iter().map(|fact| run.add(fact, 0)).collect())
    });
    call.reply(ids.unwrap_or_else(|| vec![TOP; results]))
}

unsafe extern "C" fn join<A: ForwardAnalysis>(call: &mut Call) -> bool {
    // SAFETY: C++ passes the run, the number of a value's fact, that of another, and whether the
    // transfer function has made that.
    let (run, (old, other, is_result)): (_, (Id, Id, bool)) =
        unsafe { (Run::<A>::take(call), call.take()) };
    let joined = shield(run.context, || {
        let Element { fact, changes } = run.get(old);
        let joined = fact.join(&run.get(other).fact);
        Ok(match () {
            _ if old == TOP || joined == fact => old,
            _ if changes >= A::Lattice::MAX_CHANGES => TOP,
            _ if is_result => run.add(joined, changes + 1),
            _ => run.add(run.analysis.widen(&fact, joined, changes), changes + 1),
        })
    });
    call.reply(joined.unwrap_or(TOP))
}
