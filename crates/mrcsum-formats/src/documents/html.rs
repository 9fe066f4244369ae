//! A web page's article, as a browser's reader view finds it.

use dom_query::{Document, NodeRef};
use dom_smoothie::Readability;
use mrcsum_core::{Result, collapse};
use mrcsum_text::Prose;

use super::{Extracted, is_running_text};
use crate::guard::guarded;
use crate::options::Options;

/// What is never the article's prose. It goes before the article is looked for.
const CLUTTER: &str = "nav, aside, footer, figure:not(:has(blockquote)), figcaption, caption, pre, button, select, textarea, svg, video, \
    audio, dialog, template, rt, rp, sup:has(a), [hidden], [role=navigation], [role=complementary], \
    #comments, .comments, .comment-list, .mw-editsection";
/// Elements that a missing end tag leaves open.
const NESTING: [&str; 14] = [
    "div",
    "span",
    "section",
    "article",
    "table",
    "ul",
    "ol",
    "blockquote",
    "b",
    "i",
    "em",
    "strong",
    "font",
    "center",
];
const INLINE: &str = "a abbr b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr q ruby s samp \
    small span strong sub sup time tt u var wbr";
const LINE_BREAK: char = '\u{2028}';
/// A longer text is no caption, whatever its class says.
const LONGEST_CAPTION: usize = 1000;

pub(super) fn read(html: &str, options: &Options) -> Result<Extracted> {
    // The parser's time grows with the square of the depth, so the tags are counted first.
    options.check_depth(apparent_depth(html))?;
    let (title, page) = guarded("page", || article(html, options))??;
    let mut walk = Walk::default();
    walk.prose.title(&title);
    walk.title = title;
    walk.children(&page.root());
    walk.end_block();
    let has = |tag: &str| {
        html.as_bytes().windows(tag.len()).any(|bytes| bytes.eq_ignore_ascii_case(tag.as_bytes()))
    };
    let is_cut_off = has("<body") && !has("</body") && !has("</html");
    let warnings = is_cut_off.then(|| "the page has no closing tags, and may be cut off".into());
    Ok(Extracted { prose: walk.prose, summary: None, warnings: warnings.into_iter().collect() })
}

fn apparent_depth(html: &str) -> usize {
    let (mut open, mut deepest) = ([0_usize; NESTING.len()], 0);
    for tag in html.split('<').skip(1) {
        let name = tag
            .trim_start_matches('/')
            .split(|c: char| !c.is_ascii_alphanumeric())
            .next()
            .unwrap_or("");
        if let Some(kind) = NESTING.iter().position(|known| known.eq_ignore_ascii_case(name)) {
            open[kind] =
                if tag.starts_with('/') { open[kind].saturating_sub(1) } else { open[kind] + 1 };
            deepest = deepest.max(open[kind]);
        }
    }
    // A block's end closes what is left open in it, so this may count too many.
    deepest / 8
}

fn depth(root: NodeRef<'_>) -> usize {
    let (mut pending, mut deepest) = (vec![(root, 0)], 0);
    while let Some((node, depth)) = pending.pop() {
        deepest = deepest.max(depth);
        pending.extend(node.element_children().into_iter().map(|child| (child, depth + 1)));
    }
    deepest
}

/// The title, and the article alone. A page too short to have one is taken whole.
fn article(html: &str, options: &Options) -> Result<(String, Document)> {
    let page = Document::from(html.trim_start_matches('\u{feff}'));
    options.check_depth(depth(page.root()))?;
    protect_prose(&page);
    page.select(CLUTTER).remove();
    for caption in page.select("[class*=aption], [class*=credit], [itemprop=caption]").nodes() {
        if caption.normalized_char_count() < LONGEST_CAPTION && !caption.has_name("body") {
            caption.remove_from_parent();
        }
    }
    let headlines: Vec<String> =
        page.select("h1").nodes().iter().map(|node| collapse(&node.text())).collect();
    let Ok(Ok(article)) =
        Readability::with_document(page.clone(), None, None).map(|mut found| found.parse())
    else {
        return Ok((headlines.into_iter().next().unwrap_or_default(), page));
    };
    // The page's own title often adds the site's name to the headline.
    let title = collapse(&article.title);
    let own = headlines.into_iter().filter(|one| {
        title.is_empty() || title.contains(one.as_str()) && 3 * one.len() > title.len()
    });
    Ok((own.max_by_key(String::len).unwrap_or(title), Document::from(article.content)))
}

