use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use mrcsum::formats::Reader;
use mrcsum::{Length, Model, map_in_order};
use mrcsum_tests::toy_corpus;

fn entries(corpus: String) -> mrcsum::formats::Entries<'static> {
    Reader::new().read("c.jsonl", std::io::Cursor::new(corpus))
}

#[test]
fn a_corpus_comes_back_in_order_with_its_failures_in_place() {
    let corpus = toy_corpus(700, 1).replace("\"id\":300,", "\"id\":300");
    for threads in [1, 3] {
        let ids: Vec<_> = mrcsum_tests::on_threads(threads, || {
            let all =
                Model::load("lead").unwrap().summarize_all(entries(corpus.clone()), Length::Auto);
            all.map(|result| Some(result.ok()?.0.id().parse::<usize>().unwrap())).collect()
        });
        assert_eq!(ids, Vec::from_iter((0..700).map(|id| (id != 300).then_some(id))));
    }
}

#[test]
fn an_endless_input_is_read_only_a_little_ahead() {
    let (entry, read) = (entries(toy_corpus(1, 1)).next().unwrap(), Arc::new(AtomicUsize::new(0)));
    let counter = read.clone();
    let endless =
        std::iter::repeat(entry).inspect(move |_| _ = counter.fetch_add(1, Ordering::SeqCst));
    assert_eq!(map_in_order(endless, Ok).take(5000).count(), 5000);
    assert!(read.load(Ordering::SeqCst) < 6100);
}

#[test]
fn a_record_is_answered_before_the_next_is_sent() {
    let ((pipe, mut sender), corpus) = (std::io::pipe().unwrap(), toy_corpus(3, 1));
    let mut lines = corpus.split_inclusive('\n');
    sender.write_all(lines.next().unwrap().as_bytes()).unwrap();
    let model = Model::load("lead").unwrap();
    let mut answers = model.summarize_all(Reader::new().read("-", pipe), Length::Auto);
    for id in ["0", "1", "2"] {
        assert_eq!(answers.next().unwrap().unwrap().0.id(), id);
        sender.write_all(lines.next().unwrap_or("").as_bytes()).unwrap();
    }
    drop(sender);
    assert!(answers.next().is_none());
}

#[test]
#[should_panic = "the source broke"]
fn a_panic_in_the_input_is_not_taken_for_its_end() {
    let broken = entries(toy_corpus(2, 1)).chain(std::iter::from_fn(|| panic!("the source broke")));
    map_in_order(broken, Ok).for_each(drop);
}
