//! Kernels: the `gpu` dialect, and the types and attributes of its targets.

use melior::ir::r#type::MemRefType;
use melior::ir::{AttributeLike, TypeLike};
use mlir_sys::*;

use crate::{Attribute, Builder, Op, Symbol, Type, Value, ffi};

/// The number that both SPIR-V's and NVIDIA's lowerings take for the memory of a workgroup.
const SHARED_MEMORY: i64 = 3;

/// What the body of a [`launch`](Builder::launch) is given.
#[non_exhaustive]
pub struct Launched<'c> {
    /// The place of the workgroup in the grid, as `[x, y]`.
    pub group: [Value<'c>; 2],
    /// The place of the thread in its workgroup.
    pub thread: Value<'c>,
    /// The buffers that each workgroup has to itself.
    pub shared: Vec<Value<'c>>,
}

impl<'c> Builder<'c> {
    /// `gpu.launch`, of a grid with two dimensions whose workgroups have one. Each of `shared` is a
    /// number of elements and their type.
    pub fn launch(
        &self,
        [columns, rows]: [Value<'c>; 2],
        threads: usize,
        shared: &[(usize, Type<'c>)],
        body: impl FnOnce(&Self, Launched<'c>),
    ) -> Op<'c> {
        // An id and a size in three dimensions, for the workgroup and for the thread.
        const PLACES: usize = 12;
        let space = self.integer_attribute(self.integer_type(64), SHARED_MEMORY);
        let buffer = |&(count, element): &(usize, Type<'c>)| {
            MemRefType::new(element, &[count as i64], None, Some(space)).into()
        };
        let mut types = vec![self.index_type(); PLACES];
        types.extend(shared.iter().map(buffer).collect::<Vec<Type>>());

        let one = self.index(1);
        let op = self
            .op("gpu.launch")
            .operands([columns, rows, one, self.index(threads), one, one])
            .attribute("operandSegmentSizes", vec![0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0])
            .attribute("workgroup_attributions", shared.len() as i64)
            .region(&types)
            .insert();
        let (b, mut places) = self.enter(op, 0);
        let shared = places.split_off(PLACES);
        body(&b, Launched { group: [places[0], places[1]], thread: places[3], shared });
        b.op("gpu.terminator").insert();
        op
    }

    /// Says what outlining is to call the kernel of a `gpu.launch`.
    pub fn name_launch(&self, launch: Op<'c>, name: Symbol) {
        self.assert_may_touch([launch]);
        launch.set_attribute("function", name);
    }

    /// `@module::@kernel`
    pub fn kernel_reference(&self, module: &Symbol, kernel: &Symbol) -> Attribute<'c> {
        let context = self.context().to_raw();
        // SAFETY: MLIR copies the names, and there is one nested reference.
        unsafe {
            let inner = mlirFlatSymbolRefAttrGet(context, ffi::string_ref(&kernel.0));
            Attribute::from_raw(mlirSymbolRefAttrGet(
                context,
                ffi::string_ref(&module.0),
                1,
                &inner,
            ))
        }
    }

    /// `#spirv.entry_point_abi<..>`, for workgroups of some size. The C API has no function for it.
    pub fn spirv_entry_point(&self, threads: &[i32]) -> Attribute<'c> {
        let text = format!("#spirv.entry_point_abi<workgroup_size = {threads:?}>");
        Attribute::parse(self.context(), &text).expect("the spirv dialect is loaded")
    }

    /// The type of a copy that is under way on an NVIDIA GPU. The C API has none for that either.
    pub fn async_copy_token(&self) -> Type<'c> {
        Type::parse(self.context(), "!nvgpu.device.async.token").expect("nvgpu is loaded")
    }

    /// `memref<f32, strided<[], offset: ?>>`: one element, anywhere in a buffer.
    pub fn element_view_type(&self, element: Type<'c>) -> Type<'c> {
        // SAFETY: there are no strides or sizes to read, and null is the default memory space.
        unsafe {
            let (context, none) = (self.context().to_raw(), std::ptr::null());
            let offset = mlirShapedTypeGetDynamicStrideOrOffset();
            let layout = mlirStridedLayoutAttrGet(context, offset, 0, none);
            let space = mlirAttributeGetNull();
            Type::from_raw(mlirMemRefTypeGet(element.to_raw(), 0, none, layout, space))
        }
    }
}

impl<'c> Op<'c> {
    /// The module and the kernel that a `gpu.launch_func` names.
    pub fn launched_kernel(self) -> Option<[Symbol; 2]> {
        let reference = self.attribute::<Attribute>("kernel").filter(|it| it.is_symbol_ref())?;
        let names = [mlirSymbolRefAttrGetRootReference, mlirSymbolRefAttrGetLeafReference];
        // SAFETY: it is a reference, whose names live as long as the context.
        let name =
            |get: unsafe extern "C" fn(_) -> _| unsafe { ffi::bytes(get(reference.to_raw())) };
        Some(names.map(|get| Symbol(String::from_utf8_lossy(name(get)).into_owned())))
    }

    /// The code in the first object of a `gpu.binary`.
    pub fn gpu_code(self) -> Option<&'c [u8]> {
        let object = self.attribute::<Vec<Attribute>>("objects")?.first()?.to_raw();
        // SAFETY: the attribute is asked for its bytes only if it is an object. They live as long
        // as the context.
        unsafe {
            mlirAttributeIsAGPUObjectAttr(object)
                .then(|| ffi::bytes(mlirGPUObjectAttrGetObject(object)))
        }
    }
}
