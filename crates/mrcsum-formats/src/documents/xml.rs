//! XML as a small tree. No DTD is read, so no entity is ever loaded or expanded.

use mrcsum_core::Result;
use quick_xml::events::{BytesStart, Event};

use super::notation;
use crate::invalid;
use crate::options::Options;

/// Names are without their prefixes.
#[derive(Default)]
pub(super) struct Element {
    pub(super) name: String,
    attributes: Vec<(String, String)>,
    pub(super) children: Vec<Node>,
}

pub(super) enum Node {
    Element(Element),
    Text(String),
}

impl Element {
    fn new(tag: &BytesStart<'_>) -> Self {
        let attributes = tag
            .attributes()
            .with_checks(false)
            .map_while(Result::ok)
            .map(|one| (one.key.local_name().as_ref().into(), one.value.into()))
            .collect();
        Self { name: tag.local_name().as_ref().into(), attributes, children: Vec::new() }
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub(super) fn elements(&self) -> impl Iterator<Item = &Self> {
        self.children
            .iter()
            .filter_map(|node| if let Node::Element(element) = node { Some(element) } else { None })
    }

    pub(super) fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.elements().filter(move |element| element.name == name)
    }

    /// The element at a path such as `front/article-meta`.
    pub(super) fn find(&self, path: &str) -> Option<&Self> {
        path.split('/')
            .try_fold(self, |parent, name| parent.elements().find(|child| child.name == name))
    }

    /// Its text, but for the elements that are `hidden`. Those that are `spaced` part words.
    pub(super) fn text(&self, hidden: fn(&Self) -> bool, spaced: &[&str]) -> String {
        let mut text = String::new();
        self.write(&mut text, hidden, spaced);
        text
    }

    fn write(&self, text: &mut String, hidden: fn(&Self) -> bool, spaced: &[&str]) {
        for node in &self.children {
            let element = match node {
                Node::Element(element) if hidden(element) => continue,
                Node::Element(element) => element,
                Node::Text(own) => {
                    *text += own;
                    continue;
                }
            };
            // TEI has one element for every style.
            match element
                .attribute("rend")
                .filter(|_| element.name == "hi")
                .unwrap_or(&element.name)
            {
                "sup" | "superscript" => notation::raise(text, &element.text(hidden, spaced)),
                "sub" | "subscript" => notation::lower(text, &element.text(hidden, spaced)),
                "math" => notation::formula(text, element),
                "strike" | "strikethrough" | "del" => {}
                name => {
                    let gap = spaced.contains(&name).then_some(' ');
                    text.extend(gap);
                    element.write(text, hidden, spaced);
                    text.extend(gap);
                }
            }
        }
    }

    /// Its text, without that of the elements in it.
    pub(super) fn own_text(&self) -> String {
        let text =
            |node: &Node| if let Node::Text(text) = node { text.clone() } else { String::new() };
        self.children.iter().map(text).collect()
    }

    fn push_text(&mut self, text: &str) {
        match self.children.last_mut() {
            Some(Node::Text(last)) => *last += text,
            _ => self.children.push(Node::Text(text.into())),
        }
    }
}

/// The root element, and a warning if an entity was left out.
pub(super) fn parse(text: &str, options: &Options) -> Result<(Element, Vec<String>)> {
    let text = text.trim_start_matches('\u{feff}');
    options.check_tags(text, 4)?;
    let mut reader = quick_xml::Reader::from_str(text);
    let (mut open, mut parents, mut warnings) = (Element::default(), Vec::new(), Vec::new());
    loop {
        let event = reader.read_event().map_err(|cause| {
            let line = 1 + text
                .bytes()
                .take(reader.error_position() as usize)
                .filter(|&byte| byte == b'\n')
                .count();
            invalid(format!("the XML is cut off or damaged at line {line} ({cause})"))
                .with_source(cause)
        })?;
        match event {
            Event::Start(tag) => {
                parents.push(std::mem::replace(&mut open, Element::new(&tag)));
                options.check_depth(parents.len())?;
            }
            Event::End(_) => {
                let closed = std::mem::replace(&mut open, parents.pop().unwrap_or_default());
                open.children.push(Node::Element(closed));
            }
            Event::Empty(tag) => open.children.push(Node::Element(Element::new(&tag))),
            Event::Text(text) => open.push_text(&text.into_inner()),
            Event::CData(text) => open.push_text(&text.into_inner()),
            Event::GeneralRef(name) => {
                // The DTDs of journals define HTML's entities.
                let entity = format!("&{};", name.into_inner());
                match html_escape::decode_html_entities(&entity) {
                    known if known != entity => open.push_text(&known),
                    _ if warnings.is_empty() => warnings.push(format!(
                        "the entity {entity:.40} was left out: those that a DTD defines are never loaded"
                    )),
                    _ => {}
                }
            }
            Event::Eof if !parents.is_empty() => {
                return Err(invalid(format!(
                    "the XML is cut off: <{:.40}> is never closed",
                    open.name
                )));
            }
            Event::Eof => break,
            _ => {}
        }
    }
    open.children.retain(|node| matches!(node, Node::Element(_)));
    match (open.children.pop(), open.children.is_empty()) {
        (Some(Node::Element(root)), true) => Ok((root, warnings)),
        (Some(_), _) => {
            Err(invalid("the XML has several root elements: save each in a file of its own"))
        }
        (None, _) => Err(invalid("the file is empty, or is not XML")),
    }
}
