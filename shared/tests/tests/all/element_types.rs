//! Each element type, through files, libraries and executables.

use mountain_goat_bridge::{Registry, Type};
use mountain_goat_driver::Source;
use mountain_goat_runtime::{self as runtime, ElementType, Target};
use mountain_goat_tensor::{DType, Function, Number, Tensor, npy};

use crate::support::{Shell, assert_contains, assert_lacks};

/// The absolute value tells a byte's sign: that of -3 is 3, and that of 253 would be 253.
const ABS: &str = "func.func @main(%x: tensor<2xi8>) -> (tensor<2xi8>, tensor<2xi8>) {
  %y = tosa.abs %x : (tensor<2xi8>) -> tensor<2xi8>
  return %x, %y : tensor<2xi8>, tensor<2xi8>
}";

#[test]
fn mlir_types_have_one_meaning() {
    let context = Registry::new().context();
    let dtype = |text| DType::of(Type::parse(&context, text).unwrap()).map(DType::name);
    for same in ["i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64"] {
        assert_eq!(dtype(same), Some(same));
        assert_eq!(DType::named(same).unwrap().to_type(&context).to_string(), same);
    }
    for (text, name) in [("i1", "bool"), ("index", "i64"), ("ui8", "u8"), ("si16", "i16")] {
        assert_eq!(dtype(text), Some(name));
    }
    for text in ["i4", "i12", "i48", "i128", "ui1", "f80", "complex<f32>"] {
        assert_eq!(dtype(text), None, "{text}");
    }
}

#[test]
fn every_type_keeps_its_extremes_in_a_file() {
    for &dtype in DType::ALL {
        let ends = Number::range(dtype);
        assert!(ends[0] < ends[1], "{dtype}");
        let tensor = Tensor::from_numbers(dtype, &[1, 2], |offset| ends[offset]).unwrap();
        let read = npy::read(&npy::write(tensor.view())).unwrap();
        assert_eq!((read.dtype(), read.numbers().collect()), (dtype, ends.to_vec()));
    }
}

#[test]
fn a_tosa_library_says_that_its_bytes_are_signed() {
    let shell = Shell::new();
    shell.write("abs.mlir", ABS).stdout("ch10 abs.mlir --emit shared -o libabs.so");
    let header = shell.read("libabs.h");
    assert_contains(&header, "main: (tensor<2xi8>) -> (tensor<2xi8>, tensor<2xi8>)");
    assert_contains(&header, " int8_t *aligned;");
    assert_lacks(&header, "uint8_t");

    let function = Function::load(shell.path("libabs.so"), "main").unwrap();
    let signed = Tensor::from(vec![-3_i8, 5]);
    assert_eq!(function.call(&[signed.view()]).unwrap(), [signed, vec![3_i8, 5].into()]);
    let error = function.call(&[Tensor::from(vec![253_u8, 5]).view()]).unwrap_err();
    assert_contains(&error.message, "must be tensor<2xi8>, but is tensor<2xu8>");
}

#[test]
fn the_runtime_takes_unsigned_bytes_for_signed_ones() {
    let source = Source::new("abs.mlir", ABS).unwrap();
    let function: runtime::Function =
        ch10::chapter().compile(&source, "main", &Target::default()).unwrap();
    assert_eq!(function.signature().arguments[0].element, ElementType::U8);

    let bytes = Tensor::from(vec![253_u8, 5]);
    let expected = [bytes.clone(), vec![3_u8, 5].into()];
    assert_eq!(function.call(&[bytes.view()]).unwrap(), expected);
    let mut rooms = [(); 2].map(|()| Tensor::zeros(ElementType::U8, &[2]).unwrap());
    function.call_into(&[bytes.view()], &mut rooms.each_mut().map(Tensor::view_mut)).unwrap();
    assert_eq!(rooms, expected);

    let signed = Tensor::from(vec![-3_i8, 5]);
    assert_eq!(function.call(&[signed.view()]).unwrap()[0], signed);
}

#[test]
fn the_command_reads_and_prints_integers_of_each_width() {
    let shell = Shell::new();
    for (name, lowest) in [("i8", -128), ("i16", -32768)] {
        let r#type = format!("tensor<2x{name}>");
        let same = format!("func.func @main(%x: {type}) -> {type} {{ return %x : {type} }}");
        shell.write("same.mlir", same);
        shell.stdout(&format!("ch10 same.mlir --input={lowest},7 --output out"));
        let printed = shell.stdout("ch10 same.mlir --input out/output_0.npy");
        assert_eq!(printed, format!("[{lowest}, 7]\n"));
        let too_high = format!("ch10 same.mlir --input={},7", -lowest);
        shell.fails(&too_high, &format!("is not a value of {name}"));

        let constant = format!(
            r#"func.func @main() -> {type} {{
                 %x = "tosa.const"() <{{values = dense<[{lowest}, 7]> : {type}}}> : () -> {type}
                 return %x : {type}
               }}"#
        );
        shell.write("constant.mlir", constant);
        let printed = shell.stdout("ch10 constant.mlir --emit exe -o constant && ./constant");
        assert_contains(&printed, &format!("[{lowest},  7]"));
    }
}
