//! Whole corpora: pipes, counts and resuming.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use mrcsum_tests::{fixture, toy_corpus};

use crate::Sandbox;

/// Ten records with each id twice, and a bad one among them.
fn sandbox() -> Sandbox {
    let half = toy_corpus(5, 1);
    Sandbox::new(&[("c.jsonl", &format!("{half}{{oops\n{half}")), ("notes.txt", "Mine.")])
}

#[test]
fn a_pipe_gets_each_answer_before_it_sends_more() {
    for (command, lines) in [
        ("summarize --model lite --format json", 1),
        ("summarize --model lead --sentences 1", 3),
        ("label -", 1),
    ] {
        let sandbox = Sandbox::new(&[]);
        let mut child =
            sandbox.command(command).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        for record in toy_corpus(3, 1).lines() {
            writeln!(child.stdin.as_ref().unwrap(), "{record}").unwrap();
            assert_eq!(answers.by_ref().take(lines).count(), lines);
        }
        assert!(child.wait().unwrap().success() && answers.next().is_none());
    }
}

#[test]
fn failures_are_counted_at_the_end() {
    for command in ["summarize c.jsonl -m lead", "label c.jsonl -q", "evaluate c.jsonl -m lead"] {
        let output = sandbox().run(command).ends(1, &["c.jsonl:6"]);
        assert!(output.err.ends_with("11 documents: 10 done, 1 failed\n"), "{}", output.err);
    }
}

#[test]
fn output_that_was_cut_off_anywhere_is_finished_with_or_without_its_journal() {
    let summarize = |format| format!("summarize c.jsonl -m lexrank --format {format}");
    for command in [summarize("json"), summarize("text"), summarize("html"), "label c.jsonl".into()]
    {
        let sandbox = sandbox();
        let whole = sandbox.run(&command).out;
        sandbox.run(&format!("{command} -o out")).ends(1, &[]);
        let journal = sandbox.read(".out.resume");
        let (all, notes) = (whole.len(), journal.len());
        for (kept, noted) in
            [(3, notes), (all / 3, notes), (all * 3 / 4, notes - 250), (all - 1, 0), (all, notes)]
        {
            std::fs::write(sandbox.path("out"), &whole.as_bytes()[..kept]).unwrap();
            std::fs::write(sandbox.path(".out.resume"), &journal[..noted]).unwrap();
            sandbox.run(&format!("{command} -o out --resume")).ends(1, &["10 done, 1 failed"]);
            assert_eq!(
                (sandbox.read("out"), sandbox.read(".out.resume")),
                (whole.clone(), journal.clone())
            );
        }
    }
}

#[test]
fn another_model_other_options_and_other_input_are_refused() {
    let sandbox = sandbox();
    std::fs::write(sandbox.path("d.jsonl"), toy_corpus(12, 2)).unwrap();
    let resume = |flags: &str| sandbox.run(&format!("summarize {flags} -o out --resume"));
    resume("c.jsonl -m lite --sentences 1").ends(1, &[]);
    let whole = sandbox.read("out");
    for (flags, cause) in [
        ("c.jsonl -m lead --sentences 1", "--model"),
        ("c.jsonl -m lite --sentences 2", "the length was Sentences(1)"),
        ("c.jsonl -m lite --sentences 1 --format json", "--format"),
        ("c.jsonl -m lite --sentences 1 --title x", "--title"),
        ("d.jsonl -m lite --sentences 1", "this input"),
    ] {
        resume(flags).ends(2, &["cannot resume", cause]);
    }
    // With no journal, it is the contents that tell.
    std::fs::remove_file(sandbox.path(".out.resume")).unwrap();
    resume("c.jsonl -m lite --sentences 2").ends(2, &["cannot resume"]);
    resume("c.jsonl -m lite --sentences 1 --threads 1").ends(1, &["10 done"]);
    sandbox.run("summarize c.jsonl -m lead -o notes.txt --resume").ends(2, &["notes.txt"]);
    assert_eq!((sandbox.read("out"), &*sandbox.read("notes.txt")), (whole, "Mine."));
}

#[test]
fn a_refused_run_changes_neither_the_file_nor_its_journal() {
    let corpus = format!("{{\"text\": \"\"}}\n{}", toy_corpus(9, 1));
    let sandbox = Sandbox::new(&[("c.jsonl", &corpus), ("d.jsonl", &toy_corpus(3, 2))]);
    let run = |input: &str| sandbox.run(&format!("summarize {input} -m lead -o out --resume"));
    run("c.jsonl").ends(1, &[]);
    let files = || ["out", ".out.resume"].map(|name| sandbox.read(name));
    let before = files();
    run("d.jsonl").ends(2, &["cannot resume"]);
    sandbox.run("summarize nope neither -m lead -o out").ends(1, &["2 failed"]);
    sandbox.run("label nope -o out").ends(1, &["nope"]);
    std::fs::hard_link(sandbox.path("out"), sandbox.path("link")).unwrap();
    sandbox.run("summarize link -m lead -o out").ends(2, &["read as the input"]);
    assert_eq!(files(), before);
    // The journal does not vouch for other text of the same length.
    std::fs::write(sandbox.path("out"), before[0].replace("The", "Our")).unwrap();
    run("c.jsonl").ends(2, &["cannot resume"]);
}

