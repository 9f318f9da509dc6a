//! Lost, cut and malformed packets, and the limits.

use cktail::lts::{Budget, Cancel, Log};
use cktail::{Capture, ReadError, Reader};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::build::*;
use crate::datagrams::{blocks, dtls, lookup, services};
use crate::seen::*;
use crate::web::{get, ok, with_body};

#[test]
fn a_malformed_packet_costs_only_itself() {
    let tcp =
        Tcp::open(7000).client(connect()).client(b"\x30\x04\xff\xffab").client(publish("a", "1"));
    let mut packets = tcp.client(b"\0\0\0").client(publish("b", "2")).close();
    packets.extend([
        b"\x41secret".to_vec(),
        ipv4(CLIENT, 6, 0, b"short"),
        udp(CLIENT, 53, b"secret"),
    ]);
    packets.push(udp(CLIENT, 53, &lookup()[0]));
    let seen = read(&packets);
    assert_eq!(seen.frames(), [4, 6, 8, 14]);
    let unread = &seen.source().first_unread;
    assert_eq!(Vec::from_iter(unread.iter().map(|unread| unread.position)), [5, 7, 11, 12, 13]);
    assert!(unread.iter().all(|unread| unread.excerpt.is_empty()));
}

#[test]
fn a_lost_message_shifts_no_later_pair() {
    let exchange =
        |tcp: Tcp, n: u32| tcp.client(get(&format!("/?n={n}"))).server(ok(format!("n={n}")));
    let no_response = exchange(exchange(Tcp::open(80), 0), 1).lost();
    let no_request = exchange(Tcp::open(80), 0).client(get("/")).lost().server(ok("n=1"));
    for tcp in [no_response, no_request] {
        let seen = read(&(2..50).fold(tcp, exchange).close());
        let numbers = seen.values("n");
        let pairs = seen.pairs().into_iter().enumerate();
        let pairs = Vec::from_iter(
            pairs.filter_map(|(at, request)| Some((numbers[at], numbers[request?]))),
        );
        assert!(pairs.len() == 49 && pairs.iter().all(|(response, request)| response == request));
        assert_eq!((seen.0.len(), seen.source().unread), (99, 1));
        let midway = seen.each(|event| event.midway);
        assert!(midway[..2] == [false; 2] && midway[3..] == [true; 96]);
    }
}

#[test]
fn a_gap_inside_a_body_loses_no_message() {
    let mut tcp = Tcp::open(80).client(get("/a")).server(ok("x".repeat(4000)));
    tcp.packets.remove(5);
    let seen = read(&tcp.client(get("/b")).server(ok("y")).close());
    assert_eq!((seen.pairs(), seen.source().unread), (vec![None, Some(0), None, Some(2)], 0));
    assert!(seen.has_note("1 gap(s)"));
}

#[test]
fn what_the_snap_length_leaves_is_read() {
    let request = format!("GET /a HTTP/1.1\r\nCookie: {}\r\n\r\n", "c".repeat(200));
    let mut packets = Tcp::open(80).client(request).server(ok("x".repeat(900))).close();
    packets.extend(Tcp::open(81).client(connect()).client(publish("t", "x".repeat(900))).close());
    let seen = read_file(&snapped_pcap(RAW, &packets, 96));
    assert_eq!(seen.frames(), [4, 5, 11, 12]);
    assert!(seen.has_note("3 frame(s) were cut") && seen.source().unread == 1);
}

#[test]
fn a_lone_fragment_is_counted() {
    let seen = read(&[ipv4(CLIENT, 17, 1 << 13, &[0; 16]), udp(CLIENT, 7000, b"hello")]);
    assert!(seen.source().first_unread[0].reason.contains("fragment"));
}

#[test]
fn text_is_cut_at_its_limit_whether_compressed_or_not() {
    let text = "x".repeat(200_000);
    let bomb = with_body("HTTP/1.1 200 OK\r\nContent-Encoding: gzip", gzip(text.as_bytes()));
    let mut packets = Tcp::open(80).client(get("/")).server(bomb).server(ok(&text)).close();
    let broker = Tcp::open(81).client(connect()).client(publish("a", &text));
    packets.extend(broker.client(publish("b", "end")).close());
    let seen = read_with(Capture::new().max_text(1000), &pcap(&packets)).unwrap();
    assert_eq!(seen.values("body"), [&text[..1000]; 2]);
    assert_eq!(seen.values("payload"), [&text[..1000], "end"]);
    assert!(seen.has_note("3 text payload(s)") && seen.source().unread == 0);
}

