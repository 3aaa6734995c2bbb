//! The cost model: every number that a choice depends on, with its reason. Those of one CPU are in
//! [`Machine`](crate::machine::Machine).

/// What a size that is known only at run time counts as.
pub const TYPICAL_SIZE: f64 = 1024.0;

// Fusion

/// Inlining may double a program, and add this many ops besides. So compile time stays in step.
pub const INLINING_ALLOWANCE: usize = 2000;
/// A longer body would run out of vector registers.
pub const MAX_FUSED_VALUES: usize = 64;
/// Each input takes a general register.
pub const MAX_FUSED_INPUTS: usize = 12;
/// So many additions or comparisons take less time than to store their result and load it again.
pub const MAX_REPEATED_STEPS: usize = 2;
/// The most terms in a sum that cannot be set aside while half done. Its panel must fit the cache.
pub const MAX_UNBROKEN_DEPTH: usize = 8192;
/// The most terms in a product that writes over one of its inputs. So many are one block anyway.
pub const MAX_UPDATING_DEPTH: usize = 512;
/// The most results that one tile can pool, since each takes a register.
pub const MAX_WINDOW: usize = 9;
/// Longer chains of nests over rows would be slow to compile, and seldom alike.
pub const MAX_ROW_CHAIN: usize = 8;

// Winograd

/// The sides of the squares of results that Winograd's method is tried for. Larger ones lose too many digits.
pub const WINOGRAD_SIDES: [usize; 2] = [2, 4];

/// The sizes of a 3 by 3 convolution.
#[derive(Clone, Copy)]
pub struct ConvolutionSizes {
    pub images: f64,
    pub height: usize,
    pub width: usize,
    pub inputs: usize,
    pub outputs: usize,
}

// ANCHOR: winograd
impl ConvolutionSizes {
    /// The time that it takes, in multiply-adds: directly, or in squares of results of some side.
    pub fn time(self, side: Option<usize>, lanes: usize) -> f64 {
        // What a number costs that comes from beyond the second-level cache, or goes there.
        let memory = 2.5 * lanes as f64;
        let (inputs, outputs) = (self.inputs as f64, self.outputs.next_multiple_of(lanes) as f64);
        // A product waits either for its arithmetic or for its weights.
        let product = |rows: f64| rows.max(memory) * inputs * outputs;
        let Some(side) = side else {
            return 9.0 * product(self.images * (self.height * self.width) as f64);
        };
        let squares = self.images * (self.height.div_ceil(side) * self.width.div_ceil(side)) as f64;
        let transforms = squares * (self.inputs.max(lanes) as f64 + outputs) * memory;
        ((side + 2) * (side + 2)) as f64 * (product(squares) + transforms)
    }

    /// The side that is quickest, if it is quicker by enough to be worth its digits and its memory.
    pub fn best_side(self, lanes: usize) -> Option<usize> {
        let time = |side| self.time(Some(side), lanes);
        let best = WINOGRAD_SIDES.into_iter().min_by(|&x, &y| time(x).total_cmp(&time(y)));
        best.filter(|&side| time(side) < 0.9 * self.time(None, lanes))
    }
}
// ANCHOR_END: winograd

// Attention

/// The most elements in a query and a value together. A panel of each is on the stack.
pub const MAX_HEAD_ELEMENTS: usize = 512;
/// The bytes of queries and of results that a thread holds. The more, the fewer times each key is fetched.
pub const QUERY_BLOCK_BYTES: usize = 64 << 10;
/// About so many keys are scored at a time. They, their values and their scores stay in the nearest cache.
pub const KEY_BLOCK: usize = 64;

// Narrow numbers

/// Whether a tile should widen weights itself, in so many steps, if each serves so many rows. Two
/// steps hide behind the multiply-adds. With few rows, any number hide behind the wait for memory.
pub fn pays_to_widen_late(rows: f64, steps: usize) -> bool {
    steps <= 2 || rows <= 32.0
}

/// So many terms with one scale are summed apart, and their sum is scaled. That takes a second set of sums.
pub const MIN_SCALED_GROUP: f64 = 16.0;

/// Putting numbers into pairs at run time pays if each then serves at least so many products.
pub const MIN_USES_OF_PAIR: f64 = 8.0;

