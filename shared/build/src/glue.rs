//! The C++ that joins the classes from `mlir-tblgen` to a dialect's Rust hooks. All templates of C++
//! are in this file.

use std::path::PathBuf;

use indoc::formatdoc;

use crate::generated::{Generated, Presence};
use crate::hooks::Method;
use crate::ods::{Definition, Dialect, Native, Op};
use crate::rust_type::last_part;

/// A field of an op, the result and the signature of the method that it asks for, the hook, and the body.
#[rustfmt::skip]
pub const FIELDS: &[(&str, &str, &str, &str, &str)] = &[
    ("hasVerifier", "LogicalResult", "verify()", "verify", "success(ask<bool>($hook, $op))"),
    ("hasRegionVerifier", "LogicalResult", "verifyRegions()", "verify_regions", "success(ask<bool>($hook, $op))"),
    ("hasFolder", "OpFoldResult", "fold(FoldAdaptor a0)", "fold", "bridge::fold($hook, $op, a0.getOperands())"),
    ("hasCanonicalizeMethod", "LogicalResult", "canonicalize($class a0, PatternRewriter &a1)", "canonicalize", "replace({$hook, nullptr}, a0, a0->getOperands(), a1)"),
    // The dialect adds the DRR patterns of all its ops.
    ("hasCanonicalizer", "void", "getCanonicalizationPatterns(RewritePatternSet &, MLIRContext *)", "", "void()"),
];

