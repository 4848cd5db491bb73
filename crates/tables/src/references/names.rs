//! Whether a header points at a table.

use crate::headers::{ID_WORDS, listed, words};

/// Words that say which of a thing's attributes a column holds, not which thing.
const ATTRIBUTES: &str = "name email mail e title fk address";
const TABLE_NOISE: &str = "tbl table sheet data export list all dim n master";
const PEOPLE: &str = "employee staff user person people member team rep agent";
/// Parts that one of those people plays.
const ROLES: &str = "manager supervisor boss report rep owner assignee assigned agent author salesperson by";
const SYNONYMS: [&str; 3] = ["customer client account company buyer cust", "supplier vendor", "product item article"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Affinity {
    None,
    /// `ShipVia` and shippers, `ReportsTo` and employees.
    Hinted,
    /// The same header, with no table's name in it.
    SameHeader,
    /// `customer_id` and customers.
    Named,
}

pub(super) struct Name {
    /// The header's words, in the singular.
    words: Vec<String>,
    /// Those that say what it is about.
    subject: Vec<String>,
    is_id: bool,
    /// The words of each name of its table.
    tables: Vec<Vec<String>>,
}

impl Name {
    pub fn new(header: &str, tables: &[String]) -> Self {
        let mut all = singulars(header);
        // `customerid`, but not `paid`.
        if let [only] = &all[..]
            && let Some(stem) = only.strip_suffix("id").filter(|stem| stem.len() > 3)
        {
            all = vec![stem.to_owned(), "id".to_owned()];
        }
        let is_id = all.iter().any(|word| listed(ID_WORDS, word));
        let mut subject: Vec<String> =
            all.iter().filter(|word| !listed(ID_WORDS, word) && !listed(ATTRIBUTES, word)).cloned().collect();
        if subject.is_empty() && is_id && all.len() > 1 {
            subject.push(all[0].clone());
        }
        let meaningful = |word: &String| !listed(TABLE_NOISE, word) && !word.starts_with(|c: char| c.is_ascii_digit());
        let tables = tables.iter().map(|name| singulars(name).into_iter().filter(meaningful).collect()).collect();
        Self { words: all, subject, is_id, tables }
    }

    /// Whether the column holds an id or a name.
    pub fn identifies(&self) -> bool {
        self.is_id && self.is_own() || self.words.last().is_some_and(|word| word == "name") || self.names_table(self)
    }

    /// Whether the column is about its own table's rows: `id`, or `customer_id` in customers.
    pub fn is_own(&self) -> bool {
        self.subject.is_empty()
            || self.tables.iter().any(|table| table.ends_with(&self.subject))
            || self.subject == ["company"]
            || self.subject == ["full"]
    }

    pub fn affinity(&self, to: &Self, same_table: bool, to_key: bool) -> Affinity {
        let Some(last) = self.subject.last() else {
            let same = self.words == to.words
                && !same_table
                && !self.words.iter().any(|word| listed("id name title ref number no key code", word));
            return if same { Affinity::SameHeader } else { Affinity::None };
        };
        let table_words = || to.tables.iter().flatten();
        let plays_role = self.subject.iter().any(|word| listed(ROLES, word)) && (self.is_id || last != "report");
        let about_people = table_words().any(|word| listed(PEOPLE, word));
        if same_table {
            let points_up = self.subject.iter().any(|word| listed("parent", word)) || plays_role && about_people;
            return if points_up && to.is_own() { Affinity::Hinted } else { Affinity::None };
        }
        // An order's `customer_id` is no target, even when no customer has ordered twice.
        let is_home = to.is_own() || to_key && !to.is_id;
        let synonyms = SYNONYMS.iter().find(|list| listed(list, last));
        let is_synonym = synonyms
            .is_some_and(|list| to.tables.iter().filter_map(|table| table.last()).any(|word| listed(list, word)));
        let abbreviates =
            |word: &String| word.len() >= 4 && table_words().any(|table| table.starts_with(word.as_str()));
        let points = self.is_id || self.subject.iter().any(|word| listed("via by to", word));
        if is_home && self.names_table(to) {
            Affinity::Named
        } else if self.words == to.words && (self.is_id || to.is_own()) {
            Affinity::SameHeader
        } else if is_home
            && (is_synonym || plays_role && about_people || points && self.subject.iter().any(abbreviates))
        {
            Affinity::Hinted
        } else {
            Affinity::None
        }
    }

    /// Whether the header ends in the name of the other's table: `billing_customer_id`, but not `customer_count`.
    fn names_table(&self, to: &Self) -> bool {
        let subject = self.subject.concat();
        let fits = |table: &Vec<String>| {
            !table.is_empty()
                && (self.subject.ends_with(table) || table.ends_with(&self.subject) || table.concat() == subject)
        };
        !subject.is_empty() && to.tables.iter().any(fits)
    }
}

fn singulars(text: &str) -> Vec<String> {
    let singular = |word: String| {
        if let Some(stem) = word.strip_suffix("ies") {
            format!("{stem}y")
        } else if ["sses", "xes", "ches", "shes", "tuses"].iter().any(|ending| word.ends_with(ending)) {
            word[..word.len() - 2].to_owned()
        } else if word.len() > 3 && word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("us") {
            word[..word.len() - 1].to_owned()
        } else {
            word
        }
    };
    words(text).into_iter().map(singular).collect()
}
