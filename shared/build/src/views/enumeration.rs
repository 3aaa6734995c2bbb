use heck::{ToShoutySnakeCase, ToUpperCamelCase};
use indoc::formatdoc;

use super::{documented, list};
use crate::ods::Enum;
use crate::rust_type::BRIDGE;

pub fn generate(it: &Enum) -> String {
    let Enum { class, width, summary, .. } = it;
    let heading = format!(
        "{}\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]",
        documented(&format!("{summary}."))
    );
    let definition = if it.is_flags { flags(it) } else { cases(it) };
    format!("{heading}\n{definition}{BRIDGE}::__enum!({class}, {width});\n")
}

fn cases(Enum { class, cases, .. }: &Enum) -> String {
    let rows: Vec<_> =
        cases.iter().map(|it| (it.symbol.to_upper_camel_case(), &it.word, it.bits)).collect();
    let variants = list(&rows, |(name, word, _)| format!("#[doc = \"`{word}`\"] {name}"));
    let all = list(&rows, |(name, ..)| format!("Self::{name}"));
    let words = list(&rows, |(name, word, _)| format!("Self::{name} => {word:?}"));
    let bits = list(&rows, |(name, _, bits)| format!("Self::{name} => {bits}"));
    formatdoc! {"
        pub enum {class} {{ {variants} }}

        impl {class} {{
            /// Every case.
            pub const ALL: &[Self] = &[{all}];
            /// As IR spells it.
            pub fn as_str(self) -> &'static str {{ match self {{ {words} }} }}
            /// Its number in ODS.
            pub fn bits(self) -> u64 {{ match self {{ {bits} }} }}
            /// The case with that number.
            pub fn from_bits(bits: u64) -> Option<Self> {{ Self::ALL.iter().copied().find(|it| it.bits() == bits) }}
        }}

        impl ::std::fmt::Display for {class} {{
            fn fmt(&self, f: &mut ::std::fmt::Formatter) -> ::std::fmt::Result {{ f.write_str(self.as_str()) }}
        }}
    "}
}

fn flags(Enum { class, cases, .. }: &Enum) -> String {
    let known = cases.iter().fold(0, |all, case| all | case.bits);
    let constants = cases.iter().map(|it| {
        format!(
            "/// `{}`\npub const {}: Self = Self({});\n",
            it.word,
            it.symbol.to_shouty_snake_case(),
            it.bits
        )
    });
    let constants: String = constants.collect();
    formatdoc! {"
        pub struct {class}(u64);

        impl {class} {{
            {constants}
            /// Whether it has all the flags of another.
            pub fn contains(self, other: Self) -> bool {{ self.0 & other.0 == other.0 }}
            /// Its flags as a number.
            pub fn bits(self) -> u64 {{ self.0 }}
            /// The set with those flags.
            pub fn from_bits(bits: u64) -> Option<Self> {{ (bits & !{known} == 0).then_some(Self(bits)) }}
        }}

        impl ::std::ops::BitOr for {class} {{
            type Output = Self;
            fn bitor(self, other: Self) -> Self {{ Self(self.0 | other.0) }}
        }}
    "}
}
