//! The particles that follow nouns, and the endings of verbs and adjectives.

use unicode_normalization::UnicodeNormalization;

use super::hangul::{NIEUN, NO_FINAL, RIEUL, SSANG_SIOT, final_of, last_final};

/// Particles that hardly ever end a noun.
const SURE: &str = "에서부터 으로부터 로부터 에게서 이라고 이라는 이라며 이라면 에서 에게 한테 께서 부터 까지 \
    처럼 보다 마다 조차 마저 밖에 만큼 으로서 으로써 로서 로써 으로 이란 이나 라는 라고 에 을 를 은 는";
/// Particles that are also the last syllable of many nouns.
const DOUBTFUL: &str = "이 가 의 와 과 로 도 만 나 란 엔 뿐 씩 인";
/// Particles that may follow another.
const OUTER: &str = "는 은 도 만 의 를 가";
/// Forms of "to be", which join a noun.
const COPULA: &str = "이었습니다 였습니다 입니다 이었다고 이었다 이었던 이었고 이었지만 이지만 이라서 이어서 \
    이므로 이기도 이다 이며 이고 이자 인데 인지 이죠 이에요 예요 였다고 였다 였던 였고 였지만";
/// What turns a noun into a verb, and how that verb may then go on.
const VERBALIZERS: &str =
    "하 한 할 함 합 해 했 되 된 될 됨 됩 돼 됐 시키 시킨 시킬 시켜 시켰 받 적";
const TAILS: &str = "다 고 며 면 면서 는 던 기 게 지 지만 도록 려 려고 려는 려면 거나 자 여 였다 어 었다 서 야 도 \
    요 죠 세요 니다 습니다 는데 는지 므로 니 니까 다고 다는 다며 다면 다가 으며 으면 으나 을 은 았다 아 까 수록 더라도 \
    겠다 겠다고 겠습니다 기로 기도 기에 기를 기가 기는 으로 인 이다 었고 었던 였고 였으며 었으며";
/// Endings that hardly ever end a noun.
const PREDICATE: &str = "습니다 니다 는다 지만 면서 는데 은데 는지 도록 려고 려면 려는 거나 으며 으면 으나 으니 \
    므로 니까 다고 다는 다며 다면 다가 어서 아서 어야 아야 어요 아요 세요 네요 지요 더니 수록 던 죠 며 려서 쳐서 \
    져서 워서 와서 겨서 라서 올라";
/// Endings that mark a predicate only after the stem of a common verb or adjective.
const AFTER_VERB: &str = "다 고 며 면 게 지 기 는 은 을 어 아 니 자 러 려 도 서";
const VERB_STEMS: &str = "있 없 않 같 많 적 높 낮 작 크 좋 넓 좁 짧 깊 받 찾 얻 남 먹 읽 넣 놓 맞 잡 겪 갖 막 쓰 보 \
    가 오 주 두 내 나 타 열 늘 줄 살 알 만들 만드 나오 나타나 일어나 보이 가지 따르 이루 이르 바꾸 밝히 알리 지나 \
    들어가 들어오 생기 느끼 모으 모이 늘어나 줄어들 줄이 높이 다르 빠르 어렵 쉽 새롭 움직이 떨어지 이어지 만나 \
    고치 마치 거치 미치 그치 펼치 합치 넘치 말리 올리 내리 늘리 살리 돌리 걸리 열리 불리 달리 버리 기다리 옮기 남기 \
    넘기 즐기 지키 일으키 보내 끝내 나타내 찾아내 알아내 지내 키우 세우 채우 배우 맞추 갖추 낮추 멈추 나누 다루 \
    나서 떠나 벗어나 태어나 돌아오 돌아가 가져오 올라가 넘어가 살펴보 알아보 지켜보 오르 부르 모르 흐르 자라 \
    사라지 알려지 밝혀지 이뤄지 달라지 높아지 커지 빠지 쓰이 붙이 들이 줄어드 받아들이 띠 지니 다니";
