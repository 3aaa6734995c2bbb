use super::*;

/// Checks the coloured tokens of `text`, written as `class:token` with ` | ` between them.
#[track_caller]
fn check(syntax: Syntax, text: &str, expected: &str) {
    let coloured: Vec<_> = tokens(syntax, text)
        .filter_map(|(class, token)| Some(format!("{}:{token}", class?.name())))
        .collect();
    assert_eq!(coloured.join(" | "), expected);
}

#[test]
fn mlir_ops() {
    check(
        Syntax::Mlir,
        r#"%0 = mg.scalar %a {op = "a\"b", value = 1.0e-03 : f64} // half"#,
        r#"variable:%0 | keyword:mg.scalar | variable:%a | attr:op | string:"a\"b" | attr:value | number:1.0e-03 | type:f64 | comment:// half"#,
    );
    check(
        Syntax::Mlir,
        r#"^bb1: call @"two words"(%i) #map true"#,
        r#"symbol:^bb1 | keyword:call | title:@"two words" | variable:%i | attr:#map | literal:true"#,
    );
}

#[test]
fn an_mlir_type_includes_its_parameters() {
    check(
        Syntax::Mlir,
        "memref<?xf64, affine_map<(i) -> (i)>> -> !llvm.struct<(ptr)>, tensor.cast",
        "type:memref<?xf64, affine_map<(i) -> (i)>> | type:!llvm.struct<(ptr)> | keyword:tensor.cast",
    );
}

#[test]
fn llvm_ir() {
    check(
        Syntax::LlvmIr,
        "7: ; preds = %3\n  %8 = fadd double 2.0e+00, poison, !dbg !4",
        "symbol:7 | comment:; preds = %3 | variable:%8 | keyword:fadd | type:double \
         | number:2.0e+00 | literal:poison | attr:!dbg | attr:!4",
    );
}

#[test]
fn tablegen() {
    check(
        Syntax::TableGen,
        r#"def AddOp : Op<"add"> { let arguments = (ins F64:$lhs); }"#,
        r#"keyword:def | title:AddOp | type:Op | string:"add" | keyword:let | attr:arguments | type:F64 | variable:$lhs"#,
    );
}

#[test]
fn a_token_left_open_ends_with_its_line() {
    check(
        Syntax::Mlir,
        "\"open\\\ntensor<2x\n%a",
        "string:\"open\\ | type:tensor<2x | variable:%a",
    );
}

#[test]
fn spans_stop_at_line_breaks() {
    assert_eq!(
        highlight(Syntax::TableGen, "[{\r\n\n}]"),
        "<span class=\"hljs-string\">[{</span>\r\n\n<span class=\"hljs-string\">}]</span>"
    );
}

#[test]
fn every_fragment_keeps_its_text_and_gains_only_spans() {
    let text = "%é = \"a\\\"<b>\" @\"x\n!t<->> 1e+ & /* ' */ [{ ü }] #é $ ; <img src=x> // </span>";
    let fragments = text.char_indices().flat_map(|(at, _)| [&text[..at], &text[at..]]);
    for fragment in fragments {
        for syntax in [Syntax::Mlir, Syntax::LlvmIr, Syntax::TableGen, Syntax::Plain] {
            let html = highlight(syntax, fragment);
            let between_tags: String = html.split(['<', '>']).step_by(2).collect();
            assert_eq!(between_tags, escape(fragment), "{syntax:?}");
        }
    }
}

#[test]
fn markup_is_escaped() {
    assert_eq!(escape(r#"<a b="c" d='&amp;'>"#), "&lt;a b=&quot;c&quot; d=&#39;&amp;amp;&#39;&gt;");
}
