use anyhow::Result;

use crate::bench::{Bench, row};
use crate::cost::Cost;
use crate::prose::Prose;

/// No connector is polled, and the preset's address is a closed port of this machine.
const CONNECTORS: [&[&str]; 3] = [
    &["docs", "--mirror", "../drive"],
    &["crm", "--preset", "gohighlevel", "--var", "LOCATION_ID=L1", "--var", "BASE_URL=http://127.0.0.1:1"],
    &["erp"],
];

pub fn list(bench: &Bench) -> Result<()> {
    let mut prose = Prose::new(3);
    let drive = bench.folder("drive")?;
    prose.write_notes(&drive, 20, 1)?;
    for brains in [0..50, 50..500] {
        let total = brains.end;
        for number in brains {
            let folder = bench.folder(&format!("client-{number}"))?;
            for connector in CONNECTORS {
                Cost::of(bench.brain(&folder, &["new-connector", "."]).args(connector))?;
            }
            Cost::of(&mut bench.brain(&folder, &["sync", "--only", "docs"]))?;
        }
        row(&format!("{total} brains: list"), Cost::median(11, |_| Cost::of(&mut bench.brain(&drive, &["list"])))?);
    }
    let (folder, question) = (bench.folder("client-0")?, prose.question(20));
    row("question, 3 connectors", Cost::median(21, |_| Cost::of(&mut bench.brain(&folder, &["search", &question])))?);
    Cost::of(&mut bench.brain(&drive, &["sync", "."]))?;
    row("question, no connector", Cost::median(21, |_| Cost::of(&mut bench.brain(&drive, &["search", &question])))?);
    Ok(())
}