/// Nouns that only look as if they ended in a particle or an ending.
const NOUNS: &str = "어린이 고양이 원숭이 호랑이 곰팡이 달팽이 젊은이 길이 높이 깊이 넓이 먹이 놀이 종이 \
    디스플레이 전문의 경기도 제주도 한반도 만족도 정확도 난이도 인지도 신뢰도 해상도 고속도로 원자로 마이크로 \
    캐나다 플로리다 우크라이나 바나나 안테나 바다 마을 가을 노을 수은 온라인 오프라인 디자인 스페인 캠페인 카페인 \
    보고 주기 가지 주어 타자 보도 주도 열기 줄기 내면 주니어 보자 적자 남자 적기 막기 이란 파키스탄 \
    주가 화가 대가 휴가 허가 추가 고가 저가 여가 자가 배우 거리 달러 오른 냉장고 차이 아이 나이 오이 변이";
const NOUN_ENDS: &str = "주의 회의 논의 합의 협의 결과 효과 학과 성과 평가 국가 제도 속도 온도 농도 밀도 도로 경로 회로 원인 요인 \
    사고 광고 창고 보고 신고 경고 최고 무게 가게";

fn words(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.split_ascii_whitespace()
}

fn has(list: &'static str, word: &str) -> bool {
    words(list).any(|known| known == word)
}

/// `word` without the longest suffix of `list` that may follow what is left.
fn strip<'a>(word: &'a str, list: &'static str) -> Option<&'a str> {
    let stems = words(list).filter_map(|suffix| {
        word.strip_suffix(suffix).filter(|stem| !stem.is_empty() && agrees(stem, suffix))
    });
    stems.min_by_key(|stem| stem.len())
}

/// Many particles have one form after a consonant and another after a vowel.
fn agrees(stem: &str, particle: &str) -> bool {
    let Some(last) = last_final(stem) else { return true };
    match particle {
        "이" | "을" | "은" | "과" | "이나" | "이란" | "이라고" | "이라는" => {
            last != NO_FINAL
        }
        "가" | "를" | "는" | "와" | "나" | "란" | "라고" | "라는" => last == NO_FINAL,
        _ if particle.starts_with('으') => ![NO_FINAL, RIEUL].contains(&last),
        _ if particle.starts_with('로') => [NO_FINAL, RIEUL].contains(&last),
        _ if particle.starts_with(['였', '예']) => last == NO_FINAL,
        _ => true,
    }
}

pub(super) fn is_known_noun(word: &str) -> bool {
    has(NOUNS, word) || words(NOUN_ENDS).any(|end| word.ends_with(end))
}

/// A particle that a bracket or a space parted from its noun.
pub(super) fn is_particle(word: &str) -> bool {
    let is_one = |word: &str| [SURE, DOUBTFUL, COPULA].iter().any(|list| has(list, word));
    is_one(word) || strip(word, OUTER).is_some_and(is_one)
}

/// The noun before a particle or a copula that leaves little doubt.
pub(super) fn before_sure_particle(word: &str) -> Option<&str> {
    let inner = strip(word, OUTER).and_then(|inner| {
        let doubled = || strip(inner, "와 과 로 만").filter(|stem| stem.chars().nth(1).is_some());
        strip(inner, SURE)
            .filter(|_| !inner.ends_with(['을', '를', '은', '는']))
            .or_else(doubled)
            .filter(|_| !is_known_noun(inner))
    });
    inner.or_else(|| strip(word, COPULA)).or_else(|| strip(word, SURE))
}

/// What would be the noun if the last syllable is a particle, and whether that is likely.
pub(super) fn before_doubtful_particle(word: &str) -> Option<(&str, bool)> {
    let is_likely = |stem: &str| match stem.chars().nth(1) {
        Some(_) => !word.ends_with(['인', '란', '나']),
        None => word.ends_with(['이', '가']),
    };
    strip(word, DOUBTFUL).map(|stem| (stem, is_likely(stem)))
}

