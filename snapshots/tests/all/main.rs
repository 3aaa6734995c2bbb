//! The tests that `cargo insta test` runs. They take seconds, and after a correct change to the
//! compiler only their snapshots fail. All other tests are in `shared/tests`.

mod book;
mod explorers;
mod programs;
mod rejected;
mod stages;
mod transpose;
mod verifiers;

use std::thread;

/// `map`, with a share of the items for each core.
fn map_on_all_cores<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let share = |core| items.iter().skip(core).step_by(cores).map(&work).collect::<Vec<_>>();
    thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|core| scope.spawn(move || share(core))).collect();
        let mut shares: Vec<_> =
            threads.into_iter().map(|it| it.join().unwrap().into_iter()).collect();
        (0..items.len()).map(|index| shares[index % cores].next().unwrap()).collect()
    })
}
