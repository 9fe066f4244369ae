//! The text of one paragraph.

use super::styles::Styles;
use crate::documents::notation;
use crate::documents::xml::Element;

pub(super) struct Runs<'a> {
    pub(super) styles: &'a Styles<'a>,
    pub(super) paragraph: &'a Element,
    /// The bytes in text boxes.
    pub(super) boxed: usize,
    pub(super) lacks_symbol: bool,
}

impl Runs<'_> {
    pub(super) fn write(&mut self, parent: &Element, text: &mut String) {
        for element in parent.elements() {
            match element.name.as_str() {
                "r" => self.run(element, text),
                "t" => *text += &element.own_text(),
                "tab" | "br" | "cr" => text.push(' '),
                "noBreakHyphen" => text.push('-'),
                "oMath" => notation::formula(text, element),
                "sym" => {
                    let code = element
                        .attribute("char")
                        .and_then(|code| u32::from_str_radix(code, 16).ok());
                    let symbol = match element.attribute("font") {
                        Some("Symbol") => code.and_then(notation::symbol),
                        _ => code
                            .filter(|code| (0x100..0xe000).contains(code))
                            .and_then(char::from_u32),
                    };
                    self.lacks_symbol |= symbol.is_none();
                    text.extend(symbol);
                }
                "drawing" | "pict" => self.boxed += boxed(element),
                "pPr" | "rPr" | "del" | "moveFrom" | "object" | "Fallback" | "oMathPara" | "rt" => {
                }
                _ => self.write(element, text),
            }
        }
    }

    fn run(&mut self, run: &Element, text: &mut String) {
        let (styles, paragraph) = (self.styles, self.paragraph);
        let property = |name| styles.property(paragraph, run, name);
        let is_on = |on: &Element| !matches!(on.attribute("val"), Some("0" | "false" | "off"));
        if ["vanish", "strike", "dstrike"].into_iter().filter_map(property).any(is_on) {
            return;
        }
        let mut own = String::new();
        self.write(run, &mut own);
        // A symbol that is an element of its own is drawn already.
        let is_symbolic = run.find("sym").is_none()
            && property("rFonts").is_some_and(|fonts| fonts.attribute("ascii") == Some("Symbol"));
        if is_symbolic {
            own = own.chars().map(|c| notation::symbol(c.into()).unwrap_or(c)).collect();
        }
        match property("vertAlign").and_then(|align| align.attribute("val")) {
            Some("superscript") => notation::raise(text, &own),
            Some("subscript") => notation::lower(text, &own),
            _ => *text += &own,
        }
    }
}

fn boxed(drawing: &Element) -> usize {
    if drawing.name == "t" { drawing.own_text().len() } else { drawing.elements().map(boxed).sum() }
}
