//! A sprint, and a brainstorm.

use brain_base::Result;
use brain_canvas::{Kind, Line};
use brain_flow::Artifact;

use super::Sketch;
use crate::page::count;
use crate::{Answer, Brain};

pub fn sprint(brain: &Brain, name: Option<&str>) -> Result<Answer<Sketch>> {
    let flow = brain.flow()?;
    let newest = flow.status()?.sprint.map(|id| id.to_string());
    let track = flow.find(name.or(newest.as_deref()))?;
    let (trace, artifacts, folder) = (flow.trace(&track)?, flow.artifacts(track.id), track.id.folder());
    let path = |artifact| artifacts.get(&artifact).unwrap_or(&folder);

    let mut sketch = Sketch::new("Sprint", &track.id.number.to_string());
    let title = Some(track.title()).filter(|title| !title.is_empty()).map_or_else(|| track.id.to_string(), Into::into);
    let state = format!("{}, step {} of 12", track.state(), track.state().progress());
    sketch.card("sprint", Kind::HeadingText, &title).text(&state).source(&track.id.state_path());
    for item in &trace.items {
        let (key, work) = (format!("item:{}", item.id), format!("work:{}", item.id));
        sketch.card(&key, Kind::Memo, &item.id).text(&item.title).source(path(Artifact::Plan)).group("Plan");
        if !item.commits.is_empty() {
            let title = format!("{}, {}", count(item.commits.len(), "commit"), count(item.tests.len(), "test file"));
            let files = Vec::from_iter(item.code.union(&item.tests).map(String::as_str)).join("\n");
            let commits = Vec::from_iter(item.commits.iter().map(|commit| commit.short())).join(", ");
            sketch.card(&work, Kind::Memo, &title).text(&files).source(&format!("git {commits}")).group("Delivered");
            sketch.arrow(&key, &work);
        }
    }
    for requirement in &trace.requirements {
        let key = format!("requirement:{}", requirement.id);
        sketch
            .card(&key, Kind::Memo, &requirement.id)
            .text(&requirement.title)
            .source(path(Artifact::Requirements))
            .group("Requirements");
        sketch.arrow("sprint", &key);
        for item in &requirement.items {
            sketch.connect(&key, &format!("item:{item}"), Line::Arrow, requirement.is_inferred.then_some("inferred"));
        }
    }
    let rows = artifacts.iter().map(|(artifact, path)| {
        vec![artifact.to_string().into(), path.trim_start_matches(&folder).trim_start_matches('/').into()]
    });
    let rows = [vec!["Artifact".into(), "File".into()]].into_iter().chain(rows).collect();
    sketch.card("artifacts", Kind::DataSheet, "Documents").with(|card| card.rows = Some(rows)).source(&folder);
    if !trace.gaps.is_empty() {
        let gaps = Vec::from_iter(trace.gaps.iter().map(|gap| format!("- {gap}"))).join("\n");
        sketch
            .card("gaps", Kind::PostIt, "Gaps")
            .with(|card| card.content = Some(gaps))
            .source(&format!("brain flow trace {}", track.id));
    }
    Ok(sketch.into())
}
