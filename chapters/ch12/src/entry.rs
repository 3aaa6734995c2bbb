//! The one function that is called from outside, and the types that it is compiled for.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Context, Editor, Function, Module, Op, Result, Size, Type, Value, bail, duplicate, ensure,
    run_passes,
};
use mountain_goat_driver::Compilation;
use mountain_goat_tensor::{DType, Prototype, TensorType};
use nn::Dim;

use crate::syntax::{Declaration, Program};
use crate::toy::{Array, CastOp, ELEMENTS, FuncOp, ReshapeOp, StructType, leaves, types};

/// How many tensors a function takes. A struct is its fields.
pub fn tensor_count(module: &Module, name: &str) -> Result<usize> {
    Ok(leaves(types(find(Op::root(module), name)?.body().arguments())).len())
}

/// What those tensors are called, in a program that has been imported: `x`, or `p.w` for a field.
pub fn tensor_names(program: &Program, entry: &str) -> Vec<String> {
    fn names(program: &Program, prefix: &str, declarations: &[Declaration]) -> Vec<String> {
        let of_one = |declared: &Declaration| {
            let name = format!("{prefix}{}", declared.name.is);
            let r#type = declared.r#struct.as_ref().map(|it| &it.is);
            match program.structs.iter().find(|it| Some(&it.name.is) == r#type) {
                Some(whole) => names(program, &format!("{name}."), &whole.fields),
                None => vec![name],
            }
        };
        declarations.iter().flat_map(of_one).collect()
    }
    let function = program.functions.iter().find(|it| it.name.is == entry);
    function.map_or(Vec::new(), |it| names(program, "", &it.parameters))
}

// ANCHOR: specialize
/// Makes a function the only public one, and gives it the types of some inputs. Without those, its
/// parameters get the shapes that they declare.
pub fn specialize(module: &Editor, name: &str, inputs: Option<&[Array]>) -> Result {
    let entry = find(module.root(), name)?;
    for other in module.root().find_all::<FuncOp>().into_iter().filter(|&it| it != entry) {
        module.set_attribute(*other, "sym_visibility", "private".to_owned());
    }
    if !entry.is_public() {
        module.set_attribute(*entry, "sym_visibility", "public".to_owned());
    }
    let mut inputs = inputs.map(|inputs| inputs.iter());
    for parameter in entry.body().arguments() {
        let r#type = match &mut inputs {
            Some(inputs) => fill(entry.context(), parameter.r#type(), inputs)?,
            None => declared(parameter).unwrap_or(parameter.r#type()),
        };
        if r#type == parameter.r#type() {
            continue;
        }
        // Inference will give the body its types. Until then it sees the one that it was made for.
        let b = module.after_definition(parameter).with_location(entry.location());
        let generic = CastOp::build(&b, parameter, parameter.r#type());
        module.replace_uses(parameter, generic.result());
        module.set_operand(*generic, 0, parameter);
        module.set_type(parameter, r#type);
    }
    entry.restate(module);
    Ok(())
}
// ANCHOR_END: specialize

/// A type with that of the next input for each tensor in it.
fn fill<'a, 'c>(
    context: &'c Context,
    generic: Type<'c>,
    inputs: &mut impl Iterator<Item = &'a Array>,
) -> Result<Type<'c>> {
    if let Some(whole) = StructType::of(generic) {
        let fields = whole.fields().into_iter().map(|field| fill(context, field, inputs));
        return Ok(StructType::new(context, &fields.collect::<Result<Vec<_>>>()?).into());
    }
    let Some(array) = inputs.next() else { bail!("an input is missing") };
    if let Some(element) = array.element.filter(|element| !ELEMENTS.contains(element)) {
        bail!(
            "an input holds {element}, but Toy has only {}",
            ELEMENTS.map(DType::name).join(", ")
        );
    }
    array.to_type(context).or_else(|error| bail!("an input {error}"))
}

/// An input's type. A dynamic size is named after the input and its axis, as in `x.0`.
pub fn input(name: &str, r#type: &TensorType) -> Array {
    let size = |(axis, size): (usize, &Size)| {
        size.known().map_or_else(|| Dim::named(&format!("{name}.{axis}")), Dim::from)
    };
    Array::holding(r#type.dtype, r#type.sizes.iter().enumerate().map(size).collect())
}

/// A parameter that declares a shape is used only to be reshaped.
fn declared(parameter: Value<'_>) -> Option<Type<'_>> {
    let [user] = parameter.users()[..] else { return None };
    let sizes =
        user.view::<ReshapeOp>().filter(|_| parameter.r#type().is_unranked_tensor())?.shape();
    let shape =
        sizes.into_iter().map(|size| (size >= 0).then(|| size.into())).collect::<Option<_>>()?;
    Array::tensor(shape).to_type(user.context()).ok()
}

/// Asks for a C wrapper, and gives the entry's types. The driver needs those at the first stage, so a
/// copy of the program goes ahead through inference.
pub fn choose_entry(program: &mut Compilation, name: &str) -> Result<Prototype> {
    let module = program.editor();
    let entry = find(module.root(), name)?;
    ensure!(entry.is_public(), "`{name}` is private");
    module.set_attribute(*entry, Function::C_INTERFACE, ());
    drop(module);

    let mut inferred = duplicate(program.module());
    run_passes(&mut inferred, "infer-shapes")?;
    let entry = find(Op::root(&inferred), name)?;
    let tensors =
        |types| leaves(types).into_iter().filter_map(Array::of_type).map(tensor_type).collect();
    Ok(Prototype::new(
        name,
        tensors(types(entry.body().arguments())),
        tensors(entry.result_types()),
    ))
}

fn tensor_type(array: Array) -> TensorType {
    let sizes = array.shape.iter().map(|size| size.known().map_or(Size::Dynamic, Size::Static));
    TensorType::new(array.element.unwrap_or(DType::F64), sizes.collect())
}

fn find<'c>(module: Op<'c>, name: &str) -> Result<FuncOp<'c>> {
    let mut functions = module.find_all::<FuncOp>();
    functions.retain(|function| !function.body().blocks().is_empty());
    if let Some(&found) = functions.iter().find(|function| function.sym_name() == name) {
        return Ok(found);
    }
    let names: Vec<_> = functions.into_iter().map(FuncOp::sym_name).take(20).collect();
    ensure!(!names.is_empty(), "there is no `{name}`, nor any other function");
    bail!("there is no `{name}`; --entry can be {}", names.join(", "))
}
