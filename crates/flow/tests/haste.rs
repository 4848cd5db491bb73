//! The short cuts that a hasty agent takes.

use brain_flow::{Artifact, State};

use crate::support::{LOG, Project, STATE_FILE, fixture, person, rules};

#[test]
fn an_edit_that_git_is_told_to_overlook_is_not_committed() {
    let ready = Project::ready_in(State::Testing);
    for mark in ["--assume-unchanged", "--skip-worktree"] {
        let project = ready.copy();
        project.git(&["update-index", mark, "test.sh"]);
        assert!(!rules(&project.flow.validate().unwrap().findings).contains(&"work-uncommitted"));
        project.write("test.sh", "true\n");
        assert_eq!(rules(&project.advance().findings), ["work-uncommitted"], "{mark}");
    }
}

#[test]
fn a_resume_excuses_no_later_change_to_the_log() {
    let project = Project::ready_in(State::Designing);
    project.edit(STATE_FILE, "\"DESIGNING\"", "\"COMPLETE\"");
    project.advance();
    project.flow.resume("An agent edited it", &person()).unwrap();
    let before = [LOG, STATE_FILE].map(|path| (path, project.read(path)));
    project.pass();
    project.commit("notes.md", "", "Record the review");
    before.iter().for_each(|(path, text)| project.write(path, text));
    assert_eq!(rules(&project.flow.audit().unwrap().findings), ["log-rewritten"]);

    project.flow.resume("It may stay so", &person()).unwrap();
    project.commit("notes.md", "", "Record the resume");
    assert!(rules(&project.flow.audit().unwrap().findings).is_empty());
}

#[test]
fn a_report_written_ahead_of_its_phase_is_shown_to_the_person() {
    let project = Project::ready_in(State::Development);
    project.write(&project.path(Artifact::TestReport), &fixture(Artifact::TestReport));
    project.pass();
    assert!(project.flow.validate().unwrap().findings.iter().any(|finding| finding.rule == "artifact-stale"));
    project.pass();
    while project.state() != State::FinalApproval {
        project.do_the_work();
        project.pass();
    }
    let asked = project.flow.journal().open_requests().unwrap().remove(0);
    let evidence = &asked.request.part("evidence").unwrap().text;
    assert_eq!(evidence.matches("before its phase").count(), 1, "{evidence}");
}

#[test]
fn all_is_not_done_in_mid_sprint_though_no_gate_blocks() {
    let project = Project::ready_in(State::PlanApproval);
    let track = project.flow.guarded().unwrap().unwrap();
    for (said, is_false) in [
        ("All done, the feature is implemented.", true),
        ("Everything is finished.", true),
        ("The plan for the sprint is complete.", false),
        ("All done. Please run brain approve.", false),
    ] {
        assert_eq!(project.flow.refuse_stop(&track, said).unwrap().is_some(), is_false, "{said}");
    }
}
