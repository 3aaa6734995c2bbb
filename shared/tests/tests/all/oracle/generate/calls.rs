//! Helper functions, and calls to them.

use super::function::{Function, Value, names, types};
use super::ops::ANY_RANK;
use super::{Constants, Dice};

impl Function {
    /// Writes a helper, and calls it once or twice. It may return any of its values: an argument,
    /// a constant, or one value twice.
    pub fn call(&mut self) {
        if self.name.matches('_').count() == 2 {
            return;
        }
        let arguments: Vec<_> = (0..self.dice.below(4)).map(|_| self.operand(ANY_RANK)).collect();
        let name = format!("{}_{}", self.name, self.callees.len());
        let mut helper = Self::new(name, self.profile, Constants::InPlace);
        helper.dice = Dice::new(self.dice.bits());
        helper.parameters = arguments.iter().map(|it| helper.declare_like(it)).collect();
        for _ in 0..self.dice.below(4) {
            helper.step();
        }
        let results: Vec<_> = (0..self.dice.below(5)).map(|_| helper.operand(ANY_RANK)).collect();
        self.callees.push(helper.finish(&results));

        self.write_call(&helper.name, &arguments, &results);
        if self.dice.one_in(3) {
            let others: Vec<_> = arguments.iter().map(|it| self.another_like(it)).collect();
            self.write_call(&helper.name, &others, &results);
        }
    }

    fn another_like(&mut self, model: &Value) -> Value {
        let is_alike = |it: &&Value| it.sizes == model.sizes && it.r#type() == model.r#type();
        let alike: Vec<_> = self.values.iter().filter(is_alike).cloned().collect();
        self.dice.pick(&alike)
    }

    fn write_call(&mut self, callee: &str, arguments: &[Value], returned: &[Value]) {
        let results: Vec<_> = returned.iter().map(|it| self.declare_like(it)).collect();
        let target = if results.is_empty() { String::new() } else { names(&results) + " = " };
        let signature = format!("({}) -> ({})", types(arguments), types(&results));
        self.write(
            format!("{target}call @{callee}({}) : {signature}", names(arguments)),
            arguments,
        );
    }
}
