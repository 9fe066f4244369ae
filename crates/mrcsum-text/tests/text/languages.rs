//! Korean, Chinese, Japanese and other languages, short of a model's encoder.

use mrcsum_core::{KoreanAnalyzer, WordClass};
use mrcsum_tests::{ARTICLE, KOREAN, TEXT4};
use mrcsum_text::{KoreanRules, is_english, parse};
use unicode_normalization::UnicodeNormalization;

use crate::sentences::assert_splits;

#[test]
fn korean_is_split_at_its_sentences_composed_or_not() {
    for marked in [
        "시는 AI 상담 창구를 열었다.|\n이용료는 없다.",
        "시는 AI 상담 창구를 열었다|\n이용료는 없다.",
        "인부들이 땅을 파다 오래된 항아리를 찾았다.| 공사는 중단됐다.",
        "관장은 \"열람실을 넓힙니다. 봄에 끝납니다.\"라고 말했다.| 예산은 확보됐다.",
        "관장은 “넓힙니다. 끝납니까?” 하고 물었다.| 예산은 확보됐다.",
        "장터가 다시 열렸다.| “손님이 많아요.”| 상인이 말했다.",
        "교실에 65\" 화면을 달았다.| 받침대 높이는 4'2″다.| 수업은 내일 시작한다.",
        "입장료는 3,000원입니다(어린이 제외).| 월요일은 쉽니다.",
        "가. 다리를 고친다.|\n나. 길을 넓힌다.",
        "다리가 열렸다.|통행료는 없다.",
        "행사는 2024. 3. 15. 오전에 열린다.| 비가 오면 미룬다.",
        "인부들이 땅을 파다 항아리를 찾았다| 공사는 중단됐다 고 군청이 밝혔습니다| 조사는 내일 한다",
    ] {
        assert_splits(marked);
        assert_splits(&marked.nfd().collect::<String>());
    }
}

#[test]
fn chinese_and_japanese_are_split_at_their_own_marks() {
    assert_splits("港口周一关闭。|风暴损坏了码头！|维修需要多久？|他说：“六周。”|渡轮改道。");
    assert_splits("港は閉じた．|費用は３．５億円だ．");
    assert_splits("Am 3. Oktober öffnet z. B. die Brücke.| Sie ist neu.");
    assert_splits("館長は「広げます。春に終わります。」と話した。|予算は3.5億円だ。");
}

#[test]
fn a_caseless_first_line_without_a_full_stop_is_the_title() {
    assert_eq!(parse(KOREAN).title(), KOREAN.lines().next());
    assert_eq!(
        parse("도서관 재개관 확정\n문을 연다. 책이 많다.").title(),
        Some("도서관 재개관 확정")
    );
    assert_eq!(parse("港口因风暴关闭\n港口周一关闭。渡轮改道。").title(), Some("港口因风暴关闭"));
}

#[test]
fn the_rules_take_common_words_apart() {
    let nouns = "어린이=어린이 어린이가=어린이 물가=물가 전문가=전문가 전문가는=전문가 학생들에게도=학생 \
        서울로=서울 결과였다=결과 연구팀은=연구팀 발견됐다=발견 효과적인=효과 iss에는=iss 고속도로=고속도로 바다를=바다";
    for (word, stem) in nouns.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
        assert_eq!(KoreanRules.analyze(&[word]), [(stem.into(), WordClass::Topical)]);
    }
    for word in
        "열었다 먹는 높은 올랐지만 보였다 만들어진 그러나 것으로 위해 있다 에서는".split(' ')
    {
        assert_ne!(KoreanRules.analyze(&[word])[0].1, WordClass::Topical, "{word}");
    }
    // Only the other word shows that the last syllable is the noun's own.
    assert_eq!(KoreanRules.analyze(&["만화가"])[0].0, "만화");
    assert_eq!(KoreanRules.analyze(&["만화가", "만화가를"])[0].0, "만화가");
}

#[test]
fn english_is_told_from_other_languages() {
    let shelves: String = (1..50).map(|n| format!("Shelf {n} holds spare bolts. ")).collect();
    let names = "Kim Min-su (김민수) visited São Paulo and met the mayor on Monday.";
    for text in [TEXT4, ARTICLE, "Closed today.", "Rents fell.", &shelves, names] {
        assert!(is_english(&parse(text)), "{text}");
    }
    for text in [
        KOREAN,
        "NASA와 SpaceX는 Falcon 9을 발사했다.",
        "港口周一关闭。",
        "Порт закрыт в понедельник.",
        "Le port est fermé depuis lundi. Une tempête a endommagé la jetée.",
        "El puerto cerró el lunes porque una tormenta dañó el muelle.",
        "Port został zamknięty w poniedziałek, ponieważ sztorm uszkodził północne molo. Naprawa potrwa sześć tygodni.",
    ] {
        assert!(!is_english(&parse(text)), "{text}");
    }
}

#[test]
fn a_question_in_another_language_is_told_from_an_english_one() {
    let is_english = |question| {
        mrcsum_text::is_asked_in_english(
            &mrcsum_text::parse(mrcsum_tests::ARTICLE).with_question(question),
        )
    };
    for question in ["When will it reopen?", "harbour repair cost", "Marlow Bay", "Who pays?"] {
        assert!(is_english(question), "{question}");
    }
    for question in
        ["항구는 언제 다시 여나?", "Wann öffnet der Hafen wieder?", "¿Cuándo abre el puerto?"]
    {
        assert!(!is_english(question), "{question}");
    }
}
