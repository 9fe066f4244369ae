//! Words that decide whether a full stop ends a sentence.

use std::cell::OnceCell;

use crate::language::foreign_code;

/// The abbreviations of a text's language, which is detected when it first matters.
pub(crate) struct Abbreviations<'a> {
    text: &'a str,
    foreign: OnceCell<Option<Foreign>>,
}

struct Foreign {
    lists: Box<dyn sentencex::languages::Language>,
    stop_words: &'static [&'static str],
}

impl<'a> Abbreviations<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        Self { text, foreign: OnceCell::new() }
    }

    fn foreign(&self) -> Option<&Foreign> {
        let load = |code| Foreign {
            lists: sentencex::language_factory(code),
            stop_words: stop_words::lookup(code).unwrap_or_default(),
        };
        self.foreign.get_or_init(|| foreign_code(self.text).map(load)).as_ref()
    }

    /// [`stop_after`], for any language.
    pub(crate) fn stop_after(&self, word: &str) -> Stop {
        let is_listed = |foreign: &Foreign| {
            let small = word.to_lowercase();
            // The lists also hold prefixes and whole words, which mostly end in a vowel.
            let may_be_word = small == word && word.ends_with(['a', 'e', 'i', 'o', 'u'])
                || matches!(word, "bien" | "mar")
                || small.chars().nth(1).is_some() && foreign.stop_words.contains(&&*small);
            !may_be_word && foreign.lists.get_abbreviations().contains(&small)
        };
        match stop_after(word) {
            Stop::Ends if self.foreign().is_some_and(is_listed) => Stop::EndsBeforeStarter,
            stop => stop,
        }
    }

    /// [`is_starter`], for any language.
    pub(crate) fn is_starter(&self, word: &str) -> bool {
        let is_stop_word = |foreign: &Foreign| foreign.stop_words.contains(&&*word.to_lowercase());
        is_starter(word)
            || word.starts_with(char::is_uppercase) && self.foreign().is_some_and(is_stop_word)
    }

    pub(crate) fn is_english(&self) -> bool {
        self.foreign().is_none()
    }
}

/// What a full stop after some word can mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    /// An ordinary word: the sentence ends.
    Ends,
    /// `e.g.`, `Mr.`: something always follows.
    Continues,
    /// `Fig.`, `No.`, `etc.`: it ends the sentence before a capital, but not before a number.
    EndsBeforeCapital,
    /// `U.S.`, `Inc.`, an initial: a name may follow, so only a typical first word is a new start.
    EndsBeforeStarter,
    /// `Fed.`, `Supp.`: a legal citation goes on with a number or with another abbreviation.
    EndsOutsideCitation,
}

/// Classifies `word`, given without its final full stop. Beside English, it has those of other
/// languages that a text too short to detect is likely to hold, or that their lists lack.
#[rustfmt::skip]
pub(crate) fn stop_after(word: &str) -> Stop {
    match word {
        "e.g" | "E.g" | "i.e" | "I.e" | "eg" | "ie" | "cf" | "Cf" | "vs" | "Vs" | "v" | "viz"
        | "Mr" | "Mrs" | "Ms" | "Messrs" | "Mme" | "Mlle" | "mr" | "mrs" | "dr" | "MR" | "MRS"
        | "DR" | "Prof" | "prof" | "Sra" | "Srta" | "Sres" | "Dra" | "Dña" | "Dott" | "dott" | "Sig"
        | "sig" | "Avv" | "avv" | "Hr" | "Frl" | "sog" | "bzw" | "vgl" | "inkl" | "zzgl" | "ул" => Stop::Continues,

        "etc" | "No" | "no" | "Nos" | "Fig" | "fig" | "Figs" | "figs" | "Eq" | "eq" | "Eqs" | "Eqn"
        | "Sec" | "sec" | "Sect" | "Ch" | "ch" | "Vol" | "vol" | "pp" | "p" | "Ref" | "ref" | "Refs"
        | "Tab" | "Art" | "Prop" | "Thm" | "Op" | "approx" | "ca" | "c" | "est" | "ext" | "min"
        | "max" | "Rs" | "Jan" | "Feb" | "Mar" | "Apr" | "Jun" | "Jul" | "Aug" | "Sep" | "Sept"
        | "Oct" | "Nov" | "Dec" | "ft" | "oz" | "lb" | "lbs" | "sq" | "hr" | "hrs" | "spp" | "sp"
        | "resp" | "para" | "paras" | "Para" | "cl" | "Cl" | "subsec" | "Nr" | "Abs" | "Kap" | "Bd"
        | "Ziff" | "Tel" | "pág" | "núm" | "pag" => Stop::EndsBeforeCapital,

        "Fed" | "Civ" | "Crim" | "App" | "Evid" | "Supp" | "Cir" | "Ct" | "Stat" | "Reg" | "Regs"
        | "Ed" | "Id" | "Ann" | "Cal" | "Tex" | "Del" | "Dist" | "Div" | "Ex" | "Exh" | "Const"
        | "Pub" | "Cong" | "Sess" | "Proc" | "Bankr" | "Rptr" | "Super" | "Sup" | "Pen" | "Bus"
        | "Ins" | "Lab" | "Comp" | "Exec" | "Doc" | "Dkt" | "Compl" | "Mot" | "Br" | "Tr" | "Pl"
        | "Def" | "Misc" | "Res" | "So" | "amend" | "art" | "arts" | "subd" | "tit" | "cert"
        => Stop::EndsOutsideCitation,

        "al" | "Dr" | "Drs" | "St" | "Sts" | "Ste" | "Mt" | "Ft" | "Jr" | "Sr" | "Esq" | "Inc"
        | "Ltd" | "Co" | "Corp" | "Bros" | "Dept" | "Univ" | "Assn" | "Ave" | "Blvd" | "Rd" | "Hwy"
        | "Gen" | "Sen" | "Sens" | "Rep" | "Reps" | "Gov" | "Govs" | "Pres" | "Lt" | "Col" | "Sgt"
        | "Maj" | "Capt" | "Cpl" | "Pvt" | "Pfc" | "Spc" | "Adm" | "Cmdr" | "Cdr" | "Brig" | "Det"
        | "Insp" | "Supt" | "Ofc" | "Atty" | "Asst" | "Rev" | "Fr" | "Msgr" | "Hon" | "Amb" | "Ala"
        | "Ariz" | "Calif" | "Colo" | "Conn" | "Fla" | "Ga" | "Ill" | "Ind" | "Kan" | "Ky" | "La"
        | "Mass" | "Md" | "Mich" | "Minn" | "Miss" | "Mo" | "Neb" | "Nev" | "Okla" | "Ore" | "Pa"
        | "Tenn" | "Va" | "Vt" | "Wash" | "Wis" | "incl" | "esp" | "feat" | "Mio"
        | "Mrd" | "Tsd" | "Ing" | "им" | "св" => Stop::EndsBeforeStarter,

        _ if is_initials(word) => Stop::EndsBeforeStarter,
        _ => Stop::Ends,
    }
}

