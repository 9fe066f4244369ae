use mrcsum::encoder::WindowPlanner;
use mrcsum::nn::Markers;
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn windows_hold_every_token_and_each_the_query(
        sentences in prop::collection::vec(prop::collection::vec(10..99u32, 0..70), 1..20),
        query in prop::collection::vec(10..99u32, 1..20),
        size in 16..64usize,
    ) {
        let mut read = vec![Vec::<u32>::new(); sentences.len()];
        for window in WindowPlanner::new(Markers::new(1, 2, None), &query, size).plan(&sentences) {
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
}

#[test]
fn windows_are_even() {
    let windows = WindowPlanner::new(Markers::new(1, 2, None), &[7], 64).plan(&vec![vec![9; 9]; 8]);
    assert_eq!(windows.iter().map(|window| window.sentences().len()).collect::<Vec<_>>(), [4, 4]);
}
