//! What people write out of habit from Python or C, and what Toy has for it.

const HABITS: &[(&[&str], &str)] = &[
    (&["+=", "-=", "*=", "/="], "write it out, as in `a = a + 1`"),
    (&["**", "^", "pow"], "for a power, write `x * x` or `exp(y * log(x))`"),
    (&["//", "/*"], "a comment begins with `#`, and `floor(x / y)` is a whole quotient"),
    (&["%"], "a remainder is `x - floor(x / y) * y`"),
    (&["&&", "and"], "Toy's and is `&`"),
    (&["||", "or"], "Toy's or is `|`"),
    (&["elif"], "write `else if`"),
    (&["range"], "write `for i in 0..n`"),
    (&["break", "continue"], "to end a loop early, set a variable, and test it in a `while`"),
    (&["true", "false", "True", "False"], "write 1 or 0"),
    (&["zeros", "ones"], "a declaration fills a tensor, as in `var a<2, 3> = 0`"),
    (&["maximum", "minimum"], "write `where(x > y, x, y)` or the like"),
    (&["grad", "value_and_grad"], "with chapter 14's compiler, write `grad(f)(x)`"),
    (&["T"], "write `transpose(x)`"),
    (&["shape", "len"], "write `size(x, axis)`"),
];

/// The end of a message about a name or an operator. It is empty unless that is a habit.
pub fn advice(text: &str) -> String {
    let habit = HABITS.iter().find(|(spellings, _)| spellings.contains(&text));
    habit.map(|(_, advice)| format!("; {advice}")).unwrap_or_default()
}
