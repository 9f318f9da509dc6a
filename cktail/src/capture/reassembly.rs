//! Putting the segments of a TCP connection in the order in which its ends saw them.
//!
//! A segment waits for the bytes before it, and also for the bytes of the other direction that it
//! acknowledges. A reply therefore never comes out before its request, however the file is ordered.

use std::collections::BTreeMap;

use super::sink::Stamp;

/// How many segments wait for bytes that the receiver has, and that the capture seems to lack.
const PATIENCE: usize = 32;
/// An acknowledgement further ahead than this is taken for noise.
const MAX_AHEAD: i64 = 1 << 24;
/// What a waiting segment costs beside its bytes.
const OVERHEAD: usize = 96;

#[derive(Clone, Copy)]
pub(super) struct Segment<'a> {
    pub(super) sequence: u32,
    pub(super) ack: Option<u32>,
    pub(super) syn: bool,
    pub(super) fin: bool,
    pub(super) reset: bool,
    pub(super) data: &'a [u8],
    /// How many bytes the snap length took off its end.
    pub(super) missing: usize,
    pub(super) stamp: Stamp,
}

pub(super) enum Piece<'a> {
    Data(&'a [u8]),
    /// So many bytes are not in the capture.
    Gap(usize),
    /// Some bytes are not in the capture. A `Gap` follows if the stream goes on.
    Missed,
    /// Bytes from before the point at which the stream was joined.
    Early,
    End,
}

/// Takes the direction, 0 or 1, and the latest frame and time that the piece depends on.
pub(super) type Deliver<'a> = dyn FnMut(usize, Piece<'_>, Stamp) + 'a;

struct Waiting {
    data: Vec<u8>,
    /// Without its data.
    segment: Segment<'static>,
}

/// One direction. Offsets count from `origin` and do not wrap.
#[derive(Default)]
struct Half {
    origin: Option<u32>,
    /// Where the stream starts: after a SYN, or else at the first byte that the peer acknowledges.
    start: Option<i64>,
    next: i64,
    /// The highest offset that the peer has acknowledged.
    acked: i64,
    /// The peer's segments no longer wait for bytes below this offset.
    given_up: i64,
    /// The length of a gap that ends at `next` and is yet to be delivered.
    gap: usize,
    ended: bool,
    stamp: Stamp,
    /// By offset, then by frame.
    waiting: BTreeMap<(i64, u32), Waiting>,
}

impl Half {
    fn offset(&self, sequence: u32) -> Option<i64> {
        let expected = self.origin?.wrapping_add(self.next as u32);
        Some(self.next + i64::from(sequence.wrapping_sub(expected) as i32))
    }

    fn head(&self) -> Option<(i64, &Segment<'static>)> {
        self.waiting.first_key_value().map(|(key, waiting)| (key.0, &waiting.segment))
    }

    fn is_due(&self, offset: i64) -> bool {
        self.start.is_some() && offset <= self.next
    }

    /// The offset of `ack`, if it covers bytes that have not come out.
    fn owes(&self, ack: Option<u32>) -> Option<i64> {
        let offset = self.offset(ack?)?;
        let is_owed = match self.start {
            Some(_) => (self.next.max(self.given_up) + 1..self.next + MAX_AHEAD).contains(&offset),
            None => self.head().is_some_and(|(first, _)| offset > first),
        };
        (is_owed && !self.ended).then_some(offset)
    }

    fn join_at(&mut self, offset: i64) {
        (self.start, self.next) = (Some(offset), offset);
    }

    fn release(&mut self, way: usize, offset: i64, segment: Segment<'_>, deliver: &mut Deliver) {
        let kept_end = offset + segment.data.len() as i64;
        let end = kept_end + segment.missing as i64;
        if self.ended || end < self.next || end == self.next && !segment.fin {
            // One byte before the start is a keep-alive probe.
            if self.start.is_some_and(|start| offset + 1 < start) {
                deliver(way, Piece::Early, segment.stamp);
            }
            return;
        }
        self.stamp = self.stamp.latest(segment.stamp);
        if self.gap > 0 {
            deliver(way, Piece::Gap(std::mem::take(&mut self.gap)), self.stamp);
        }
        if kept_end > self.next {
            deliver(way, Piece::Data(&segment.data[(self.next - offset) as usize..]), self.stamp);
            self.next = kept_end;
        }
        if end > self.next {
            deliver(way, Piece::Gap((end - self.next) as usize), self.stamp);
            self.next = end;
        }
        if segment.fin {
            self.ended = true;
            deliver(way, Piece::End, self.stamp);
        }
    }
}

#[derive(Default)]
pub(super) struct Reassembly {
    halves: [Half; 2],
    held: usize,
    last: Stamp,
}

impl Reassembly {
    /// The memory that waiting segments take.
    pub(super) fn held(&self) -> usize {
        self.held
    }

