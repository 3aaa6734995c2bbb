//! The names of arguments and results, in generated code. A name may hold anything.

use std::collections::HashSet;

/// A string literal for Python, which is also harmless in a comment of C.
pub fn quoted(name: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' | '*' | '?' => format!("\\x{:02x}", u32::from(c)),
        _ if c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric() => c.to_string(),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    format!("\"{}\"", name.chars().map(escape).collect::<String>())
}

/// A different identifier of C for each name. The prefix keeps them apart from keywords and macros.
pub fn identifiers(prefix: &str, names: &[String]) -> Vec<String> {
    let mut taken = HashSet::new();
    let identifier = |(index, name): (usize, &String)| {
        let mut word = prefix.to_owned() + &name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        while !taken.insert(word.clone()) {
            word += &format!("_{index}");
        }
        word
    };
    names.iter().enumerate().map(identifier).collect()
}
