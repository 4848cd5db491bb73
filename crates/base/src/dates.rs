//! Dates as people write them.

use jiff::civil::{Date, Weekday};
use jiff::{Span, Timestamp, ZonedDateTime};

use crate::{Error, Result};

/// The day that a text starts with or spells out. `03/04/2026` could be either of two days, and gives none.
pub fn day(text: &str) -> Option<Date> {
    let text = text.trim();
    let numeric = text.split(['T', ' ']).next()?;
    let parse = |text: &str, format: &str| Date::strptime(format, text).ok().filter(|date| date.year() >= 1000);
    if let Some(date) = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y"].iter().find_map(|format| parse(numeric, format)) {
        return Some(date);
    }
    match (parse(numeric, "%d/%m/%Y"), parse(numeric, "%m/%d/%Y")) {
        (Some(day_first), Some(month_first)) => (day_first == month_first).then_some(day_first),
        (Some(date), None) | (None, Some(date)) => Some(date),
        (None, None) => {
            ["%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y"].iter().find_map(|format| parse(text, format))
        }
    }
}

/// A moment in the past: a date, a timestamp, `today`, `yesterday`, the latest `tuesday`, or a time ago such as `3d`.
/// A day stands for its start, in the time zone of `now`.
pub fn moment(text: &str, now: &ZonedDateTime) -> Result<Timestamp> {
    let spoken = text.trim().to_lowercase();
    let spoken = spoken.trim_start_matches("last ").trim_end_matches(" ago");
    let named_day = match spoken {
        "today" => Some(now.date()),
        "yesterday" => now.date().yesterday().ok(),
        _ => weekday(spoken).and_then(|weekday| now.date().nth_weekday(-1, weekday).ok()).or_else(|| day(text)),
    };
    let ago = || {
        let span: Span = spoken.parse().or_else(|_| format!("1 {spoken}").parse()).ok()?;
        Some(now.checked_sub(span.abs()).ok()?.timestamp())
    };
    let local = text.trim().parse::<jiff::civil::DateTime>().ok().or(named_day.map(Into::into));
    (text.trim().parse().ok())
        .or_else(|| Some(local?.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp()))
        .or_else(ago)
        .ok_or_else(|| {
            Error::usage(format!("cannot tell when \"{text}\" is"))
                .hint("write a date as 2026-03-25, a day such as tuesday or yesterday, or a time ago such as 3d or 2w")
        })
}

fn weekday(name: &str) -> Option<Weekday> {
    let names = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    let position = names.iter().position(|full| name.len() >= 3 && full.starts_with(name))?;
    Weekday::from_monday_zero_offset(position as i8).ok()
}
