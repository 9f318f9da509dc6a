//! The bytes of an input: counted against a budget, and decompressed.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;
use lts::{Meter, Stop};

pub(super) const GZIP: &[u8] = &[0x1F, 0x8B];
/// Gzip may give this much, and beyond it [`MAX_RATIO`] bytes for each of its own.
const FREE_BYTES: u64 = 64 << 20;
/// Logs of one repeated line reach about 300, and deflate ends near 1,030.
const MAX_RATIO: u64 = 500;

pub(super) struct Metered<'a> {
    input: &'a mut dyn Read,
    meter: &'a mut Meter,
    stop: Option<Stop>,
}

impl<'a> Metered<'a> {
    pub(super) fn new(input: &'a mut dyn Read, meter: &'a mut Meter) -> Self {
        Self { input, meter, stop: None }
    }

    /// Why the budget ended the input. A reader sees that only as an I/O error.
    pub(super) fn stop(&self) -> Option<Stop> {
        self.stop
    }
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.stop = self.meter.tick(length as u64).err();
        self.stop.map_or(Ok(length), |stop| Err(io::Error::other(stop)))
    }
}

/// Decompresses gzip, and takes a cut for the end.
pub(super) struct Inflated<R> {
    /// `Take` serves to count the compressed bytes.
    decoder: MultiGzDecoder<io::Take<R>>,
    given: u64,
    is_cut: bool,
}

impl<R: Read> Inflated<R> {
    pub(super) fn new(input: R) -> Self {
        Self { decoder: MultiGzDecoder::new(input.take(u64::MAX)), given: 0, is_cut: false }
    }

    pub(super) fn is_cut(&self) -> bool {
        self.is_cut
    }
}

impl<R: Read> Read for Inflated<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = match self.decoder.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                self.is_cut = true;
                0
            }
            other => other?,
        };
        self.given += length as u64;
        let taken = u64::MAX - self.decoder.get_ref().limit();
        if self.given > FREE_BYTES + taken.saturating_mul(MAX_RATIO) {
            let problem =
                format!("it expands over {MAX_RATIO} times; decompress it first if it is sound");
            return Err(io::Error::other(problem));
        }
        Ok(length)
    }
}
