use mrcsum_encoder::WindowPlanner;
use mrcsum_nn::Markers;
use proptest::prelude::*;

proptest! {
    #![proptest_config(mrcsum_tests::seeded(200))]

    #[test]
    fn windows_hold_every_token_and_each_the_query(
        sentences in prop::collection::vec(prop::collection::vec(10..99u32, 0..70), 1..20),
        query in prop::collection::vec(10..99u32, 1..20),
        size in 16..64usize,
        is_pair: bool,
    ) {
        let mut read = vec![Vec::<u32>::new(); sentences.len()];
        let planner = if is_pair { WindowPlanner::pairing } else { WindowPlanner::new };
        for window in planner(Markers::new(1, 2, None), &query, size).plan(&sentences) {
            let tokens = window.tokens();
            prop_assert!(tokens.len() <= size && tokens[0] == 1 && tokens.last() == Some(&2));
            prop_assert_eq!(&tokens[window.query()], &query[..query.len().min(size / 4)]);
            for (piece, &sentence) in window.pieces().iter().zip(window.sentences()) {
                prop_assert!(!piece.is_empty());
                read[sentence].extend(tokens[piece.clone()].iter().filter(|&&token| token != 2));
            }
        }
        prop_assert_eq!(read, sentences);
    }

    #[test]
    fn running_text_is_cut_alike_under_any_query(
        sentences in prop::collection::vec(prop::collection::vec(10..99u32, 1..70), 1..20),
        query in prop::collection::vec(10..99u32, 0..20),
        size in 16..64usize,
    ) {
        let texts = |query| {
            let windows = WindowPlanner::running(Markers::new(1, 2, None), query, size).plan(&sentences);
            Vec::from_iter(windows.iter().map(|window| window.tokens()[window.apart()..].to_vec()))
        };
        let (bare, mut read) = (texts(None), Vec::<u32>::new());
        for text in &bare {
            prop_assert!(text.len() <= size && text[0] == 1 && text.last() == Some(&2));
            read.extend(&text[1..text.len() - 1]);
        }
        prop_assert_eq!(read, sentences.concat());
        prop_assert_eq!(texts(Some(&query)), bare);
    }
}

#[test]
fn windows_are_even() {
    let windows = WindowPlanner::new(Markers::new(1, 2, None), &[7], 64).plan(&vec![vec![9; 9]; 8]);
    assert_eq!(windows.iter().map(|window| window.sentences().len()).collect::<Vec<_>>(), [4, 4]);
}

#[test]
fn each_sentence_has_a_marker_with_global_attention() {
    let windows = WindowPlanner::marking_sentences(Markers::new(1, 2, None), 16).plan(&[
        vec![7, 8],
        vec![9],
        vec![5; 20],
    ]);
    assert_eq!(windows[0].tokens(), [1, 7, 8, 2, 1, 9, 2]);
    assert_eq!(windows[0].sequence().globals(), [0, 4]);
    assert_eq!(
        windows.iter().map(|window| window.sentences()).collect::<Vec<_>>(),
        [&[0, 1][..], &[2], &[2]]
    );
}

#[test]
fn a_pair_has_one_separator_after_each_of_its_texts() {
    let windows =
        WindowPlanner::pairing(Markers::new(1, 2, None), &[7], 16).plan(&[vec![8, 8], vec![9]]);
    assert_eq!(windows[0].tokens(), [1, 7, 2, 8, 8, 9, 2]);
    assert_eq!(windows[0].pieces(), [3..5, 5..6]);
}

#[test]
fn running_text_has_its_query_as_a_sequence_apart() {
    let planner = WindowPlanner::running(Markers::new(1, 2, None), Some(&[7]), 16);
    let window = &planner.plan(&[vec![8, 8], vec![9]])[0];
    assert_eq!(window.tokens(), [1, 7, 2, 1, 8, 8, 9, 2]);
    assert_eq!((window.apart(), window.query(), window.pieces()), (3, 1..2, &[4..6, 6..7][..]));
}
