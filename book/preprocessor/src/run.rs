//! The commands that the book shows with their output.

use std::collections::BTreeMap;

use crate::arguments::Arguments;
use crate::directive::{self, Directive};
use crate::page::Page;
use crate::problem::{Outcome, Place, Problems};
use crate::snapshot;

/// A command whose output is kept in `snapshots/<folder>/<name>.snap`.
///
/// The snapshot holds `$ <command>` on its first line, then standard output, then standard error,
/// then `[exit status N]` unless N is 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// The snapshot's folder, such as `ch04`.
    pub folder: String,
    /// The snapshot's name, without `.snap`.
    pub name: String,
    /// The command, for a shell at the root of the repository.
    pub command: String,
    /// The first directive that shows it.
    pub place: Place,
}

/// Lists the `run` directives, and checks that no snapshot is given two commands.
pub(crate) fn collect(pages: &[Page], problems: &mut Problems) -> Vec<Run> {
    let mut runs = BTreeMap::new();
    let directives = pages.iter().flat_map(directive::find);
    for directive in directives.filter(|directive| directive.name == "run") {
        match parse(&directive) {
            Ok(run) => {
                let key = (run.folder.clone(), run.name.clone());
                let first = runs.entry(key).or_insert_with(|| run.clone());
                if first.command != run.command {
                    let Run { folder, name, place, .. } = first;
                    let message = format!("{folder}/{name} has another command at {place}");
                    problems.report(run.place, message);
                }
            }
            Err(message) => problems.report(directive.place, message),
        }
    }
    runs.into_values().collect()
}

fn parse(directive: &Directive) -> Outcome<Run> {
    let mut arguments = Arguments::parse(directive.body()?)?;
    let snapshot::Name { folder, name } = snapshot::Name::take(&mut arguments)?;
    let (command, place) = (arguments.command()?, directive.place.clone());
    Ok(Run { folder, name, command, place })
}
