//! Calling compiled functions from Rust.

use std::{panic, thread};

use indoc::indoc;
use mountain_goat_bridge::Result;
use mountain_goat_driver::{Compilation, Source};
use mountain_goat_runtime::ndarray::{Array2, ArrayD, array, s};
use mountain_goat_runtime::{
    ElementType, Function, Target, Tensor, TensorView, TensorViewMut, capture_prints, with_element,
};

use crate::support::{Example, Shell, assert_contains};

/// The entry `f` of a program, in the JIT and from a library.
fn both_ways(program: &str) -> [Function; 2] {
    let shell = Shell::new();
    shell.write("f.mlir", program).stdout("ch06 f.mlir --entry f --emit shared -o f.so");
    let jit =
        ch06::chapter().compile(&Source::new("f.mlir", program).unwrap(), "f", &Target::default());
    [jit.unwrap(), Function::load(shell.path("f.so"), "f").unwrap()]
}

fn add() -> String {
    Example::read("shared/examples/library/add.mlir").text.replace("@add", "@f")
}

#[test]
fn the_books_example() -> Result {
    let text = Example::read("shared/examples/library/add.mlir").text;
    // ANCHOR: rust
    let add = ch06::compile(&text, "add")?;

    let a = array![[1.0_f32, 2.0], [3.0, 4.0]];
    let b = Tensor::new(&[2, 2], vec![10.0_f32, 20.0, 30.0, 40.0])?;
    let results = add.call(&[TensorView::try_from(&a)?, b.view()])?;
    assert_eq!(results[0].as_slice::<f32>()?, [11.0, 22.0, 33.0, 44.0]);

    let mut room = Array2::<f32>::zeros((2, 2));
    add.call_into(&[b.view(), b.view()], &mut [TensorViewMut::try_from(&mut room)?])?;
    assert_eq!(room, array![[20.0, 40.0], [60.0, 80.0]]);

    let error = add.call(&[b.view(), Tensor::scalar(1.0_f32).view()]).unwrap_err();
    assert_eq!(error.message, "argument 1 of @add must be tensor<?x?xf32>, but is tensor<f32>");
    // ANCHOR_END: rust
    Ok(())
}

#[test]
fn one_function_serves_many_sizes_and_threads() {
    for add in both_ways(&add()) {
        let add = &add;
        thread::scope(|scope| {
            for rows in 0..4 {
                scope.spawn(move || {
                    for columns in 0..200 {
                        let x = Tensor::from_fn(&[rows, columns], |i| i as f32).unwrap();
                        let twice = Tensor::from_fn(&[rows, columns], |i| 2.0 * i as f32).unwrap();
                        assert_eq!(add.call(&[x.view(), x.view()]).unwrap(), [twice]);
                        // One thread's failure is not another's.
                        let other = Tensor::zeros(ElementType::F32, &[rows + 1, columns]).unwrap();
                        assert!(add.call(&[x.view(), other.view()]).is_err());
                    }
                });
            }
        });
    }
}

