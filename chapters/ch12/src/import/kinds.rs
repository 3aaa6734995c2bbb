//! All that the importer knows of a type: whether it is a struct, and the names of its fields.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};
use std::iter::zip;
use std::rc::Rc;

use mountain_goat_bridge::{Context, Result, Type, ensure};

use crate::syntax::{Declaration, MAX_DEPTH, Program};
use crate::toy::{self, StructType};

/// A struct of two structs of two structs, and so on, grows exponentially.
const MAX_TENSORS: usize = 1_024;

#[derive(Clone)]
pub enum Kind {
    Tensor,
    Struct(Rc<Layout>),
}

pub struct Layout {
    /// What `{x, y}` makes has no names, until it is given to something that has.
    name: Option<String>,
    field_names: Vec<String>,
    pub fields: Vec<Kind>,
    tensors: usize,
    depth: usize,
}

impl Kind {
    pub fn of_fields(
        fields: Vec<Self>,
        name: Option<String>,
        field_names: Vec<String>,
    ) -> Result<Self> {
        let layouts = || fields.iter().map(Self::layout);
        let tensors = layouts().map(|layout| layout.map_or(1, |it| it.tensors)).sum();
        let depth = 1 + layouts().flatten().map(|layout| layout.depth).max().unwrap_or(0);
        ensure!(tensors > 0, "a struct needs a field");
        ensure!(
            tensors <= MAX_TENSORS,
            "a struct may hold {MAX_TENSORS} tensors, and not {tensors}"
        );
        ensure!(depth <= MAX_DEPTH, "structs nest deeper than the limit of {MAX_DEPTH} levels");
        Ok(Self::Struct(Rc::new(Layout { name, field_names, fields, tensors, depth })))
    }

    pub fn layout(&self) -> Option<&Layout> {
        if let Self::Struct(layout) = self { Some(layout) } else { None }
    }

    pub fn is_named(&self) -> bool {
        self.layout().is_some_and(|layout| !layout.field_names.is_empty())
    }

    /// The number of a field, and its kind.
    pub fn field(&self, name: &str) -> Option<(usize, Self)> {
        let layout = self.layout()?;
        let index = layout.field_names.iter().position(|field| field == name)?;
        Some((index, layout.fields[index].clone()))
    }

    /// Whether a value of this kind will do for another.
    pub fn fits(&self, wanted: &Self) -> bool {
        match (self, wanted) {
            (Self::Tensor, Self::Tensor) => true,
            (Self::Struct(own), Self::Struct(wanted)) if own.name.is_none() => {
                own.fields.len() == wanted.fields.len()
                    && zip(&own.fields, &wanted.fields).all(|(own, wanted)| own.fits(wanted))
            }
            (Self::Struct(own), Self::Struct(wanted)) => Rc::ptr_eq(own, wanted),
            _ => false,
        }
    }

    pub fn to_type<'c>(&self, context: &'c Context) -> Type<'c> {
        let Some(layout) = self.layout() else { return toy::unknown(context) };
        let fields: Vec<_> = layout.fields.iter().map(|field| field.to_type(context)).collect();
        StructType::new(context, &fields).into()
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.layout() {
            None => f.write_str("a tensor"),
            Some(Layout { name: Some(name), .. }) => write!(f, "a struct `{name}`"),
            Some(Layout { fields, .. }) => {
                let fields: Vec<_> = fields.iter().map(Self::to_string).collect();
                write!(f, "{{{}}}", fields.join(", "))
            }
        }
    }
}

/// A program's structs, by their names.
pub struct Structs<'a> {
    file: &'a str,
    kinds: HashMap<&'a str, Kind>,
}

impl<'a> Structs<'a> {
    /// A struct may hold only earlier ones, so none holds itself.
    pub fn new(program: &'a Program) -> Result<Self> {
        let mut structs = Self { file: &program.file, kinds: HashMap::new() };
        for r#struct in &program.structs {
            let (name, mut seen) = (&r#struct.name, HashSet::new());
            let names: Vec<_> = r#struct.fields.iter().map(|field| &field.name).collect();
            if let Some(twin) = names.iter().find(|field| !seen.insert(&field.is)) {
                return Err(twin
                    .at
                    .error(structs.file, format!("there is a `{}` already", twin.is)));
            }
            let names = names.iter().map(|field| field.is.clone()).collect();
            let fields = r#struct.fields.iter().map(|field| structs.kind_of(field));
            let kind =
                Kind::of_fields(fields.collect::<Result<_>>()?, Some(name.is.clone()), names)
                    .map_err(|error| name.at.error(structs.file, error.message))?;
            if structs.kinds.insert(&name.is, kind).is_some() {
                return Err(name
                    .at
                    .error(structs.file, format!("there is a `{}` already", name.is)));
            }
        }
        Ok(structs)
    }

    pub fn kind_of(&self, declaration: &Declaration) -> Result<Kind> {
        let Some(name) = &declaration.r#struct else { return Ok(Kind::Tensor) };
        let missing = || name.at.error(self.file, format!("no struct `{}` is known here", name.is));
        self.kinds.get(&*name.is).cloned().ok_or_else(missing)
    }
}
