use mrcsum_tests::ARTICLE;
use mrcsum_text::{SentenceVectors, Splitter, Terms, fragments, parse};
use proptest::prelude::*;

fn split(text: &str) -> Vec<String> {
    parse(text).sentences().iter().map(|sentence| sentence.text().into()).collect()
}

/// `marked` has `|` at each boundary.
#[track_caller]
pub(crate) fn assert_splits(marked: &str) {
    let expected: Vec<String> = marked
        .split('|')
        .map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(split(&marked.replace('|', "")), expected);
}

#[test]
fn abbreviations_do_not_end_a_sentence() {
    assert_splits("Pack dry food (e.g. Thai rice) for the trip.| Water is supplied.");
    assert_splits(
        "Alder et al. [2011] measured the drift, see Fig. 3 and Eq. (2).| We repeat the test.",
    );
    assert_splits(
        "Dr. Vale met Lt. Col. J. A. Roe of the U.S. Army at 5 p.m. Monday.| They left on Jan. 4.",
    );
    assert_splits("She ranks No. 2 in St. Louis, i.e. Missouri.| Cells of E. coli grew.");
}

#[test]
fn an_abbreviation_can_also_end_one() {
    assert_splits("The shed holds rakes, hoes, etc.| The barn is empty.");
    assert_splits("It is sold in the U.S.| The price is low.| He said no.| Buyers left.");
}

#[test]
fn wrapped_lines_are_joined() {
    for end in ["\n", "\r\n", "\r"] {
        assert_splits(
            &"The council voted to rebuild the\nfootbridge before winter.| Work starts\nin May."
                .replace('\n', end),
        );
    }
    assert_splits(
        "The council voted on Monday to thank Mayor\nVale for her work on the bridge, said Dr.\nRoe of the county.| Work starts in May.",
    );
}

#[test]
fn wrapping_at_any_usual_width_changes_nothing() {
    for width in 50..=120 {
        let (mut wrapped, mut column) = (String::new(), 0);
        for paragraph in ARTICLE.lines() {
            for word in paragraph.split_whitespace() {
                if column > 0 {
                    let fits = column + 1 + word.len() <= width;
                    wrapped.push(if fits { ' ' } else { '\n' });
                    column = if fits { column + 1 } else { 0 };
                }
                wrapped.push_str(word);
                column += word.len();
            }
            wrapped.push('\n');
            column = 0;
        }
        assert_eq!(split(&wrapped), split(ARTICLE), "at width {width}");
    }
}

#[test]
fn one_sentence_a_line_is_an_option() {
    let document =
        Splitter::new().with_sentence_per_line(true).parse("First one\nsecond. And more\n\nthird");
    assert_eq!(
        document.sentences().iter().map(|s| s.text()).collect::<Vec<_>>(),
        ["First one", "second. And more", "third"]
    );
}

#[test]
fn a_missing_space_is_forgiven() {
    assert_splits(
        "The pump failed at noon.|Engineers installed firmware 2.1 from example.org that day.",
    );
    assert_splits("Call path.Join(a) or see www.Example.com and Amazon.Com today.");
}

#[test]
fn quotes_neither_block_nor_force_a_boundary() {
    assert_splits("The mill shut in the '80s.| It is now a gallery.| Press 'enter' to book.");
    assert_splits(
        "\"Why now?\" Vale asked.| \"It is late.\"| She left (it was dark. Very dark) at nine.",
    );
    assert_splits("It rained.[3]| The river rose ... and fell.| (Nobody saw it.)| iPhones failed.");
}

#[test]
fn text_without_capitals_or_spaces_is_split() {
    assert_splits("the pump failed at noon.| we left early.| nobody came.");
    assert_splits("港は閉鎖された。|修理には六週間かかる。");
}

#[test]
fn a_heading_is_not_part_of_a_sentence() {
    let document = parse(
        "Water Quality\nNitrate levels fell in every well. Two wells were closed.\n\n## Next steps\nTests go on.",
    );
    assert_eq!(document.title(), Some("Water Quality"));
    let sections: Vec<_> = document
        .sections()
        .iter()
        .map(|section| (section.heading(), section.sentences()))
        .collect();
    assert_eq!(sections, [(Some("Water Quality"), 0..2), (Some("Next steps"), 2..3)]);
    assert_eq!(document.sentences()[0].text(), "Nitrate levels fell in every well.");
}

#[test]
fn lists_and_caseless_lines_are_not_headings() {
    assert_splits("시는 AI 상담 창구를 열었다\n|이용료는 없다.");
    assert_splits("Buy milk\n|Call the bank\n|Fix the gate");
    assert_eq!(
        split("We agreed on this.\n- paint the shed\n• mend the roof\n1. Work starts in May."),
        ["We agreed on this.", "paint the shed", "mend the roof", "1. Work starts in May."]
    );
}

