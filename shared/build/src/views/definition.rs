use indoc::formatdoc;

use super::{documented, identifier, list};
use crate::ods::{Definition, Dialect, Parameter};
use crate::rust_type::BRIDGE;

pub fn generate(dialect: &Dialect, it: &Definition) -> String {
    let Definition { base, class, name, summary, parameters, .. } = it;
    let [make, read, verify] =
        ["make", "read", "verify"].map(|action| dialect.symbol(class, action));
    let documentation = documented(&format!("`{name}`: {summary}."));
    let typed = |show: fn(&Parameter) -> String| {
        list(parameters, |it| format!("{}: {}", identifier(&it.name), show(it)))
    };
    let (owned, borrowed) = (typed(|it| it.rust.owned()), typed(|it| it.rust.borrowed()));
    let names = list(parameters, |it| identifier(&it.name));
    let row = |it: &Parameter| {
        format!("{}: {}, {};", identifier(&it.name), it.rust.owned(), it.rust.borrowed())
    };
    let rows: String = parameters.iter().map(row).collect();
    let accessors: String = parameters.iter().enumerate().map(accessor).collect();
    let (parameter, context) = match it.is_element_type {
        true => (String::new(), format!("{BRIDGE}::__private::context_of(element)")),
        false => (format!("context: &'c {BRIDGE}::Context, "), "context".to_owned()),
    };
    let mut code = formatdoc! {r#"
        {BRIDGE}::__definition!({documentation} {class}({base}), {make}, {read}, {rows});

        impl<'c> {class}<'c> {{
            /// Makes one. Panics unless its parameters verify.
            #[track_caller]
            pub fn new({parameter}{borrowed}) -> Self {{
                Self::try_new({context}, {names}).expect("the parameters of `{name}` verify")
            }}
        {accessors}}}

        impl<'c> From<{class}<'c>> for {BRIDGE}::{base}<'c> {{
            fn from(it: {class}<'c>) -> Self {{ *it }}
        }}

        impl ::std::fmt::Display for {class}<'_> {{
            fn fmt(&self, f: &mut ::std::fmt::Formatter) -> ::std::fmt::Result {{ ::std::fmt::Display::fmt(&**self, f) }}
        }}
    "#};
    if *base == "Attribute" {
        code += &formatdoc! {"
            impl<'c> {BRIDGE}::AttributeValue<'c> for {class}<'c> {{
                fn from_attribute(attribute: {BRIDGE}::Attribute<'c>) -> Option<Self> {{ Self::of(attribute) }}
                fn into_attribute(self, _: &'c {BRIDGE}::Context) -> {BRIDGE}::Attribute<'c> {{ *self }}
            }}
        "};
    }
    if it.has_verifier {
        code += &formatdoc! {"
            /// The verifier of `{name}`, whose ODS says `let genVerifyDecl = 1`.
            pub trait Verify{class}<'c> {{
                /// Checks the parameters, before one is made or as one is parsed.
                fn verify({owned}) -> {BRIDGE}::Result;
            }}
            {BRIDGE}::__verify_parameters!({verify}, ({owned}), <{class}<'c> as Verify{class}<'c>>::verify({names}));
        "};
    }
    code
}

fn accessor((index, parameter): (usize, &Parameter)) -> String {
    let (name, r#type, path) =
        (identifier(&parameter.name), parameter.rust.owned(), ".1".repeat(index));
    format!(
        "/// Its parameter `{}`.\npub fn {name}(self) -> {type} {{ self.all_parameters(){path}.0 }}\n",
        parameter.name
    )
}
