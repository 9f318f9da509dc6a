//! The report of the bundled capture, through every stage.

use ltl::audit::{Change, Report};

#[test]
fn the_manuals_acceptances_parse() {
    let page = include_str!("../../docs/report.md");
    let text = page.split("```toml").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    assert_eq!(text.parse::<ltl::audit::Accepted>().unwrap().entries().len(), 1);
}

#[test]
fn a_capture_is_cited_by_frame_and_equals_its_saved_audit() {
    let system = cktail::learn(cktail::read("samples/home.pcapng").unwrap()).unwrap();
    let mut report = ltl::audit::audit(&system).unwrap();
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("capture-report");
    report.write_to(&folder).unwrap();

    let frame = format!("frame {}", report.violations().next().unwrap().evidence[0].position);
    for name in ["report.html", "report.sarif", "junit.xml"] {
        assert!(std::fs::read_to_string(folder.join(name)).unwrap().contains(&frame), "{name}");
    }
    report.compare_with(&Report::from_file(&folder).unwrap());
    assert!(report.violations().all(|finding| finding.change == Some(Change::Known)));
    assert_eq!(report.comparison.unwrap().new_behaviour, []);
}
