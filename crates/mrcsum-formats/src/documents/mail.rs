//! A mail: what its sender wrote, under its subject.

use mail_parser::{MessageParser, MimeHeaders, PartType};
use mrcsum_core::{Document, Result};
use mrcsum_text::is_terminated;

use super::{Extracted, html};
use crate::guard::guarded;
use crate::invalid;
use crate::options::{Options, Size};

/// Where mail programs put a signature, and with it the mail that is answered.
const SIGNATURE: &str = ".gmail_signature, .moz-signature, #Signature, #signature";
const QUOTATION: &str = "blockquote, .gmail_quote, .moz-cite-prefix, .yahoo_quoted";
/// The most lines of a name and an address after `Regards,`.
const LONGEST_SIGNATURE: usize = 8;

pub(super) fn read(bytes: &[u8], options: &Options) -> Result<Document> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    // The parser knows no line that ends in a carriage return alone.
    let old_mac = (!bytes.contains(&b'\n')).then(|| {
        Vec::from_iter(bytes.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }))
    });
    let bytes = old_mac.as_deref().unwrap_or(bytes);
    let message = guarded("mail", || MessageParser::default().parse(bytes))?
        .ok_or_else(|| invalid("the mail is empty, or has no headers"))?;
    let text = |unwanted: &str| -> Result<String> {
        let mut text = String::new();
        for part in message.text_bodies() {
            match &part.body {
                PartType::Text(own) => text += own,
                PartType::Html(page) => {
                    let mut extracted = Extracted::default();
                    html::whole(page, unwanted, options, &mut extracted)?;
                    text += options.splitter.split(extracted.prose).text();
                }
                _ => {}
            }
            text += "\n\n";
        }
        options.check(Size::Text, text.len()).map(|()| text)
    };
    let mut body = own_words(&text(&format!("{SIGNATURE}, {QUOTATION}"))?);
    if body.is_empty() {
        // A mail that was only passed on is about what it quotes.
        let quoted = text(SIGNATURE)?;
        let lines = quoted.lines().map(|line| line.trim_start_matches(['>', ' ']));
        let is_head = |line: &&str| {
            line.is_empty() || is_divider(line) || is_header(line) || line.ends_with(':')
        };
        body = own_words(&Vec::from_iter(lines.skip_while(is_head)).join("\n"));
    }
    let mut document = options.splitter.parse(&body).with_title(message.subject().unwrap_or(""));
    if body.contains('\u{fffd}') || message.text_bodies().any(|part| part.is_encoding_problem) {
        document =
            document.with_warning("the mail is damaged, or not in the encoding that it names");
    }
    if let count @ 1.. = message.attachments().filter(|part| part.content_id().is_none()).count() {
        document = document.with_warning(format!("its attachments were not read: {count}"));
    }
    Ok(document)
}

/// `-----Original Message-----`, in any language.
fn is_divider(line: &str) -> bool {
    line.starts_with("---") && line.ends_with("---") && line.contains(char::is_alphabetic)
}

fn is_header(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(name, _)| {
        name.split(' ').count() <= 2 && !name.starts_with(char::is_lowercase)
    })
}

/// `text` without what it quotes and without its signature.
fn own_words(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    let filled = |from: usize| lines[from..].iter().copied().filter(|line| !line.is_empty());
    // Outlook marks no quoted line, and opens the old mail with its headers.
    let opens_old_mail = |at: usize| {
        let is_sender =
            is_header(lines[at]) && (lines[at].contains('@') || lines[at].starts_with("From:"));
        is_sender && filled(at).take(4).filter(|line| is_header(line)).count() == 4
            || is_divider(lines[at]) && filled(at + 1).next().is_some_and(is_header)
    };
    let end =
        (0..lines.len()).find(|&at| lines[at] == "--" || opens_old_mail(at)).unwrap_or(lines.len());
    let mut own: Vec<&str> = Vec::new();
    for &line in &lines[..end] {
        let line = if line.starts_with('>') {
            drop_attribution(&mut own);
            ""
        } else {
            line
        };
        if !line.is_empty() || own.last() != Some(&"") {
            own.push(line);
        }
    }
    drop_attribution(&mut own);
    let is_advert = |line: &str| {
        ["Sent from my ", "Get Outlook for ", "_____"].iter().any(|mark| line.starts_with(mark))
    };
    own.retain(|line| !is_advert(line));
    own.truncate(sign_off(&own).unwrap_or(own.len()));
    own.join("\n").trim().into()
}

/// Takes `On 3 May 2024, Ann <ann@example.org> wrote:` off the end, though it be wrapped.
fn drop_attribution(lines: &mut Vec<&str>) {
    let Some(last) = lines.iter().rposition(|line| !line.is_empty()) else { return };
    let is_wrapped =
        last > 0 && lines[last - 1].starts_with("On ") && !is_terminated(lines[last - 1]);
    let line = lines[last];
    if line.ends_with(':')
        && (line.contains('@') || line.ends_with("wrote:") || line.ends_with("writes:"))
    {
        lines.truncate(last - usize::from(is_wrapped));
    }
}

/// The line that closes the mail, such as `Best regards,`, if only a name and an address follow it.
fn sign_off(lines: &[&str]) -> Option<usize> {
    let words = |line: &str| line.split_whitespace().count();
    let filled =
        (0..lines.len()).rev().filter(|&at| !lines[at].is_empty()).take(LONGEST_SIGNATURE + 1);
    let is_brief = |&at: &usize| words(lines[at]) < if is_terminated(lines[at]) { 4 } else { 9 };
    let closes = |&at: &usize| {
        let line = lines[at].to_lowercase();
        let is_greeting = ["regards", "cheers", "sincerely", "grüße", "grüßen"]
            .iter()
            .any(|word| line.ends_with(word));
        at > 0 && words(&line) < 5 && (line.ends_with(',') || is_greeting)
    };
    // Within a list, or in a mail of one short line, a comma closes nothing.
    let follows_prose = |&at: &usize| {
        lines[..at]
            .iter()
            .rfind(|line| !line.is_empty())
            .is_some_and(|line| !line.ends_with([',', ':']))
    };
    filled.take_while(is_brief).filter(closes).find(follows_prose)
}
