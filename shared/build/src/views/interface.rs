use indoc::formatdoc;

use super::{documented, identifier};
use crate::ods::{Dialect, Interface};
use crate::rust_type::BRIDGE;

/// A trait for ops to implement, and a view of any op that does, which has the trait's methods too.
pub fn generate(
    dialect: &Dialect,
    Interface { class, description, methods, .. }: &Interface,
) -> String {
    let (mut declarations, mut forwards) = (String::new(), String::new());
    for method in methods {
        let (name, result) = (identifier(&method.name), method.result.owned());
        let arguments =
            method.arguments.iter().map(|it| (identifier(&it.name), it.rust.borrowed()));
        let (declared, passed): (String, String) = arguments
            .map(|(name, r#type)| (format!(", {name}: {type}"), format!("{name}, ")))
            .unzip();
        let (documentation, signature) =
            (documented(&method.description), format!("fn {name}(&self{declared}) -> {result}"));
        declarations += &format!("{documentation}\n{signature};\n");
        forwards +=
            &format!("{documentation}\npub {signature} {{ (self.1)(self.0).{name}({passed}) }}\n");
    }
    let ops = dialect.ops.iter().filter(|op| op.traits.contains(class));
    let views: Vec<_> = ops.map(|op| &*op.class).collect();
    let (imports, views) = (
        views.iter().map(|it| format!("use super::super::{it};")).collect::<String>(),
        views.join(" "),
    );
    formatdoc! {r#"
        {}
        #[diagnostic::on_unimplemented(note = "its ODS has the interface `{class}`")]
        pub trait {class}<'c> {{
        {declarations}}}

        pub use __any_{class}::Any{class};

        #[allow(non_snake_case)]
        mod __any_{class} {{
            use super::*;
            {imports}
            {BRIDGE}::__interface!(#[doc = "Any op that has the interface [`{class}`]."] Any{class}, {class}, [{views}]);

            impl<'c> Any{class}<'c> {{
            {forwards}}}
        }}
    "#, documented(&format!("An op interface. {description}"))}
}
