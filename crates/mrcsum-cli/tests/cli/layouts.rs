//! Several documents as one, summaries by section, and Markdown.

use crate::Sandbox;

const REPORT: &str = "# Pier report\n\n## Damage\n\nForty planks broke. A lamp fell.\n\n\
    ### Rails\n\nTwo rails bent.\n\n## Cost\n\n### Oak\n\nOak costs \\*more\\* than 5 < 6. Pine is cheap.\n";

#[test]
fn each_top_level_section_gets_the_length_under_its_heading() {
    let sandbox = Sandbox::new(&[("r.md", REPORT)]);
    let line = "summarize r.md -m lead --sentences 1 --by-section";
    assert_eq!(
        sandbox.run(line).ends(0, &[]).out,
        "Damage\nForty planks broke.\n\nCost\nOak costs *more* than 5 < 6.\n"
    );
    assert_eq!(
        sandbox.run(&format!("{line} --format markdown")).out,
        "# Pier report\n\n## Damage\n\n- Forty planks broke.\n\n\
        ## Cost\n\n### Oak\n\n- Oak costs \\*more\\* than 5 \\< 6.\n"
    );
}

#[test]
fn merged_sentences_name_their_files_and_a_bad_file_costs_only_itself() {
    let sandbox = Sandbox::new(&[
        ("a.txt", "A storm destroyed the north pier on Monday night."),
        ("b.txt", "Repairs to the harbour will cost two million pounds."),
        ("c.txt", "A storm destroyed the north pier on Monday night."),
    ]);
    let output = sandbox.run("summarize a.txt b.txt c.txt none.txt --merge --sentences 3");
    assert_eq!(
        output.ends(1, &["none.txt"]).out,
        "[a.txt] A storm destroyed the north pier on Monday night.\n\
        [b.txt] Repairs to the harbour will cost two million pounds.\n"
    );
    let rows = sandbox.run("summarize a.txt b.txt --merge --format json").ends(0, &[]).rows();
    let second = &rows[0]["sentences"][1];
    assert_eq!((rows.len(), &second["source"], &second["start"]), (1, &"b.txt".into(), &0.into()));
}

#[test]
fn a_section_that_does_not_fit_is_named() {
    let sandbox =
        Sandbox::new(&[("r.md", "## Damage\n\nIt fell.\n\n## Cost\n\nOak costs more than pine.")]);
    let output = sandbox.run("summarize r.md -m lead --words 3 --by-section");
    assert_eq!(output.ends(0, &["`Cost` is left out"]).out, "Damage\nIt fell.\n");
}

#[test]
fn merged_markdown_has_each_document_under_its_own_title() {
    let sandbox = Sandbox::new(&[
        ("a.txt", "A storm destroyed the north pier on Monday night."),
        (
            "b.md",
            "# Pier report\n\n## Cost\n\nRepairs to the harbour will cost two million pounds.",
        ),
    ]);
    assert_eq!(
        sandbox.run("summarize a.txt b.md --merge --sentences 2 --format markdown").out,
        "# a.txt\n\n- A storm destroyed the north pier on Monday night. *(a.txt)*\n\n\
        # Pier report\n\n## Cost\n\n- Repairs to the harbour will cost two million pounds. *(b.md)*\n"
    );
}
