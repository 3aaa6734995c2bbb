//! `chNN lsp`, as an editor uses it.

use serde_json::json;

use crate::support::{Shell, assert_contains, assert_lacks};

#[test]
fn it_knows_the_compilers_dialect_and_its_verifiers() {
    let mismatch = "func.func @f(%x: tensor<2xf64>) { %y = mg.neg %x : tensor<2xf64> -> tensor<3xf64> return }";
    for (package, text, complaint) in [
        ("ch01", mismatch, "'mg.neg' op"),
        ("poly", "func.func private @f(!poly.poly<0>)", "not 0"),
    ] {
        let document =
            json!({ "uri": "file:///f.mlir", "languageId": "mlir", "version": 1, "text": text });
        let messages = [
            json!({ "id": 1, "method": "initialize", "params": { "capabilities": {} } }),
            json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
            json!({ "id": 2, "method": "shutdown" }),
            json!({ "method": "exit" }),
        ];
        let frame = |mut message: serde_json::Value| {
            message["jsonrpc"] = "2.0".into();
            format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len())
        };
        let shell = Shell::new();
        let outcome = shell
            .write("in", messages.map(frame).concat())
            .run(&format!("cargo run -p {package} -- lsp < in"));
        assert_eq!(outcome.status, 0, "{outcome:#?}");
        assert_contains(&outcome.stdout, complaint);
        assert_lacks(&outcome.stdout, "not found");
    }
}