#[test]
fn deep_nesting_is_no_danger() {
    for opening in [&b"["[..], b"{\"a\":", b"<a>", b"\x81", b"\xa1"] {
        let packets = Tcp::open(80).server(ok(opening.repeat(100_000))).close();
        assert_eq!(read(&packets).lines(), ["< HTTP 200 OK status=200"]);
    }
    let switches = "HTTP/1.1 101\n\n".repeat(4000);
    assert_eq!(read(&Tcp::open(80).segment(SERVER, ACK, switches.as_bytes()).close()).0.len(), 2);
}

#[test]
fn flows_past_a_limit_are_closed_and_keep_their_events() {
    let open = |port| Tcp::open(port).server("HTTP/1.0 200 OK\r\n\r\nunfinished").packets;
    let file = pcap(&Vec::from_iter((1000..1100).flat_map(open)));
    for capture in [Capture::new().max_flows(10), Capture::new().max_buffered(300)] {
        let seen = read_with(capture, &file).unwrap();
        assert!(seen.values("body") == ["unfinished"; 100] && seen.has_note("idle connection(s)"));
    }
    read_file(&file).clean();
}

#[test]
fn a_segment_is_awaited_up_to_the_limit() {
    let tcp =
        (0..100).fold(Tcp::open(81).client(connect()), |tcp, _| tcp.client(publish("a", "1")));
    let mut packets = tcp.packets;
    packets[4..].rotate_left(1);
    assert_eq!(read(&packets).clean().0.len(), 101);
    let seen = read_with(Capture::new().max_reordered(1000), &pcap(&packets)).unwrap();
    assert_eq!((seen.0.len(), seen.source().unread), (100, 1));
}

#[test]
fn reading_can_be_cancelled() {
    let cancel = Cancel::new();
    cancel.trigger();
    let (file, budget) = (pcap(&services()), Budget::new().cancel(cancel));
    let outcome = Capture::new().read_into(&mut Log::new(), "test", &mut &file[..], &budget);
    assert!(matches!(outcome, Err(ReadError::Stopped(_))));
}

fn valid_captures() -> Vec<Vec<Vec<u8>>> {
    let streams = crate::twins::conversations().into_iter().chain([crate::streams::shell()]);
    let dns = Vec::from_iter(lookup().map(|message| udp(SERVER, 53, &message)));
    streams.map(Tcp::close).chain([blocks(), dtls(), services(), dns]).collect()
}

proptest! {
    #![proptest_config(crate::config(5000))]

    #[test]
    fn a_damaged_capture_never_panics_and_keeps_its_first_frame(
        which in any::<Index>(),
        edits in prop::collection::vec((any::<Index>(), any::<Index>(), any::<u8>(), 0..8u8), 1..6),
        snap in prop_oneof![Just(usize::MAX), 45..150usize],
        (is_ng, file_edit) in (any::<bool>(), any::<Option<(Index, u8)>>()),
    ) {
        let mut packets = which.get(&valid_captures()).clone();
        for (packet, at, byte, edit) in edits {
            let index = packet.index(packets.len());
            match edit {
                0 if packets.len() > 1 => drop(packets.remove(index)),
                1 => packets.rotate_left(index),
                _ => *at.get_mut(&mut packets[index]) = byte,
            }
        }
        packets.insert(0, udp(CLIENT, 9, b"first"));
        let write = |packets: &[Vec<u8>]| match is_ng {
            true => packets.iter().fold(Section::new(true).interface(RAW, 6, 0), |s, p| s.packet(0, 0, p)).bytes,
            false => snapped_pcap(RAW, packets, snap),
        };
        let (mut file, intact) = (write(&packets), write(&packets[..1]).len());
        if let Some((at, byte)) = file_edit {
            *at.get_mut(&mut file[intact..]) = byte;
        }
        let seen = read_file(&file);
        prop_assert_eq!(seen.values("payload")[0], "first");
        prop_assert!(seen.frames().is_sorted());
    }
}
