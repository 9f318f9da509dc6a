//! A table of open connections or flows, bounded in number and in memory.

use std::hash::Hash;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::sink::{Note, Sink};

pub(super) trait Flow {
    /// The bytes of unfinished messages that it holds.
    fn held(&self) -> usize;

    /// Whether forgetting it loses nothing.
    fn has_ended(&self) -> bool;

    /// Gives the events that it still holds.
    fn finish(&mut self, sink: &mut Sink);
}

struct Entry<F> {
    flow: Box<F>,
    last_frame: u32,
    held: usize,
}

pub(super) struct Table<K, F> {
    entries: IndexMap<K, Entry<F>, RandomState>,
    held: usize,
}

impl<K, F> Default for Table<K, F> {
    fn default() -> Self {
        Self { entries: IndexMap::default(), held: 0 }
    }
}

impl<K: Hash + Eq, F: Flow> Table<K, F> {
    /// Calls `read` on the flow of `key`, which `open` makes if there is none.
    pub(super) fn with(
        &mut self,
        key: K,
        frame: u32,
        sink: &mut Sink,
        open: impl FnOnce(&Sink) -> F,
        read: impl FnOnce(&mut F, &mut Sink),
    ) {
        let fresh = || Entry { flow: Box::new(open(sink)), last_frame: frame, held: 0 };
        let entry = self.entries.entry(key).or_insert_with(fresh);
        read(&mut entry.flow, sink);
        let held = entry.flow.held();
        self.held = self.held - entry.held + held;
        (entry.last_frame, entry.held) = (frame, held);
        if self.entries.len() > sink.limits.max_flows {
            let ended = self.entries.values().filter(|entry| entry.flow.has_ended()).count();
            let are_enough = ended > self.entries.len() / 4;
            self.close_idle_half(|entry| !are_enough || entry.flow.has_ended(), frame, sink);
        }
        while self.held > sink.limits.max_buffered {
            self.close_idle_half(|entry| entry.held > 0, frame, sink);
        }
    }

    pub(super) fn finish(self, sink: &mut Sink) {
        self.entries.into_values().for_each(|mut entry| entry.flow.finish(sink));
    }

    fn close_idle_half(&mut self, among: impl Fn(&Entry<F>) -> bool, frame: u32, sink: &mut Sink) {
        let chosen = self.entries.values().filter(|entry| among(entry));
        let mut frames = Vec::from_iter(chosen.map(|entry| entry.last_frame));
        let middle = (frames.len() - 1) / 2;
        let median = *frames.select_nth_unstable(middle).1;
        self.entries.retain(|_, entry| {
            let stays = entry.last_frame > median || !among(entry);
            if !stays {
                if !entry.flow.has_ended() {
                    sink.note(Note::Evicted, frame);
                }
                entry.flow.finish(sink);
                self.held -= entry.held;
            }
            stays
        });
    }
}
