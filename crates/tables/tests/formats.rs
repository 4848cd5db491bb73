use brain_base::LeftOut;
use brain_tables::{Contents, Settings, from_records};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::{check, read, shown, table};

#[test]
fn separators_and_quotes() {
    let wanted = "<A|B> / x, y|1.5";
    let saved = [
        "A,B\n\"x, y\",1.5",
        "A;B\r\nx, y;1,5\r\n",
        "A\tB\rx, y\t1.5",
        "sep=|\nA|B\nx, y|1.5",
        "A, B\n \"x, y\", \"1.5\"",
    ];
    check(&saved.map(|csv| (csv, wanted)), |csv| shown(&read("a.CSV", csv)));
    let utf16: Vec<u8> = "\u{feff}A\tB\nx, y\t1.5".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(shown(&read("a.xls", utf16)), wanted);
}

#[test]
fn cells_keep_their_text_and_rows_their_line() {
    let table = table("a,b\r\n\"one \r\n\"\"two\"\", \"\"x\"\"\",$ 1.50\r\n\r\nthree,2\r\n");
    let rows: Vec<_> = table.rows().map(|row| (row.number(), row.text(0), row.text(1))).collect();
    assert_eq!(rows, [(2, "one \r\n\"two\", \"x\"", "$ 1.50"), (5, "three", "2")]);
}

#[test]
fn damaged_rows_are_named() {
    assert!(read("a.csv", "a,b\nx,\"open\ny,2\nz,3").warnings[0].contains("line 2"));
    assert!(read("a.csv", "a,b\nx,y\nLi, Bo,z").warnings[0].contains("line 3 has more cells"));
}

#[test]
fn unreadable_files_say_why() {
    let outcome = |path, bytes: &[u8]| brain_tables::read(path, bytes, &Settings::default()).unwrap_err();
    assert!(matches!(outcome("a.csv", b" \n"), LeftOut::Skipped(why) if why.contains("empty")));
    assert!(matches!(outcome("a.xlsx", b"PK\x03\x04 cut short"), LeftOut::Failed(why) if why.contains("damaged")));
    assert!(matches!(outcome("a.csv", &[0, 1, 2].repeat(50)), LeftOut::Failed(why) if why.contains("not text")));
}

#[test]
fn json_records() {
    check(
        &[
            (
                r#"[{"id":1,"who":{"name":"Ana"},"tags":[1, 2]},{"n":1.234,"id":2}]"#,
                "<id|who.name|tags|n> / 1|Ana|[1,2]| / 2|||1.234",
            ),
            (
                r#"{"more":false,"data":[{"id":12345678901234567890123}]}"#,
                "<id> / 12345678901234567890123 / 1: more: false",
            ),
            (
                r#"{"object":"list","url":"/v1/customers","has_more":false,"data":[{"id":1}]}"#,
                "<id> / 1 / 1: object: list / 1: url: /v1/customers / 1: has_more: false",
            ),
            ("{\"a\":1}\n{\"a\":2}\noops\n", "<a> / 1 / 2 / 3: oops"),
            ("```json\n[ // two\n{\"a\":NaN,\"b\":\"// NaN,]\"},\n{\"a\":2,},\n]\n```", "<a|b> / |// NaN,] / 2|"),
        ],
        |json| shown(&read("a.json", json)),
    );
    let config = r#"{"name":"app","scripts":{"build":"make all","test":"make test"},"authors":[{"name":"Ana"}]}"#;
    for document in [config, "[1,2]", "[]", "{}", "{oops"] {
        assert_eq!(brain_tables::read("a.json", document.as_bytes(), &Settings::default()), Ok(None), "{document}");
    }
    for lines in ["{\"a\":1,}\r{\"a\":2}", "[{\"a\":1},\n{\"a\":2}]"] {
        assert_eq!(shown(&read("a.jsonl", lines)), "<a> / 1 / 2");
    }
    assert!(read("a.json", "[{\"a\":1},{").warnings[0].contains("not valid JSON"));
}

#[test]
fn records_of_an_api_keep_the_key_they_are_given() {
    let contents = from_records("shop_orders", [r#"{"id":1,"ref":"b"}"#], &["ref"], &Settings::default()).unwrap();
    assert_eq!(contents.tables[0].name, "shop_orders");
    assert_eq!(contents.tables[0].rows().next().unwrap().key(), "b");
}

#[test]
fn a_workbook_keeps_what_its_formats_mean() {
    let format = |code| Format::new().set_num_format(code);
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Read me").unwrap().write(0, 0, "Figures are before tax.").unwrap();
    let sheet = workbook.add_worksheet().set_name("Sales").unwrap();
    sheet.write_row(1, 1, ["Area", "Code", "Day", "Share", "Price", "Mass"]).unwrap();
    sheet.merge_range(2, 1, 3, 1, "North", &Format::new()).unwrap();
    for row in [2, 3] {
        sheet.write_with_format(row, 2, row, &format("000")).unwrap();
        let day = ExcelDateTime::from_ymd(2026, 1, row as u8).unwrap();
        sheet.write_with_format(row, 3, &day, &format("dd/mm/yy")).unwrap();
        sheet.write_with_format(row, 4, 0.07, &format("0%")).unwrap();
        sheet.write_with_format(row, 5, 0.1 + 0.2, &format("#,##0.00\\ [$€-407]")).unwrap();
        sheet.write_with_format(row, 6, 1.234, &format("0.0_€")).unwrap();
    }
    sheet.write(1_000_000, 16_000, "far away").unwrap();
    let contents = read("books/2026.xlsx", workbook.save_to_buffer().unwrap());
    assert_eq!(
        shown(&contents),
        "<Area|Code|Day|Share|Price|Mass> / North|002|2026-01-02|0.07|0.3|1.234 / North|003|2026-01-03|0.07|0.3|1.234 / \
         1: Figures are before tax. / 1000001: far away"
    );
    let units: Vec<_> = contents.tables[0].columns[3..].iter().map(|column| column.unit.as_deref()).collect();
    assert_eq!(units, [Some("fraction"), Some("€"), None]);
    assert_eq!(postcard::from_bytes::<Contents>(&postcard::to_stdvec(&contents).unwrap()).unwrap(), contents);
}