/// Changes the markup that would get a page's own prose taken for clutter.
fn protect_prose(page: &Document) {
    // It holds the lead, which is often the best sentence.
    page.select("article header, main header")
        .nodes()
        .iter()
        .filter_map(NodeRef::first_child)
        .for_each(|child| child.unwrap_node());
    // An id made of a heading, such as `related-work`, says nothing of the layout.
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    for heading in page.select("h1, h2, h3, h4").nodes() {
        let slug = letters(&heading.text());
        for node in heading.parent().iter().chain([heading]).filter(|_| slug != "comments") {
            if node.id_attr().is_some_and(|id| letters(&id) == slug) {
                node.remove_attr("id");
            }
        }
    }
    let all = page.root().normalized_char_count();
    for block in page.select("pre:not(:has(code))").nodes() {
        if 2 * block.normalized_char_count() > all {
            let text = html_escape::encode_text(&block.text()).replace("\n\n", "</p><p>");
            block.replace_with_html(format!("<div><p>{text}</p></div>"));
        }
    }
}

#[derive(Default)]
struct Walk {
    prose: Prose,
    title: String,
    block: String,
    /// The bytes of the block that are a link's.
    linked: usize,
    in_link: bool,
    in_table: bool,
}

impl Walk {
    fn children(&mut self, parent: &NodeRef<'_>) {
        for node in parent.children_it(false) {
            match node.node_name() {
                Some(name) => self.element(&node, &name),
                None if node.is_text() => {
                    let text = node.text();
                    self.linked += if self.in_link { text.trim().len() } else { 0 };
                    self.block += &text;
                }
                None => {}
            }
        }
    }

    fn element(&mut self, node: &NodeRef<'_>, name: &str) {
        let (in_link, in_table) = (self.in_link, self.in_table);
        match name {
            "head" | "script" | "style" | "noscript" | "iframe" | "annotation" => {}
            "br" => self.block.push(LINE_BREAK),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                self.end_block();
                let text = collapse(&node.text());
                if text != self.title && is_running_text(&text) {
                    // A standfirst.
                    self.prose.paragraph(&text);
                } else if text != self.title {
                    self.prose.heading(&text, name[1..].parse().ok());
                }
            }
            _ if INLINE.split(' ').any(|inline| inline == name) => {
                self.in_link |= name == "a" && node.has_attr("href");
                self.children(node);
            }
            _ => {
                self.end_block();
                self.in_table |= name == "table";
                self.children(node);
                self.end_block();
            }
        }
        (self.in_link, self.in_table) = (in_link, in_table);
    }

    fn end_block(&mut self) {
        let (block, linked) = (std::mem::take(&mut self.block), std::mem::take(&mut self.linked));
        let text = collapse(&block);
        let is_link = 4 * linked > 3 * text.len() && !text.ends_with('.');
        if is_link
            || text == self.title
            || !text.contains(char::is_alphanumeric)
            || self.in_table && !is_running_text(&text)
        {
            return;
        }
        // Before a small letter, a line break only wraps the text.
        for line in block.split(LINE_BREAK) {
            if !line.trim_start().starts_with(char::is_lowercase) {
                self.prose.end_paragraph();
            }
            self.prose.extend(line, true);
        }
        self.prose.end_paragraph();
    }
}
