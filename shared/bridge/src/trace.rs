//! `opt --trace-patterns`: which pattern fires on which op, and why a conversion fails.
//!
//! MLIR wraps each pass, conversion and attempt of a pattern in an *action*, which a context can watch.
//! An action does not tell whether its pattern has matched, so the IR is compared before and after.
//! Watching takes the context's threads away, so all of this happens on one.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, Write};

use crate::wire::Call;
use crate::{Context, Op, Place, ffi};

thread_local!(static TRACE: RefCell<Option<Trace>> = const { RefCell::new(None) });

#[derive(Default)]
struct Trace {
    /// What has begun and not yet ended, the outermost first.
    actions: Vec<Action>,
    /// What to say of the op that a conversion has just found illegal, should no pattern be tried on it.
    illegal: Option<String>,
}

enum Action {
    Conversion,
    Pattern(Attempt),
    Other,
}

struct Attempt {
    op: String,
    pattern: String,
    /// A conversion replaces an op only when it ends, so a match need not have changed the IR.
    is_known_to_match: bool,
    /// A conversion goes on to the ops that the pattern has made, before the attempt ends.
    inner_lines: Vec<String>,
}

/// Prints a trace of all that happens in a context.
pub fn watch(context: &Context) {
    TRACE.set(Some(Trace::default()));
    // SAFETY: the context is alive, and both functions take what C++ gives them.
    unsafe { ffi::bridgeWatchActions(context.to_raw(), begin, end) }
}

/// Whether there is a trace.
pub fn is_on() -> bool {
    TRACE.with_borrow(Option::is_some)
}

/// Tells of the pattern that is being tried what MLIR does not know.
pub fn pattern(name: &str, has_matched: bool) {
    with(|trace| {
        if let Some(Action::Pattern(attempt)) = trace.actions.last_mut() {
            attempt.pattern = match name.strip_suffix("::{{closure}}") {
                // Of `<Type as Trait>::method` and of `function<Type>`, the first path is enough.
                Some(function) => {
                    let path = function.split(['<', ' ']).find(|it| !it.is_empty());
                    format!("a closure in {}", path.unwrap_or(function))
                }
                None => name.to_owned(),
            };
            attempt.is_known_to_match = has_matched;
        }
    });
}

/// An op's fold has given something.
pub fn fold(op: Op, result: impl Display) {
    with(|trace| trace.say(format!("{} folds to {result}", describe(op))));
}

/// A conversion is about to look for a pattern.
pub fn illegal(op: Op, reason: impl Display) {
    with(|trace| {
        trace.illegal =
            Some(format!("{} is illegal, as {reason}, and no pattern replaces it", describe(op)));
    });
}

/// A conversion has failed at the op that it last found illegal.
pub fn conversion_failed() {
    with(|trace| trace.illegal.take().into_iter().for_each(|line| trace.say(line)));
}

fn with(change: impl FnOnce(&mut Trace)) {
    TRACE.with_borrow_mut(|trace| trace.as_mut().map(change));
}

fn describe(op: Op) -> String {
    let place = Place::of(op.location()).map_or(String::new(), |place| format!("{place}: "));
    format!("{place}'{}'", op.name())
}

impl Trace {
    fn begin(&mut self, tag: &str, text: &str, op: Option<Op>) {
        let action = match (tag, op) {
            ("apply-conversion", _) => Action::Conversion,
            ("apply-pattern", Some(op)) => {
                let name = text.split_once("pattern: ").map(|it| it.1).filter(|it| !it.is_empty());
                self.illegal = None;
                Action::Pattern(Attempt {
                    op: describe(op),
                    pattern: name.unwrap_or("a pattern").replace("(anonymous namespace)::", ""),
                    is_known_to_match: false,
                    inner_lines: Vec::new(),
                })
            }
            // The pass that runs others on each function has no name. The second compiles patterns.
            ("pass-execution", Some(op)) if !["", "convert-pdl-to-pdl-interp"].contains(&text) => {
                let name = op.attribute::<String>("sym_name");
                let line = name.map_or(format!("--{text}"), |name| format!("--{text}, on @{name}"));
                _ = writeln!(io::stderr(), "{line}");
                Action::Other
            }
            _ => Action::Other,
        };
        self.actions.push(action);
    }

    fn end(&mut self, has_changed: bool) {
        let Some(Action::Pattern(mut attempt)) = self.actions.pop() else { return };
        attempt.inner_lines.extend(self.illegal.take().filter(|_| !has_changed));
        let is_converting = self.actions.iter().any(|it| matches!(it, Action::Conversion));
        let outcome = match () {
            _ if has_changed => "fires",
            _ if is_converting && !attempt.inner_lines.is_empty() => "is undone, for what it makes",
            _ if attempt.is_known_to_match => "fires",
            _ if is_converting => "changes nothing",
            // The greedy driver tries every pattern on every op, again and again.
            _ => return,
        };
        self.say(format!("{}: {} {outcome}", attempt.op, attempt.pattern));
        attempt.inner_lines.iter().for_each(|line| self.say(format!("  {line}")));
    }

    fn say(&mut self, line: String) {
        let innermost = self.actions.iter_mut().rev().find_map(|action| match action {
            Action::Pattern(attempt) => Some(attempt),
            _ => None,
        });
        match innermost {
            Some(attempt) => attempt.inner_lines.push(line),
            None => _ = writeln!(io::stderr(), "  {line}"),
        }
    }
}

unsafe extern "C" fn begin(call: &mut Call) -> bool {
    // SAFETY: C++ passes the action's tag, its name or description, and its op or null.
    let (tag, text, op): (String, String, _) = unsafe { call.take() };
    with(|trace| trace.begin(&tag, &text, op));
    true
}

unsafe extern "C" fn end(call: &mut Call) -> bool {
    // SAFETY: C++ passes whether the IR has changed.
    let has_changed = unsafe { call.take() };
    with(|trace| trace.end(has_changed));
    true
}
