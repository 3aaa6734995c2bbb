use crate::records::Record;

pub struct Enum {
    /// In both languages.
    pub class: String,
    pub cpp_namespace: String,
    pub summary: String,
    pub width: i64,
    /// Whether a value is any set of the cases.
    pub is_flags: bool,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub symbol: String,
    /// As IR spells it.
    pub word: String,
    pub bits: u64,
}

impl Enum {
    pub fn read(record: Record) -> Self {
        let width = record.number("bitwidth");
        let case = |case: Record| Case {
            symbol: case.text("symbol"),
            word: case.text("str"),
            bits: case.number("value") as u64 & (u64::MAX >> (64 - width)),
        };
        Self {
            class: record.text("className"),
            cpp_namespace: record.text("cppNamespace"),
            summary: record.text("summary"),
            is_flags: record.is_a("BitEnumBase"),
            cases: record.records("enumerants").into_iter().map(case).collect(),
            width,
        }
    }
}