/// `J`, `U.S`, `a.m`, `Ph.D`.
fn is_initials(word: &str) -> bool {
    if word.contains('.') {
        let is_short = |part: &str| (1..=2).contains(&part.chars().count());
        return word.split('.').all(|part| is_short(part) && part.chars().all(char::is_alphabetic));
    }
    let mut chars = word.chars();
    chars.next().is_some_and(char::is_uppercase) && chars.next().is_none()
}

/// Whether `word` is capitalized only when it opens a sentence.
#[rustfmt::skip]
pub(crate) fn is_starter(word: &str) -> bool {
    matches!(
        word,
        "The" | "A" | "An" | "This" | "That" | "These" | "Those" | "There" | "Here" | "It" | "Its"
        | "I" | "We" | "Our" | "You" | "Your" | "He" | "His" | "She" | "Her" | "They" | "Their"
        | "My" | "But" | "And" | "Or" | "So" | "Yet" | "However" | "Meanwhile" | "Also" | "Still"
        | "Then" | "Now" | "Thus" | "Instead" | "In" | "On" | "At" | "As" | "By" | "For" | "From"
        | "To" | "With" | "Of" | "After" | "Before" | "During" | "Since" | "Despite" | "Although"
        | "Though" | "While" | "When" | "Where" | "What" | "Why" | "How" | "Who" | "If" | "Because"
        | "Some" | "Many" | "Most" | "All" | "Both" | "Each" | "Other" | "Others" | "Another"
        | "Several" | "One" | "Two" | "Not" | "Even" | "According" | "Last" | "Earlier" | "Later"
        | "Officials" | "Authorities" | "Such" | "Under" | "Among" | "Once" | "Only" | "Today"
    )
}

/// Whether `word` attributes speech, as in `"Why?" Jones asked.`
pub(crate) fn is_speech_verb(word: &str) -> bool {
    matches!(
        word,
        "said" | "says" | "asked" | "asks" | "wrote" | "replied" | "shouted" | "yelled" | "tweeted"
    )
}

/// Whether a line that ends in `word` must go on. A heading may well end in a preposition.
pub(crate) fn is_dangling(word: &str) -> bool {
    matches!(word, "the" | "a" | "an" | "of" | "and" | "or" | "but" | "than" | "its" | "their")
}

/// Whether `word`, in small letters, is far likelier to open a sentence than to follow an abbreviation.
#[rustfmt::skip]
pub(crate) fn is_small_starter(word: &str) -> bool {
    matches!(
        word,
        "the" | "this" | "there" | "it" | "i" | "we" | "you" | "he" | "she" | "they" | "my" | "our"
        | "nobody" | "nothing" | "everyone" | "everything" | "however" | "also" | "then" | "but"
    )
}
