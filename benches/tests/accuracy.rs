//! The audit against what the simulator plants.

use benches::{Deployment, Measure, Medium, Score, Story, model_quality};

fn beats_the_paper(medium: Medium) {
    let deployment = Deployment::new(1, Story::all());
    let log = deployment.read(medium).unwrap();
    assert_eq!(log.unread(), 0, "{:?}", log.sources());
    let report = ltl::audit::audit(&cktail::learn(log).unwrap()).unwrap();
    let mut score = Score::default();
    score.add(&deployment.truth(medium), &report);

    let mistakes: String = score.mistakes().iter().map(|mistake| format!("{mistake}\n")).collect();
    let all = score.overall();
    let overall = [all.found, all.look_alikes, all.innocents].iter().all(|r| r.percent() > 99.6);
    let each = Measure::ALL.map(|measure| score.of(measure));
    let each = each.iter().all(|t| t.found.percent() > 80.0 && t.look_alikes.percent() > 95.0);
    assert!(overall && each, "\n{score}\n{mistakes}");
}

#[test]
fn a_capture_is_audited_accurately() {
    beats_the_paper(Medium::Capture);
}

#[test]
fn a_log_is_audited_accurately() {
    beats_the_paper(Medium::Log);
}

#[test]
fn models_accept_valid_sessions_and_reject_corrupted_ones() {
    let [loose, usual] = model_quality(1, 60, &[1, 2]).unwrap()[..] else { panic!("two results") };
    assert!(usual.accepted.percent() > 95.0 && usual.rejected.percent() > 95.0, "{usual:?}");
    assert!(loose.novel_accepted.percent() >= usual.novel_accepted.percent(), "{loose:?}");
    assert!(loose.states < usual.states);
}
