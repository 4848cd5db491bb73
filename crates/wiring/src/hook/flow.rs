//! Keeps an agent to the workflow. With no track open it says nothing.

use std::path::Path;

use brain_base::{Finding, Result};
use brain_ops::Brain;

use super::{Action, Event, Verdict};

pub(super) fn supervise(event: &Event, brain: &Brain) -> Result<Option<Verdict>> {
    let flow = brain.flow()?;
    match &event.action {
        Action::SessionStart => Ok(flow.briefing()?.map(Verdict::Context)),
        Action::Command(line) => match flow.refuse_command(line) {
            Some(finding) => Ok(flow.guarded()?.map(|_| refusal(finding))),
            None => Ok(None),
        },
        Action::Edit(files) => {
            let Some(track) = flow.guarded()? else { return Ok(None) };
            let paths: Vec<_> = files.iter().filter_map(|file| within(brain.root(), file)).collect();
            if let Some(finding) = paths.iter().find_map(|path| flow.refuse_edit(&track, path)) {
                return Ok(Some(refusal(finding)));
            }
            let mut lines = Vec::new();
            for path in paths.iter().filter(|_| event.takes_context()) {
                lines.extend(flow.lessons_on(path)?.iter().map(|lesson| format!("A lesson about {path}: {lesson}")));
            }
            Ok((!lines.is_empty()).then(|| Verdict::Context(lines.join("\n"))))
        }
        Action::Stop { is_repeated: false, message } => match flow.guarded()? {
            Some(track) => Ok(flow.refuse_stop(&track, message)?.map(refusal)),
            None => Ok(None),
        },
        _ => Ok(None),
    }
}

fn within(root: &Path, file: &Path) -> Option<String> {
    Some(file.strip_prefix(root).ok()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

fn refusal(Finding { rule, path, message, fix, .. }: Finding) -> Verdict {
    Verdict::Refuse(format!("brain flow [{rule}] {path}: {message}\nfix: {}", fix.unwrap_or_default()))
}
