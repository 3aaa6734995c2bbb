//! A device's buffers, and the addresses by which compiled code knows them.
//!
//! Vulkan's buffers have no addresses, so these are made up. The host's code may add to one as to any
//! pointer, and would fault at once if it read from one.

use std::collections::HashMap;

use mountain_goat_tensor::{Result, bail, ensure};

use crate::driver::{Description, Driver, Handle, Piece};

/// An address is this bit, the number of a buffer, and then `OFFSET_BITS` for a place in that.
const ON_DEVICE: u64 = 1 << 62;
const OFFSET_BITS: u32 = 40;

/// A buffer's size is a multiple of this, so a vector that begins inside one ends there too.
const GRAIN: usize = 256;
/// Freed buffers wait for reuse, until they hold this many bytes and none of them fits.
const MAX_SPARE_BYTES: usize = 256 << 20;

/// The bytes on each side of a guarded buffer, and what they hold. As a float, that is a NaN.
const CANARY_BYTES: usize = 4096;
const CANARY: u8 = 0xff;

pub struct Memory {
    pub driver: Box<dyn Driver>,
    description: Description,
    /// The size of a canary, or 0.
    margin: usize,
    live: HashMap<u64, Allocation>,
    next_number: u64,
    /// By their capacity.
    spare: HashMap<usize, Vec<Handle>>,
    /// The bytes in all buffers, live or spare.
    held: usize,
}

#[derive(Clone, Copy)]
struct Allocation {
    buffer: Handle,
    bytes: usize,
    capacity: usize,
}

pub fn is_on_device(address: u64) -> bool {
    address & ON_DEVICE != 0
}

impl Memory {
    pub fn new(driver: Box<dyn Driver>, description: Description, has_canaries: bool) -> Self {
        let (live, spare) = Default::default();
        let margin = if has_canaries { CANARY_BYTES } else { 0 };
        Self { driver, description, margin, live, next_number: 0, spare, held: 0 }
    }

    pub fn limit_to(&mut self, bytes: usize) {
        self.description.memory = self.description.memory.min(bytes);
    }

    pub fn allocate(&mut self, bytes: usize) -> Result<u64> {
        let capacity = capacity_for(bytes.min(1 << OFFSET_BITS) + 2 * self.margin);
        let spare = self.spare.get_mut(&capacity).and_then(Vec::pop);
        let Some(buffer) = spare.map_or_else(|| self.new_buffer(capacity), |it| Ok(Some(it)))?
        else {
            let Description { name, memory, .. } = &self.description;
            bail!(
                "cannot allocate {}: out of memory on {name}, which has {}, with {} in use",
                in_mib(bytes),
                in_mib(*memory),
                in_mib(self.held)
            );
        };
        while self.live.contains_key(&self.next_number) {
            self.next_number = (self.next_number + 1) % (ON_DEVICE >> OFFSET_BITS);
        }
        self.live.insert(self.next_number, Allocation { buffer, bytes, capacity });
        if self.margin > 0 {
            let all = Piece { buffer, offset: 0, bytes: capacity };
            self.driver.upload(&vec![CANARY; capacity], all)?;
        }
        Ok(ON_DEVICE | self.next_number << OFFSET_BITS)
    }

    /// Work that is waiting may still use the buffer, since whatever reuses it comes later.
    pub fn free(&mut self, address: u64) -> Result {
        let outcome = self.check_canaries(address);
        if let Some(Allocation { buffer, capacity, .. }) = self.live.remove(&split(address).0) {
            self.spare.entry(capacity).or_default().push(buffer);
        }
        outcome
    }

    /// So many bytes from an address on.
    pub fn piece(&self, address: u64, bytes: usize) -> Result<Piece> {
        let (allocation, offset) = self.find(address)?;
        ensure!(offset + bytes <= allocation.bytes, "the program reaches past the end of a buffer");
        Ok(Piece { buffer: allocation.buffer, offset: self.margin + offset, bytes })
    }

    /// What a kernel gets for such a piece. It goes on to the buffer's end, or lavapipe would drop a
    /// stray store before that could hit a canary.
    pub fn argument(&self, address: u64, bytes: usize) -> Result<Piece> {
        let Description { name, largest_argument, .. } = &self.description;
        ensure!(
            bytes <= *largest_argument,
            "needs a buffer of {}, but a kernel on {name} takes at most {}",
            in_mib(bytes),
            in_mib(*largest_argument)
        );
        let (piece, (allocation, _)) = (self.piece(address, bytes)?, self.find(address)?);
        Ok(Piece { bytes: (allocation.capacity - piece.offset).min(*largest_argument), ..piece })
    }

    pub fn check_canaries(&mut self, address: u64) -> Result {
        let (Allocation { buffer, bytes, .. }, _) = self.find(address)?;
        let sides = [(0, "before the start"), (self.margin + bytes, "past the end")];
        for (offset, side) in sides.into_iter().filter(|_| self.margin > 0) {
            let mut canary = [0; CANARY_BYTES];
            self.driver.download(Piece { buffer, offset, bytes: CANARY_BYTES }, &mut canary)?;
            ensure!(canary == [CANARY; CANARY_BYTES], "a kernel has written {side} of a buffer");
        }
        Ok(())
    }

    fn find(&self, address: u64) -> Result<(Allocation, usize)> {
        let (number, offset) = split(address);
        match self.live.get(&number).filter(|_| is_on_device(address)) {
            Some(&allocation) => Ok((allocation, offset)),
            None => bail!("the program uses a buffer that is not on the device"),
        }
    }

    fn new_buffer(&mut self, capacity: usize) -> Result<Option<Handle>> {
        let spare: usize = self.spare.iter().map(|(bytes, buffers)| bytes * buffers.len()).sum();
        if spare > MAX_SPARE_BYTES {
            self.release_spares()?;
        }
        for _attempt in 0..2 {
            if self.held + capacity <= self.description.memory
                && let Some(buffer) = self.driver.allocate(capacity)?
            {
                self.held += capacity;
                return Ok(Some(buffer));
            }
            self.release_spares()?;
        }
        Ok(None)
    }

    fn release_spares(&mut self) -> Result {
        let outcome = self.driver.wait();
        for (capacity, buffers) in self.spare.drain() {
            self.held -= capacity * buffers.len();
            buffers.into_iter().for_each(|buffer| self.driver.free(buffer));
        }
        outcome
    }
}

impl Drop for Memory {
    /// Each function has freed its buffers by now.
    fn drop(&mut self) {
        _ = self.release_spares();
    }
}

/// Sizes that differ by a few percent share their spare buffers.
fn capacity_for(bytes: usize) -> usize {
    (bytes + 1).next_multiple_of(GRAIN.max(bytes.next_power_of_two() / 32))
}

/// The number of a buffer, and the place in it.
fn split(address: u64) -> (u64, usize) {
    ((address & !ON_DEVICE) >> OFFSET_BITS, (address % (1 << OFFSET_BITS)) as usize)
}

fn in_mib(bytes: usize) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}