// Copies

/// A smaller gather is quick as plain loops, and quicker to compile.
pub const MIN_LOOKUP_ELEMENTS: f64 = 1024.0;
/// A smaller tensor is padded by filling all of it first, which takes fewer kernels.
pub const MIN_BORDERED_ELEMENTS: f64 = 2048.0;
/// The windows of a pooling are cut short for an input of so many elements, if that takes no more
/// kernels than 3 by 3 windows do. Each costs its time to compile.
pub const MIN_PEELED_ELEMENTS: f64 = 32_768.0;
pub const MAX_PEELED_KERNELS: usize = 9;
/// A result is written into a larger tensor only in runs of so many elements. Shorter ones waste lanes.
pub const MIN_PLACED_RUN: f64 = 16.0;
/// With more kernels than this around one tensor, comparing them pair by pair takes too long.
pub const MAX_SHARERS: usize = 64;

// Layouts

/// Where a product would get its vectors from.
#[derive(Clone, Copy)]
pub enum Supply {
    /// Weights, which are packed at no cost at run time.
    Weights,
    /// Neighbouring elements.
    Rows,
    /// Elements that must be transposed at run time.
    Scattered,
}

// ANCHOR: column
/// How good a loop would be as a product's column. Higher is better.
pub fn column_score(length: f64, supply: Supply, is_last_axis: bool, depth: f64) -> f64 {
    // Where each result takes so many terms, little counts but the work on those.
    let is_deep = depth >= 1024.0;
    // Up to the width of a vector, a longer loop leaves fewer lanes idle.
    let fullness = length.min(if is_deep { 8.0 } else { 4.0 });
    let supply = match supply {
        Supply::Weights => 2.0,
        Supply::Rows => 1.0,
        Supply::Scattered => 0.7,
    };
    // Along any other axis the result is not row-major, and may need a copy later.
    let order = if is_deep { 1.1 } else { 1.5 };
    fullness * supply * if is_last_axis { order } else { 1.0 }
}
// ANCHOR_END: column

/// Whether to transpose the factor that is read a number at a time, if that is too large for the nearest
/// cache. It pays if the terms lie a power of two apart, since they then compete for the same few places
/// in the cache, or if each of many is on another page. Where each number serves very many columns, the
/// copy costs next to nothing, and it is enough that each is on another cache line.
pub fn pays_to_transpose(stride: f64, depth: f64, elements: f64, columns: f64) -> bool {
    let is_awkward = stride % 512.0 == 0.0 || depth >= 256.0;
    let is_far = stride >= if columns >= 384.0 { 32.0 } else { 512.0 };
    is_far && is_awkward && depth >= 32.0 && elements >= 16_384.0
}

/// Whether a constant may be stored again with so many elements. A broadcast can have far more.
pub fn may_rearrange(elements: usize, new_elements: f64) -> bool {
    (1.0..=16.0 * elements as f64 + 65_536.0).contains(&new_elements)
}

// Tiles

/// No CPU has the registers for a taller tile.
pub const MAX_TILE_ROWS: usize = 16;
/// Rows at unrelated addresses each take a general register.
pub const MAX_LOOSE_ROWS: usize = 8;
/// The widest tile, in vectors. A wider one has too few rows to repay its loads.
pub const MAX_TILE_VECTORS: usize = 8;
/// With a dynamic width, every narrower tile is compiled too.
pub const MAX_DYNAMIC_TILE_VECTORS: usize = 4;
/// Further heights for a last tile, where the rows are dynamic. Each costs its time to compile.
pub const SHORT_TILES: [usize; 3] = [1, 2, 4];
/// With at least so many tiles, a last one that repeats rows wastes too little to matter.
pub const MANY_TILES: usize = 8;

/// A factor with no more columns than this to each round of its parallel loops counts as cut into panels.
pub const MAX_PANEL_COLUMNS: usize = 64;
/// With fewer elements than this, such a factor is not worth a second version of its product.
pub const MIN_STREAMED_ELEMENTS: f64 = 16_384.0;
/// A product with one row waits for memory, and reads so many panels at once. A core fetches ahead
/// along each, and so has more requests under way than it would along one.
pub const STREAMS: usize = 4;