#[test]
fn an_input_that_has_grown_is_added() {
    for format in ["text", "json", "html"] {
        let sandbox = Sandbox::new(&[]);
        let line = format!("summarize c.jsonl -m lead --format {format}");
        for count in [2, 5] {
            std::fs::write(sandbox.path("c.jsonl"), toy_corpus(count, 1)).unwrap();
            sandbox.run(&format!("{line} -o out --resume")).ends(0, &[]);
            assert_eq!(sandbox.read("out"), sandbox.run(&line).out);
        }
    }
}

#[test]
fn a_bad_first_line_in_a_pipe_costs_only_itself() {
    for first in ["{}", "garbage", "[1]", r#"{"id": 1, "text": "cut"#] {
        let input = format!("{first}\n{}", toy_corpus(3, 1));
        let output = Sandbox::new(&[]).pipe("summarize -m lead --format json", &input);
        assert_eq!(output.ends(1, &["-:1"]).rows().len(), 3);
    }
}

#[test]
fn a_killed_run_is_finished_and_a_clean_one_leaves_no_journal() {
    let sandbox = Sandbox::new(&[("c.jsonl", &toy_corpus(3000, 1))]);
    let line = "summarize c.jsonl -m lite --format json -q -o";
    let mut child = sandbox.command(&format!("{line} killed")).spawn().unwrap();
    while !sandbox.path("killed").metadata().is_ok_and(|file| file.len() > 0) {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    sandbox.run(&format!("{line} killed --resume")).ends(0, &[]);
    sandbox.run(&format!("{line} unbroken")).ends(0, &[]);
    assert!(sandbox.read("killed") == sandbox.read("unbroken"));
    assert!(!sandbox.path(".unbroken.resume").exists());
}

#[test]
fn a_journal_that_cannot_be_made_is_warned_of() {
    let sandbox = Sandbox::new(&[("a.txt", "The pier closed.")]);
    std::fs::create_dir(sandbox.path(".out.resume")).unwrap();
    sandbox.run("summarize a.txt -m lead -o out").ends(0, &[".out.resume", "--resume computes"]);
    assert_eq!(sandbox.read("out"), "The pier closed.\n");
}

fn stored_run() -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    for (stored, name) in
        [("corpus.jsonl", "c.jsonl"), ("output.txt", "out"), ("journal", ".out.resume")]
    {
        std::fs::copy(fixture("stored/v1/resume").join(stored), sandbox.path(name)).unwrap();
    }
    sandbox
}

#[test]
fn a_stored_journal_is_resumed_by_the_model_that_replaced_its_own() {
    let sandbox = stored_run();
    let (before, journal) = (&sandbox.read("out")[..53], sandbox.read(".out.resume"));
    // The checksums of `lead`, and of the first release's `auto`.
    let journal = journal.replace("e3456bc1f4d270f4", "4caafc6e7ea717ab");
    std::fs::write(sandbox.path(".out.resume"), journal).unwrap();
    // Without a third record no encoder is needed.
    let done = Vec::from_iter(sandbox.read("c.jsonl").lines().take(2).map(String::from));
    std::fs::write(sandbox.path("c.jsonl"), done.join("\n") + "\n").unwrap();
    std::fs::write(sandbox.path("out"), before).unwrap();
    let line = "summarize c.jsonl --sentences 1 -o out --resume";
    sandbox.run(&format!("{line} -m lite")).ends(2, &["the checksum of --model was 4caafc"]);
    sandbox.run(line).ends(0, &["an earlier release's `auto` began it", "resuming after 2"]);
    assert_eq!(sandbox.read("out"), before);
}

#[test]
fn the_entry_that_an_earlier_release_was_stopped_in_is_written_anew() {
    let sandbox = stored_run();
    let stored = sandbox.read("out").replace("Repairs", "They") + "\nA note of my own.\n";
    std::fs::write(sandbox.path("out"), &stored).unwrap();
    let (line, end) = ("summarize c.jsonl -m lead --sentences 1", stored.rfind("==>").unwrap());
    let aside = format!("out.from-{end}");
    sandbox.run(&format!("{line} -o out --resume")).ends(0, &[&aside, "resuming after 2"]);
    assert_eq!(sandbox.read("out"), sandbox.run(line).out);
    assert_eq!(sandbox.read(&aside), stored[end..]);
}

#[test]
fn a_stored_journal_is_resumed() {
    let sandbox = stored_run();
    let line = "summarize c.jsonl -m lead --sentences 1";
    // It goes on in f32, which was the default when it was begun.
    let auto = format!("{line} -o out --resume --precision auto");
    sandbox.run(&auto).ends(2, &["the arithmetic was f32, and is now auto"]);
    sandbox.run(&format!("{line} -o out --resume")).ends(0, &["resuming after 2"]);
    assert_eq!(sandbox.read("out"), sandbox.run(line).out);
    sandbox.run(&format!("{line} -o out --resume")).ends(0, &["resuming after"]);
}
