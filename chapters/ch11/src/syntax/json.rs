//! Bril's JSON, both ways.
//!
//! Positions are those that `bril2json -p` has recorded, or else those in the JSON itself.

use mountain_goat_bridge::{Error, Result};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{
    Code, Function, Instruction, Literal, MAX_POINTER_DEPTH, Position, Positions, Program, Type,
};

#[derive(Deserialize)]
struct Top<'a> {
    #[serde(borrow)]
    functions: Vec<&'a RawValue>,
    #[serde(default, borrow, deserialize_with = "list")]
    imports: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct JsonFunction<'a> {
    name: String,
    #[serde(default, deserialize_with = "list")]
    args: Vec<Argument>,
    r#type: Option<Value>,
    #[serde(default, borrow, deserialize_with = "list")]
    instrs: Vec<&'a RawValue>,
    pos: Option<Pos>,
}

#[derive(Deserialize)]
struct Argument {
    name: String,
    r#type: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JsonCode {
    label: Option<String>,
    op: Option<String>,
    dest: Option<String>,
    r#type: Option<Value>,
    #[serde(deserialize_with = "list")]
    args: Vec<String>,
    #[serde(deserialize_with = "list")]
    funcs: Vec<String>,
    #[serde(deserialize_with = "list")]
    labels: Vec<String>,
    value: Option<Value>,
    pos: Option<Pos>,
}

#[derive(Clone, Copy, Deserialize)]
struct Pos {
    row: u32,
    col: u32,
}

/// Some tools write `null` for an empty list.
fn list<'a, D: Deserializer<'a>, T: Deserialize<'a>>(json: D) -> Result<Vec<T>, D::Error> {
    Option::deserialize(json).map(Option::unwrap_or_default)
}

pub fn parse(file: &str, text: &str, positions: Positions) -> Result<Program> {
    let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|it| it.0 + 1)).collect();
    let mut reader = Reader { file, text, line_starts, has_source: false };
    let top: Top = reader.read(text)?;
    if let Some(import) = top.imports.first() {
        return Err(reader.error(import, "imports are not supported".to_owned()));
    }
    let functions: Vec<JsonFunction> =
        top.functions.iter().map(|it| reader.read(it.get())).collect::<Result<_>>()?;
    reader.has_source = positions == Positions::Recorded
        && !functions.is_empty()
        && functions.iter().all(|it| it.pos.is_some());
    let functions =
        functions.into_iter().zip(top.functions).map(|(it, raw)| reader.function(it, raw));
    let file = if reader.has_source { format!("the source of {file}") } else { file.to_owned() };
    Ok(Program { file, functions: functions.collect::<Result<_>>()? })
}

struct Reader<'a> {
    file: &'a str,
    text: &'a str,
    line_starts: Vec<usize>,
    /// Whether positions are in the text that the JSON was made from.
    has_source: bool,
}

