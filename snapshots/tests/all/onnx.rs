//! Chapter 9.

mod conformance;
