//! Takes out of a page what is never its prose, and mends the markup that would get prose taken for that.

use dom_query::{Document, NodeRef};

use crate::Reader;
use crate::documents::tags::is_block;
use crate::documents::{is_running_text, notation, xml};

const CLUTTER: &str = "nav, aside, footer, figure:not(:has(blockquote)), figcaption, caption, button, select, \
    textarea, svg, video, audio, dialog, template, script:not([type*=json]), style, rt, rp, sup:has(a), del, s, strike, \
    [style*=line-through], math[display=block], [hidden], [role=navigation], [role=complementary], [role=dialog], \
    [role=alertdialog], #comments, .comments, .comment-list, .mw-editsection";

/// Words of a class or an id that say that an element is beside the article, or that it is the article.
const BESIDE: &str = "ad ads advert advertisement author banner bio breadcrumb breadcrumbs byline comment comments \
    community consent contact cookie cookies copyright disclaimer disqus foot footer footnote footnotes gdpr hidden \
    masthead menu meta modal nav navbox newsletter outbrain pager pagination popup promo related replies share \
    sharing sidebar signup social sponsor sponsored subscribe tags teaser tool tools widget";
const WITHIN: &str = "article blog body column content entry main page post story text";
/// A longer text is no caption, whatever its class says.
const LONGEST_CAPTION: usize = 1000;

/// Returns the bytes of the blocks of code that it removed.
pub(super) fn remove(page: &Document) -> usize {
    // It holds the lead, which is often the best sentence.
    let headers = page.select("article header, main header");
    headers.nodes().iter().filter_map(NodeRef::first_child).for_each(|child| child.unwrap_node());
    page.select(CLUTTER).remove();
    page.select("math").nodes().iter().for_each(spell_out);
    let code = page.select("pre").nodes().iter().map(unwrap_prose).sum();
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
    page.select("body *").nodes().iter().for_each(standardize);
    code
}

/// Removes all around the `<main>` or `<article>` that has the headline, unless it has little else.
pub(super) fn keep_to_article(page: &Document) {
    let size = |node: &NodeRef<'_>| node.normalized_char_count();
    let found = ["main:has(h1)", "article:has(h1)"].into_iter().find_map(|name| {
        match page.select(name).nodes() {
            [only] => Some(*only),
            _ => None,
        }
    });
    if let Some((article, body)) = found.zip(page.body())
        && 4 * size(&article) > size(&body)
        && article.is(":has(p + p)")
    {
        article.remove_from_parent();
        body.remove_children();
        body.append_child(&article);
    }
}

/// Whether [`remove`] left it a name that puts it beside the article.
pub(super) fn is_beside(node: &NodeRef<'_>) -> bool {
    let class = node.class().unwrap_or_default();
    class.split(' ').any(|word| is_in(BESIDE, word))
        && !node.is("html, body, main, article, :has(h1, main)")
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The words of each of its classes and of its id. A blog's categories say nothing of the layout.
fn names(node: &NodeRef<'_>) -> Vec<Vec<String>> {
    let words = |name: &str| {
        let mut spaced = String::new();
        for (last, c) in " ".chars().chain(name.chars()).zip(name.chars()) {
            spaced.extend((last.is_lowercase() && c.is_uppercase()).then_some(' '));
            spaced.push(if c.is_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        }
        Vec::from_iter(spaced.split_whitespace().map(String::from))
    };
    let all = ["class", "id", "itemprop"].map(|name| node.attr_or(name, "").to_string()).join(" ");
    let is_layout = |name: &&str| !name.starts_with("category-") && !name.starts_with("tag-");
    all.split_whitespace().filter(is_layout).map(words).collect()
}

fn is_caption(name: &[String]) -> bool {
    let is_of_picture = |word: &String| is_in("image img media photo picture", word);
    name.iter().any(|word| word.ends_with("caption"))
        || matches!(name, [before @ .., last] if is_in("credit credits", last) && before.last().is_none_or(is_of_picture))
}

/// The reader view matches parts of words in a class, and takes an element that it does not know for a block.
fn standardize(node: &NodeRef<'_>) {
    let names = names(node);
    let is_notice = names.iter().flatten().any(|word| is_in("consent cookie cookies gdpr", word))
        && !node.is("article *, main *, article, main, :has(article, main, h1)");
    if is_notice
        || names.iter().any(|name| is_caption(name))
            && !node.is(":has(h1)")
            && node.normalized_char_count() < LONGEST_CAPTION
    {
        return node.remove_from_parent();
    }
    node.remove_attrs(&["class", "id"]);
    let known: Vec<&str> = names
        .iter()
        .flatten()
        .map(String::as_str)
        .filter(|word| is_in(BESIDE, word) || is_in(WITHIN, word))
        .collect();
    if !known.is_empty() {
        node.set_attr("class", &known.join(" "));
    }
    let name = node.node_name().unwrap_or_default();
    if !is_block(&name) && !is_in("a br iframe img link meta noscript script sub sup title", &name)
    {
        let holds_block = node
            .descendants_it()
            .any(|inner| inner.node_name().is_some_and(|name| is_block(&name)));
        node.rename(if holds_block { "div" } else { "span" });
    }
}

/// Puts a formula's text in its place, and in that of the copies that KaTeX and the like draw beside it.
fn spell_out(math: &NodeRef<'_>) {
    let mut text = String::new();
    match xml::parse(&math.html(), &Reader::new().0) {
        Ok((formula, _)) => notation::formula(&mut text, &formula),
        Err(_) => text += &math.text(),
    }
    let wrappers = math
        .ancestors_it(Some(3))
        .filter(|node| node.is(".katex, .mwe-math-element, .MathJax, mjx-container"));
    wrappers.last().unwrap_or(*math).replace_with(&math.tree.new_text(text));
}

/// Makes paragraphs of a `<pre>` that is mostly prose. Removes any other, and returns its bytes.
fn unwrap_prose(block: &NodeRef<'_>) -> usize {
    let text = Vec::from_iter(block.text().lines().map(str::trim)).join("\n");
    let is_prose = |paragraph: &&str| {
        let signs =
            paragraph.chars().filter(|c| c.is_ascii_punctuation() && !".,'-".contains(*c)).count();
        is_running_text(paragraph)
            && paragraph.contains(['.', '。'])
            && 25 * signs < paragraph.len()
    };
    if block.is(":has(code)")
        || 2 * text.split("\n\n").filter(is_prose).map(str::len).sum::<usize>() <= text.len()
    {
        block.remove_from_parent();
        return text.len();
    }
    block.replace_with_html(format!(
        "<p>{}</p>",
        html_escape::encode_text(&text).replace("\n\n", "</p><p>")
    ));
    0
}
