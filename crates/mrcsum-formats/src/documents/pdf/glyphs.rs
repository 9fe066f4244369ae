//! What the pages draw, by way of `hayro`.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro_interpret::font::{self, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use hayro_interpret::kurbo::{Affine, BezPath, Rect, Shape};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, InterpreterWarning, RenderContent, SoftMask,
    interpret_page,
};
use mrcsum_core::{Error, Result};

use crate::invalid;
use crate::options::{Options, Size};

/// A letter on the page, in points from its top left corner.
#[derive(Clone)]
pub(super) struct Glyph {
    pub(super) text: String,
    pub(super) x: f32,
    /// Of its baseline.
    pub(super) y: f32,
    pub(super) width: f32,
    pub(super) size: f32,
    /// Its index in [`Survey::inks`].
    pub(super) shape: usize,
}

/// One letter of one font.
pub(super) struct Ink {
    pub(super) text: String,
    /// The area of its outline. Many fonts do not say that they are bold, but all bold ones have more.
    pub(super) area: f32,
    pub(super) uses: usize,
}

/// What was found beside the text.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) inks: Vec<Ink>,
    read: usize,
    unreadable: usize,
    lacks_font: bool,
    /// The pages that have a picture and next to no text, from 1.
    scans: Vec<usize>,
    pages: usize,
}

impl Survey {
    /// The warnings, or an error if there is too little to go on.
    pub(super) fn judge(&self) -> Result<Vec<String>> {
        if self.unreadable > self.read || self.read == 0 && self.lacks_font {
            return Err(invalid(
                "the PDF's fonts do not say which letters they draw: run OCR on it first",
            ));
        }
        if !self.scans.is_empty() && self.scans.len() == self.pages || self.read == 0 {
            return Err(invalid(
                "the PDF has no text to read, so it is scanned or empty: run OCR on it first",
            ));
        }
        let mut warnings = Vec::new();
        if let [first, ..] = self.scans[..] {
            let (count, pages) = (self.scans.len(), self.pages);
            warnings.push(format!("{count} of {pages} pages, from page {first} on, are pictures or scans and were not read"));
        }
        if self.lacks_font || 50 * self.unreadable > self.read {
            warnings.push(
                "some of the PDF's fonts could not be read, and their text is left out".into(),
            );
        }
        Ok(warnings)
    }
}

/// Calls `visit` with the height and the glyphs of each page, turned so that most are upright. The
/// others, such as a stamp along the margin, are left out.
pub(super) fn for_each_page(
    bytes: Vec<u8>,
    options: &Options,
    mut visit: impl FnMut(f32, &[Glyph]) -> Result<()>,
) -> Result<Survey> {
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => {
            invalid("the PDF is encrypted: save a copy without a password")
        }
        LoadPdfError::Invalid => invalid("the PDF is damaged: its pages cannot be found"),
    })?;
    let lacks_font = Arc::new(AtomicBool::new(false));
    let flag = lacks_font.clone();
    let settings = InterpreterSettings {
        render_content: RenderContent::PAGE,
        warning_sink: Arc::new(move |warning| {
            flag.fetch_or(
                matches!(warning, InterpreterWarning::UnsupportedFont),
                Ordering::Relaxed,
            );
        }),
        ..InterpreterSettings::default()
    };
    let cache = InterpreterCache::new();
    let mut recorder = Recorder {
        survey: Survey::default(),
        glyphs: Default::default(),
        turns: [Affine::IDENTITY; 4],
        shapes: HashMap::new(),
        has_picture: false,
        steps_left: options.limit(Size::Text).max(1 << 20),
        too_large: options.too_large(Size::Text),
    };
    for page in pdf.pages().iter() {
        let (width, height) = page.render_dimensions();
        let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        let (w, h) = (bounds.width(), bounds.height());
        recorder.turns = [
            Affine::IDENTITY,
            Affine::new([0.0, -1.0, 1.0, 0.0, 0.0, w]),
            Affine::new([-1.0, 0.0, 0.0, -1.0, w, h]),
            Affine::new([0.0, 1.0, -1.0, 0.0, h, 0.0]),
        ];
        let transform = Affine::new(page.initial_transform(true).as_coeffs());
        interpret_page(
            page,
            &mut Context::new(transform, bounds, &cache, pdf.xref(), settings.clone()),
            &mut recorder,
        );
        let Recorder { survey, glyphs, has_picture, .. } = &mut recorder;
        let turn = (0..4).rev().max_by_key(|&turn| glyphs[turn].len()).unwrap_or(0);
        let glyphs = std::mem::take(&mut std::mem::take(glyphs)[turn]);
        survey.pages += 1;
        // A scanner or a library may stamp a line on each page.
        if std::mem::take(has_picture) && glyphs.len() < 20 {
            survey.scans.push(survey.pages);
        }
        visit(if turn % 2 == 0 { height } else { width }, &glyphs)?;
    }
    Ok(Survey { lacks_font: lacks_font.load(Ordering::Relaxed), ..recorder.survey })
}

