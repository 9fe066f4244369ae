//! Self-contained pages with no scripts. All text from documents and models is escaped.
//!
//! A page is [`START`], any number of fragments, and [`END`], so it can be written as it grows.

mod chart;
mod comparison;
mod curves;
mod summary;

pub use comparison::comparison;
pub use curves::curves;
pub use summary::summary;

/// The beginning of a page.
pub const START: &str = concat!(
    "<!doctype html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
    "<title>mrcsum</title>\n<style>\n",
    include_str!("page.css"),
    "</style>\n</head>\n<body>\n"
);

/// The end of a page.
pub const END: &str = "</body>\n</html>\n";

/// A whole page of one `fragment`.
pub fn page(fragment: &str) -> String {
    [START, fragment, END].concat()
}
