//! `ch14 MODEL.onnx --grad`: chapter 9's importer, and a model that returns its gradients.

use clap::{Arg, ArgAction, Command};
use mountain_goat_bridge::melior::ir::r#type::FunctionType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Context, Dialect, Editor, Error, Op, Pass, Result, Shaped, Type, Value, bail, ensure,
};
use mountain_goat_driver::{Chapter, FrontEnd, Imported, Program, Request, Source, Stage};
use mountain_goat_optimizer as optimizer;
use mountain_goat_tensor::Names;
use nn::{ExpectOp, Net, only_function};

use crate::totals::gradient_element;
use crate::train::{self, GradientOp, VariableOp};

/// Chapter 9's, with the gradient before `stabilize-log-sum-exp`. That pass treats the largest term of a
/// sum as the constant 1, which is right for the value and wrong for the slope.
pub const STAGES: &[Stage] = &[
    ch09::STAGES[0],
    Stage::new(
        "nn",
        "a few ops for each node, and the requests for gradients",
        "check-nn-program, return-gradients",
    ),
    Stage::new("differentiated", "with the backward ops", "canonicalize, differentiate"),
    ch09::STAGES[2],
    ch09::STAGES[3],
];

/// The compiler for a model's gradients.
pub fn chapter() -> Chapter {
    let about = "Compile the gradient of an ONNX model and run it";
    Chapter::new("ch14", about, crate::registry(), [STAGES, optimizer::STAGES].concat())
        .reading(FrontEnd { flags, read, ..ch09::FRONT_END })
        .calling(ch09::name_entry)
}

/// `--return-gradients`
pub struct ReturnGradients;

impl Pass for ReturnGradients {
    const NAME: &str = "return-gradients";
    const DESCRIPTION: &str =
        "Have a model return the gradient of the sum of its first output, by each input of floats";
    const CREATES: &[Dialect] = &[nn::DIALECT, train::DIALECT];

    fn run(module: &mut Editor) -> Result {
        let Some(model) = only_function(module.root()).filter(|it| it.blocks().len() == 1) else {
            bail!("a model is one function of one block");
        };
        let refuse =
            |why, op: Op| Err(Error::new(format!("there is no gradient: {why}")).at(op.location()));
        let end = model.children().pop().expect("a function returns");
        let inputs = Vec::from_iter(
            model.block_arguments().into_iter().filter(|&it| gradient_element(it).is_some()),
        );
        if end.operands().next().and_then(gradient_element).is_none() {
            return refuse("the first output does not hold floats", end);
        } else if inputs.is_empty() {
            return refuse("no input holds floats", *model);
        }
        if let Some(fixed) = inputs.iter().find(|&&input| is_only_checked(input, 4)) {
            let why = "this takes an input of floats as a constant; make that an initializer";
            return refuse(why, fixed.users()[0]);
        }
        let variables = Vec::from_iter(inputs.into_iter().map(|input| variable(module, input)));

        let b = module.before(end);
        let output = Net(b).term(Shaped::new(end.operand(0))).widened()?;
        let sum = *output.reduce("add", &Vec::from_iter(0..output.rank()), false)?.value;
        let gradient = |it| GradientOp::build(&b, sum, it, Value::r#type(&it)).result();
        module.set_operand_groups(end, &[variables.into_iter().map(gradient).collect()]);

        let results = Vec::from_iter(end.operands().map(|it| it.r#type()));
        let signature = FunctionType::new(b.context(), &model.argument_types(), &results);
        module.set_attribute(*model, "function_type", Type::from(signature));
        Ok(())
    }
}

/// Whether all its uses end in an `nn.expect` within so many ops. That is all that is left of an input
/// whose value the importer has needed, such as the scales of a `Resize`.
fn is_only_checked(value: Value, ops: usize) -> bool {
    let checks = |user: Op| {
        user.view::<ExpectOp>().is_some()
            || user.results().next().is_some_and(|result| is_only_checked(result, ops - 1))
    };
    ops > 0 && !value.is_unused() && value.users().into_iter().all(checks)
}

/// Has every op use a variable in the place of an input.
fn variable<'c>(module: &'c Editor, input: Value<'c>) -> Value<'c> {
    let variable = VariableOp::build(&module.after_definition(input), input, input.r#type());
    module.replace_uses(input, variable.result());
    module.set_operand(*variable, 0, input);
    variable.result()
}

fn flags(command: Command) -> Command {
    let help = "Give the gradient of the sum of the first output, by each input that holds floats";
    (ch09::FRONT_END.flags)(command)
        .arg(Arg::new("grad").long("grad").action(ArgAction::SetTrue).help(help))
}

fn read(request: &Request) -> Result<Box<dyn Program>> {
    let is_toy = request.file().extension().is_some_and(|it| it == "toy");
    ensure!(!is_toy, "--grad is for an ONNX model; a Toy program says `grad(f)(x)` itself");
    ensure!(
        request.matches().get_flag("grad"),
        "give --grad for the model's gradient; ch09 runs the model itself"
    );
    Ok(Box::new(Model((ch09::FRONT_END.read)(request)?)))
}

/// Chapter 9's model, whose results no longer are the outputs that it names.
struct Model(Box<dyn Program>);

impl Program for Model {
    fn source(&self) -> &Source {
        self.0.source()
    }

    fn has_weights_apart(&self) -> bool {
        self.0.has_weights_apart()
    }

    fn names(&self, entry: &str) -> Names {
        Names::new(self.0.names(entry).arguments, Vec::new())
    }

    fn import<'c>(&self, context: &'c Context, request: &Request) -> Result<Imported<'c>> {
        self.0.import(context, request)
    }
}