/// An interface, one of its methods, the hook, and the body. ODS has the signature.
#[rustfmt::skip]
pub const METHODS: &[(&str, &str, &str, &str)] = &[
    ("InferTypeOpInterface", "inferReturnTypes", "infer_types", "infer<$class>($hook, a0, a1, a2, a3, a4, a6)"),
    ("InferIntRangeInterface", "inferResultRanges", "int_ranges", "bridge::ranges($hook, $op, a0, a1)"),
    ("SymbolUserOpInterface", "verifySymbolUses", "verify_symbol_uses", "success(ask<bool>($hook, $op, &a0))"),
    ("MemoryEffectOpInterface", "getEffects", "effects", "effects($hook, $op, a0)"),
    ("ConditionallySpeculatable", "getSpeculatability", "speculatable", "ask<bool>($hook, $op) ? Speculation::Speculatable : Speculation::NotSpeculatable"),
    ("CastOpInterface", "areCastCompatible", "can_cast", "ask<bool>($hook, a0, a1)"),
    ("CallOpInterface", "getCallableForCallee", "", "getCalleeAttr()"),
    ("CallOpInterface", "setCalleeFromCallable", "", r#"$op->setAttr("callee", cast<SymbolRefAttr>(a0))"#),
    ("CallOpInterface", "getArgOperands", "", "$op->getOperands()"),
    ("CallOpInterface", "getArgOperandsMutable", "", "MutableOperandRange($op)"),
    ("ArgAndResultAttrsOpInterface", "getArgAttrsAttr", "", "nullptr"),
    ("ArgAndResultAttrsOpInterface", "getResAttrsAttr", "", "nullptr"),
    ("ArgAndResultAttrsOpInterface", "setArgAttrsAttr", "", "void()"),
    ("ArgAndResultAttrsOpInterface", "setResAttrsAttr", "", "void()"),
    ("ArgAndResultAttrsOpInterface", "removeArgAttrsAttr", "", "nullptr"),
    ("ArgAndResultAttrsOpInterface", "removeResAttrsAttr", "", "nullptr"),
    ("LoopLikeOpInterface", "getLoopRegions", "", "llvm::to_vector(llvm::make_pointer_range($op->getRegions()))"),
    ("RegionBranchOpInterface", "getSuccessorRegions", "successors", "successors($hook, $op, a0, a1)"),
    ("RegionBranchOpInterface", "getEntrySuccessorOperands", "entry_operands", "passed($hook, $op, a0)"),
    ("RegionBranchTerminatorOpInterface", "getMutableSuccessorOperands", "passed_operands", "passed($hook, $op, a0)"),
    ("PromotableAllocationOpInterface", "getPromotableSlots", "slot_type", "slots($hook, $op)"),
    ("PromotableAllocationOpInterface", "getDefaultValue", "initial_value", "bridge::build<Value>($hook, a1, getLoc(), $op, a0.elemType)"),
    ("PromotableAllocationOpInterface", "handleBlockArgument", "", "void()"),
    ("PromotableAllocationOpInterface", "handlePromotionComplete", "", "$op->erase(), std::nullopt"),
    ("PromotableMemOpInterface", "loadsFrom", "access", "bridge::Access($hook, $op).is(a0, false)"),
    ("PromotableMemOpInterface", "storesTo", "access", "bridge::Access($hook, $op).is(a0, true)"),
    ("PromotableMemOpInterface", "getStored", "access", "bridge::Access($hook, $op).stored"),
    ("PromotableMemOpInterface", "canUsesBeRemoved", "access", "bridge::Access($hook, $op).isAllOf(a0, a1.size())"),
    ("PromotableMemOpInterface", "removeBlockingUses", "", "$op->replaceAllUsesWith(ValueRange(a3).take_front($op->getNumResults())), DeletionKind::Delete"),
    ("PromotableOpInterface", "canUsesBeRemoved", "", "$op->use_empty()"),
    ("PromotableOpInterface", "removeBlockingUses", "", "DeletionKind::Delete"),
];

pub fn generate(
    dialect: &Dialect,
    methods: &[Vec<Method>],
    headers: &[PathBuf],
    generated: &mut Generated,
) -> String {
    let Dialect { name, cpp_namespace, .. } = dialect;
    let mut code = "#include \"bridge/dialect.h\"\n".to_owned();
    // Each header costs every build seconds.
    if methods
        .iter()
        .flatten()
        .any(|it| METHODS.iter().any(|row| !it.hook.is_empty() && row.2 == it.hook))
    {
        code += "#include \"bridge/interfaces.h\"\n";
    }
    code.extend(headers.iter().map(|it| format!("#include {it:?}\n")));
    for it in &dialect.interfaces {
        let marker = "template <class Op> struct Trait : ::mlir::OpTrait::TraitBase<Op, Trait> {};";
        code += &inside(&it.cpp_namespace, &format!("struct {} {{ {marker} }};", it.class));
    }
    for Definition { class, enum_namespace, .. } in &dialect.definitions {
        code += &inside(cpp_namespace, &format!("class {class};"));
        code.extend(
            enum_namespace.iter().map(|it| inside(it, &format!("using {cpp_namespace}::{class};"))),
        );
    }
    for half in ["decls", "defs"] {
        for part in ["dialect", "enum", "attrdef", "typedef", "op"] {
            code += &format!(
                "#define GET_{}_CLASSES\n#include \"{name}.{part}-{half}.inc\"\n",
                part.to_uppercase()
            );
        }
    }
    code += &format!("using namespace bridge;\nusing namespace {cpp_namespace};\n");
    code.extend(dialect.natives.iter().map(|it| native(dialect, it)));
    code += &format!("namespace {{\n#include \"{name}.rewriters.inc\"\n}}\n");
    code += &whole_dialect(dialect, generated);
    code.extend(
        dialect.definitions.iter().map(|it| inside(cpp_namespace, &definition(dialect, it))),
    );
    code.extend(
        dialect
            .ops
            .iter()
            .zip(methods)
            .flat_map(|(op, all)| all.iter().map(|it| method(dialect, op, it))),
    );
    code
}

fn whole_dialect(dialect: &Dialect, generated: &mut Generated) -> String {
    let Dialect { name, cpp_class, .. } = dialect;
    let [materialize, may_inline, convert, jump] =
        ["materialize", "may_inline", "convert_for_call", "jump"]
            .map(|it| dialect.symbol("dialect", it));
    let inliner = if dialect.has_inliner {
        format!("{may_inline}, {convert}, {jump}")
    } else {
        "nullptr, nullptr, nullptr".into()
    };
    let list = |kind: &str| {
        format!("\n#define GET_{}_LIST\n#include \"{name}.{kind}-defs.inc\"\n", kind.to_uppercase())
    };
    let (ops, types, attributes) = (list("op"), list("typedef"), list("attrdef"));
    let loads: String = dialect
        .dependencies
        .iter()
        .map(|it| format!("getContext()->loadDialect<{it}>();"))
        .collect();
    let mut code = formatdoc! {r#"
        extern "C" {{
        Function {materialize}, {may_inline}, {convert}, {jump};
        MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Bridged, {name}, {cpp_class})
        }}
        void {cpp_class}::initialize() {{
          addOperations<{ops}>(), addTypes<{types}>(), addAttributes<{attributes}>();
          addInliner(this, {inliner}); {loads}
        }}
    "#};
    if dialect.materializes_constants {
        code += &formatdoc! {"
            auto {cpp_class}::materializeConstant(OpBuilder &b, Attribute value, Type type, Location place) -> Operation * {{
              return build<Operation *>({materialize}, b, place, value, type);
            }}
        "};
    }
    // ODS declares the parsers of types and attributes, but defines them only if there are any.
    let class = last_part(cpp_class);
    for (kind, more, passed) in [("Type", "", ""), ("Attribute", ", Type type", ", type")] {
        if generated.presence(class, &format!("parse{kind}")) == Presence::Declared {
            code += &formatdoc! {"
                auto {cpp_class}::parse{kind}(DialectAsmParser &parser{more}) const -> {kind} {{ return Dialect::parse{kind}(parser{passed}); }}
                void {cpp_class}::print{kind}({kind}, DialectAsmPrinter &) const {{}}
            "};
        }
    }

    const CANONICALIZE: &str = "getCanonicalizationPatterns(::mlir::RewritePatternSet &set) const";
    if generated.presence(class, "getCanonicalizationPatterns") == Presence::Absent {
        generated.declare(class, &format!("void {CANONICALIZE} override"));
    }
    let adding = |group: Option<&str>| {
        let group_of = |class: &str| {
            dialect.patterns.iter().find(|it| it.name == class).and_then(|it| it.group.as_deref())
        };
        let classes = generated.patterns().into_iter().filter(|class| group_of(class) == group);
        classes.map(|class| format!("set.add<::{class}>(set.getContext());")).collect::<String>()
    };
    code += &format!("void {cpp_class}::{CANONICALIZE} {{ {} }}\n", adding(None));
    for group in dialect.groups() {
        let (symbol, adds) = (dialect.symbol("group", group), adding(Some(group)));
        code += &format!(
            "extern \"C\" void {symbol}(RewritePatternSet &set) {{ set.getContext()->loadDialect<{cpp_class}>(); {adds} }}\n"
        );
    }
    code
}

fn definition(dialect: &Dialect, it: &Definition) -> String {
    let Definition { base, class, parameters, .. } = it;
    let [make, read, verify] =
        ["make", "read", "verify"].map(|action| dialect.symbol(class, action));
    let each = |show: &dyn Fn(usize, &crate::ods::Parameter) -> String| {
        parameters.iter().enumerate().map(|(i, it)| show(i, it)).collect::<String>()
    };
    let owned = each(&|_, it| format!(", {}", it.cpp_owned));
    let reads = each(&|_, it| {
        format!("call.put(it.get{}());", it.name.split('_').map(capitalized).collect::<String>())
    });
    let mut code = formatdoc! {r#"
        extern "C" bool {make}(bridge::Call &call) {{ return bridge::make<{}, {class}{owned}>(call); }}
        extern "C" bool {read}(bridge::Call &call) {{
          auto it = llvm::dyn_cast<{class}>(call.take<mlir::{base}>());
          if (it) {{ {reads} }}
          return bool(it);
        }}
    "#, dialect.cpp_class};
    if it.has_verifier {
        let (declared, passed) =
            (each(&|i, it| format!(", {} a{i}", it.cpp)), each(&|i, _| format!(", a{i}")));
        code += &formatdoc! {r#"
            extern "C" bridge::Function {verify};
            LogicalResult {class}::verify(function_ref<InFlightDiagnostic()> error{declared}) {{
              return bridge::verify({verify}, error{passed});
            }}
        "#};
    }
    code
}

fn native(dialect: &Dialect, Native { name, arguments, result }: &Native) -> String {
    let symbol = dialect.symbol("native", name);
    let declared: String =
        arguments.iter().enumerate().map(|(i, it)| format!(", {} a{i}", it.cpp)).collect();
    let passed: String = (0..arguments.len()).map(|i| format!(", a{i}")).collect();
    let (result, parameter, place) = match result {
        Some((cpp, _)) => (&**cpp, ", Location place", "place"),
        // A driver puts the builder before the op that it tries.
        None => ("bool", "", "b.getInsertionPoint()->getLoc()"),
    };
    formatdoc! {r#"
        extern "C" Function {symbol};
        static {result} native_{name}(OpBuilder &b{parameter}{declared}) {{ return build<{result}>({symbol}, b, {place}{passed}); }}
    "#}
}

fn method(
    dialect: &Dialect,
    op: &Op,
    Method { result, signature, hook, expression }: &Method,
) -> String {
    let (class, symbol) =
        (format!("{}::{}", op.cpp_namespace, op.class), dialect.symbol(&op.class, hook));
    let kind = if *hook == "canonicalize" { "RewriteHook" } else { "Function" };
    let code = format!(
        "extern \"C\" bridge::{kind} {symbol};\nauto {class}::{signature} -> {result} {{ return {expression}; }}\n"
    );
    code.replace("$hook", &symbol).replace("$op", "getOperation()").replace("$class", &class)
}

fn inside(namespace: &str, code: &str) -> String {
    match namespace.trim_start_matches(':') {
        "" => format!("{code}\n"),
        name => format!("namespace {name} {{\n{code}\n}}\n"),
    }
}

fn capitalized(word: &str) -> String {
    word.get(..1).unwrap_or_default().to_uppercase() + word.get(1..).unwrap_or_default()
}
