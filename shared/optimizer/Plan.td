// The optimizer's plan for a program: which kernels it takes, and how each one runs.

include "Bridge.td"

def Plan_Dialect : Bridge_Dialect<"plan"> {
  let summary = "the optimizer's kernels, and what it has chosen for each";
  let description = [{
    A kernel is one loop nest that computes one tensor. It begins as a `plan.kernel`, which says
    nothing of memory or of a CPU. It becomes a `plan.nest` once every tensor has its place, gains
    an attribute with each choice, and ends as a function and a `plan.call` of it.
  }];
}

class Plan_Op<string mnemonic, list<Trait> traits = []> : Op<Plan_Dialect, mnemonic, traits>;

class Plan_Attr<string name, string word> : AttrDef<Plan_Dialect, name> {
  let mnemonic = word;
}

class Plan_Enum<string name, string summary, list<I32EnumAttrCase> cases>
    : I32EnumAttr<name, summary, cases> {
  let cppNamespace = Plan_Dialect.cppNamespace;
}

//===--- Loops ---===//

def Plan_Role : Plan_Enum<"Role", "what a loop is for, in the order in which loops nest", [
    I32EnumAttrCase<"Parallel", 0, "parallel">,
    I32EnumAttrCase<"Row", 1, "row">,
    I32EnumAttrCase<"Column", 2, "column">,
    I32EnumAttrCase<"Patch", 3, "patch">,
    I32EnumAttrCase<"Query", 4, "query">,
    I32EnumAttrCase<"Feature", 5, "feature">,
    I32EnumAttrCase<"Key", 6, "key">,
    I32EnumAttrCase<"Window", 7, "window">,
    I32EnumAttrCase<"Reduction", 8, "reduction">,
    I32EnumAttrCase<"Lookup", 9, "lookup">]>;

def Plan_LoopsAttr : Plan_Attr<"Loops", "loops"> {
  let summary = "the role and the size of each loop";
  let description = [{
    A `parallel` loop moves the result. So do a product's `row` loops, which move the factor that is
    read a number at a time, and its `column` loop, along which the vectors run. `plan.reduce` runs
    over the `reduction` loops, and `plan.pool` over the `window` loops.

    A `plan.transform` gives a total for each round of the `patch` loops. A `plan.attend` runs over
    the `key` loop: the `query` loop moves its scores, and the `feature` loop its values. Patch, query
    and feature loops move the result too. A `plan.pick` takes one round of the `lookup` loop.
  }];
  let parameters = (ins OptionalArrayRefParameter<"Role">:$roles, "::mlir::AffineMap":$sizes);
  let assemblyFormat = "`[` (`]`) : ($roles^ `]`)? $sizes";
}

def Plan_MapsAttr : Plan_Attr<"Maps", "maps"> {
  let summary = "for each operand, the element that a point of the loops touches";
  let parameters = (ins OptionalArrayRefParameter<"::mlir::AffineMap">:$maps);
  let assemblyFormat = "`[` (`]`) : ($maps^ `]`)?";
}

//===--- Choices ---===//

// ANCHOR: tile
def Plan_TileAttr : Plan_Attr<"Tile", "tile"> {
  let summary = "the part of a product whose sums are in registers at once";
  let parameters = (ins "size_t":$rows, "size_t":$vectors);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}
// ANCHOR_END: tile

def Plan_Packing : Plan_Enum<"Packing", "when a factor is copied into panels", [
    I32EnumAttrCase<"CompileTime", 0, "compile_time">,
    I32EnumAttrCase<"RunTime", 1, "run_time">]>;

