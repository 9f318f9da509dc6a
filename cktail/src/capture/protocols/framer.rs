//! Feeding a protocol's reader from a stream that is cut anywhere, and may have gaps.

use crate::capture::sink::Note;
use crate::capture::wire::{Side, Wire};

pub(in crate::capture) const GAP: &str =
    "is next to a gap in its TCP stream, where messages may be lost";
pub(super) const UNFINISHED: &str = "holds the start of a message whose end is missing";

pub(in crate::capture) enum Step {
    /// So many bytes are dealt with, which is at least one unless the state has changed.
    Took(usize),
    /// More are needed.
    Wait,
    /// They are malformed, and where the next message starts is not known.
    Lost(&'static str),
    /// After so many bytes, both directions speak another protocol, or an unknown one.
    Switch(usize, Option<Box<dyn Dissector>>),
}

/// Reads one protocol in both directions of a connection. `wire.side` is the sender.
pub(in crate::capture) trait Dissector {
    /// Reads from the start of `data`, which is not empty.
    fn read(&mut self, data: &[u8], wire: &mut Wire<'_>) -> Step;

    /// Whether reading can start again at `data`, once the place in the stream is lost.
    fn resumes(&self, _data: &[u8]) -> bool {
        true
    }

    /// `length` bytes are missing after the unread `partial`. Says whether no message is lost.
    fn gap(&mut self, _partial: &[u8], _length: usize, _wire: &mut Wire<'_>) -> bool {
        false
    }

    /// The direction ends with the unread `partial`.
    fn end(&mut self, partial: &[u8], wire: &mut Wire<'_>) {
        if !partial.is_empty() {
            wire.skip(UNFINISHED);
        }
    }

    /// The bytes that it keeps for unfinished messages.
    fn held(&self) -> usize {
        0
    }

    fn is_encrypted(&self) -> bool {
        false
    }
}

pub(in crate::capture) struct Framer {
    dissector: Box<dyn Dissector>,
    unread: [Vec<u8>; 2],
    is_lost: [bool; 2],
}

impl Framer {
    pub(in crate::capture) fn new(dissector: Box<dyn Dissector>) -> Self {
        Self { dissector, unread: Default::default(), is_lost: [false; 2] }
    }

    /// Says that the next bytes from `side` may be the middle of a message.
    pub(in crate::capture) fn doubt(&mut self, side: Side) {
        self.is_lost[side] = true;
    }

    pub(in crate::capture) fn held(&self) -> usize {
        self.unread.iter().map(Vec::len).sum::<usize>() + self.dissector.held()
    }

    /// Gives back the rest of `data` if the stream goes over to an unknown protocol.
    pub(in crate::capture) fn read(&mut self, data: &[u8], wire: &mut Wire<'_>) -> Option<Vec<u8>> {
        let side = wire.side;
        if self.is_lost[side] && !self.dissector.resumes(data) {
            wire.skip("continues a message whose start is missing or malformed");
            return None;
        }
        self.is_lost[side] = false;
        let mut joined = std::mem::take(&mut self.unread[side]);
        let earlier = joined.len();
        if earlier > 0 {
            joined.extend_from_slice(data);
        }
        let whole = if earlier > 0 { &joined } else { data };
        let mut at = 0;
        while at < whole.len() {
            match self.dissector.read(&whole[at..], wire) {
                Step::Took(count) => at += count,
                Step::Wait => break,
                Step::Lost(reason) => {
                    wire.skip(reason);
                    // The fault may lie in earlier segments, and this one start a message.
                    self.is_lost[side] = at >= earlier || !self.dissector.resumes(data);
                    at = if self.is_lost[side] { whole.len() } else { earlier };
                }
                Step::Switch(count, next) => {
                    at += count;
                    let partial = std::mem::take(&mut self.unread[side.peer()]);
                    self.dissector.end(&partial, &mut wire.at(side.peer(), wire.stamp));
                    self.is_lost = [false; 2];
                    match next {
                        Some(next) => self.dissector = next,
                        None => return Some(whole[at..].to_vec()),
                    }
                }
            }
        }
        // A long message is not copied again with each segment.
        self.unread[side] = if at == 0 && earlier > 0 { joined } else { whole[at..].to_vec() };
        None
    }

    pub(in crate::capture) fn gap(&mut self, length: usize, wire: &mut Wire<'_>) {
        let partial = std::mem::take(&mut self.unread[wire.side]);
        let is_in_step = self.dissector.gap(&partial, length, wire);
        if is_in_step && (!self.is_lost[wire.side] || self.dissector.is_encrypted()) {
            wire.note(Note::Gap);
        } else {
            self.is_lost[wire.side] = true;
            wire.skip(GAP);
        }
    }

    pub(in crate::capture) fn end(&mut self, wire: &mut Wire<'_>) {
        let partial = std::mem::take(&mut self.unread[wire.side]);
        self.dissector.end(&partial, wire);
    }
}
