//! ODS that the bridge cannot serve fails the build, with one message that names the record and the feature.

use crate::support::{Shell, assert_contains, root};

const PRELUDE: &str = r#"include "Bridge.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/LoopLikeInterface.td"
def X : Bridge_Dialect<"x">;
def X_FineOp : Op<X, "fine">;
"#;

/// Runs a step of a build script, which must fail with one line.
#[track_caller]
fn refusal(step: &str, file: &str, text: &str) -> String {
    let (host, bridge) = (
        format!("{}-unknown-linux-gnu", std::env::consts::ARCH),
        root().join("shared/bridge/include"),
    );
    let cargo = format!(
        "HOST={host} TARGET={host} OPT_LEVEL=0 OUT_DIR=$PWD DEP_MOUNTAIN_GOAT_BRIDGE_INCLUDE='{}'",
        bridge.display()
    );
    let outcome = Shell::new().write(file, text).run(&format!("{cargo} cargo {step} {file}"));
    assert_eq!((outcome.status, outcome.stderr.lines().count()), (1, 1), "{text}\n{outcome:#?}");
    outcome.stderr
}

#[test]
fn each_names_its_record_and_its_feature() {
    let op = |traits, body| format!("def X_Bad : Op<X, \"bad\", [{traits}]> {{ {body} }}");
    let with = |body| op("", body);
    let r#type =
        |body| format!("def X_Bad : TypeDef<X, \"Bad\"> {{ let mnemonic = \"bad\"; {body} }}");
    let interface =
        |method| format!("def X_Bad : OpInterface<\"Bad\"> {{ let methods = [{method}]; }}");
    for (record, feature) in [
        (with("let hasCustomAssemblyFormat = 1;"), "hasCustomAssemblyFormat"),
        (with(r#"let assemblyFormat = "custom<Mine>() attr-dict";"#), "custom<"),
        (with("let hasCanonicalizer = 1;"), "needs a `Pat`"),
        (with("let hasFolder = 1;"), "one result"),
        (with("let arguments = (ins I64Prop:$n);"), "is a property"),
        (
            with("let arguments = (ins Variadic<I1>:$a, Variadic<I1>:$b);"),
            "AttrSizedOperandSegments",
        ),
        (op("InferTypeOpAdaptor", ""), "InferTypeOpAdaptor"),
        (op("LoopLikeOpInterface", ""), "DeclareOpInterfaceMethods"),
        (op("DeclareOpInterfaceMethods<CallOpInterface>", ""), "$callee"),
        (
            op(r#"DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>"#, ""),
            "getAsmResultNames",
        ),
        (
            op(r#"DeclareOpInterfaceMethods<LoopLikeOpInterface, ["getLoopSteps"]>"#, ""),
            "getLoopSteps",
        ),
        (op(r#"NativeOpTrait<"Mine">"#, ""), "Mine"),
        (with(r#"let extraClassDeclaration = "Unknown get();";"#), "Unknown"),
        (r#type(r#"let parameters = (ins "Mine":$it); let assemblyFormat = "$it";"#), "`Mine`"),
        (
            r#type(
                r#"let parameters = (ins "::llvm::StringRef":$it); let assemblyFormat = "$it";"#,
            ),
            "StringRefParameter",
        ),
        (r#type("let genStorageClass = 0;"), "genStorageClass"),
        (r#"def X_Bad : TypeInterface<"Bad">;"#.into(), "TypeInterface"),
        (interface(r#"InterfaceMethod<"", "int", "get", (ins), "return 1;">"#), "is C++"),
        (interface(r#"StaticInterfaceMethod<"", "int", "get">"#), "StaticInterfaceMethod"),
    ] {
        let message = refusal("dialect", "X.td", &format!("{PRELUDE}{record}\n"));
        assert_contains(&message, "error: X.td:6: X_Bad: ");
        assert_contains(&message, feature);
    }
    let dialect = PRELUDE.replace(r#""x">;"#, r#""x"> { let hasOperationAttrVerify = 1; }"#);
    assert_contains(&refusal("dialect", "X.td", &dialect), "X.td:4: X: `hasOperationAttrVerify`");
}

#[test]
fn so_does_a_native_rewrite_of_pdll() {
    let patterns = "Rewrite Make() -> Attr;\nPattern => replace op<x.a> with op<x.b> {n = Make()};";
    assert_contains(
        &refusal("pdll", "X.pdll", patterns),
        "X.pdll: Make: a `Rewrite` without a body",
    );
}