def Plan_BlocksAttr : Plan_Attr<"Blocks", "blocks"> {
  let summary = "the part of a product's factor that stays in the cache while tiles pass over it";
  let description = [{
    A block is so many `panels` wide, and covers at most `depth` rounds of the first reduction loop.
    In attention the panels are of queries, and the rounds are keys.
  }];
  let parameters = (ins "size_t":$panels, "size_t":$depth);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Plan_ThreadsAttr : Plan_Attr<"Threads", "threads"> {
  let summary = "how threads share a kernel";
  let description = [{
    `count` threads divide the loops whose role is `split`, if all the loops together turn out to
    make at least `threshold` rounds.
  }];
  let parameters = (ins "size_t":$count, "Role":$split, "size_t":$threshold);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

//===--- Kernels ---===//

defvar Plan_NewLine = "`\\n` ` ` ` ` ` `";

class Plan_LoopNestOp<string mnemonic, dag choices, string format>
    : Plan_Op<mnemonic, [Pure, IsolatedFromAbove, AttrSizedOperandSegments,
                         AllTypesMatch<["destination", "tensor"]>]> {
  let arguments = !con(
      (ins AnyRankedTensor:$destination, Variadic<AnyType>:$inputs, Variadic<Index>:$symbols,
           Plan_LoopsAttr:$loops, Plan_MapsAttr:$reads, OptionalAttr<Plan_MapsAttr>:$counters,
           Plan_MapsAttr:$writes, OptionalAttr<Plan_TileAttr>:$tile),
      choices);
  let results = (outs AnyRankedTensor:$tensor);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = !interleave([
      "$loops (`symbols` `(` $symbols^ `)`)?",
      "`ins` `(` ($inputs^ `:` type($inputs))? `)`",
      "`reads` $reads (`counters` $counters^)?",
      "`outs` `(` $destination `:` type($destination) `)` `writes` $writes"], Plan_NewLine)
      # !subst("NEW_LINE", Plan_NewLine, format) # " attr-dict-with-keyword $body";
  let hasRegionVerifier = 1;
}

def Plan_KernelOp : Plan_LoopNestOp<"kernel", (ins OptionalAttr<DenseI64ArrayAttr>:$layout),
    "(NEW_LINE `layout` $layout^)? (NEW_LINE `tile` $tile^)?"> {
  let summary = "a loop nest that computes one tensor";
  let description = [{
    The result is the destination, with what the body yields at each point of the loops written
    over it. Each map has a subscript for each axis of its tensor, and none for an input that is a
    single number. The body has an argument for each input, and then one for each of the `counters`,
    which is that map's one subscript itself. The maps' symbols are sizes and offsets that are known
    only at run time.

    `layout` lists the result's axes as they will lie in memory, from the outermost to the innermost.
  }];
}

def Plan_NestOp : Plan_LoopNestOp<"nest",
    (ins OptionalAttr<I64Attr>:$lanes, OptionalAttr<Plan_Packing>:$packing,
         OptionalAttr<Plan_BlocksAttr>:$blocks, OptionalAttr<Plan_ThreadsAttr>:$threads,
         UnitAttr:$prefetch_panels, UnitAttr:$prefetch_result, UnitAttr:$streams,
         OptionalAttr<I64Attr>:$interleave,
         OptionalAttr<I64Attr>:$max_unrolled_sums, OptionalAttr<DenseI64ArrayAttr>:$short_tiles),
    [{(NEW_LINE `lanes` $lanes^)? (`tile` $tile^)? (`packing` $packing^)?
      (NEW_LINE `blocks` $blocks^)? (NEW_LINE `threads` $threads^)?}]> {
  let summary = "a kernel whose tensors have their places in memory";
  let description = [{
    It is like a `plan.kernel`, but each map of a tensor has one subscript, which counts that
    tensor's elements in row-major order. So a map's coefficients are strides.

    `lanes` is the most elements in a vector, and the body is computed for `interleave` vectors at
    once. A nest that slides a window may have a `tile` too, of neighbouring places of that window.
    `prefetch_panels` and `prefetch_result` ask for a product's next block, and for the place of a
    tile, ahead of their use. LLVM may not unroll a micro-kernel that has more than
    `max_unrolled_sums` vectors of sums. A last tile that is short of rows takes the first height in
    `short_tiles` that is enough. With `streams`, a product has no row loop, and the rows of its tile
    are rounds of its parallel loops, each of which reads a panel of its own.
  }];
}

class Plan_FoldOp<string mnemonic> : Plan_Op<mnemonic, [
    Pure, SameOperandsAndResultType, ParentOneOf<["KernelOp", "NestOp"]>]> {
  let arguments = (ins StrAttr:$combiner, AnyType:$term, AnyType:$start);
  let results = (outs AnyType:$total);
  let assemblyFormat = "$combiner $term `from` $start attr-dict `:` type($total)";
  let hasVerifier = 1;
}

def Plan_ReduceOp : Plan_FoldOp<"reduce"> {
  let summary = "combines a term for each round of the kernel's reduction loops, in any order";
}

def Plan_PoolOp : Plan_FoldOp<"pool"> {
  let summary = "combines a term for each round of a product's window loops";
}

def Plan_TransformOp : Plan_Op<"transform", [
    Pure, AllTypesMatch<["term", "start", "total"]>, ParentOneOf<["KernelOp", "NestOp"]>]> {
  let summary = "applies a small matrix to the rows of a square of terms, and to its columns";
  let description = [{
    Like a `plan.reduce` that sums, with each term multiplied by `matrix[i, k] * matrix[j, l]`.
    The counters `i` and `j` move with the patch loops, and `k` and `l` with the reduction loops.
  }];
  let arguments = (ins AnyFloat:$term, AnyFloat:$start, Index:$i, Index:$j, Index:$k, Index:$l,
                       F64ElementsAttr:$matrix);
  let results = (outs AnyFloat:$total);
  let assemblyFormat = [{
    $term `at` `[` $k `,` $l `]` `to` `[` $i `,` $j `]` `from` $start `by` $matrix attr-dict `:` type($total)
  }];
}

def Plan_Zeroed : Plan_Enum<"Zeroed", "which queries get zeros, where a softmax would give NaN", [
    I32EnumAttrCase<"Masked", 0, "masked">,
    I32EnumAttrCase<"Undefined", 1, "undefined">]>;

def Plan_AttendOp : Plan_Op<"attend", [
    Pure, SameOperandsAndResultType, ParentOneOf<["KernelOp", "NestOp"]>]> {
  let summary = "the mean of a value over the key loop, weighted by the softmax of a score";
  let description = [{
    The score comes from the kernel's `plan.reduce`. With `zeroing masked`, a query whose scores are
    all minus infinity gives 0. With `zeroing undefined`, so does any whose softmax is NaN.
  }];
  let arguments = (ins AnyFloat:$score, AnyFloat:$value, OptionalAttr<Plan_Zeroed>:$zeroing);
  let results = (outs AnyFloat:$mean);
  let assemblyFormat = "$value `by` $score (`zeroing` $zeroing^)? attr-dict `:` type($mean)";
}

def Plan_PickOp : Plan_Op<"pick", [
    Pure, AllTypesMatch<["term", "picked"]>, ParentOneOf<["KernelOp", "NestOp"]>]> {
  let summary = "a term as it is in one round of the lookup loop";
  let description = [{ A round past the last counts as the last. }];
  let arguments = (ins AnyType:$term, Index:$round);
  let results = (outs AnyType:$picked);
  let assemblyFormat = "$term `at` $round attr-dict `:` type($picked)";
}

def Plan_DotOp : Plan_Op<"dot", [Pure, ParentOneOf<["KernelOp", "NestOp"]>]> {
  let summary = "multiplies two pairs of signed 16-bit integers, and adds the products";
  let description = [{ Each pair is the halves of an `i32`. The result must be the term of a sum. }];
  let arguments = (ins I32:$lhs, I32:$rhs);
  let results = (outs I32:$sum);
  let assemblyFormat = "$lhs `,` $rhs attr-dict";
}

def Plan_RowsOp : Plan_Op<"rows", [Pure]> {
  let summary = "nests that share their first loop, and run one row at a time";
  let description = [{
    A result that is not yielded needs room for only one row on each thread.
  }];
  let arguments = (ins OptionalAttr<Plan_ThreadsAttr>:$threads);
  let results = (outs Variadic<AnyRankedTensor>:$tensors);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "(`threads` $threads^)? `->` type($tensors) attr-dict-with-keyword $body";
  let hasRegionVerifier = 1;
}

def Plan_YieldOp : Plan_Op<"yield", [
    Pure, Terminator, ParentOneOf<["KernelOp", "NestOp", "RowsOp"]>]> {
  let summary = "gives a kernel's element, or the results of a `plan.rows`";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

def Plan_CallOp : Plan_Op<"call", [NoMemoryEffect, AttrSizedOperandSegments,
    RangedTypesMatchWith<"each result has the type of its destination", "destinations", "tensors", "$_self">,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "calls a kernel's function on tensors";
  let description = [{
    The function takes the inputs and then the destinations, each tensor as a `memref` of rank 1. It
    writes only to the destinations, and the results are what those then hold. One-Shot Bufferize
    turns the op into a `func.call`.
  }];
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$inputs,
                       Variadic<AnyRankedTensor>:$destinations);
  let results = (outs Variadic<AnyRankedTensor>:$tensors);
  let assemblyFormat = [{
    $callee `ins` `(` ($inputs^ `:` type($inputs))? `)`
    `outs` `(` $destinations `:` type($destinations) `)` attr-dict
  }];
}

def Plan_ContiguousOp : Plan_Op<"contiguous", [NoMemoryEffect, SameOperandsAndResultType]> {
  let summary = "the same tensor, in a buffer without gaps";
  let description = [{ One-Shot Bufferize removes the op, or makes it a copy if the tensor is a slice. }];
  let arguments = (ins AnyRankedTensor:$source);
  let results = (outs AnyRankedTensor:$tensor);
  let assemblyFormat = "$source attr-dict `:` type($tensor)";
}
