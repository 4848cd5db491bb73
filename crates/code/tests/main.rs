mod cases;
mod incremental;
mod limits;
mod support;
