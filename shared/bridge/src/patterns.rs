//! Sets of rewrite patterns, and upstream's two drivers for them.

mod pdl;

use std::any::type_name_of_val;
use std::ffi::c_void;

use crate::diagnostics::capture_here;
use crate::rewrite::Pattern;
use crate::{Builder, Op, Result, Value, View, ensure, ffi, wire};

pub use pdl::{Matched, Pdll};

/// The greedy driver ends a pass over the ops after so many rewrites for each. It gives up after 100
/// passes, where upstream's default of 10 would stop a long chain that moves one link in each.
const REWRITES_PER_OP: usize = 100;

/// Rewrites in Rust, in DRR and in PDLL, for [`Editor::apply_greedily`](crate::Editor::apply_greedily)
/// or [`Editor::apply_once`](crate::Editor::apply_once).
///
/// ```
/// use mountain_goat_bridge::*;
///
/// op_view!(Negate = "arith.negf");
/// op_view!(Subtract = "arith.subf");
///
/// // x - (-y) is x + y.
/// let patterns = Patterns::new().pattern::<Subtract>(1, |b, op| {
///     let negate = op.operand(1).defining_op().and_then(Op::view::<Negate>);
///     Ok(negate.map(|it| vec![b.addf(op.operand(0), it.operand(0))]))
/// });
///
/// let context = Registry::new().context();
/// let text = "func.func @f(%x: f32, %y: f32) -> f32 {
///     %n = arith.negf %y : f32
///     %z = arith.subf %x, %n : f32
///     return %z : f32
/// }";
/// let mut module = parse(&context, "f.mlir", text)?;
/// Editor::new(&mut module).apply_greedily(&patterns)?;
/// assert!(print(&module).contains("arith.addf %arg0, %arg1"));
/// # Ok::<(), Error>(())
/// ```
#[derive(Default)]
pub struct Patterns {
    rust: Vec<Pattern>,
    drr: Vec<PatternGroup>,
    pdll: Vec<Pdll>,
}

/// The DRR patterns of one `Bridge_Group`. A dialect has a constant for each.
#[derive(Clone, Copy, Debug)]
pub struct PatternGroup(unsafe extern "C" fn(*mut c_void));

impl Patterns {
    /// No patterns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pattern for the ops that `V` views. It returns the values that replace the op, and may
    /// make ops only when it goes on to do so. Of the patterns that match an op, the one with the
    /// greatest benefit is tried first.
    pub fn pattern<V: View<'static>>(
        mut self,
        benefit: u16,
        replace: impl for<'c> Fn(&Builder<'c>, V::For<'c>) -> Result<Option<Vec<Value<'c>>>> + 'static,
    ) -> Self {
        let name = type_name_of_val(&replace);
        self.rust.push(Pattern::new::<V>(name, benefit, move |b, op, _| replace(b, op)));
        self
    }

    /// Adds a group of DRR patterns.
    pub fn group(mut self, group: PatternGroup) -> Self {
        self.drr.push(group);
        self
    }

    /// Adds the patterns of a PDLL file.
    pub fn pdll(mut self, patterns: Pdll) -> Self {
        self.pdll.push(patterns);
        self
    }

    /// # Safety
    ///
    /// No handle to anything inside `root` may be used afterwards.
    pub(crate) unsafe fn apply(&self, root: Op, is_greedy: bool) -> Result {
        let rust: Vec<_> = self.rust.iter().flat_map(Pattern::to_raw).collect();
        let pdl = self.pdll.iter().map(|it| it.load(root)).collect::<Result<Vec<_>>>()?;
        let arguments = (
            root,
            rust.iter().map(wire::address).collect::<Vec<_>>(),
            self.drr.iter().map(|group| group.0 as *const c_void).collect::<Vec<_>>(),
            pdl.iter().map(pdl::Loaded::address).collect::<Vec<_>>(),
            if is_greedy { REWRITES_PER_OP * (root.descendants().len() + 1) } else { 0 },
        );
        // SAFETY: these are the function's arguments, and all that they point to outlives the call.
        let apply = || Some(unsafe { wire::call::<()>(ffi::bridgeApplyPatterns, arguments) });
        let has_settled = capture_here(root.context(), apply)?.is_some();
        ensure!(
            has_settled,
            "the patterns never settle; does one undo what another does? `opt --trace-patterns` tells"
        );
        Ok(())
    }
}

impl PatternGroup {
    /// # Safety
    ///
    /// The function must add patterns to a `RewritePatternSet`.
    #[doc(hidden)]
    pub const unsafe fn from_raw(populate: unsafe extern "C" fn(*mut c_void)) -> Self {
        Self(populate)
    }
}

/// Defines the constant for a group of DRR patterns.
#[doc(hidden)]
#[macro_export]
macro_rules! __pattern_group {
    ($(#[$attribute:meta])* $name:ident, $symbol:ident) => {
        $(#[$attribute])*
        pub const $name: $crate::PatternGroup = {
            unsafe extern "C" {
                fn $symbol(patterns: *mut ::std::ffi::c_void);
            }
            unsafe { $crate::PatternGroup::from_raw($symbol) }
        };
    };
}

/// Exports a constraint or a helper of DRR. A constraint that fails does not hold.
#[doc(hidden)]
#[macro_export]
macro_rules! __native {
    ($symbol:ident, ($($name:ident: $type:ty),*), |$b:ident| $answer:expr) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $symbol<'c>(call: &mut $crate::__private::Call) -> bool {
            let answer = |$b: &$crate::Builder<'c>, $crate::__pairs!($($name)*): $crate::__pairs!($($type)*)| $answer;
            unsafe { call.building(answer) }
        }
    };
}
