use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Cuts text into the units that ROUGE counts.
pub trait Tokenizer: Send + Sync {
    /// The name shown beside scores.
    fn name(&self) -> &'static str;

    /// Calls `emit` with each token of `text`, in order.
    fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str));
}

impl<T: Tokenizer + ?Sized> Tokenizer for Box<T> {
    fn name(&self) -> &'static str {
        (**self).name()
    }

    fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str)) {
        (**self).tokenize(text, emit);
    }
}

/// `rouge-score`'s tokens: runs of `a-z` and `0-9` in the lowercased text. All else is dropped.
#[derive(Clone, Copy, Debug, Default)]
pub struct Compatible;

impl Tokenizer for Compatible {
    fn name(&self) -> &'static str {
        "compatible"
    }

    fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str)) {
        let (text, mut start) = (text.to_lowercase(), 0);
        for run in text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
            if !run.is_empty() {
                emit(&text[start..start + run.len()]);
            }
            start += run.len() + 1;
        }
    }
}

/// Runs of letters and digits in any script, lowercased and in NFC.
/// In scripts that put no spaces between words, each character is a token.
#[derive(Clone, Copy, Debug, Default)]
pub struct AnyScript;

impl Tokenizer for AnyScript {
    fn name(&self) -> &'static str {
        "any-script"
    }

    fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str)) {
        let text: String = text.to_lowercase().nfc().collect();
        for mut run in text.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c)) {
            while let Some(first) = run.chars().next() {
                let end = if is_unspaced(first) {
                    first.len_utf8()
                } else {
                    run.find(is_unspaced).unwrap_or(run.len())
                };
                emit(&run[..end]);
                run = &run[end..];
            }
        }
    }
}

/// Each letter and digit, lowercased and in NFC. In Korean it gives credit for a word that has
/// another particle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Characters;

impl Tokenizer for Characters {
    fn name(&self) -> &'static str {
        "characters"
    }

    fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str)) {
        for c in text.to_lowercase().nfc().filter(|c| c.is_alphanumeric()) {
            emit(c.encode_utf8(&mut [0; 4]));
        }
    }
}

/// Thai, Lao, Myanmar, Khmer, kana and Han, as in `mrcsum-core`, which this crate does without.
fn is_unspaced(c: char) -> bool {
    matches!(
        u32::from(c),
        0x0e00..=0x0eff | 0x1000..=0x109f | 0x1780..=0x17ff | 0x3005 | 0x3040..=0x30ff
            | 0x3400..=0x9fff | 0xf900..=0xfaff | 0xff66..=0xff9f | 0x20000..=0x323af
    )
}

/// Whether over a fifth of the letters of `text` are outside the Latin script, so that
/// [`Compatible`] would misjudge it. A foreign name or a Greek symbol does not make it so.
pub fn is_non_latin(text: &str) -> bool {
    if text.is_ascii() {
        return false;
    }
    let is_latin =
        |c: &char| matches!(u32::from(*c), 0..=0x02ff | 0x1e00..=0x1eff | 0xfb00..=0xfb06);
    let letters = || text.chars().filter(|c| c.is_alphabetic());
    5 * letters().filter(|c| !is_latin(c)).count() > letters().count()
}
