//! One message in place of all that the C++ compiler says about generated code.

use std::fs;
use std::path::Path;

use crate::ods::Dialect;

/// Names the first error, and the record whose code has it.
pub fn explain(dialect: &Dialect, compiler_output: &str, folder: &Path) -> String {
    let first_error = compiler_output.lines().find_map(|line| Some(line.split_once("error: ")?.1));
    let Some(cause) = first_error else {
        return format!("cannot compile the dialect: {compiler_output}");
    };
    let ops = dialect.ops.iter().map(|it| (&it.class, &it.title));
    let classes: Vec<_> =
        ops.chain(dialect.definitions.iter().map(|it| (&it.class, &it.title))).collect();

    let in_folder = folder.display().to_string();
    let places = compiler_output.lines().filter(|it| it.starts_with(&in_folder));
    let record = places.take(1).find_map(|line| {
        let mut parts = line.split(':');
        let (text, number) = (fs::read_to_string(parts.next()?).ok()?, parts.next()?.parse().ok()?);
        let before: Vec<_> = text.lines().take(number).filter(|it| !it.starts_with(' ')).collect();
        let words =
            before.iter().rev().flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words
            .into_iter()
            .find_map(|word| Some(classes.iter().find(|(class, _)| *class == word)?.1.clone()))
    });
    let record = record.unwrap_or_else(|| format!("the dialect `{}`", dialect.name));
    format!("{record}: it uses C++ that the bridge does not supply: {cause}")
}
