//! The symbols of the index. A file's are read once, when the first of them is wanted.

use std::cell::{OnceCell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use brain_base::{Error, Result};
use brain_code::Relation;
use brain_index::code::{CODE, CodeEdge, CodeRef, TEST};
use brain_index::{Item, ItemId, Mark, Node, NodeId, Snapshot, keys};
use rustc_hash::FxHashMap;

pub struct Symbols<'a> {
    pub snapshot: &'a Snapshot,
    files: RefCell<FxHashMap<ItemId, Rc<File>>>,
    namesakes: RefCell<FxHashMap<String, Vec<Symbol>>>,
}

struct File {
    item: Item,
    /// In the order in which they start, which is the order of their ids.
    nodes: Vec<Node>,
    by_anchor: FxHashMap<String, usize>,
    /// In order of source.
    overrides: OnceCell<Result<Vec<CodeEdge>>>,
}

/// A symbol, or a whole source file.
#[derive(Clone)]
pub struct Symbol {
    file: Rc<File>,
    position: usize,
}

impl<'a> Symbols<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, files: RefCell::default(), namesakes: RefCell::default() }
    }

    pub fn has_code(&self) -> Result<bool> {
        self.snapshot.text().has_mark(Mark::Kind(CODE))
    }

    pub fn has_tests(&self) -> Result<bool> {
        self.snapshot.text().has_mark(Mark::Kind(TEST))
    }

    /// None if the node is not code.
    pub fn node(&self, id: NodeId) -> Result<Option<Symbol>> {
        let file = self.file(id.item())?;
        Ok(file.nodes.binary_search_by_key(&id, |node| node.id).ok().map(|position| Symbol { file, position }))
    }

    pub fn at(&self, path: &str, anchor: &str) -> Result<Option<Symbol>> {
        let Some(item) = self.snapshot.item_at(path)? else { return Ok(None) };
        Ok(Symbol::within(self.file(item.id)?, anchor))
    }

    /// One end of an edge.
    pub fn end(&self, end: &CodeRef) -> Result<Symbol> {
        Symbol::within(self.file(end.item)?, &end.anchor).ok_or_else(|| Error::damaged("an edge leads to no symbol"))
    }

    /// The symbols whose name ends as this one does, in any case. A block that only adds to a type is none.
    pub fn namesakes(&self, name: &str) -> Result<Vec<Symbol>> {
        let key = keys::symbol(name);
        if let Some(known) = self.namesakes.borrow().get(&key) {
            return Ok(known.clone());
        }
        let (text, mut found) = (self.snapshot.text(), Vec::new());
        for entry in text.marked(Mark::Defines(&key), usize::MAX)? {
            let file = self.file(text.passage(entry).item())?;
            let bears_it = |at: &usize| file.nodes[*at].kind != "impl" && keys::symbol(&file.nodes[*at].title) == key;
            found
                .extend((1..file.nodes.len()).filter(bears_it).map(|position| Symbol { file: file.clone(), position }));
        }
        Ok(self.namesakes.borrow_mut().entry(key).or_insert(found).clone())
    }

    /// The methods that a method overrides directly.
    pub fn overridden_by(&self, method: &Symbol) -> Result<Vec<Symbol>> {
        let edges = method.file.overrides.get_or_init(|| {
            let mut edges = self.snapshot.edges_of_kind(method.id.item(), Relation::Overrides)?;
            edges.sort_by(|a, b| a.source.anchor.cmp(&b.source.anchor));
            Ok(edges)
        });
        let edges = edges.as_ref().map_err(Error::clone)?;
        let own = edges[edges.partition_point(|edge| edge.source.anchor < method.anchor)..].iter();
        own.take_while(|edge| edge.source.anchor == method.anchor).map(|edge| self.end(&edge.target)).collect()
    }

    /// Of any item.
    pub fn path(&self, item: ItemId) -> Result<String> {
        Ok(self.file(item)?.item.path.clone())
    }

    fn file(&self, id: ItemId) -> Result<Rc<File>> {
        if let Some(file) = self.files.borrow().get(&id) {
            return Ok(file.clone());
        }
        let item = self.snapshot.item(id)?;
        let nodes = if item.format.as_deref() == Some(CODE) { self.snapshot.nodes_of(id)? } else { Vec::new() };
        let by_anchor = nodes.iter().map(|node| node.anchor.clone()).zip(0..).collect();
        let file = File { item, nodes, by_anchor, overrides: OnceCell::new() };
        Ok(self.files.borrow_mut().entry(id).or_insert(Rc::new(file)).clone())
    }
}