#[test]
fn a_line_that_says_something_is_never_lost_as_a_heading() {
    assert_splits(
        "Three things went wrong.\n\n|1. The disk filled up\n\n|2. The backup failed\n\n|We fixed both.",
    );
    assert_splits("The board met.\n\n|The sites that close are:\n\n|Leeds and Hull.");
    assert_splits("Hi Bob\n\n|We will not renew the contract\n\n|Tell the team.");
}

#[test]
fn a_quotation_closes_as_its_language_closes_it() {
    assert_splits("Sie rief: „Komm her!“| Er kam.| Dann hieß es: »Wir gehen.«| Alle gingen.");
    assert_splits("Elle a dit : « Le quai est fermé. »| « Pourquoi ? »| Personne ne le sait.");
    assert_splits("他走了。|“我不去。”|她说。");
    assert_splits("我看了《谁在那里？》这部电影。|很好。");
}

#[test]
fn every_scripts_full_stop_ends_a_sentence() {
    for marked in [
        "بارش ہوئی۔| ہم گھر گئے۔",
        "ዝናብ ዘነበ።|ወደ ቤት ሄድን።",
        "Անձրև եկավ։| Մենք գնացինք։",
        "ភ្លៀង។| យើងទៅ។",
        "မိုးရွာတယ်၊ အေးတယ်။| ပြန်မယ်။",
    ] {
        assert_splits(marked);
    }
}

#[test]
fn abbreviations_are_those_of_the_texts_language() {
    assert_splits(
        "Der Kai kostet 2 Mrd. Euro, vgl. Kap. 4 und evtl. Anlage zwei.| Die Stadt zahlt das nicht.",
    );
    assert_splits(
        "La Sra. Vega y el Excmo. Ayuntamiento viven en la Avda. Mayor.| Todo está bien.| Juan lo sabe.",
    );
    assert_splits(
        "Il dott. Neri e la prof. Riva sono arrivati con il gen. Bassi.| La sala era piena di gente.",
    );
    assert_splits("Дом на ул. Мира в г. Туле построил проф. Орлов в 1990 г.| Жильцы довольны.");
    assert_splits(
        "See Fed. R. Evid. 702 and Cal. Civ. Code § 5, 9 F. App. 2d 1 (9th Cir. 2001), para. 4.| Banks watch the Fed.| Rates rose.",
    );
}

#[test]
fn notes_and_emoji_stay_with_their_sentence() {
    assert_splits("It shut in 1990.[b]| It is a shop.[note 2][3]| Nobody minds.¹²| It sells tea.");
    assert_splits("We loved it!👍🏽| The bed was hard. :(| It rained. 🌧️| We left.");
}

#[test]
fn a_small_letter_can_open_a_sentence() {
    assert_splits("The room was cold.| we asked for a blanket.");
    assert_splits("Food came late.| waiter was rude.| bill was wrong.");
    assert_splits("It took approx. five hours at the dept. of works, as Vale et al. found.");
}

#[test]
fn items_may_be_counted_by_letters_or_numerals() {
    assert_splits("i. Lock the gate\n|ii. Feed the hens\n|iii. Go home");
    assert_splits("(a) the tenant pays for water\n|(b) the owner pays for gas");
    assert_splits("9) lock the gate\n|10) feed the hens");
}

#[test]
fn wrapped_chinese_gains_no_space() {
    assert_eq!(
        split("昨天夜里的风暴损坏了北边的码\n头，港口将关闭六个星期进行维\n修。"),
        ["昨天夜里的风暴损坏了北边的码头，港口将关闭六个星期进行维修。"]
    );
}

#[test]
fn what_a_reply_quotes_and_a_table_of_contents_are_left_out() {
    assert_eq!(
        split(
            "> Can the crane come on\n> Monday or not?\n\nIt can.\n\n> And the barge?\n\n>5 are due."
        ),
        ["It can.", "And the barge?", ">5 are due."]
    );
    assert_eq!(
        split("Tides ........ 3\nWinds . . . . . . iv\n\nThe tide turns at six."),
        ["The tide turns at six."]
    );
}

