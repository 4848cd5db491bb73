use std::fmt::Write as _;
use std::fs::File;
use std::io::{BufWriter, Write as _};
use std::path::Path;

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::Value;

use crate::bench::{Bench, row, write};
use crate::cost::Cost;
use crate::prose::word;

pub fn rows(bench: &Bench) -> Result<()> {
    for count in [100_000, 1_000_000] {
        let folder = bench.folder(&count.to_string())?;
        let save = |numbers: &mut dyn Iterator<Item = usize>, edited| write_orders(&folder, count, numbers, edited);
        let time = |label: &str, rounds, arguments: &[&str]| {
            let cost = Cost::median(rounds, |_| Cost::of(&mut bench.brain(&folder, arguments)))?;
            row(&format!("{count}: {label}"), cost);
            anyhow::Ok(())
        };
        save(&mut (0..count), None)?;
        time("first sync", 1, &["sync", "."])?;
        time("no change", 5, &["sync"])?;
        time("sum by month", 3, &["sql", "SELECT substr(date, 1, 7), sum(amount) FROM orders GROUP BY 1"])?;
        time("find an order", 5, &["search", "O98765"])?;
        time("customer card", 5, &["explain", "c77@example.test"])?;

        save(&mut (0..count), Some(count / 2))?;
        time("one-cell edit", 1, &["sync"])?;
        save(&mut (0..count), None)?;
        row(
            &format!("{count}: rows it indexes"),
            format_args!("{:>9}", json(bench, &folder, &["sync"])?["rows_indexed"].to_string()),
        );
        save(&mut (0..count).rev(), None)?;
        time("sorted again", 1, &["sync"])?;
    }
    Ok(())
}

/// Line by line, because a child's peak memory starts from that of this process.
fn write_orders(
    folder: &Path,
    count: usize,
    numbers: &mut dyn Iterator<Item = usize>,
    edited: Option<usize>,
) -> Result<()> {
    let mut file = BufWriter::new(File::create(folder.join("orders.csv"))?);
    writeln!(file, "Order,Customer email,Date,Amount,Note")?;
    for n in numbers {
        let (customer, month, day) = (n % (count / 20), n % 12 + 1, n % 28 + 1);
        let item = if edited == Some(n) { "Tart" } else { "Cake" };
        writeln!(file, "O{n},c{customer}@example.test,2026-{month:02}-{day:02},{},{item} number {n}", n % 1000)?;
    }
    Ok(file.flush()?)
}

/// Everyone is in the contact list, and half of them in billing too, spelled another way.
pub fn people(bench: &Bench) -> Result<()> {
    for count in [5_000, 50_000] {
        let (folder, mut rng) = (bench.folder(&count.to_string())?, Rng::with_seed(3));
        let mut contacts = "Ref,First name,Last name,Email,Phone\n".to_owned();
        let mut billing = "Ref,Customer name,E-mail,Telephone\n".to_owned();
        for n in 0..count {
            let [given, family] = [300, count].map(|names| word(rng.usize(..names) + 400));
            let (email, phone) = (format!("{given}.{family}{}@example.test", n % 97), 7_000_000_000 + n * 7_919);
            writeln!(contacts, "c{n},{given},{family},{email},+44 {phone}")?;
            match n % 4 {
                0 => writeln!(billing, "b{n},\"{}, {given}\",{},", family.to_uppercase(), email.to_uppercase())?,
                1 => writeln!(billing, "b{n},{given} {family},,0{phone}")?,
                _ => {}
            }
        }
        write(&folder.join("contacts.csv"), contacts)?;
        write(&folder.join("billing.csv"), billing)?;
        row(&format!("{count}: first sync"), Cost::of(&mut bench.brain(&folder, &["sync", "."]))?);

        let pairs = "SELECT count(*), total(substr(b.ref, 2) = substr(c.ref, 2)) FROM billing b JOIN contacts c USING (_entity)";
        let found = json(bench, &folder, &["sql", pairs])?["rows"][0].take();
        row(
            &format!("{count}: pairs merged"),
            format_args!("{} of {}, of which {:.0} rightly", found[0], count / 2, found[1].as_f64().unwrap_or(0.0)),
        );
        row(
            &format!("{count}: merge"),
            Cost::of(&mut bench.brain(&folder, &["merge", "contacts.csv#c2", "contacts.csv#c3"]))?,
        );
    }
    Ok(())
}

fn json(bench: &Bench, folder: &Path, arguments: &[&str]) -> Result<Value> {
    let output = bench.brain(folder, arguments).arg("--json").output()?;
    ensure!(output.status.success(), "{arguments:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}
