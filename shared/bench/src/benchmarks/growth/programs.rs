//! Programs of any length. Each has an op to a line, and its result depends on every op.

use indoc::formatdoc;

/// Each op uses the one before.
pub fn chain(ops: usize) -> String {
    on_matrices("tensor<4x4xf64>", &links(ops), ops)
}

/// The same, with a check of the sizes at each op of two operands.
pub fn dynamic_chain(ops: usize) -> String {
    on_matrices("tensor<?x?xf64>", &links(ops), ops)
}

fn links(ops: usize) -> String {
    let link = |i: usize| {
        let op = match i % 5 {
            0 => format!("mg.matmul %v{i}, %a : !t, !t -> !t"),
            1 => format!("mg.add %v{i}, %a : !t, !t -> !t"),
            2 => format!("mg.transpose %v{i} : !t to !t"),
            3 => format!("mg.sqrt %v{i} : !t -> !t"),
            _ => format!("mg.scalar %v{i} {{op = \"add\", value = {i}.5}} : !t -> !t"),
        };
        format!("%v{} = {op}\n", i + 1)
    };
    (0..ops).map(link).collect()
}

/// Half of the ops make values, and only then do the others add them up.
pub fn many_live(ops: usize) -> String {
    let half = ops / 2;
    let make = |i| format!("%t{i} = mg.scalar %a {{op = \"mul\", value = {i}.5}} : !t -> !t\n");
    let add = |i| format!("%v{} = mg.add %v{i}, %t{i} : !t, !t -> !t\n", i + 1);
    let body: String = (0..half).map(make).chain((0..half).map(add)).collect();
    on_matrices("tensor<4x4xf64>", &body, half)
}

/// Gradient descent on the weights `%v` of `relu(a v)`, towards the targets `%a`.
pub fn training(ops: usize) -> String {
    let step = |i: usize| {
        formatdoc! {r#"
            %sum{i} = mg.matmul %a, %v{i} : !t, !t -> !t
            %out{i} = mg.relu %sum{i} : !t -> !t
            %error{i} = mg.sub %out{i}, %a : !t, !t -> !t
            %active{i} = mg.ge %sum{i}, %out{i} : !t, !t -> !t
            %slope{i} = mg.mul %error{i}, %active{i} : !t, !t -> !t
            %turned{i} = mg.transpose %a : !t to !t
            %gradient{i} = mg.matmul %turned{i}, %slope{i} : !t, !t -> !t
            %change{i} = mg.scalar %gradient{i} {{op = "mul", value = 0.01}} : !t -> !t
            %decayed{i} = mg.scalar %v{i} {{op = "mul", value = 0.9999}} : !t -> !t
            %v{next} = mg.sub %decayed{i}, %change{i} : !t, !t -> !t
        "#, next = i + 1}
    };
    let steps = ops / step(0).lines().count();
    on_matrices("tensor<4x4xf64>", &(0..steps).map(step).collect::<String>(), steps)
}

/// The sum of a constant that is written out in full.
pub fn constant(elements: usize) -> String {
    formatdoc! {r#"
        !t = tensor<{elements}xf64>
        func.func @main() {{
          %c = mg.constant dense<[{}]> : !t
          %sum = mg.reduce %c {{axis = 0, kind = "sum"}} : !t -> tensor<1xf64>
          mg.print %sum : tensor<1xf64>
          return
        }}
    "#, numbers(elements)}
}

/// A function that goes from `%a` and `%v0` to `%v{last}`, and a `@main` that calls it.
fn on_matrices(r#type: &str, body: &str, last: usize) -> String {
    formatdoc! {"
        !t = {type}
        func.func @f(%a: !t, %v0: !t) -> !t {{
        {body}
          return %v{last} : !t
        }}
        func.func @main() {{
          %flat = mg.constant dense<[{}]> : tensor<16xf64>
          %square = mg.reshape %flat : tensor<16xf64> -> tensor<4x4xf64>
          %a = tensor.cast %square : tensor<4x4xf64> to !t
          %result = call @f(%a, %a) : (!t, !t) -> !t
          mg.print %result : !t
          return
        }}
    ", numbers(16)}
}

/// Numbers between 0 and 1, in no simple order.
fn numbers(count: usize) -> String {
    let number = |i: usize| format!("0.{:04}", (i + 1).pow(2) * 7919 % 9973);
    (0..count).map(number).collect::<Vec<_>>().join(", ")
}
