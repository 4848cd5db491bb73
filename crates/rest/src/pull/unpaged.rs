//! Signs that a list with no `paging` is only its first page.

use serde_json::{Map, Value};

use crate::condition::is_set;
use crate::net::Reply;
use crate::template::text_of;

/// Names are in lower case and without punctuation, so that one stands for each spelling.
const MORE: &str = "hasmore hasnext hasnextpage more moreresults morerecords next nextpage nextcursor nexttoken \
    nextpagetoken nexturl nextlink nextpageurl nextpageuri nextrecordsurl nextoffset continuation continuationtoken";
const PAGES: &str = "totalpages pagecount lastpage numpages numberofpages nbpages pages";
const RECORDS: &str = "totalcount totalresults totalitems totalrecords totalentries totalelements totalsize itemcount";
/// These may be a sum of money, so they count records only beside a word of paging.
const FIGURES: &str = "total count";
const PAGING: &str = "page currentpage perpage pagesize limit offset skip start startat maxresults meta pagination";
const HEADERS: [&str; 6] =
    ["x-total-count", "x-total", "x-wp-total", "x-total-pages", "x-wp-totalpages", "x-next-page"];
const DEPTH: u8 = 3;

/// What in a reply shows that there are more than these records.
pub(super) fn sign(reply: &Reply, records: usize) -> Option<String> {
    let in_header = |name: &&str| {
        let most = if name.contains("page") { 1.0 } else { records as f64 };
        reply.number(name).is_some_and(|number| number > most)
    };
    let in_body = reply.json.as_ref()?.as_object().and_then(|body| in_object(body, "", records, DEPTH));
    in_body
        .map(|path| format!("`{path}`"))
        .or_else(|| Some(format!("the header {}", HEADERS.into_iter().find(in_header)?)))
}

/// It looks at what surrounds the records, never into a list.
fn in_object(object: &Map<String, Value>, name: &str, records: usize, depth: u8) -> Option<String> {
    let is_about_pages = is_among(name, PAGING) || object.keys().any(|key| is_among(key, PAGING));
    object.iter().find_map(|(key, value)| {
        let exceeds = |most: usize| !value.is_array() && text_of(value).parse().is_ok_and(|count: usize| count > most);
        let counts_records = is_among(key, RECORDS) || is_about_pages && is_among(key, FIGURES);
        if is_among(key, MORE) && is_set(value)
            || is_among(key, PAGES) && exceeds(1)
            || counts_records && exceeds(records)
        {
            return Some(key.clone());
        }
        Some(format!("{key}.{}", in_object(value.as_object()?, key, records, depth.checked_sub(1)?)?))
    })
}

fn is_among(key: &str, names: &str) -> bool {
    let key = key.replace(|c: char| !c.is_ascii_alphanumeric(), "");
    names.split(' ').any(|name| name.eq_ignore_ascii_case(&key))
}
