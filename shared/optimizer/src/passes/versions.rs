//! A loop of a dynamic size may turn out to have one round. If the vectors run along it, they then
//! have one lane in use, where another loop could have filled them. Such a nest gets a second version.
//! So does a product of large panels, for when it has one row: it then wants quite another tile.

use mountain_goat_bridge::upstream::{ARITH, SCF};
use mountain_goat_bridge::{Dialect, Editor, Pass, Result};

use crate::analysis::extent::{Extent, Symbol};
use crate::plan::{Body, Factors, LoopId, Nest, NestOp, Role};
use crate::program::Program;

/// `--version-thin-nests`
pub struct VersionThinNests;

impl Pass for VersionThinNests {
    const NAME: &str = "version-thin-nests";
    const DESCRIPTION: &str = "Give nests a version for when their vectors would have one element";
    const CREATES: &[Dialect] = &[ARITH, SCF, crate::DIALECT];

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for op in program
                .all::<NestOp>()
                .filter(|op| op.is_alone() && op.lanes().is_none() && op.tile().is_none())
            {
                let (nest, body) = (program.nest(op), Body::of(*op));
                if let Some(size) = lone_rows(&nest, &body) {
                    add_version(program, op, size, |nest| with_one_for(nest, size));
                    op.remark("has a second version, for when it turns out to have one row");
                }
                for size in thin_sizes(&nest, &body) {
                    add_version(program, op, size, |nest| thinned(nest, size));
                    op.remark("has a second version, for when the axis of its vectors turns out to have one element");
                }
            }
            Ok(())
        })
    }
}

/// The number of rows of a product whose factor comes in panels. Constants are packed for one tile only.
fn lone_rows(nest: &Nest, body: &Body) -> Option<Symbol> {
    let factors = Factors::of(nest, body).filter(|factors| factors.come_in_panels(nest))?;
    let [row] = Vec::from_iter(nest.loops.with(Role::Row))[..] else { return None };
    nest.loops[row]
        .size
        .as_symbol()
        .filter(|_| nest.inputs[factors.vectors].source.weights().is_none())
}

/// The size of the loop that the vectors run along, and that of another if they are gathered across it.
fn thin_sizes(nest: &Nest, body: &Body) -> Vec<Symbol> {
    let (loops, is_simple) = (&nest.loops, nest.is_plain() && body.transform.is_none());
    let along = match loops.with(Role::Column).next() {
        Some(column) => Some(column).filter(|_| body.pooling.is_none()),
        None if is_simple && loops.len() > 1 => {
            let is_along = |&id: &LoopId| {
                nest.main_input().is_some_and(|main| nest.inputs[main].strides[id].is(1))
            };
            loops
                .with(Role::Reduction)
                .next_back()
                .filter(is_along)
                .or(loops.with(Role::Parallel).next_back())
        }
        None => None,
    };
    let Some(along) = along else { return Vec::new() };
    let is_thin = |&id: &LoopId| {
        id == along
            || is_simple && nest.inputs.iter().any(|view| view.strides[along] == loops[id].size)
    };
    let mut sizes =
        Vec::from_iter(loops.indices().filter(is_thin).filter_map(|id| loops[id].size.as_symbol()));
    sizes.dedup();
    sizes
}

/// `scf.if size == 1 { the simpler nest } else { the nest }`
fn add_version<'c>(
    program: &'c Program<'c>,
    op: NestOp<'c>,
    size: Symbol,
    simpler: impl Fn(Nest<'c>) -> Nest<'c>,
) {
    let (b, body, nest) = (program.before(*op), Body::of(*op), program.nest(op));
    let is_one = b.cmpi("eq", program.sizes.symbols.value(size), b.index(1));
    let branches =
        b.op("scf.if").operand(is_one).result(op.tensor().shape()).region(&[]).region(&[]).insert();
    program.replace_uses(*op.tensor(), branches.result(0));

    let (then, otherwise) = (b.enter(branches, 0).0, b.enter(branches, 1).0);
    let thin =
        program.add_nest((&then, body.work), &simpler(nest), |b, elements| body.copy(b, elements));
    then.op("scf.yield").operand(thin.tensor()).insert();
    program.move_before(*op, otherwise.op("scf.yield").operand(op.tensor()).insert());
}

/// With one column, a product is a plain reduction.
fn thinned(mut nest: Nest, size: Symbol) -> Nest {
    for r#loop in nest.loops.iter_mut().filter(|it| it.role.moves_result()) {
        r#loop.role = Role::Parallel;
    }
    with_one_for(nest, size)
}

fn with_one_for(mut nest: Nest, size: Symbol) -> Nest {
    let one = |extent: &mut Extent| *extent = extent.with_one_for(size);
    nest.loops.iter_mut().for_each(|r#loop| one(&mut r#loop.size));
    for view in nest.inputs.iter_mut().chain([&mut nest.output]) {
        view.strides.iter_mut().chain([&mut view.offset]).for_each(one);
    }
    nest.sort_loops(|nest, _| &nest.output);
    nest.merge_loops();
    nest
}
