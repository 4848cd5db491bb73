use std::io::{Result, Write};

use super::records::{EDGE, NODE, Record, Records, text};

pub(super) fn write(records: &Records, output: &mut dyn Write) -> Result<()> {
    writeln!(output, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(output, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    // Each element's first fields are its attributes.
    let elements = [("node", NODE.split_at(1), &records.nodes), ("edge", EDGE.split_at(2), &records.edges)];
    for (element, (_, data), _) in elements {
        for (name, kind) in data {
            writeln!(output, r#"<key id="{element}_{name}" for="{element}" attr.name="{name}" attr.type="{kind}"/>"#)?;
        }
    }
    writeln!(output, r#"<graph edgedefault="directed">"#)?;
    for (element, (attributes, data), records) in elements {
        for record in records {
            write!(output, "<{element}")?;
            for (name, _) in attributes {
                write!(output, r#" {name}="{}""#, escaped(record, name))?;
            }
            write!(output, ">")?;
            for (name, _) in data.iter().filter(|(name, _)| !record[*name].is_null()) {
                write!(output, r#"<data key="{element}_{name}">{}</data>"#, escaped(record, name))?;
            }
            writeln!(output, "</{element}>")?;
        }
    }
    writeln!(output, "</graph>\n</graphml>")
}

fn escaped(record: &Record, field: &str) -> String {
    let escape = |c: char| match c {
        '<' | '>' | '&' | '"' | '\t' | '\n' | '\r' => format!("&#{};", u32::from(c)),
        // XML cannot hold these at all. Each gets its own picture, so that two ids stay two.
        '\0'..' ' => char::from_u32(0x2400 + u32::from(c)).unwrap_or_default().into(),
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.into(),
        _ => c.into(),
    };
    text(&record[field]).chars().map(escape).collect()
}
