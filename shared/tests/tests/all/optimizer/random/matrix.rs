//! The reference's values. They hold small integers, so the order of a sum does not matter.

use std::ops::Index;

use mountain_goat_runtime::Tensor;

#[derive(Clone, PartialEq)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub elements: Vec<f32>,
}

impl Matrix {
    pub fn new(rows: usize, columns: usize, mut element: impl FnMut(usize, usize) -> f32) -> Self {
        let elements = (0..rows * columns).map(|at| element(at / columns, at % columns)).collect();
        Self { rows, columns, elements }
    }

    /// One of the same shape.
    pub fn like(&self, element: impl FnMut(usize, usize) -> f32) -> Self {
        Self::new(self.rows, self.columns, element)
    }

    pub fn to_tensor(&self) -> Tensor {
        Tensor::from_fn(&[self.rows, self.columns], |at| self.elements[at]).unwrap()
    }

    pub fn from_tensor(tensor: &Tensor) -> Self {
        let &[rows, columns] = tensor.shape() else { panic!("it is no matrix") };
        Self { rows, columns, elements: tensor.as_slice().unwrap().to_vec() }
    }
}

impl Index<[usize; 2]> for Matrix {
    type Output = f32;

    fn index(&self, [row, column]: [usize; 2]) -> &f32 {
        assert!(column < self.columns);
        &self.elements[row * self.columns + column]
    }
}
