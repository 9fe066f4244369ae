//! A web page's article, as a browser's reader view finds it.

mod blocks;
mod clutter;
mod tree;

use std::collections::HashSet;

use dom_query::Document;
use dom_smoothie::Readability;
use mrcsum_core::{Result, collapse};

use self::blocks::{Block, Kind};
use super::Extracted;
use crate::guard::guarded;
use crate::options::Options;

pub(super) fn read(html: &str, options: &Options) -> Result<Extracted> {
    let mut extracted = guarded("page", || tree::parse(html, options).map(article))??;
    let has = |tag: &str| {
        html.as_bytes().windows(tag.len()).any(|bytes| bytes.eq_ignore_ascii_case(tag.as_bytes()))
    };
    if has("<body") && !has("</body") && !has("</html") {
        extracted.warnings.push("the page has no closing tags, and may be cut off".into());
    }
    Ok(extracted)
}

/// The prose of a page that is nothing else, such as a chapter, without the elements that are `unwanted`.
#[cfg(any(feature = "epub", feature = "mail"))]
pub(super) fn whole(
    html: &str,
    unwanted: &str,
    options: &Options,
    into: &mut Extracted,
) -> Result<()> {
    guarded("page", || {
        let page = tree::parse(html, options)?;
        page.select(unwanted).remove();
        into.omitted += clutter::remove(&page);
        into.omitted += blocks::write(&blocks::of(&page.root()), "", &mut into.prose);
        Ok(())
    })?
}

/// A page too short to have an article is taken whole.
fn article(page: Document) -> Extracted {
    let code = clutter::remove(&page);
    let all = blocks::of(&page.root());
    clutter::keep_to_article(&page);
    let around = blocks::of(&page.root());
    let found = Readability::with_document(page, None, None).and_then(|mut found| found.parse());
    let (title, kept) = match found {
        Ok(found) => (
            collapse(&found.title),
            widened(blocks::of(&Document::from(found.content).root()), &around),
        ),
        Err(_) => (String::new(), around),
    };
    // The page's own title often adds the site's name to the headline.
    let headlines = all
        .iter()
        .filter(|block| block.kind == Kind::Heading(1))
        .map(|block| collapse(&block.text));
    let mut own = headlines.filter(|one| {
        title.is_empty() || title.contains(one.as_str()) && 3 * one.len() > title.len()
    });
    let title =
        if title.is_empty() { own.next() } else { own.max_by_key(String::len) }.unwrap_or(title);

    let mut extracted = Extracted::default();
    extracted.prose.title(&title);
    blocks::write(&kept, &title, &mut extracted.prose);
    let seen = all.iter().filter(|block| block.kind != Kind::Link && !block.is_beside);
    let seen = code + seen.map(|block| collapse(&block.text).len()).sum::<usize>();
    Extracted { omitted: seen.saturating_sub(extracted.prose.size()), ..extracted }
}

/// The reader view keeps the one wrapper with most of the `article`. This adds the prose that runs on
/// in the `page` before and after it, as far as the headline and the first link to elsewhere.
fn widened(article: Vec<Block>, page: &[Block]) -> Vec<Block> {
    let texts: HashSet<String> = article.iter().map(|block| collapse(&block.text)).collect();
    let is_kept = |block: &Block| texts.contains(&collapse(&block.text));
    let is_anchor = |block: &Block| block.is_prose() && is_kept(block);
    let (Some(first), Some(last)) =
        (page.iter().position(is_anchor), page.iter().rposition(is_anchor))
    else {
        return article;
    };
    let is_within = |block: &Block, edge: usize| {
        block.region == page[edge].region && block.kind != Kind::Heading(1)
    };
    let is_lost = |block: &&Block| !block.is_beside && !is_kept(block);
    let before = page[..first].iter().rev();
    let before = before.take_while(|block| {
        is_within(block, first) && (block.region.is_some() || block.kind != Kind::Link)
    });
    let mut blocks: Vec<Block> =
        before.filter(is_lost).filter(|block| block.is_prose()).cloned().collect();
    blocks.reverse();
    blocks.extend(article);
    let after = page[last + 1..]
        .iter()
        .take_while(|block| is_within(block, last) && block.kind != Kind::Link);
    let mut heading = None;
    for block in after.filter(is_lost) {
        match block.kind {
            Kind::Heading(_) => heading = Some(block),
            _ if block.is_prose() => {
                blocks.extend(heading.take().into_iter().chain([block]).cloned())
            }
            _ => {}
        }
    }
    blocks
}
