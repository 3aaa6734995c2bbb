//! The chapters, as a list for tests to go through.

#![forbid(unsafe_code)]

use mountain_goat_driver::Chapter;

/// The name of a chapter's package, and the function that describes the chapter.
pub type Named = (&'static str, fn() -> Chapter);

/// Every chapter, in order.
pub const CHAPTERS: &[Named] = &[
    ("ch01", ch01::chapter),
    ("ch02", ch02::chapter),
    ("ch03", ch03::chapter),
    ("ch04", ch04::chapter),
    ("ch05", ch05::chapter),
    ("ch06", ch06::chapter),
    ("ch07", ch07::chapter),
    ("ch08", ch08::chapter),
    ("ch09", ch09::chapter),
    ("ch10", ch10::chapter),
    ("ch11", ch11::chapter),
];