    /// Whether a SYN belongs to another connection between the same ports.
    pub(super) fn is_restart(&self, way: usize, syn: &Segment<'_>) -> bool {
        let half = &self.halves[way];
        let first = half.offset(syn.sequence.wrapping_add(1));
        match (first, half.start) {
            (Some(first), Some(start)) => first != start,
            (Some(first), None) => !(-MAX_AHEAD..=0).contains(&first),
            (None, _) => false,
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.halves.iter().all(|half| half.ended)
    }

    /// `limit` bounds [`held`](Self::held).
    pub(super) fn push(
        &mut self,
        way: usize,
        segment: Segment<'_>,
        limit: usize,
        deliver: &mut Deliver,
    ) {
        self.last = segment.stamp;
        let [half, peer] = self.both(way);
        if segment.syn && peer.origin.is_none() && segment.ack.is_some() {
            peer.origin = segment.ack;
            peer.join_at(0);
        }
        if let Some(acked) = segment.ack.and_then(|ack| peer.offset(ack)) {
            if acked < peer.next + MAX_AHEAD {
                peer.acked = peer.acked.max(acked);
            }
            if let (None, Some((first, _))) = (peer.start, peer.head())
                && acked >= first
            {
                peer.join_at(first);
            }
        }
        let sequence = segment.sequence.wrapping_add(segment.syn.into());
        let is_empty = segment.data.is_empty() && segment.missing == 0 && !segment.fin;
        if !segment.reset && (segment.syn || !is_empty) {
            half.origin.get_or_insert(sequence);
            let offset = half.offset(sequence).unwrap_or_default();
            if segment.syn && half.start.is_none() {
                half.join_at(offset);
            }
            if half.is_due(offset) && half.waiting.is_empty() && peer.owes(segment.ack).is_none() {
                half.release(way, offset, segment, deliver);
            } else if !is_empty {
                let data = segment.data.to_vec();
                let waiting = Waiting { data, segment: Segment { data: &[], ..segment } };
                half.waiting.insert((offset, segment.stamp.frame), waiting);
                self.held += segment.data.len() + OVERHEAD;
            }
        }
        while self.held > 0 {
            self.drain(deliver);
            let count: usize = self.halves.iter().map(|half| half.waiting.len()).sum();
            let is_full = self.held > limit;
            if !((is_full || count > PATIENCE) && self.give_up(is_full, deliver)) {
                break;
            }
        }
    }

    /// Delivers all that waits, since nothing more will come.
    pub(super) fn finish(&mut self, deliver: &mut Deliver) {
        while self.give_up(true, deliver) {
            self.drain(deliver);
        }
        let last = self.last;
        for (way, half) in self.halves.iter_mut().enumerate() {
            if !std::mem::replace(&mut half.ended, true) {
                if half.start.is_some() && half.acked > half.next + 1 {
                    deliver(way, Piece::Gap((half.acked - half.next) as usize), last);
                }
                deliver(way, Piece::End, if half.stamp.frame == 0 { last } else { half.stamp });
            }
        }
    }

    fn both(&mut self, way: usize) -> [&mut Half; 2] {
        let [first, second] = &mut self.halves;
        if way == 0 { [first, second] } else { [second, first] }
    }

    fn drain(&mut self, deliver: &mut Deliver) {
        loop {
            let ready = (0..2).filter_map(|way| {
                let (half, peer) = (&self.halves[way], &self.halves[1 - way]);
                let (offset, segment) = half.head()?;
                let is_ready = half.is_due(offset) && peer.owes(segment.ack).is_none();
                is_ready.then_some((segment.stamp.frame, way))
            });
            let Some((_, way)) = ready.min() else { return };
            self.release_head(way, deliver);
        }
    }

    fn release_head(&mut self, way: usize, deliver: &mut Deliver) {
        let half = &mut self.halves[way];
        if let Some(((offset, _), Waiting { data, segment })) = half.waiting.pop_first() {
            self.held -= data.len() + OVERHEAD;
            half.release(way, offset, Segment { data: &data, ..segment }, deliver);
        }
    }

    /// Removes one reason to wait, and says whether there was one. A hole that the receiver has
    /// too will be filled by a retransmission, so it is only passed if `must`.
    fn give_up(&mut self, must: bool, deliver: &mut Deliver) -> bool {
        for half in &mut self.halves {
            if let (None, Some((first, _))) = (half.start, half.head()) {
                half.join_at(first);
                return true;
            }
        }
        for (way, half) in self.halves.iter_mut().enumerate() {
            if let Some((offset, &Segment { stamp, .. })) = half.head()
                && offset > half.next
                && (must || half.acked > half.next)
            {
                half.gap += (offset - half.next) as usize;
                half.next = offset;
                deliver(way, Piece::Missed, stamp);
                return true;
            }
        }
        let due = (0..2).filter_map(|way| {
            let (offset, segment) = self.halves[way].head()?;
            self.halves[way].is_due(offset).then_some((segment.stamp, segment.ack, way))
        });
        let Some((stamp, ack, way)) = due.min_by_key(|(stamp, ..)| stamp.frame) else {
            return false;
        };
        let peer = &mut self.halves[1 - way];
        if let Some(owed) = peer.owes(ack) {
            peer.given_up = owed;
            // One byte may be a FIN that a filter left out.
            if owed > peer.next + 1 {
                deliver(1 - way, Piece::Missed, stamp);
            }
        }
        self.release_head(way, deliver);
        true
    }
}