const MANY_RESULTS: &str = indoc! {"
    !t = tensor<9xf64>
    func.func @f(%x: !t, %n: i32, %scale: f32, %flag: i1) -> (!t, !t, i32, !t, !t, f32, tensor<?xf64>, i1) {
      %global = mg.constant dense<[1., 2., 3., 4., 5., 6., 7., 8., 9.]> : !t
      %new = mg.add %x, %global : !t, !t -> !t
      %view = tensor.cast %new : !t to tensor<?xf64>
      %square = arith.muli %n, %n : i32
      return %x, %global, %square, %new, %new, %scale, %view, %flag : !t, !t, i32, !t, !t, f32, tensor<?xf64>, i1
    }
"};

#[test]
fn each_result_owns_its_buffer_whatever_the_function_returns() {
    let counting = |from: f64| Tensor::from_fn(&[9], |i| from + i as f64).unwrap();
    let ones = Tensor::from(vec![1.0; 9]);
    let inputs =
        [ones.clone(), Tensor::scalar(-7_i32), Tensor::scalar(0.5_f32), Tensor::scalar(true)];
    let arguments = inputs.each_ref().map(Tensor::view);
    let expected = [
        ones.clone(),
        counting(1.0),
        Tensor::scalar(49_i32),
        counting(2.0),
        counting(2.0),
        inputs[2].clone(),
        counting(2.0),
        inputs[3].clone(),
    ];
    for f in both_ways(MANY_RESULTS) {
        let results = f.call(&arguments).unwrap();
        let mut addresses: Vec<_> =
            results.iter().chain(&inputs).map(|it| it.view().as_bytes().as_ptr()).collect();
        addresses.sort();
        addresses.dedup();
        assert_eq!(addresses.len(), results.len() + inputs.len());

        let mut room =
            expected.each_ref().map(|it| Tensor::zeros(it.element_type(), it.shape()).unwrap());
        f.call_into(&arguments, &mut room.each_mut().map(Tensor::view_mut)).unwrap();
        // Results outlive the code that made them.
        drop(f);
        assert_eq!((&results[..], &room, &inputs[0]), (&expected[..], &expected, &ones));
    }
}

#[test]
fn what_the_callers_buffers_held_does_not_matter() {
    let program = indoc! {r#"
        !m = tensor<?x?xf64>
        func.func @f(%x: !m) -> (!m, !m, tensor<?x1xf64>) {
          %turned = mg.transpose %x : !m to !m
          %square = mg.matmul %x, %turned : !m, !m -> !m
          %sums = mg.reduce %square {axis = 1 : i64, kind = "sum"} : !m -> tensor<?x1xf64>
          return %turned, %square, %sums : !m, !m, tensor<?x1xf64>
        }
    "#};
    let f = ch06::compile(program, "f").unwrap();
    for shape in [[2, 3], [2, 0], [0, 3]] {
        let x = Tensor::from_fn(&shape, |i| i as f64).unwrap();
        let results = f.call(&[x.view()]).unwrap();
        let mut room =
            [0, 1, 2].map(|i| Tensor::from_fn(results[i].shape(), |_| f64::NAN).unwrap());
        f.call_into(&[x.view()], &mut room.each_mut().map(Tensor::view_mut)).unwrap();
        assert_eq!(results, room);
    }
}

#[test]
fn a_wrong_argument_is_an_error_that_names_it() {
    let program = "func.func @f(%a: tensor<2x?xf32>, %b: f64) { return }";
    let zeros = |element, shape: &[usize]| Tensor::zeros(element, shape).unwrap();
    let (a, b) = (zeros(ElementType::F32, &[2, 5]), Tensor::scalar(1.0));
    for f in both_ways(program) {
        let error = |arguments: &[&Tensor]| {
            f.call(&arguments.iter().map(|it| it.view()).collect::<Vec<_>>()).unwrap_err().message
        };
        assert_eq!(f.call(&[a.view(), b.view()]).unwrap(), []);
        assert_contains(&error(&[&a]), "@f has 2 arguments, but was given 1");
        assert_contains(&error(&[&a, &b, &b]), "but was given 3");
        assert_contains(&error(&[&a, &a]), "argument 1 of @f must be f64, but is tensor<2x5xf32>");
        for wrong in [
            zeros(ElementType::F64, &[2, 5]),
            zeros(ElementType::F32, &[10]),
            zeros(ElementType::F32, &[3, 5]),
        ] {
            assert_contains(&error(&[&wrong, &b]), "argument 0 of @f must be tensor<2x?xf32>");
        }
    }
}

#[test]
fn a_failed_check_is_an_error_and_the_function_lives_on() {
    let [small, large] = [2, 3].map(|size| Tensor::zeros(ElementType::F32, &[2, size]).unwrap());
    for add in both_ways(&add()) {
        let error = add.call(&[small.view(), large.view()]).unwrap_err();
        assert_contains(
            &error.to_string(),
            "f.mlir:3:10: 'mg.add' op needs operands of the same shape",
        );
        let error = add
            .call_into(&[large.view(), large.view()], &mut [small.clone().view_mut()])
            .unwrap_err();
        assert_contains(&error.message, "the buffer for result 0 has the wrong size along axis 1");
        assert_eq!(add.call(&[small.view(), small.view()]).unwrap()[0], small);
    }
}

/// `mg` has only floats, so this enters the pipeline at the level of buffers.
#[test]
fn a_signature_may_be_longer_than_the_room_on_the_stack() {
    let t = "tensor<1x2x1x?x1xf32>";
    let arguments: Vec<_> = (0..12).map(|i| format!("%x{i}: {t}")).collect();
    let program = format!("func.func @f({}) -> {t} {{ return %x11 : {t} }}", arguments.join(", "));
    let tensors: Vec<_> =
        (0..12).map(|i| Tensor::new(&[1, 2, 1, 3, 1], vec![i as f32; 6]).unwrap()).collect();
    let views: Vec<_> = tensors.iter().map(Tensor::view).collect();
    for f in both_ways(&program) {
        assert_eq!(f.call(&views).unwrap(), tensors[11..]);
        let mut room = tensors[0].clone();
        f.call_into(&views, &mut [room.view_mut()]).unwrap();
        assert_eq!(room, tensors[11]);
    }
}

#[test]
fn every_element_type_goes_in_and_comes_out() {
    let chapter = ch06::chapter();
    let stages = &chapter.pipeline()
        [chapter.pipeline().iter().position(|it| it.name == "bufferized").unwrap()..];
    for (element, name) in
        ElementType::ALL.into_iter().zip(["f32", "f64", "i32", "i64", "i8", "i1"])
    {
        let text = format!(
            "func.func @f(%x: {name}, %y: memref<?x{name}>) -> memref<?x{name}> {{
               %zero = arith.constant 0 : index
               %size = memref.dim %y, %zero : memref<?x{name}>
               %z = memref.alloc(%size) : memref<?x{name}>
               memref.copy %y, %z : memref<?x{name}> to memref<?x{name}>
               memref.store %x, %z[%zero] : memref<?x{name}>
               return %z : memref<?x{name}>
             }}"
        );
        let context = chapter.context();
        let module = Source::new("f.mlir", text).unwrap().parse(&context).unwrap();
        let mut program = Compilation::new(module, stages).unwrap();
        let entry = ch06::choose_entry(&mut program, "f").unwrap();
        program.finish().unwrap();
        let f = Function::jit(program.module(), &entry, &Target::default()).unwrap();
        with_element!(element, T => {
            let (zero, one): (T, T) = (T::default(), "1".parse().or("true".parse()).unwrap());
            let results = f.call(&[Tensor::scalar(one).view(), Tensor::from(vec![zero, zero, one]).view()]);
            assert_eq!(results.unwrap(), [Tensor::from(vec![one, zero, one])]);
        });
    }
}

