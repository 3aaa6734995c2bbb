//! What makes an instruction well formed. Whether its types fit is for the dialect's verifiers.

use std::collections::{HashMap, HashSet};

use mountain_goat_bridge::{Result, bail, ensure};

use super::Type::{Bool, Char, Float, Int};
use super::{Code, Instruction, Literal, Program, Type};
use Gives::*;

enum Gives {
    Nothing,
    /// A type that its annotation must state.
    Stated,
    Always(Type),
    /// What the literal, the copied variable or the function has.
    Follows,
}

/// Some ops, how many arguments and labels they take, and their result.
#[rustfmt::skip]
const OPS: &[(&[&str], Option<usize>, usize, Gives)] = &[
    (&["add", "sub", "mul", "div"], Some(2), 0, Always(Int)),
    (&["fadd", "fsub", "fmul", "fdiv"], Some(2), 0, Always(Float)),
    (&["eq", "lt", "gt", "le", "ge", "and", "or"], Some(2), 0, Always(Bool)),
    (&["feq", "flt", "fgt", "fle", "fge", "ceq", "clt", "cgt", "cle", "cge"], Some(2), 0, Always(Bool)),
    (&["not"], Some(1), 0, Always(Bool)),
    (&["char2int", "float2bits"], Some(1), 0, Always(Int)),
    (&["int2char"], Some(1), 0, Always(Char)),
    (&["bits2float"], Some(1), 0, Always(Float)),
    (&["const"], Some(0), 0, Follows),
    (&["id"], Some(1), 0, Follows),
    (&["call"], None, 0, Follows),
    (&["get", "undef"], Some(0), 0, Stated),
    (&["alloc", "load"], Some(1), 0, Stated),
    (&["ptradd"], Some(2), 0, Stated),
    (&["print", "ret"], None, 0, Nothing),
    (&["nop"], Some(0), 0, Nothing),
    (&["free"], Some(1), 0, Nothing),
    (&["store", "set"], Some(2), 0, Nothing),
    (&["jmp"], Some(0), 1, Nothing),
    (&["br"], Some(1), 2, Nothing),
];

/// Also fills in the types that are left out, but for that of an `id`.
pub fn check(program: &mut Program) -> Result {
    let Program { file, functions } = program;
    let mut results = HashMap::new();
    for it in functions.iter() {
        if it.name.is_empty()
            || it.name.contains('\0')
            || results.insert(it.name.clone(), it.r#type.clone()).is_some()
        {
            return Err(it.position.error(file, format!("@{} needs a name of its own", it.name)));
        }
    }
    for function in functions {
        let mut labels = HashSet::new();
        for code in &function.code {
            if let Code::Label(name, position) = code
                && !labels.insert(name.clone())
            {
                return Err(position.error(file, format!("the label .{name} is defined twice")));
            }
        }
        for code in &mut function.code {
            if let Code::Instruction(it) = code {
                check_instruction(it, &labels, &results)
                    .map_err(|error| it.position.error(file, error.message))?;
            }
        }
    }
    Ok(())
}

fn check_instruction(
    it: &mut Instruction,
    labels: &HashSet<String>,
    results: &HashMap<String, Option<Type>>,
) -> Result {
    let op = &*it.op;
    ensure!(
        !["speculate", "commit", "guard"].contains(&op),
        "speculation (`{op}`) is not supported"
    );
    ensure!(op != "phi", "`phi` is not supported; Bril's SSA form uses `get` and `set`");
    let Some((_, args, targets, gives)) = OPS.iter().find(|row| row.0.contains(&op)) else {
        bail!("there is no operation `{op}`");
    };
    let args = args.unwrap_or(if op == "ret" { it.args.len().min(1) } else { it.args.len() });
    let funcs = usize::from(op == "call");
    for (kind, needed, given) in [
        ("argument", args, &it.args),
        ("label", *targets, &it.labels),
        ("function", funcs, &it.funcs),
    ] {
        let plural = if needed == 1 { "" } else { "s" };
        ensure!(
            given.len() == needed,
            "`{op}` takes {needed} {kind}{plural}, but has {}",
            given.len()
        );
    }
    if let Some(label) = it.labels.iter().find(|&it| !labels.contains(it)) {
        bail!("there is no label .{label}");
    }

    let natural = match (gives, op) {
        (Always(r#type), _) => Some(r#type.clone()),
        (_, "call") => results
            .get(&it.funcs[0])
            .map_or_else(|| bail!("there is no function @{}", it.funcs[0]), |it| Ok(it.clone()))?,
        (_, "const") => {
            let (literal, r#type) = typed_literal(it.value, it.r#type.as_ref())?;
            it.value = Some(literal);
            Some(r#type)
        }
        _ => None,
    };
    let has_result = natural.is_some() || matches!(gives, Stated) || op == "id";
    ensure!(
        it.dest.is_some() || !has_result,
        "this `{op}` gives a value, and needs a variable for it"
    );
    ensure!(it.dest.is_none() || has_result, "this `{op}` gives no value");
    ensure!(
        it.r#type.is_some() || !matches!(gives, Stated),
        "`{op}` needs a type for its variable"
    );
    if let (Some(natural), Some(stated)) = (&natural, &it.r#type) {
        ensure!(
            natural == stated,
            "this `{op}` gives {natural}, but its variable is declared as {stated}"
        );
    }
    it.r#type = natural.or(it.r#type.take()).filter(|_| has_result);
    Ok(())
}

/// JSON does not tell `1` from `1.0`, so a number takes the stated type.
fn typed_literal(literal: Option<Literal>, stated: Option<&Type>) -> Result<(Literal, Type)> {
    let Some(literal) = literal else { bail!("`const` needs a value") };
    Ok(match (literal, stated) {
        (Literal::Int(it), Some(Float)) => (Literal::Float(it as f64), Float),
        (Literal::Float(it), Some(Int)) => {
            ensure!(it.abs() < 2_f64.powi(63), "this number is out of range for an int");
            (Literal::Int(it.floor() as i64), Int)
        }
        (Literal::Int(_), _) => (literal, Int),
        (Literal::Float(_), _) => (literal, Float),
        (Literal::Bool(_), _) => (literal, Bool),
        (Literal::Char(_), _) => (literal, Char),
    })
}
