use mrcsum::eval::{Comparison, Difference, Measurement};

/// A column: its heading, and its value from the four ROUGE measures.
pub type Column = (&'static str, fn([f64; 4]) -> f64);

pub const ROUGE_1: Column = ("R-1", |f1| f1[0]);
pub const ROUGE_2: Column = ("R-2", |f1| f1[1]);

/// One system's scores: for each seed, those of each document.
pub struct Row {
    label: String,
    runs: Vec<Vec<Measurement>>,
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), one| (sum + one, count + 1.0));
    sum / count
}

impl Row {
    pub fn new(label: &str, comparison: &Comparison) -> Self {
        Self { label: label.into(), runs: comparison.measurements().map(Vec::from).collect() }
    }

    /// Each document's score, as the mean over the seeds.
    pub fn documents(&self, (_, value): Column) -> Vec<f64> {
        let over_seeds = |index: usize| mean(self.runs.iter().map(|run| value(run[index].f1())));
        (0..self.runs[0].len()).map(over_seeds).collect()
    }

    /// The mean, and with several seeds their standard deviation.
    fn cell(&self, (_, value): Column) -> String {
        let means: Vec<f64> =
            self.runs.iter().map(|run| mean(run.iter().map(|one| value(one.f1())))).collect();
        let overall = mean(means.iter().copied());
        let squares: f64 = means.iter().map(|own| (own - overall).powi(2)).sum();
        match means.len() {
            1 => format!("{overall:.2}"),
            count => format!("{overall:.2} ({:.2})", (squares / (count - 1) as f64).sqrt()),
        }
    }
}

/// A Markdown table. Its last column is the last measure's paired difference from the row `base`.
pub fn table(rows: &[Row], columns: &[Column], base: usize) -> String {
    let (last, base) = (columns[columns.len() - 1], &rows[base]);
    let headings: Vec<_> = columns.iter().map(|column| column.0).collect();
    let mut table = format!(
        "| system | {} | words | {} minus {} |\n{}|\n",
        headings.join(" | "),
        last.0,
        base.label,
        "|---".repeat(columns.len() + 3)
    );
    for row in rows {
        let cells: Vec<_> = columns.iter().map(|&column| row.cell(column)).collect();
        let words = mean(row.runs.iter().flatten().map(|one| one.words() as f64));
        let Difference { estimate, p_value, .. } =
            Difference::of(&row.documents(last), &base.documents(last), 0);
        let margin = (estimate.high - estimate.low) / 2.0;
        let gap = format!("{:+.2} ± {margin:.2}, p = {p_value:.4}", estimate.mean);
        let gap = if std::ptr::eq(row, base) { "" } else { &gap };
        table += &format!("| {} | {} | {words:.0} | {gap} |\n", row.label, cells.join(" | "));
    }
    table
}