impl<'a> Reader<'a> {
    fn function(&self, json: JsonFunction<'a>, raw: &'a RawValue) -> Result<Function> {
        let r#type = |it| read_type(it, 0).map_err(|cause| self.error(raw, cause));
        let position = self.choose(json.pos, raw, Position::default());
        Ok(Function {
            args: json
                .args
                .iter()
                .map(|it| Ok((it.name.clone(), r#type(&it.r#type)?)))
                .collect::<Result<_>>()?,
            r#type: json.r#type.as_ref().map(r#type).transpose()?,
            code: json.instrs.iter().map(|it| self.code(it, position)).collect::<Result<_>>()?,
            name: json.name,
            position,
        })
    }

    fn code(&self, raw: &'a RawValue, fallback: Position) -> Result<Code> {
        let JsonCode { label, op, dest, r#type, args, funcs, labels, value, pos } =
            self.read(raw.get())?;
        let position = self.choose(pos, raw, fallback);
        let code = || match (op, label) {
            (Some(op), _) => {
                let r#type = r#type.map(|it| read_type(&it, 0)).transpose()?;
                let value = value.map(read_literal).transpose()?;
                Ok(Code::Instruction(Instruction {
                    op,
                    dest,
                    r#type,
                    args,
                    funcs,
                    labels,
                    value,
                    position,
                }))
            }
            (None, Some(label)) => Ok(Code::Label(label, position)),
            (None, None) => Err("this has neither an `op` nor a `label`".to_owned()),
        };
        code().map_err(|cause| self.error(raw, cause))
    }

    fn choose(&self, recorded: Option<Pos>, raw: &RawValue, fallback: Position) -> Position {
        match self.has_source {
            true => recorded.map_or(fallback, |it| Position(it.row as usize, it.col as usize)),
            false => self.position(raw.get()),
        }
    }

    /// Parses a part of the text.
    fn read<T: Deserialize<'a>>(&self, part: &'a str) -> Result<T> {
        serde_json::from_str(part).map_err(|error| {
            let (Position(line, column), cause) = (self.position(part), error.to_string());
            let column = if error.line() > 1 {
                error.column().max(1)
            } else {
                column + error.column().max(1) - 1
            };
            let cause = cause.rsplit_once(" at line ").map_or(&*cause, |it| it.0);
            Position(line + error.line().max(1) - 1, column)
                .error(self.file, format!("this is not Bril JSON: {cause}"))
        })
    }

    fn position(&self, part: &str) -> Position {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Position(line, offset - self.line_starts[line - 1] + 1)
    }

    fn error(&self, at: &RawValue, cause: String) -> Error {
        self.position(at.get()).error(self.file, cause)
    }
}

fn read_type(json: &Value, depth: usize) -> Result<Type, String> {
    match (json.as_str(), json.get("ptr")) {
        (Some(name), _) => Type::named(name),
        (_, Some(_)) if depth == MAX_POINTER_DEPTH => Err("this type nests too deeply".to_owned()),
        (_, Some(element)) => Ok(Type::Ptr(read_type(element, depth + 1)?.into())),
        _ => Err(format!("there is no type {json}")),
    }
}

fn read_literal(json: Value) -> Result<Literal, String> {
    let literal = match &json {
        &Value::Bool(it) => Some(Literal::Bool(it)),
        Value::Number(it) => it.as_i64().map(Literal::Int).or(it.as_f64().map(Literal::Float)),
        Value::String(it) => it.parse().ok().map(Literal::Char),
        _ => None,
    };
    literal.ok_or_else(|| format!("{json} is not a number, a Boolean or one character"))
}

impl Program {
    /// The program as Bril JSON, with an instruction to a line. A float must be finite.
    pub fn to_json(&self) -> String {
        let functions: Vec<_> = self.functions.iter().map(write_function).collect();
        format!("{{\"functions\": [\n{}\n]}}\n", functions.join(",\n"))
    }
}

fn write_function(function: &Function) -> String {
    let args: Vec<_> = function
        .args
        .iter()
        .map(|(name, it)| json!({"name": name, "type": write_type(it)}))
        .collect();
    let head = members([
        ("name", json!(function.name)),
        ("args", json!(args)),
        ("type", json!(function.r#type.as_ref().map(write_type))),
    ]);
    let code: Vec<_> =
        function.code.iter().map(|it| format!("    {{{}}}", write_code(it))).collect();
    format!("  {{{head}, \"instrs\": [\n{}\n  ]}}", code.join(",\n"))
}

fn write_code(code: &Code) -> String {
    let it = match code {
        Code::Label(name, _) => return members([("label", json!(name))]),
        Code::Instruction(it) => it,
    };
    let value = it.value.map(|literal| match literal {
        Literal::Int(it) => json!(it),
        Literal::Bool(it) => json!(it),
        Literal::Float(it) => json!(it),
        Literal::Char(it) => json!(it),
    });
    members([
        ("op", json!(it.op)),
        ("dest", json!(it.dest)),
        ("type", json!(it.r#type.as_ref().map(write_type))),
        ("funcs", json!(it.funcs)),
        ("args", json!(it.args)),
        ("labels", json!(it.labels)),
        ("value", json!(value)),
    ])
}

fn write_type(r#type: &Type) -> Value {
    match r#type {
        Type::Ptr(element) => json!({"ptr": write_type(element)}),
        _ => json!(r#type.to_string()),
    }
}

/// The members of an object in their order, without those that are null or empty.
fn members<const N: usize>(all: [(&str, Value); N]) -> String {
    let present =
        all.iter().filter(|(_, it)| !it.is_null() && it.as_array().is_none_or(|it| !it.is_empty()));
    present.map(|(key, value)| format!("\"{key}\": {value}")).collect::<Vec<_>>().join(", ")
}