#[test]
fn arrays_convert_in_any_layout() {
    let whole = array![[1, 2, 3], [4, 5, 6], [7, 8, 9]];
    let address = whole.as_ptr();
    assert_eq!(TensorView::try_from(&whole).unwrap().as_slice::<i32>().unwrap().as_ptr(), address);
    assert!(TensorView::try_from(&whole.t()).is_err());
    for part in [
        whole.clone().reversed_axes(),
        whole.clone().slice_move(s![1..2, ..]),
        whole.clone().slice_move(s![..;-1, 1..]),
    ] {
        assert_eq!(ArrayD::<i32>::try_from(Tensor::from(part.clone())).unwrap(), part.into_dyn());
    }
    assert_eq!(Tensor::from(whole).as_slice::<i32>().unwrap().as_ptr(), address);
    assert!(Tensor::new(&[2, 2], vec![1.0; 3]).is_err());
    assert!(Tensor::new(&[0, usize::MAX, 2], Vec::<f32>::new()).is_err());
}

#[test]
fn a_library_that_cannot_serve_is_an_error() {
    let shell = Shell::new();
    shell.stdout("ch06 example.mlir --emit shared -o lib.so");
    let error = |file, entry| Function::load(shell.path(file), entry).err().unwrap().message;
    assert_contains(&error("lib.so", "other"), "has no entry @other");
    assert_contains(&error("missing.so", "main"), "No such file");
    assert_contains(&error("example.mlir", "main"), "cannot load");
}

#[test]
fn a_panic_ends_the_capture_of_prints() {
    let program = "func.func @f(%x: tensor<1xf64>) { mg.print %x : tensor<1xf64>  return }";
    let f = ch06::compile(program, "f").unwrap();
    let print = |number: f64| f.call(&[Tensor::from(vec![number]).view()]).unwrap();
    let (_, printed) = capture_prints(|| {
        print(1.0);
        assert!(panic::catch_unwind(|| capture_prints(|| panic!("oops"))).is_err());
        print(2.0);
    });
    assert_eq!(printed.iter().map(|it| it.values[0]).collect::<Vec<_>>(), [1.0, 2.0]);
}

/// Runs again in a process of its own, where no other test allocates.
#[test]
#[cfg(target_os = "linux")]
fn a_million_calls_leave_memory_flat() {
    const NAME: &str = "calling::a_million_calls_leave_memory_flat";
    if std::env::var_os("ALONE").is_none() {
        let this = std::env::current_exe().unwrap();
        let stdout = Shell::new().stdout(&format!("ALONE=1 '{}' --exact {NAME}", this.display()));
        return assert_contains(&stdout, "1 passed");
    }
    // Without those of files: how many of these a fault maps depends on the page cache.
    let resident_pages = || {
        let text = std::fs::read_to_string("/proc/self/statm").unwrap();
        let [resident, of_files] = [1, 2].map(|i| text.split(' ').nth(i).unwrap().parse::<usize>());
        resident.unwrap() - of_files.unwrap()
    };
    // The failure comes while a temporary is live.
    let program = add().replace(
        "%sum = mg.add %a,",
        "%t = mg.neg %a : tensor<?x?xf32> -> tensor<?x?xf32>\n%sum = mg.add %t,",
    );
    let [good, bad] = [2, 3].map(|size| Tensor::zeros(ElementType::F32, &[2, size]).unwrap());
    for f in both_ways(&program) {
        let calls = |count| {
            (0..count).for_each(|_| assert!(f.call(&[good.view(), good.view()]).is_ok()));
            (0..count / 10).for_each(|_| assert!(f.call(&[good.view(), bad.view()]).is_err()));
        };
        calls(1_000);
        let before = resident_pages();
        calls(1_000_000);
        // One leak for each failure alone would be 800 pages.
        assert!(resident_pages() < before + 64, "{before} pages became {}", resident_pages());
    }
}
