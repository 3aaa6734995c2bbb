//! The C++ that joins the classes from `mlir-tblgen` to a dialect's Rust hooks.

use indoc::formatdoc;

use crate::ods::{Dialect, Hook, Op};

pub fn generate(dialect: &Dialect) -> String {
    let Dialect { name, cpp_class, .. } = dialect;
    let mut code = formatdoc! {r#"
        #include "bridge/dialect.h"
        #include "{name}.dialect-decls.inc"
        #define GET_TYPEDEF_CLASSES
        #include "{name}.typedef-decls.inc"
        #define GET_OP_CLASSES
        #include "{name}.op-decls.inc"
        #include "{name}.dialect-defs.inc"
        #define GET_TYPEDEF_CLASSES
        #include "{name}.typedef-defs.inc"
        #define GET_OP_CLASSES
        #include "{name}.op-defs.inc"

        void {cpp_class}::initialize() {{
          addOperations<
        #define GET_OP_LIST
        #include "{name}.op-defs.inc"
              >();
          addTypes<
        #define GET_TYPEDEF_LIST
        #include "{name}.typedef-defs.inc"
              >();
        }}

        extern "C" {{
        MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Bridged, {name}, {cpp_class})
        }}
    "#};
    if dialect.materializes_constants {
        let symbol = dialect.materializer_symbol();
        code += &formatdoc! {r#"
            extern "C" bridge::MaterializeHook {symbol};
            auto {cpp_class}::materializeConstant(mlir::OpBuilder &builder, mlir::Attribute value,
                mlir::Type type, mlir::Location location) -> mlir::Operation * {{
              return bridge::materialize({symbol}, builder, value, type, location);
            }}
        "#};
    }
    for (class, _) in &dialect.types {
        let ([get, element], namespace) = (dialect.type_symbols(class), &dialect.cpp_namespace);
        code += &formatdoc! {r#"
            extern "C" MlirType {get}(MlirType element) {{
              unwrap(element).getContext()->getOrLoadDialect<{cpp_class}>();
              return wrap({namespace}::{class}::get(unwrap(element).getContext(), unwrap(element)));
            }}
            extern "C" MlirType {element}(MlirType type) {{
              auto known = llvm::dyn_cast<{namespace}::{class}>(unwrap(type));
              return wrap(known ? known.getElement() : mlir::Type());
            }}
        "#};
    }
    for op in &dialect.ops {
        for &hook in &op.hooks {
            code += &forward(op, hook, &dialect.hook_symbol(op, hook));
        }
    }
    code
}

/// Defines the method that ODS declared for a hook as a call to `symbol`.
fn forward(op: &Op, hook: Hook, symbol: &str) -> String {
    let class = format!("{}::{}", op.cpp_namespace, op.class);
    match hook {
        Hook::Verify => formatdoc! {r#"
            extern "C" bridge::VerifyHook {symbol};
            auto {class}::verify() -> mlir::LogicalResult {{
              return mlir::success({symbol}(wrap(getOperation())));
            }}
        "#},
        Hook::Fold => formatdoc! {r#"
            extern "C" bridge::FoldHook {symbol};
            auto {class}::fold(FoldAdaptor adaptor) -> mlir::OpFoldResult {{
              return bridge::fold({symbol}, getOperation(), adaptor.getOperands());
            }}
        "#},
        Hook::Canonicalize => formatdoc! {r#"
            extern "C" bridge::RewriteHook {symbol};
            auto {class}::canonicalize({class} op, mlir::PatternRewriter &rewriter)
                -> mlir::LogicalResult {{
              return bridge::replace({{{symbol}, nullptr}}, op, op->getOperands(), rewriter);
            }}
        "#},
    }
}
