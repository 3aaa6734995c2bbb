//! TableGen's records, from its JSON dump.

use serde_json::Value as Json;

/// A record, or a value that refers to one.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    all: &'a Json,
    fields: &'a Json,
}

/// One of a list such as `(ins I32:$x, "unsigned":$y)`.
pub struct Field<'a> {
    pub name: Option<&'a str>,
    /// The record, unless it is a string.
    pub record: Option<Record<'a>>,
    pub string: Option<&'a str>,
}

/// The records of a class, in the order in which they are written.
pub fn instances<'a>(all: &'a Json, class: &str) -> Vec<Record<'a>> {
    let names = list(&all["!instanceof"][class]).iter().filter_map(Json::as_str);
    let mut records: Vec<_> = names.map(|name| Record { all, fields: &all[name] }).collect();
    records.sort_by_key(|record| record.place());
    records
}

impl<'a> Record<'a> {
    pub fn name(self) -> &'a str {
        self.fields["!name"].as_str().unwrap_or_default()
    }

    /// How a message names it: `Poly.td:12: Poly_AddOp`.
    pub fn title(self) -> String {
        let (file, line) = self.place().unwrap_or_default();
        let name = if self.flag("!anonymous") { "the record without a name" } else { self.name() };
        format!("{file}:{line}: {name}")
    }

    /// The name of its file, without a folder, and its line.
    pub fn place(self) -> Option<(&'a str, usize)> {
        let (file, line) = self.fields["!locs"][0].as_str()?.rsplit_once(':')?;
        Some((file, line.parse().ok()?))
    }

    pub fn is_a(self, class: &str) -> bool {
        list(&self.fields["!superclasses"]).iter().any(|name| name == class)
    }

    pub fn flag(self, field: &str) -> bool {
        self.fields[field] == 1 || self.fields[field] == true
    }

    pub fn number(self, field: &str) -> i64 {
        self.fields[field].as_i64().unwrap_or_default()
    }

    /// A string field, without the indentation that it has in the ODS file.
    pub fn text(self, field: &str) -> String {
        let lines = self.fields[field].as_str().unwrap_or_default().lines();
        let indentation = lines
            .clone()
            .filter(|line| !line.trim().is_empty())
            .map(|line| line.len() - line.trim_start().len())
            .min()
            .unwrap_or(0);
        let lines: Vec<_> = lines.map(|line| line.get(indentation..).unwrap_or("")).collect();
        lines.join("\n").trim().to_owned()
    }

    pub fn strings(self, field: &str) -> Vec<&'a str> {
        list(&self.fields[field]).iter().filter_map(Json::as_str).collect()
    }

    pub fn record(self, field: &str) -> Option<Self> {
        self.resolve(&self.fields[field])
    }

    pub fn records(self, field: &str) -> Vec<Self> {
        list(&self.fields[field]).iter().filter_map(|it| self.resolve(it)).collect()
    }

    pub fn dag(self, field: &str) -> Vec<Field<'a>> {
        let read = |pair: &'a Json| Field {
            name: pair[1].as_str(),
            record: self.resolve(&pair[0]),
            string: pair[0].as_str(),
        };
        list(&self.fields[field]["args"]).iter().map(read).collect()
    }

    /// The operators of a DAG or a list of DAGs, at any depth, the outermost first.
    pub fn operators(self, field: &str) -> Vec<Self> {
        let (mut found, mut ahead) = (Vec::new(), vec![&self.fields[field]]);
        while let Some(next) = ahead.pop() {
            found.extend(self.resolve(&next["operator"]));
            ahead.extend(list(next).iter().chain(list(&next["args"])));
        }
        found
    }

    fn resolve(self, reference: &Json) -> Option<Self> {
        Some(Self { fields: &self.all[reference["def"].as_str()?], ..self })
    }
}

fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}