/// The noun of a verb such as `이용한다`, `발견됐다` or `효과적인`.
pub(super) fn before_verbalizer(word: &str) -> Option<&str> {
    words(VERBALIZERS)
        .filter_map(|verbalizer| {
            let (stem, tail) = word.rsplit_once(verbalizer)?;
            let stands_alone = ["한", "할", "해", "된", "될", "돼", "시킨", "시킬", "시켜"];
            let fits = has(TAILS, tail) || tail.is_empty() && stands_alone.contains(&verbalizer);
            // `받침대` and `목적으로` hold no verbalizer.
            (fits && stem.chars().nth(1).is_some()).then_some(stem)
        })
        .min_by_key(|stem| stem.len())
}

/// The stem of any other verb or adjective, as far as its ending shows it.
pub(super) fn predicate_stem(word: &str) -> Option<&str> {
    if let Some((at, past)) = word.char_indices().find(|&(_, c)| final_of(c) == Some(SSANG_SIOT)) {
        let is_own_syllable = at > 0 && matches!(past, '었' | '았' | '겠');
        return Some(&word[..if is_own_syllable { at } else { at + past.len_utf8() }]);
    }
    let plain = |list| words(list).filter_map(|end| word.strip_suffix(end));
    let present = word.strip_suffix('다').filter(|stem| last_final(stem) == Some(NIEUN));
    let of_verb = plain(AFTER_VERB).find(|stem| has(VERB_STEMS, stem));
    // After a consonant the particle would be `은`.
    let adnominal = word
        .strip_suffix('는')
        .filter(|stem| last_final(stem).is_some_and(|last| last != NO_FINAL));
    let contracted = uncontracted(word).is_some_and(|stem| {
        has(VERB_STEMS, &stem) || stem.ends_with("어지") || stem.ends_with("아지")
    });
    let is_long = word.chars().nth(2).is_some();
    let joined = word
        .strip_suffix(['고', '게'])
        .filter(|stem| is_long && !stem.ends_with(['라', '이', '에']));
    (plain(PREDICATE).filter(|stem| !stem.is_empty()).min_by_key(|stem| stem.len()))
        .or(present)
        .or(of_verb)
        .or(adnominal)
        .or(joined)
        .or(contracted.then_some(word))
}

/// The stem that `word` may be a fused form of: `고치` for `고친`, `고칠` and `고쳐`.
fn uncontracted(word: &str) -> Option<String> {
    let mut jamo: Vec<char> = word.nfd().collect();
    match jamo.pop() {
        _ if word.chars().nth(1).is_none() => None,
        Some('\u{11ab}' | '\u{11af}') => Some(jamo.into_iter().nfc().collect()),
        Some('\u{1167}') => Some(jamo.into_iter().chain(['\u{1175}']).nfc().collect()),
        Some('\u{116f}') => Some(jamo.into_iter().chain(['\u{116e}']).nfc().collect()),
        _ => None,
    }
}

/// Whether a sentence surely ends with `word`, though it has no full stop. `파다` may go on.
pub(crate) fn closes_sentence(word: &str, next: &str) -> bool {
    let (word, next): (String, String) = (word.nfc().collect(), next.nfc().collect());
    let is_final = |stem: &str| {
        stem.ends_with('니') && !stem.ends_with("아니")
            || [Some(SSANG_SIOT), Some(NIEUN)].contains(&last_final(stem))
    };
    word.strip_suffix('다').is_some_and(is_final)
        && !is_quotative(&next)
        && !["보니", "보면", "해도", "싶", "갔다", "왔다"].iter().any(|verb| next.starts_with(verb))
}

/// Whether `text` ends as a Korean sentence can.
pub(crate) fn may_close_sentence(text: &str) -> bool {
    let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(9))..];
    tail.nfc().last().is_some_and(|last| matches!(last, '다' | '요' | '까' | '죠'))
}

/// Whether `text` opens with a word that ties a quotation to its sentence.
pub(crate) fn is_quotative(text: &str) -> bool {
    let word: String = text.nfc().take_while(|&c| final_of(c).is_some()).take(5).collect();
    has("고 며 는 라고 라며 라는 라면서 이라고 이라며 이라는 하고 하며 하는 하면서", &word)
}