impl Deref for Symbol {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.file.nodes[self.position]
    }
}

impl Symbol {
    fn within(file: Rc<File>, anchor: &str) -> Option<Self> {
        Some(Self { position: *file.by_anchor.get(anchor)?, file })
    }

    fn sibling(&self, position: usize) -> Self {
        Self { file: self.file.clone(), position }
    }

    pub fn path(&self) -> &str {
        &self.file.item.path
    }

    /// What could not be read of its file.
    pub fn note(&self) -> Option<&str> {
        self.file.item.note.as_deref()
    }

    pub fn name(&self) -> &str {
        self.title.rsplit('.').next().unwrap_or_default()
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.get(name)?.as_str()
    }

    pub fn whole_file(&self) -> Self {
        self.sibling(0)
    }

    pub fn is_file(&self) -> bool {
        self.position == 0
    }

    /// A test, or part of a test class or module.
    pub fn is_test(&self) -> bool {
        self.fields.contains_key(TEST)
    }

    /// A test, or anything else in a file of tests.
    pub fn is_for_tests(&self) -> bool {
        self.is_test() || self.whole_file().field("role") == Some(TEST)
    }

    /// Neither for tests, nor generated, vendored or minified.
    pub fn is_own_source(&self) -> bool {
        !self.is_test() && self.whole_file().field("role").is_none()
    }

    pub fn is_function(&self) -> bool {
        is_function(self)
    }

    /// Whether a call can name it.
    pub fn is_callable(&self) -> bool {
        self.is_function() || matches!(&*self.kind, "class" | "macro")
    }

    /// A C or C++ function that is only declared here.
    pub fn is_prototype(&self) -> bool {
        self.anchor.contains("#prototype")
    }

    /// Declared inside a function.
    pub fn is_local(&self) -> bool {
        self.around().any(|outer| outer.is_function())
    }

    /// The symbols that hold it, innermost first, and last its file.
    pub fn around(&self) -> impl Iterator<Item = Self> + use<> {
        let outer = |inner: &Self| {
            let position = inner.file.nodes.binary_search_by_key(&inner.parent?, |node| node.id).ok()?;
            Some(inner.sibling(position))
        };
        std::iter::successors(outer(self), outer)
    }

    /// Itself, then the symbols of its file that lie within it or, as Rust's and Go's methods do, extend it.
    pub fn with_inner(&self) -> Vec<Self> {
        let belongs = |other: &Self| {
            let is_named_for_it = other.anchor.strip_prefix(&self.anchor).is_some_and(|rest| rest.starts_with('.'));
            is_named_for_it || other.around().any(|outer| outer.id == self.id)
        };
        let others = (1..self.file.nodes.len()).map(|position| self.sibling(position));
        std::iter::once(self.clone()).chain(others.filter(belongs)).collect()
    }

    /// The innermost symbol of its file that holds a line.
    pub fn at_line(&self, line: u32) -> Self {
        self.sibling(self.file.nodes.iter().rposition(|node| (node.line..=node.end_line).contains(&line)).unwrap_or(0))
    }

    /// Whether `qualifiers` could be written before its name: the symbols around it, and before those any of the
    /// folders and the file that it is in, in order.
    pub fn is_qualified_by(&self, mut qualifiers: &[&str], is_same: impl Fn(&str, &str) -> bool) -> bool {
        for outer in self.title.rsplit('.').skip(1) {
            match qualifiers.split_last() {
                Some((last, rest)) if is_same(last, outer) => qualifiers = rest,
                Some(_) => return false,
                None => break,
            }
        }
        let mut steps = keys::without_extension(self.path()).split('/');
        qualifiers.iter().all(|wanted| steps.any(|step| is_same(&step.replace('-', "_"), wanted)))
    }
}

pub fn is_function(node: &Node) -> bool {
    matches!(&*node.kind, "function" | "method")
}