#[test]
fn a_transcripts_speakers_and_times_are_not_among_its_words() {
    let turns = |text: &str| {
        let document = parse(text);
        let line = |(index, sentence): (usize, &mrcsum_core::Sentence)| {
            let turn = document.turn_of(index).map(|turn| (turn.speaker().unwrap(), turn.time()));
            format!("{turn:?} {}", sentence.text())
        };
        Vec::from_iter(document.sentences().iter().enumerate().map(line))
    };
    assert_eq!(
        turns(
            "Team Lead: Launch Plans\nBob: That is bad. Very bad\nfor us.\nBob:\nTeam Lead: we lost it"
        ),
        [
            r#"Some(("Team Lead", None)) Launch Plans"#,
            r#"Some(("Bob", None)) That is bad."#,
            r#"Some(("Bob", None)) Very bad for us."#,
            r#"Some(("Team Lead", None)) we lost it"#
        ]
    );
    assert_eq!(
        turns("[00:01:05] Ann: Hello.\n김민수 (2:10): 네."),
        [r#"Some(("Ann", Some(65.0))) Hello."#, r#"Some(("김민수", Some(130.0))) 네."#]
    );
    assert_eq!(
        turns("Note: It is hot.\n\nWarning: It burns."),
        ["None Note: It is hot.", "None Warning: It burns."]
    );
}

#[test]
fn text_from_a_pdf_is_split() {
    assert_splits(
        "It was put to the members of the\n\u{c}Council in June.| Prices soared.12,14| The vote was final.",
    );
}

#[test]
fn unpunctuated_text_is_cut_into_bounded_segments() {
    let document = parse(&"so first we sand the board then we paint it and let it dry ".repeat(80));
    assert!(document.sentences().iter().all(|sentence| sentence.word_count() <= 30));
    assert_eq!(
        document.sentences().iter().map(|sentence| sentence.word_count()).sum::<usize>(),
        14 * 80
    );
    assert_eq!(document.warnings().len(), 1);
}

#[test]
fn centrality_is_a_share_of_the_most_central_sentence() {
    let vectors =
        SentenceVectors::new(&Terms::new(&parse("Pears. Pears and plums. Plums. Zebras.")));
    assert_eq!(
        vectors
            .centrality(0..4)
            .into_iter()
            .map(|share| (share * 100.0).round())
            .collect::<Vec<_>>(),
        [50.0, 100.0, 50.0, 0.0]
    );
}

#[test]
fn captions_are_flagged_unless_nothing_is_punctuated() {
    let caption =
        "The north pier as it looked from the lifeboat station on the morning after the storm";
    let long = "The harbour closed on Monday after a storm that lasted all weekend and did more damage than any other in the memory of the people who work there.";
    assert_eq!(
        fragments(&parse(&format!("{long}\n{caption}\nRepairs will take weeks."))),
        [false, true, false]
    );
    assert_eq!(fragments(&parse("Buy milk\nCall the bank")), [false, false]);
}

proptest! {
    #![proptest_config(mrcsum_tests::seeded(2000))]

    /// Sentences are slices of the source, in order, and with the headings they hold all of it.
    #[test]
    fn splitting_loses_nothing(text in r#"( |  |\n|\r\n|\n\n|\t|\u{a0}|\.|\. |\?|…|。|\(|\)|\[1\]|"|”|'|The|Dr|e\.g|noon|Pier|é|한|7|,){0,60}"#) {
        let document = parse(&text);
        let (mut end, mut between) = (0, String::new());
        for sentence in document.sentences() {
            let range = sentence.range();
            prop_assert!(range.start() >= end);
            prop_assert_eq!(sentence.text(), text.as_str()[range].split_whitespace().collect::<Vec<_>>().join(" "));
            prop_assert!(!sentence.text().is_empty());
            between.extend(text[end..range.start()].split_whitespace());
            end = range.end();
        }
        between.extend(text[end..].split_whitespace());
        let headings: String = document.sections().iter().filter_map(|section| section.heading()).flat_map(str::split_whitespace).collect();
        prop_assert_eq!(between, headings);
    }

    #[test]
    fn any_text_can_be_summarized_or_refused(text in r"(\PC|[ .\n#(*-]){0,200}") {
        let model = mrcsum_baselines::LexRank;
        match mrcsum_core::Summarizer::summarize(&model, &parse(&text), mrcsum_core::Length::Auto) {
            Ok(summary) => prop_assert!(summary.selected().count() > 0),
            Err(error) => prop_assert_eq!(error.kind(), mrcsum_core::ErrorKind::EmptyDocument),
        }
    }
}

#[test]
fn a_sentence_is_a_slice_of_its_source() {
    let text = "Two surveys (North, 1987;South, 1992) agree.  A third  (n = 48) does not.";
    let slices: Vec<_> = parse(text).sentences().iter().map(|one| &text[one.range()]).collect();
    assert_eq!(slices.join("|"), text.replace(".  A", ".|A"));
}
