use crate::support::{Folder, column};

#[test]
fn a_document_its_export_and_the_mail_that_it_came_with_are_one_hit() {
    let terms = r"{\rtf1 The walrus clause allows ninety days.\par}";
    let attachment = "Content-Type: application/rtf\nContent-Disposition: attachment; filename=terms.rtf";
    let mail = format!(
        "Subject: Papers\nContent-Type: multipart/mixed; boundary=cut\n\n--cut\n\nSee this.\n--cut\n{attachment}\n\n{terms}\n--cut--\n"
    );
    let brain =
        Folder::with(&[("terms.rtf", terms), ("terms.doc", terms), ("papers.eml", &mail), ("bad.pdf", "%PDF-1.7")]);
    assert_eq!(column(&brain.sync()["failed"], "path"), ["bad.pdf"]);
    let hits = &brain.json(&["search", "walrus"])["hits"];
    assert_eq!((hits.as_array().map(Vec::len), hits[0]["copies"].as_array().map(Vec::len)), (Some(1), Some(2)));

    brain.remove("terms.rtf");
    brain.remove("terms.doc");
    assert_eq!(column(&brain.json(&["search", "walrus"])["hits"], "location"), ["papers.eml, terms.rtf, paragraph 1"]);
}

#[test]
fn the_example_lease_gives_its_notice_period_with_the_page() {
    let brain = Folder::with(&[]);
    brain.write("lease.pdf", include_bytes!("../../../examples/bakery/contracts/shop-lease.pdf"));
    brain.sync();
    let hit = &brain.json(&["search", "what is the notice period?"])["hits"][0];
    assert_eq!(hit["location"], "lease.pdf, page 2");
    assert!(hit["text"].as_str().is_some_and(|text| text.contains("The notice period is six months")), "{hit}");
}
