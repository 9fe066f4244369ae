//! Exponents, fractions and formulas on one line, so that no number turns into another.

use super::xml::Element;

const PLAIN: &str = "0123456789+-−–=(),";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾,";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎,";

fn restyled(script: &str, style: &str) -> Option<String> {
    script.chars().map(|c| style.chars().nth(PLAIN.chars().position(|plain| plain == c)?)).collect()
}

fn grouped(part: &str) -> String {
    match part.trim() {
        part if part.chars().all(|c| c.is_alphanumeric() || c == '.') => part.into(),
        part => format!("({part})"),
    }
}

/// Adds `script` to `text` as a superscript: `10⁶`, `e^x`, but `2nd`.
pub(super) fn raise(text: &mut String, script: &str) {
    let own = script.trim();
    let is_suffix =
        matches!(own, "st" | "nd" | "rd" | "th" | "e" | "er" | "re" | "ème" | "o" | "a" | "TM")
            || !own.contains(char::is_alphanumeric) && !own.contains(['+', '-', '−']);
    match restyled(own, RAISED) {
        _ if is_suffix => *text += own,
        Some(raised) => *text += &raised,
        // A note's letter.
        None if text.ends_with(['.', ',', ';', '?', '!']) => {
            text.extend(["[", own.trim_matches(['[', ']']), "]"])
        }
        None if own.starts_with('[') => *text += own,
        None => text.extend(["^", &grouped(own)]),
    }
    text.extend(script.ends_with(char::is_whitespace).then_some(' '));
}

/// Adds a subscript. After a letter, as in `CO2`, it can be read as it is.
pub(super) fn lower(text: &mut String, script: &str) {
    let follows_number = text.ends_with(|c: char| c.is_numeric() || matches!(c, '/' | '⁄'));
    *text += restyled(script, LOWERED).filter(|_| follows_number).as_deref().unwrap_or(script);
}

pub(super) fn divide(text: &mut String, numerator: &str, denominator: &str) {
    text.extend(text.ends_with(char::is_alphanumeric).then_some(' '));
    text.extend([&grouped(numerator), "/", &grouped(denominator)]);
}

/// Adds a formula in MathML or in Word's markup.
pub(super) fn formula(text: &mut String, element: &Element) {
    let is_content =
        |part: &&Element| !part.name.ends_with("Pr") && !part.name.starts_with("annotation");
    let parts: Vec<&Element> = element.elements().filter(is_content).collect();
    let apart = |part: &Element| {
        let mut own = String::new();
        formula(&mut own, part);
        own
    };
    let setting =
        |path, default| element.find(path).and_then(|one| one.attribute("val")).unwrap_or(default);
    match (element.name.as_str(), &parts[..]) {
        ("mfrac" | "f", [above, below]) => divide(text, &apart(above), &apart(below)),
        ("msup" | "sSup", [base, above]) => {
            formula(text, base);
            raise(text, &apart(above));
        }
        ("msub" | "sSub", [base, below]) => {
            formula(text, base);
            lower(text, &apart(below));
        }
        ("msubsup" | "munderover" | "sSubSup", [base, below, above]) => {
            formula(text, base);
            lower(text, &apart(below));
            raise(text, &apart(above));
        }
        ("nary", [below, above, body]) => {
            text.extend([setting("naryPr/chr", "∫"), &grouped(&apart(below))]);
            raise(text, &apart(above));
            text.extend([" ", &apart(body)]);
        }
        ("mroot", [base, degree]) | ("rad", [degree, base]) => {
            raise(text, &apart(degree));
            text.extend(["√", &grouped(&apart(base))]);
        }
        ("msqrt" | "rad", _) => {
            text.extend(["√", &grouped(&String::from_iter(parts.into_iter().map(apart)))])
        }
        ("mfenced" | "d", _) => {
            let open = element.attribute("open").unwrap_or(setting("dPr/begChr", "("));
            let close = element.attribute("close").unwrap_or(setting("dPr/endChr", ")"));
            text.extend([open, &Vec::from_iter(parts.into_iter().map(apart)).join(", "), close]);
        }
        ("del" | "mphantom", _) => {}
        ("mspace", _) => text.push(' '),
        (_, []) => text
            .extend(element.own_text().chars().filter(|c| !('\u{2061}'..='\u{2064}').contains(c))),
        (name, _) => {
            let mut is_apart = false;
            for part in parts {
                // `1/2 x` is not `1/2x`, and a matrix's cells are not one number.
                text.extend(is_apart.then_some(' '));
                formula(text, part);
                is_apart = matches!(&*part.name, "mfrac" | "f")
                    || matches!(name, "mtable" | "mtr" | "m" | "mr");
            }
        }
    }
}

/// The character that the Symbol font draws for `code`, which Word may move into the private use area.
#[cfg(any(feature = "docx", feature = "pdf"))]
pub(super) fn symbol(code: u32) -> Option<char> {
    const LOW: &str = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
    const HIGH: &str = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑";
    match code.checked_sub(0xf000).unwrap_or(code) as usize {
        code @ 0x20..0x7f => LOW.chars().nth(code - 0x20),
        code @ 0xa0..0x100 => HIGH.chars().nth(code - 0xa0),
        _ => None,
    }
}