struct Recorder {
    survey: Survey,
    /// Each quarter turn of the page, and the glyphs that it sets upright.
    turns: [Affine; 4],
    glyphs: [Vec<Glyph>; 4],
    shapes: HashMap<(u128, String), usize>,
    has_picture: bool,
    steps_left: usize,
    too_large: Error,
}

impl Recorder {
    /// Forms that draw each other can make a small file endless, and the interpreter has no other
    /// way to be stopped.
    fn step(&mut self) {
        match self.steps_left.checked_sub(1) {
            Some(left) => self.steps_left = left,
            None => std::panic::resume_unwind(Box::new(self.too_large.clone())),
        }
    }

    fn shape(&mut self, glyph: &font::Glyph<'_>, text: &str) -> usize {
        let outline = if let font::Glyph::Outline(outline) = glyph { Some(outline) } else { None };
        let key = outline.map_or(0, |outline| outline.identifier().cache_key());
        let inks = &mut self.survey.inks;
        let shape = *self.shapes.entry((key, text.into())).or_insert_with(|| {
            let area = outline.map_or(0.0, |outline| outline.outline().area().abs() as f32);
            inks.push(Ink { text: text.into(), area, uses: 0 });
            inks.len() - 1
        });
        inks[shape].uses += 1;
        shape
    }
}

impl Device<'_> for Recorder {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        for glyph in run.glyphs() {
            self.step();
            let text = glyph.as_unicode().map(|text| match text {
                BfString::Char(c) => c.to_string(),
                BfString::String(text) => text,
            });
            let is_unknown = |c: char| c == '\u{fffd}' || c.is_control() && !c.is_whitespace();
            let Some(text) = text.filter(|text| !text.contains(is_unknown)) else {
                self.survey.unreadable += 1;
                continue;
            };
            let placed = props.transform * glyph.transform();
            let turned =
                self.turns.map(|turn| (turn * placed).as_coeffs().map(|value| value as f32));
            let Some(turn) = turned.iter().position(|&[a, b, ..]| b.abs() < 0.1 * a) else {
                continue;
            };
            let [a, _, _, d, x, y] = turned[turn];
            let advance = match &**glyph {
                font::Glyph::Outline(glyph) => glyph.advance_width(),
                font::Glyph::Type3(glyph) => glyph.advance_width(),
            };
            // Outlines are in thousandths of the font's size.
            let (width, size) = (a * advance.unwrap_or(500.0), 1000.0 * d.abs());
            if [x, y, width, size].iter().all(|value| value.abs() < 1e6) && size > 0.5 {
                self.survey.read += usize::from(!text.trim().is_empty());
                let shape = self.shape(glyph, &text);
                self.glyphs[turn].push(Glyph { text, x, y, width, size, shape });
            }
        }
    }

    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {
        self.has_picture = true;
        self.step();
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {
        self.step();
    }

    fn push_clip_path(&mut self, _: &ClipPath) {
        self.step();
    }

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode) {}

    fn pop_clip(&mut self) {}

    fn pop_transparency_group(&mut self) {}
}
