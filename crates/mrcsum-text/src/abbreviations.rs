//! English words that decide whether a full stop ends a sentence.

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
}

/// Classifies `word`, given without its final full stop.
#[rustfmt::skip]
pub(crate) fn stop_after(word: &str) -> Stop {
    match word {
        "e.g" | "E.g" | "i.e" | "I.e" | "eg" | "ie" | "cf" | "Cf" | "vs" | "Vs" | "v" | "viz"
        | "Mr" | "Mrs" | "Ms" | "Messrs" | "Mme" | "Mlle" | "mr" | "mrs" | "dr" | "MR" | "MRS"
        | "DR" | "Prof" | "prof" => Stop::Continues,

        "etc" | "No" | "no" | "Nos" | "Fig" | "fig" | "Figs" | "figs" | "Eq" | "eq" | "Eqs" | "Eqn"
        | "Sec" | "sec" | "Sect" | "Ch" | "ch" | "Vol" | "vol" | "pp" | "p" | "Ref" | "ref" | "Refs"
        | "Tab" | "Art" | "Prop" | "Thm" | "Op" | "approx" | "ca" | "c" | "est" | "ext" | "min"
        | "max" | "Rs" | "Jan" | "Feb" | "Mar" | "Apr" | "Jun" | "Jul" | "Aug" | "Sep" | "Sept"
        | "Oct" | "Nov" | "Dec" | "ft" | "oz" | "lb" | "lbs" | "sq" | "hr" | "hrs" | "spp" | "sp"
        | "resp" => Stop::EndsBeforeCapital,

        "al" | "Dr" | "Drs" | "St" | "Sts" | "Ste" | "Mt" | "Ft" | "Jr" | "Sr" | "Esq" | "Inc"
        | "Ltd" | "Co" | "Corp" | "Bros" | "Dept" | "Univ" | "Assn" | "Ave" | "Blvd" | "Rd" | "Hwy"
        | "Gen" | "Sen" | "Sens" | "Rep" | "Reps" | "Gov" | "Govs" | "Pres" | "Lt" | "Col" | "Sgt"
        | "Maj" | "Capt" | "Cpl" | "Pvt" | "Pfc" | "Spc" | "Adm" | "Cmdr" | "Cdr" | "Brig" | "Det"
        | "Insp" | "Supt" | "Ofc" | "Atty" | "Asst" | "Rev" | "Fr" | "Msgr" | "Hon" | "Amb" | "Ala"
        | "Ariz" | "Calif" | "Colo" | "Conn" | "Fla" | "Ga" | "Ill" | "Ind" | "Kan" | "Ky" | "La"
        | "Mass" | "Md" | "Mich" | "Minn" | "Miss" | "Mo" | "Neb" | "Nev" | "Okla" | "Ore" | "Pa"
        | "Tenn" | "Va" | "Vt" | "Wash" | "Wis" | "incl" | "esp" | "feat" => Stop::EndsBeforeStarter,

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
