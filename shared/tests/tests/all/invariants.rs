//! Those invariants of the book's architecture page that a program can check.

mod dependencies;
mod locations;
mod pages;
mod sources;
mod stages;
