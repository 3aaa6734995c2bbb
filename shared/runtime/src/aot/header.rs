//! The C header of a library.

use std::collections::BTreeMap;

use indoc::formatdoc;
use mountain_goat_bridge::Result;
use mountain_goat_tensor::Donation;

use super::names::{identifiers, quoted};
use crate::exports::returns_directly;
use crate::{Callable, Prototype, TensorType};

/// Declares, for C and C++, what [`shared_library`](super::shared_library) exports.
pub fn header(entry: &impl Callable) -> Result<String> {
    let entry = &entry.prototype();
    let (name, signature) = (super::c_name(entry)?, entry.signature());
    let Prototype { arguments, results, .. } = entry;
    let (legend, donations) = (legend(entry), donations(entry));

    let tensors = arguments.iter().chain(results).filter(|it| !it.is_scalar);
    let descriptors: BTreeMap<_, _> = tensors.map(|it| (c_type(it), descriptor(it))).collect();
    let mut types: String = descriptors.into_values().collect();

    let results_pointer = match &results[..] {
        [] => None,
        [only] => Some(format!("{} *result", c_type(only))),
        _ => {
            let field = |(index, it): (usize, &TensorType)| {
                format!("  {} result{index}; /* {it} */\n", c_type(it))
            };
            let fields: String = results.iter().enumerate().map(field).collect();
            types += &format!("typedef struct {{\n{fields}}} {name}_results;\n\n");
            types += &result_aliases(entry);
            Some(format!("{name}_results *results"))
        }
    };
    let into_parameters = parameter_list(results_pointer.clone(), entry);
    let (returned, parameters) = if returns_directly(results) {
        (c_type(&results[0]), parameter_list(None, entry))
    } else {
        ("void".to_owned(), parameter_list(results_pointer, entry))
    };

    Ok(formatdoc! {r#"
        /* {name}: {signature}
         *{legend}
         * Tensors are contiguous and row-major, with offset 0. Arguments are never
         * written. Any thread may call these functions at any time.{donations} */

        #ifndef MG_ENTRY_{name}
        #define MG_ENTRY_{name}

        #include <stdbool.h>
        #include <stdint.h>

        #ifdef __cplusplus
        extern "C" {{
        #endif

        {types}/* Each tensor result is a new buffer, to release with free(allocated).
         * After a failure the results are all zeros, and nothing needs freeing. */
        {returned} _mlir_ciface_{name}({parameters});

        /* Writes into buffers that the caller describes, which must not overlap each
         * other or an argument. Returns 0 on success, and 1 on failure. */
        int {name}_into({into_parameters});

        /* Why this thread's last call failed, or NULL if it succeeded. */
        const char *{name}_last_error(void);

        /* The types of the arguments and results, as in the first line of this file. */
        const char *{name}_signature(void);

        /* The same calls, given a pointer to each argument and then to each result.
         * They return what {name}_last_error would. */
        const char *{name}_packed(void **pointers);
        const char *{name}_packed_into(void **pointers);

        #ifdef __cplusplus
        }}
        #endif

        #endif
    "#})
}

/// Whether [`header`] wrote this text, for any entry.
pub fn is_header(text: &str) -> bool {
    let name = text.strip_prefix("/* ").and_then(|rest| rest.split_once(": ("));
    name.is_some_and(|(name, _)| text.lines().any(|it| it == format!("#ifndef MG_ENTRY_{name}")))
}

/// Lines of the first comment, with each name as the source has it.
fn legend(entry: &Prototype) -> String {
    let lines = |kind: &str, names: &[String]| -> String {
        let line = |(index, name): (_, &String)| format!("\n * {kind} {index}: {}", quoted(name));
        names.iter().enumerate().map(line).collect()
    };
    let text = lines("argument", &entry.names.arguments) + &lines("result", &entry.names.results);
    if text.is_empty() { text } else { text + "\n *" }
}

/// The end of the first comment.
fn donations(entry: &Prototype) -> String {
    let line = |it: &Donation| format!("\n *   argument {} as result {}", it.argument, it.result);
    let lines: String = entry.donations.iter().map(line).collect();
    if lines.is_empty() {
        return lines;
    }
    format!(
        "\n *\n * The one exception: to have an argument updated in place, give {}_into its\
         \n * buffer as a result's too. A failure then leaves it unspecified. That goes for{lines}",
        entry.name
    )
}

/// Macros, since a union of two fields would change how a caller initializes the struct.
fn result_aliases(entry: &Prototype) -> String {
    let aliases = identifiers(&format!("{}_out_", entry.name), &entry.names.results);
    let define = |(index, alias)| format!("#define {alias} result{index}\n");
    let text: String = aliases.into_iter().enumerate().map(define).collect();
    if text.is_empty() { text } else { format!("/* Other names for those fields. */\n{text}\n") }
}

fn parameter_list(first: Option<String>, entry: &Prototype) -> String {
    let (arguments, names) = (&entry.arguments, identifiers("in_", &entry.names.arguments));
    let declare = |(index, it): (usize, &TensorType)| {
        let name = names.get(index).cloned().unwrap_or_else(|| format!("argument{index}"));
        match it.is_scalar {
            true => format!("{} {name}", c_type(it)),
            false => format!("const {} *{name}", c_type(it)),
        }
    };
    let all: Vec<_> = first.into_iter().chain(arguments.iter().enumerate().map(declare)).collect();
    if all.is_empty() { "void".to_owned() } else { all.join(", ") }
}

/// A descriptor's struct, guarded so that two libraries' headers can share it.
fn descriptor(tensor: &TensorType) -> String {
    let (name, element) = (c_type(tensor), tensor.dtype.c_name());
    let axes = match tensor.sizes.len() {
        0 => String::new(),
        rank => format!("  int64_t sizes[{rank}];\n  int64_t strides[{rank}];\n"),
    };
    formatdoc! {"
        #ifndef MG_TYPE_{name}
        #define MG_TYPE_{name}
        typedef struct {{
          {element} *allocated;
          {element} *aligned;
          int64_t offset;
        {axes}}} {name};
        #endif

    "}
}

fn c_type(parameter: &TensorType) -> String {
    match parameter.is_scalar {
        true => parameter.dtype.c_name().to_owned(),
        false => format!("memref_{}d_{}", parameter.sizes.len(), parameter.dtype),
    }
}
