//! What help says beyond the definitions.

pub const GROUPS: &[(&str, &[&str])] = &[
    ("Start", &["new", "init", "guide", "sync", "status"]),
    ("Ask", &["search", "read", "explain", "path", "affected", "schema", "sql", "changes", "report"]),
    ("Bring in sources", &["presets", "new-connector", "secret", "schedule"]),
    ("Correct", &["merge", "split", "erase"]),
    ("Decide and ship", &["brainstorm", "flow", "approve", "reject"]),
    ("See", &["view", "canvas", "export"]),
    ("Connect agents", &["connect-claude", "connect", "disconnect", "serve", "hook"]),
    ("Manage brains", &["list", "add", "forget"]),
    ("Set up your shell", &["completions", "man"]),
];

pub const FIRST_STEPS: &[&str] = &["brain sync .", "brain search \"when is the rent due?\"", "brain connect-claude"];

/// Each is shown with the command that it starts with. A test checks their flags.
pub const EXAMPLES: &[&str] = &[
    "brain sync ~/clients/acme",
    "brain sync --dry-run",
    "brain sync --watch",
    "brain status --all",
    "brain search \"what is the notice period?\"",
    "brain search '\"force majeure\"' --kind pdf --since 2026-01-01",
    "brain search refund --path docs --budget 500 --json",
    "brain read contracts/lease.pdf",
    "brain read notes/plan.md --lines 40-80",
    "brain explain \"Acme Ltd\"",
    "brain path handbook.md contracts/lease.pdf",
    "brain affected send_invoice",
    "brain affected --diff main...HEAD",
    "brain schema",
    "brain sql \"SELECT stage, sum(amount) FROM deals GROUP BY stage\"",
    "brain sql \"SELECT * FROM contacts\" --csv > contacts.csv",
    "brain reject --reason \"The plan has no rollback\"",
    "brain changes --since tuesday",
    "brain export --format graphify > graph.json",
    "brain connect-claude",
    "brain connect-claude ~/clients/acme --desktop --trust-desktop",
    "brain connect codex",
    "brain connect cursor,vscode --dry-run",
    "brain disconnect",
    "brain disconnect --agent cursor",
    "brain serve",
    "brain serve --http",
    "brain serve --http 0.0.0.0:7411 --allow-host brain.example.com",
    "brain completions bash > ~/.local/share/bash-completion/completions/brain",
    "brain completions zsh > ~/.zfunc/_brain",
    "brain completions fish > ~/.config/fish/completions/brain.fish",
    "brain man ~/.local/share/man/man1",
];
