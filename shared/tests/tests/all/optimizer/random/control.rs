//! Statements that hold others.

use std::iter::zip;

use super::writer::{Name, Writer, list, types};

impl Writer {
    pub fn control(&mut self) {
        let results = match self.dice.usize(..5) {
            0 | 1 => self.for_loop(),
            2 => self.while_loop(),
            3 => self.branch(),
            _ => self.call(),
        };
        self.matrices.extend(results);
    }

    fn for_loop(&mut self) -> Vec<Name> {
        let (count, rounds, index) = (self.dice.usize(1..4), self.dice.usize(..4), self.name());
        let (initial, arguments, results) =
            (self.picks(count), self.names(count), self.names(count));
        self.line(format!(
            "{} = scf.for {index} = %c0 to %c{rounds} step %c1 iter_args({}) -> ({}) {{",
            list(&results),
            bindings(&arguments, &initial),
            types(count)
        ));
        self.indices.push(index);
        let (next, body) = self.block(&arguments, count);
        self.indices.pop();
        self.line(format!("scf.yield {} : {}\n}}", list(&next), types(count)));
        let last = results.clone();
        self.act(move |state| {
            state.assign(&arguments, &initial);
            for round in 0..rounds {
                state.indices.insert(index, round);
                body.run(state);
                state.assign(&arguments, &next);
            }
            state.assign(&last, &arguments);
        });
        results
    }

    /// Both of its blocks have statements.
    fn while_loop(&mut self) -> Vec<Name> {
        let (count, rounds, index) = (self.dice.usize(1..3), self.dice.usize(..3), self.name());
        let [before, after, results] = [(); 3].map(|()| self.names(count));
        let (initial, all) = (self.picks(count), format!("index, {}", types(count)));
        let start = bindings(&before, &initial);
        self.line(format!(
            "{index}_end, {} = scf.while ({index} = %c0, {start}) : ({all}) -> ({all}) {{",
            list(&results)
        ));
        let (tested, test) = match self.dice.bool() {
            true => self.block(&before, count),
            false => (before.clone(), Default::default()),
        };
        let parameters: Vec<_> = after.iter().map(|name| format!("{name}: !t")).collect();
        self.line(format!(
            "{index}_more = arith.cmpi ult, {index}, %c{rounds} : index
             scf.condition({index}_more) {index}, {} : {all}
             }} do {{ ^bb0({index}: index, {}):",
            list(&tested),
            parameters.join(", ")
        ));
        self.indices.push(index);
        let (next, body) = self.block(&after, count);
        self.indices.pop();
        self.line(format!("{index}_next = arith.addi {index}, %c1 : index\nscf.yield {index}_next, {} : {all}\n}}", list(&next)));
        let last = results.clone();
        self.act(move |state| {
            state.assign(&before, &initial);
            test.run(state);
            for round in 0..rounds {
                state.indices.insert(index, round);
                state.assign(&after, &tested);
                body.run(state);
                state.assign(&before, &next);
                test.run(state);
            }
            state.assign(&last, &tested);
        });
        results
    }

    /// It depends on the data.
    fn branch(&mut self) -> Vec<Name> {
        let (count, tested, name) = (self.dice.usize(1..3), self.pick(), self.name());
        let results = self.names(count);
        self.line(format!(
            "{name} = tensor.extract {tested}[%c1, %c0] : !t
             {name}_holds = arith.cmpf ogt, {name}, %zero : f32
             {} = scf.if {name}_holds -> ({}) {{",
            list(&results),
            types(count)
        ));
        let [then, otherwise] = ["} else {", "}"].map(|end| {
            let (values, action) = self.block(&[], count);
            self.line(format!("scf.yield {} : {}\n{end}", list(&values), types(count)));
            (values, action)
        });
        let last = results.clone();
        self.act(move |state| {
            let (values, action) =
                if state.matrices[&tested][[1, 0]] > 0.0 { &then } else { &otherwise };
            action.run(state);
            state.assign(&last, values);
        });
        results
    }

    /// A callee that is an entry too is not inlined.
    fn call(&mut self) -> Vec<Name> {
        let (callee, count) = (self.name().to_string().replace('%', "@"), self.dice.usize(1..3));
        let (start, passed) = (self.functions.len(), self.picks(count));
        let (parameters, returned, body) = self.function(&format!("private {callee}"), count);
        if self.dice.bool() {
            let header = start + self.functions[start..].find(&format!("{callee}(")).unwrap();
            let brace = header + self.functions[header..].find('{').unwrap();
            self.functions.insert_str(brace, "attributes {llvm.emit_c_interface} ");
        }
        let results = self.names(returned.len());
        let signature = format!("({}) -> ({})", types(count), types(results.len()));
        self.line(format!(
            "{} = func.call {callee}({}) : {signature}",
            list(&results),
            list(&passed)
        ));
        let last = results.clone();
        self.act(move |state| {
            state.assign(&parameters, &passed);
            body.run(state);
            state.assign(&last, &returned);
        });
        results
    }
}

fn bindings(arguments: &[Name], values: &[Name]) -> String {
    Vec::from_iter(zip(arguments, values).map(|(argument, value)| format!("{argument} = {value}")))
        .join(", ")
}
