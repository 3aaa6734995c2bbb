//! Which methods of an op the glue defines, and which of them call Rust.

use anyhow::{Result, bail};

use crate::generated::{Generated, Presence};
use crate::glue::{FIELDS, METHODS};
use crate::ods::{Dialect, Op, UpstreamMethod};

/// Interfaces that other traits, such as `Pure`, bring along with their methods.
const IMPLIED: [&str; 3] =
    ["ConditionallySpeculatable", "InferTypeOpInterface", "MemoryEffectOpInterface"];

/// A method for the glue to define.
pub struct Method {
    pub result: String,
    /// Its name and its parameters, which are `a0`, `a1` and so on.
    pub signature: String,
    /// The function in the bridge's `__private` that it calls, or nothing.
    pub hook: &'static str,
    pub expression: &'static str,
}

/// Also declares the methods for which `mlir-tblgen` would have left a default in place.
pub fn methods(dialect: &Dialect, op: &Op, generated: &mut Generated) -> Result<Vec<Method>> {
    let mut methods = Vec::new();
    for &(_, result, signature, hook, expression) in
        FIELDS.iter().filter(|row| op.flags.contains(&row.0))
    {
        methods.push(Method {
            result: result.into(),
            signature: signature.into(),
            hook,
            expression,
        });
    }
    let mut served = Vec::new();
    let is_upstreams =
        |it: &&UpstreamMethod| dialect.interfaces.iter().all(|own| own.class != it.interface);
    for method in op.methods.iter().filter(is_upstreams) {
        let UpstreamMethod { interface, name, result, arguments, is_static, is_asked_for } = method;
        let row = METHODS.iter().find(|row| (row.0, row.1) == (interface, name));
        let is_asked_for = *is_asked_for
            || op.methods.iter().any(|it| it.interface == *interface && it.is_asked_for);
        let presence = generated.presence(&op.class, name);
        // Only the first method of a name is served.
        if presence == Presence::Defined || served.contains(&name) {
            continue;
        }
        match row {
            Some(&(_, _, hook, expression)) if is_asked_for => {
                let parameter = |(index, r#type)| format!("{type} a{index}");
                let parameters: Vec<_> = arguments.iter().enumerate().map(parameter).collect();
                let signature = format!("{name}({})", parameters.join(", "));
                if presence == Presence::Absent {
                    let kind = if *is_static { "static " } else { "" };
                    generated.declare(&op.class, &format!("{kind}{result} {signature}"));
                }
                served.push(name);
                methods.push(Method { result: result.clone(), signature, hook, expression });
            }
            Some(_) if !IMPLIED.contains(&&**interface) => {
                bail!(
                    "`{interface}` needs methods; write `DeclareOpInterfaceMethods<...>` around it"
                )
            }
            None if presence == Presence::Declared => {
                bail!("the method `{name}` of `{interface}` calls for C++, and has no Rust form")
            }
            _ => {}
        }
    }
    Ok(methods)
}

/// The hooks of some methods, once each.
pub fn hooks(methods: &[Method]) -> Vec<&'static str> {
    let mut hooks: Vec<_> = methods.iter().map(|it| it.hook).filter(|it| !it.is_empty()).collect();
    hooks.dedup();
    hooks
}
