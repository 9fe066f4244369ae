//! Subtitles and mail.

use mrcsum_tests::assert_fails;

use crate::formats::{assert_reads, only, read, sentences, utf16};

#[test]
fn subtitles_give_sentences_with_their_speakers_and_times() {
    let vtt = "WEBVTT\n\nNOTE made up\n\nf3/1-0\n0:0:1.5 --> 0:0:3.2 align:left\n<v Ann Vale>We should mend the</v>\n\n\
        00:03.200 --> 00:06.000\n<v Ann Vale>pier &amp; quay. It <i>leaks</i></v>\n\n01:00:07.000 --> 01:00:08.000\n<v.loud Bob>Agreed.\n";
    let srt = "1\n00:00:01,500 --> 00:00:03,200\nAnn Vale: We should\nmend the\n\n2\n00:00:03,200 --> 00:00:06,000\n\
        {\\an8}pier & quay. It <font color=red>leaks</font>\n[Music]\n3\n01:00:07,000 --> 01:00:08,000\nBob: Agreed.";
    for (name, text) in [("a.vtt", vtt), ("a.srt", srt), ("-", vtt), ("a.txt", srt)] {
        for saved in [
            text.into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            utf16(text),
        ] {
            let record =
                assert_reads(name, saved, "We should mend the pier & quay.¦It leaks¦Agreed.");
            let turns = [0, 1, 2].map(|index| record.document().turn_of(index).unwrap());
            assert_eq!(
                turns.map(|turn| (turn.speaker().unwrap(), turn.time().unwrap())),
                [("Ann Vale", 1.5), ("Ann Vale", 3.2), ("Bob", 3607.0)]
            );
        }
    }
    assert_fails(only("a.srt", "Not found."), &["a.srt", "no cue"]);
}

#[test]
fn captions_that_roll_up_are_read_once() {
    let vtt = "WEBVTT\n\n00:01.000 --> 00:02.000\n \nso<00:00:01.500><c> we sand</c>\n\n00:02.000 --> 00:03.000\nso we sand\nthe board\n";
    assert_reads("a.vtt", vtt, "so we sand the board");
}

fn mail(headers: &str, body: &str) -> String {
    format!("From: Ann <ann@example.org>\nSubject: =?utf-8?q?Caf=C3=A9_roof?=\n{headers}\n{body}\n")
}

#[test]
fn a_mail_is_what_its_sender_wrote() {
    let own = "The roof is mended. We open on Monday.";
    let endings = [
        "\n\n-- \nAnn Vale, who runs the place.",
        "\n\nBest regards,\nAnn Vale\nManager\n\nSent from my phone",
        "\n\nOn 3 May 2024, Bob\n<bob@example.org> wrote:\n> Is it mended?",
        "\n\n-----Original Message-----\nFrom: Bob\n\nIs it mended?",
        "\n\n________\nFrom: Bob\nSent: Friday\nTo: Ann\nSubject: Roof\n\nIs it mended?",
    ];
    let mut mails = endings.map(|ending| mail("", &format!("{own}{ending}"))).to_vec();
    mails.push(mail(
        "Content-Type: text/html\n",
        &format!("<div>{own}</div><blockquote>Is it mended?</blockquote>"),
    ));
    mails.push(mail(
        "Content-Transfer-Encoding: quoted-printable\n",
        &own.replace("open", "op=\nen"),
    ));
    mails.push(mail("", &format!("---- Forwarded message ----\nFrom: Bob\nTo: Ann\n\n{own}")));
    for (name, text) in
        mails.iter().flat_map(|text| [("a.eml", text.replace('\n', "\r\n")), ("-", text.clone())])
    {
        let record = assert_reads(name, text, "The roof is mended.¦We open on Monday.");
        assert_eq!(record.document().title(), Some("Café roof"));
    }
}

#[test]
fn a_mailbox_is_a_corpus() {
    let boxed =
        |body| format!("From ann@example.org Fri May  3 10:00:00 2024\n{}\n", mail("", body));
    let [first, second] =
        read("Inbox", boxed("It leaks.") + &boxed(">From here it is dry.")).try_into().unwrap();
    let (first, second) = (first.unwrap(), second.unwrap());
    assert_eq!((sentences(&first), second.place()), (vec!["It leaks."], "Inbox#2"));
    assert_eq!(sentences(&second), ["From here it is dry."]);
}
