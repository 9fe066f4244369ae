//! Korean words that say nothing of a text's subject, listed for this project.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// Pronouns, dependent nouns, determiners, conjunctions, common adverbs, postpositional verbs, and
/// the stems of the emptiest predicates. A word is looked up both whole and as its stem.
const WORDS: &str = "나 너 저 우리 저희 너희 당신 그 그녀 그들 이들 자신 자기 누구 무엇 어디 언제 여기 거기 저기 \
    이것 그것 저것 이곳 그곳 이 이런 그런 저런 이러한 그러한 어떤 어느 무슨 모든 여러 각 각각 다른 한 두 세 네 첫 몇 약 총 \
    것 거 수 등 때 때문 데 바 뿐 중 간 내 외 후 전 뒤 앞 위 속 안 밖 곳 점 측 쪽 채 만큼 정도 경우 동안 사이 가운데 \
    이상 이하 이후 이전 이번 지난 지난해 지난달 올해 내년 작년 오늘 어제 내일 이날 현재 최근 당시 지금 앞으로 다음 하나 \
    그리고 그러나 그런데 그래서 그러면 그러므로 그래도 하지만 따라서 또 또한 또는 및 혹은 즉 게다가 한편 반면 다만 결국 물론 \
    이어 앞서 아울러 이에 이를 이는 이로써 이처럼 이렇게 그렇게 어떻게 왜 만약 만일 특히 가장 매우 아주 너무 더 더욱 덜 \
    잘 못 좀 다 모두 함께 같이 다시 이미 아직 바로 먼저 계속 거의 많이 주로 보다 훨씬 오히려 전혀 역시 서로 직접 실제로 새로 \
    대해 대한 대해서 대하여 위해 위한 위해서 위하여 통해 통한 통하여 관해 관한 의해 의한 인해 인한 비해 따라 따른 따르면 \
    향해 불구하고 있 없 않 같 하 한다 했 할 해 하는 하고 하며 하면 하지 하기 해야 해서 하여 합 되 된 된다 될 됐 돼 되는 되고 되면 \
    아니 아닌 아니라 아니다 아닌가 말 말했 말한 밝혔 전했 덧붙였 기자 뉴스 씨 님 \
    이제 매일 매주 매년 명 개 권 원 건 번 배 년 월 일 달 달간 시 분 초 만 억 천 가지";

static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| WORDS.split_whitespace().collect());

pub(super) fn is_stop(word: &str) -> bool {
    SET.contains(word)
}