// ANCHOR: cycles
/// The time for one step of a tile's sums, on a core that starts two multiply-adds and two loads
/// in a cycle, and takes four cycles for a multiply-add. Loads also count a little for themselves.
pub fn cycles(rows: usize, vectors: usize) -> f64 {
    let (rows, vectors) = (rows as f64, vectors as f64);
    let busiest = (rows * vectors / 2.0).max((rows + vectors) / 2.0).max(4.0);
    if vectors == 0.0 { 0.0 } else { busiest + 0.1 * (rows + 2.0 * vectors) }
}
// ANCHOR_END: cycles

/// Unrolled, a micro-kernel needs a second register for many of its sums, and LLVM would keep some
/// on the stack. AVX-512 is spared, as its multiply-add broadcasts from memory.
pub fn max_unrolled_sums(vector_bytes: usize, registers: usize) -> Option<usize> {
    (vector_bytes < 64).then_some((registers - 1) / 2)
}

/// Such a micro-kernel is unrolled this far before LLVM sees it, which spares most of the counting.
pub const MAX_STEPS_IN_ROUND: usize = 4;

/// The most places of a window that are worked on at once. So many sums hide the wait for each.
pub const MAX_WINDOW_PLACES: usize = 8;
/// The widest window whose rows are unrolled.
pub const MAX_WINDOW_WIDTH: usize = 11;
/// A body with an `exp` or the like is computed for this many vectors at once.
pub const INTERLEAVED_VECTORS: usize = 4;

// Blocks

/// The part of the second-level cache that a block takes. Rows and results pass through the rest.
pub const BLOCK_SHARE_OF_CACHE: f64 = 0.5;
/// A block of weights takes less, since the next one is fetched beside it.
pub const WEIGHTS_SHARE_OF_CACHE: f64 = 0.25;
/// A tile sums about this many bytes of each row at a time, which then stay in the nearest cache.
pub const DEPTH_BYTES: usize = 2048;
/// A factor that is no larger stays in the nearest cache, however it is laid out.
pub const SMALL_FACTOR_BYTES: f64 = 32_768.0;
/// A large factor that is read only once is read along this many of its rows at a time. The CPU
/// fetches ahead along a few rows, but not down a panel.
pub const STREAMED_ROWS: usize = 8;
/// Shorter rows lie close enough together for the CPU to follow a panel down them.
pub const LONG_ROW_BYTES: usize = 512;

// Threads. Starting them takes about a microsecond, and each must then fetch its data from another
// core. These are the numbers of points from which that pays.

/// A product does many multiply-adds in a cycle.
pub const THREADED_PRODUCT: usize = 1 << 20;
/// With a single row, it waits for memory.
pub const THREADED_ROW_PRODUCT: usize = 1 << 17;
/// A plain nest waits for memory, twice or more at each point.
pub const THREADED_NEST: usize = 1 << 16;
/// A chain over rows passes each point several times.
pub const THREADED_ROWS: usize = 1 << 14;

/// What it counts for that threads split a product's rows, where other loops count 1. Each thread
/// then reads every panel, and packs it if that is done at run time.
pub fn row_split_score(packs: bool) -> f64 {
    if packs { 0.9 } else { 0.98 }
}

// Code

/// A reduction keeps this many vectors going, so that none waits for its own last step.
pub const REDUCTION_CHAINS: usize = 4;
/// So many elements fill at least a cache line, which two threads should not both write to.
pub const CACHE_LINE_ELEMENTS: usize = 64;
/// Along a shorter axis, gathering lanes one by one is quicker than transposing squares.
pub const MIN_TRANSPOSED_LENGTH: i64 = 4;
/// What one prefetch brings.
pub const CACHE_LINE_BYTES: usize = 64;
/// Buffers start on a cache line, so that no vector straddles two.
pub const ALIGNMENT: usize = 64;

/// How many times a tensor is updated in place before it is copied. Up to here, bufferizing takes no
/// longer for an update than compiling its kernel does.
pub const MAX_VERSIONS: usize = 64;
/// How many branches and loops in a loop One-Shot Bufferize may follow. Its time doubles with each,
/// and up to here cannot be told from noise.
pub const MAX_FORKS: usize = 4;
