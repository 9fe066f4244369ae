//! The words that give a sentence away. Those of all languages share a list, as none collide.

use std::sync::LazyLock;

use mrcsum_core::is_unspaced;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

/// A sentence's words in lower case, with a space between them and nothing else.
pub(super) struct Plain {
    text: String,
    opens_with_comma: bool,
    is_quotation: bool,
}

impl Plain {
    pub(super) fn of(sentence: &str) -> Self {
        let lower = match sentence.is_ascii() {
            true => sentence.to_ascii_lowercase(),
            false => sentence.nfc().flat_map(char::to_lowercase).collect(),
        };
        let mut text = String::with_capacity(lower.len());
        for word in lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            text.extend([if text.is_empty() { "" } else { " " }, word]);
        }
        Self {
            text,
            opens_with_comma: sentence.split(' ').next().is_some_and(|word| word.ends_with(',')),
            is_quotation: sentence.starts_with(['"', '“', '\'', '‘']),
        }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// Whether a comma follows the first word.
    pub(super) fn opens_with_comma(&self) -> bool {
        self.opens_with_comma
    }

    /// What follows each of `phrases` that it has.
    pub(super) fn rests(&self, phrases: &Phrases) -> impl Iterator<Item = &str> {
        let starts = self.text.match_indices(' ').map(|(at, _)| at + 1);
        [0].into_iter().chain(starts).filter_map(|start| phrases.strip(&self.text[start..]))
    }

    pub(super) fn quotes_a_pronoun(&self) -> bool {
        self.is_quotation && ATTRIBUTIONS.is_in(self)
    }
}

/// Phrases, by their first word or, in a script without spaces, their first character.
pub(super) struct Phrases(FxHashMap<&'static str, Vec<&'static str>>);

impl Phrases {
    fn new(list: &'static str) -> Self {
        let mut phrases = FxHashMap::<_, Vec<_>>::default();
        for phrase in list.split(',').map(str::trim) {
            phrases.entry(key(phrase)).or_default().push(phrase);
        }
        Self(phrases)
    }

    /// What follows the phrase that `text` opens with.
    pub(super) fn strip<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.0.get(key(text))?.iter().find_map(|phrase| {
            let rest = text.strip_prefix(phrase)?;
            let is_whole =
                rest.is_empty() || rest.starts_with(' ') || phrase.starts_with(is_unspaced);
            is_whole.then(|| rest.trim_start())
        })
    }

    pub(super) fn has(&self, text: &str) -> bool {
        self.strip(text) == Some("")
    }

    pub(super) fn is_in(&self, plain: &Plain) -> bool {
        plain.rests(self).next().is_some()
    }
}

fn key(text: &str) -> &str {
    match text.chars().next().filter(|&first| is_unspaced(first)) {
        Some(first) => &text[..first.len_utf8()],
        None => &text[..text.bytes().position(|byte| byte == b' ').unwrap_or(text.len())],
    }
}

macro_rules! phrases {
    ($($(#[$doc:meta])* $name:ident = $list:literal;)*) => {
        $($(#[$doc])* pub(super) static $name: LazyLock<Phrases> = LazyLock::new(|| Phrases::new($list));)*
    };
}

pub(super) const ORDINALS: [&str; 5] = ["first", "second", "third", "fourth", "fifth"];

phrases! {
    CONNECTIVES = "but, and, or, nor, which, so, yet, however, also, still, instead, then, thus, therefore,
        hence, consequently, moreover, furthermore, additionally, nevertheless, nonetheless, otherwise,
        similarly, likewise, conversely, alternatively, finally, lastly, secondly, thirdly, again,
        another, the latter, the former, for example, for instance, in other words, in particular,
        on the other hand, by contrast, in contrast, as a result, to do so,
        aber, doch, jedoch, außerdem, dabei, daher, deshalb, dadurch, zudem,
        mais, cependant, toutefois, pourtant, ainsi, sin embargo, además, tuttavia, porém,
        но, однако, поэтому, 그러나, 하지만, 그리고, 그런데, 또한, 또, 따라서, 그래서, 즉, 반면,
        しかし, また, そして, そのため, ただし, 但, 然而, 因此, 此外";
    /// They lean wherever they stand near the start.
    ASIDES = "however, therefore, thus";
    DEMONSTRATIVES = "this, that, these, those, such, dies, diese, dieser, dieses, cela, cette, ces,
        esto, estos, estas, это, этот, эти, 이는, 이에, 이를, 이러한, 이런, 이것은,
        この, その, これ, それ, 这些, 这种, 这样";
    /// These point back from a little way in too, as in `To prevent this`.
    INNER_DEMONSTRATIVES = "this, these, such, that case";
    /// After a demonstrative, these are the document itself or its time, and nothing said before.
    PRESENT = "paper, article, study, work, report, document, book, manual, guide, post, essay, thesis,
        memo, proposal, specification, standard, license, licence, agreement, act, policy, pep, rfc,
        trial, review, appeal, year, month, week, weekend, morning, quarter, summer, winter, who, as";
    PRONOUNS = "he, she, they, his, her, their, it, its, er, sein, seine, il, elle, ils, elles, él, ella,
        он, она, они, 그는, 그녀는, 그들은, 彼は, 彼ら, 彼女, 他们, 她";
    ATTRIBUTIONS = "he said, she said, they said, he says, she says, he added, she added, he told, she told";
    SPOKEN_OPENERS = "so, and, but, then, well, okay, ok, yeah, yes, um, uh, oh";
    /// As stems.
    FILLER = "um, uh, uhm, er, erm, hmm, hm, mm, mhm, huh, oh, ah, eh, yeah, yep, ye, okay, ok, kay, alright,
        gonna, wanna, kinda, sorta, stuff, thing, anyway, thank";
    VAGUE = "or something, or whatever, and everything, and stuff, i guess, i dunno";
    /// A document's parts.
    PARTS = "section, sections, subsection, chapter, chapters, appendix, figure, fig, table, theorem,
        lemma, corollary, proof, equation, slide";
    SIGNPOSTS = "in this section, in the next section, is organized as follows, is organised as follows,
        is structured as follows, rest of this paper, rest of the paper, remainder of this paper,
        remainder of the paper, completes the proof, previous section, previous sections,
        as mentioned, as discussed, as we discussed, as previously, as before, now turn to, now discuss, turning to";
    /// Before a number, these send the reader to a part that a summary lacks.
    STEPS = "theorem, lemma, corollary, equation, appendix, slide, in section, see section";
    INSTRUCTIONS = "see, let, suppose, assume, observe, recall, consider, note that, please";
    BOILERPLATE = "all rights reserved, copyright c, this copy is for, click here, scroll down, sign up for our, subscribe to our,
        follow us on, we use cookies, site uses cookies, contributed to this report, for more information,
        opinions expressed in, views expressed in, forward looking statements, is being recorded,
        turn the call over, to unsubscribe, article was originally published";
    /// Headings of what is about a document, or proves what it says. A number may follow.
    FORMALITIES = "copyright, copyright notice, status of this memo, contents, table of contents, index,
        disclaimer, about the author, about the authors, authors addresses, author s address, funding,
        competing interests, conflict of interest, conflicts of interest, authors contributions,
        author contributions, revision history, related articles, related posts, lemma, corollary,
        proof of lemma, proof of theorem";
}
