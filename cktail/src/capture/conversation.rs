//! The bytes of one TCP connection, handed to the reader of the protocol that they turn out to be.

use super::protocols::{self, Context, Dissector, Framer, Guess, Opaque, Opening};
use super::reassembly::Piece;
use super::sink::{Sink, Stamp};
use super::wire::{Ends, Side, Wire};

/// For how many bytes of a stream joined midway a TLS record is sought inside segments: a record
/// starts at least this often.
const TLS_SEARCH: usize = 18_437;

/// A connection whose protocol is not known, or not yet.
#[derive(Default)]
struct Unknown {
    /// Bytes that may be the start of a known message, with their sender and their last frame.
    doubtful: Option<(Side, Vec<u8>, Stamp)>,
    opaque: Opaque,
    /// How many bytes were opaque.
    passed: usize,
}

impl Unknown {
    fn pass(&mut self, data: &[u8], wire: &mut Wire<'_>) {
        self.passed += data.len();
        self.opaque.add(data, wire);
    }

    fn stop_waiting(&mut self, wire: &mut Wire<'_>) {
        if let Some((side, data, stamp)) = self.doubtful.take() {
            self.pass(&data, &mut wire.at(side, stamp));
        }
    }
}

enum State {
    Unknown(Unknown),
    Known(Framer),
}

pub(super) struct Conversation {
    ends: Ends,
    /// The direction that the client sends in.
    client_way: usize,
    /// Whether a SYN or a protocol has shown who the client is.
    is_oriented: bool,
    state: State,
}

impl Conversation {
    pub(super) fn new(ends: Ends) -> Self {
        Self { ends, client_way: 0, is_oriented: false, state: State::Unknown(Unknown::default()) }
    }

    pub(super) fn held(&self) -> usize {
        match &self.state {
            State::Known(framer) => framer.held(),
            State::Unknown(unknown) => {
                unknown.opaque.held() + unknown.doubtful.as_ref().map_or(0, |held| held.1.len())
            }
        }
    }

    /// A SYN that comes late in the file still counts, if nothing has been read.
    pub(super) fn saw_syn(&mut self, client_way: usize) {
        if matches!(self.state, State::Unknown(Unknown { doubtful: None, passed: 0, .. }))
            && !self.is_oriented
        {
            self.ends.midway = false;
            self.orient(client_way);
        }
    }

    pub(super) fn read(&mut self, way: usize, piece: Piece<'_>, stamp: Stamp, sink: &mut Sink) {
        let side = self.side(way);
        self.ends.midway |= matches!(piece, Piece::Gap(_) | Piece::Missed);
        let wire = &mut Wire { sink, ends: &self.ends, side, stamp };
        match (&mut self.state, piece) {
            (_, Piece::Missed) => {}
            (_, Piece::Early) => wire.skip("holds bytes from before its TCP stream was joined"),
            (State::Known(framer), Piece::Data(data)) => {
                if let Some(rest) = framer.read(data, wire) {
                    let mut unknown = Unknown::default();
                    if !rest.is_empty() {
                        unknown.pass(&rest, wire);
                    }
                    self.state = State::Unknown(unknown);
                }
            }
            (State::Known(framer), Piece::Gap(length)) => framer.gap(length, wire),
            (State::Known(framer), Piece::End) => framer.end(wire),
            (State::Unknown(_), Piece::Data(data)) => self.recognise(way, data, stamp, sink),
            (State::Unknown(unknown), Piece::Gap(_)) => {
                unknown.stop_waiting(wire);
                wire.skip(protocols::GAP);
            }
            (State::Unknown(unknown), Piece::End) => {
                unknown.stop_waiting(wire);
                unknown.opaque.flush(wire);
            }
        }
    }

    fn side(&self, way: usize) -> Side {
        if way == self.client_way { Side::Client } else { Side::Server }
    }

    fn orient(&mut self, client_way: usize) {
        if std::mem::replace(&mut self.client_way, client_way) != client_way {
            self.ends.swap();
        }
        self.is_oriented = true;
    }

    /// Each segment is tried until one starts a known message, which finds the next message of a
    /// stream joined midway, and TLS after a preamble.
    fn recognise(&mut self, way: usize, data: &[u8], stamp: Stamp, sink: &mut Sink) {
        let side = self.side(way);
        let State::Unknown(unknown) = &mut self.state else { return };
        if unknown.passed == 0
            && let Some((listener, announcement)) = [Side::Server, Side::Client]
                .into_iter()
                .filter(|&end| end == Side::Server || !self.is_oriented)
                .find_map(|end| Some((end, sink.announced.remove(&self.ends.addresses[end])?)))
        {
            let (sender, names, dissector) = announcement.open(side == listener, data);
            self.orient(if sender == Side::Client { way } else { 1 - way });
            self.ends.names = names;
            return self.begin(dissector, way, data, stamp, sink);
        }
        let wire = &mut Wire { sink, ends: &self.ends, side, stamp };
        if unknown.doubtful.as_ref().is_some_and(|doubtful| doubtful.0 != side) {
            unknown.stop_waiting(wire);
        }
        let context = Context {
            ends: &self.ends,
            side,
            is_first: unknown.passed == 0,
            seeks_tls: self.ends.midway && unknown.passed < TLS_SEARCH,
        };
        let mut joined = unknown.doubtful.take().map(|(_, earlier, stamp)| (earlier, stamp));
        let earlier = joined.as_ref().map_or(0, |(earlier, _)| earlier.len());
        joined.iter_mut().for_each(|(bytes, _)| bytes.extend_from_slice(data));
        let whole = joined.as_ref().map_or(data, |(bytes, _)| bytes);
        let (guess, whole) = match (protocols::guess(whole, &context), &joined) {
            (Guess::Unknown, Some((bytes, stamp))) => {
                unknown.pass(&bytes[..earlier], &mut wire.at(side, *stamp));
                (protocols::guess(data, &context), data)
            }
            (guess, _) => (guess, whole),
        };
        match guess {
            Guess::Unknown => unknown.pass(whole, wire),
            Guess::TooShort => {
                let bytes = match joined {
                    Some((bytes, _)) if bytes.len() == whole.len() => bytes,
                    _ => data.to_vec(),
                };
                unknown.doubtful = Some((side, bytes, stamp));
            }
            Guess::Known(dissector, Opening { sender, is_start }) => {
                // What came just before a record in the middle of a stream is part of another.
                if !(self.ends.midway && dissector.is_encrypted() && !is_start) {
                    unknown.opaque.flush(wire);
                }
                let is_whole = is_start && unknown.passed == 0;
                self.ends.midway &= !is_whole;
                let client_way = match sender.filter(|_| !self.is_oriented) {
                    Some(Side::Client) => way,
                    Some(Side::Server) => 1 - way,
                    None => self.client_way,
                };
                self.orient(client_way);
                self.begin(dissector, way, whole, stamp, sink);
            }
        }
    }

    fn begin(
        &mut self,
        dissector: Box<dyn Dissector>,
        way: usize,
        data: &[u8],
        stamp: Stamp,
        sink: &mut Sink,
    ) {
        let mut framer = Framer::new(dissector);
        if self.ends.midway {
            framer.doubt(self.side(way).peer());
        }
        self.state = State::Known(framer);
        self.read(way, Piece::Data(data), stamp, sink);
    }
}
