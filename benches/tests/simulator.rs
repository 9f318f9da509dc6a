//! The simulator's own promises, with tshark as the judge of its captures.

use std::collections::BTreeMap;
use std::process::Command;

use benches::{Deployment, Medium, Story};

fn record(deployment: &Deployment, medium: Medium) -> Vec<u8> {
    let mut bytes = Vec::new();
    deployment.write(medium, &mut bytes).unwrap();
    bytes
}

#[test]
fn the_seed_and_the_day_decide_every_byte() {
    for medium in [Medium::Capture, Medium::Log] {
        let bytes = |seed, day| record(&Deployment::new(seed, Story::routines()).day(day), medium);
        assert!(bytes(1, 0) == bytes(1, 0));
        assert!(bytes(1, 0) != bytes(2, 0) && bytes(1, 0) != bytes(1, 1));
    }
}

#[test]
fn sites_add_components_and_rounds_add_events() {
    let size = |sites, rounds| {
        let deployment = Deployment::new(1, Story::routines()).sites(sites).rounds(rounds);
        let log = deployment.read(Medium::Log).unwrap();
        assert_eq!(deployment.write(Medium::Log, std::io::sink()).unwrap(), log.len() as u64);
        (log.components().len(), log.len())
    };
    let (small, wide, long) = (size(1, 2), size(10, 2), size(1, 20));
    assert!(wide.0 > 8 * small.0 && long.0 == small.0 && long.1 > 7 * small.1);
}

#[test]
#[ignore = "needs tshark"]
fn tshark_dissects_the_capture() {
    let deployment = Deployment::new(1, Story::all());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, record(&deployment, Medium::Capture)).unwrap();
    let tshark = |filter: &str, field: &str| {
        let mut command = Command::new("tshark");
        command.arg("-nr").arg(file.path()).args(["-Y", filter, "-Tfields", "-e", field]);
        for option in [
            "ip.check_checksum",
            "tcp.check_checksum",
            "udp.check_checksum",
            "tcp.reassemble_out_of_order",
        ] {
            command.args(["-o", &format!("{option}:true")]);
        }
        for unusual in ["88,http", "2121,ftp", "2323,telnet", "11883,mqtt"] {
            command.args(["-d", &format!("tcp.port=={unusual}")]);
        }
        let output = command.output().expect("tshark is on PATH");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let faults = "_ws.malformed or _ws.expert.severity == error or tcp.analysis.ack_lost_segment";
    assert_eq!(tshark(faults, "_ws.col.Info"), "");

    // The log leaves out the stories that need a capture.
    let log = String::from_utf8(record(&deployment, Medium::Log)).unwrap();
    let mut logged = BTreeMap::new();
    for protocol in log.lines().filter_map(|line| line.split(';').nth(3)?.strip_prefix("Protocol="))
    {
        *logged.entry(protocol.to_lowercase()).or_insert(0) += 1;
    }
    let stacks = tshark("not tcp.analysis.retransmission", "frame.protocols");
    for (protocol, lines) in logged {
        let frames = stacks.lines().filter(|stack| stack.split(':').any(|p| p == protocol)).count();
        assert!(frames * 10 >= lines * 9, "{protocol}: {frames} frames for {lines} lines");
    }
}
