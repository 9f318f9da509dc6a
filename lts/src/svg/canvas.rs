//! Shapes and text in whole pixels.

use std::fmt::{self, Write};

use quick_xml::escape::escape;

pub(super) const INK: &str = "#1c2430";
pub(super) const GREY: &str = "#566173";
pub(super) const STROKE: &str = "#7f8a9c";
pub(super) const RED: &str = "#b3261e";
pub(super) const PALE_RED: &str = "#fdeeec";
pub(super) const PAPER: &str = "#fff";
pub(super) const LINE_HEIGHT: i64 = 14;
pub(super) const RADIUS: i64 = 13;
pub(super) const MARGIN: i64 = 14;

/// How a state is drawn.
#[derive(Clone, Copy, Default)]
pub(super) struct StateStyle {
    pub is_initial: bool,
    /// Whether it only points to a state that is drawn elsewhere.
    pub is_copy: bool,
    pub is_hot: bool,
}

#[derive(Default)]
pub(super) struct Canvas(String);

impl Canvas {
    pub fn add(&mut self, markup: fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = self.0.write_fmt(markup);
    }

    /// Text that starts at `x` and is centred on `y`.
    pub fn text(&mut self, (x, y): (i64, i64), colour: &str, text: &str) {
        let (y, text) = (y + 4, literal(text));
        self.add(format_args!(r#"<text x="{x}" y="{y}" fill="{colour}">{text}</text>"#));
    }

    pub fn tooltip(&mut self, text: &str) {
        self.add(format_args!("<title>{}</title>", literal(text)));
    }

    /// A highlighted line is thick as well as red.
    pub fn line(&mut self, is_hot: bool, path: fmt::Arguments<'_>) {
        let (colour, width) = if is_hot { (RED, r#" stroke-width="3""#) } else { (STROKE, "") };
        self.add(format_args!(r#"<path d="{path}" fill="none" stroke="{colour}"{width}/>"#));
    }

    pub fn state(&mut self, (x, y): (i64, i64), number: usize, style: StateStyle) {
        let (colour, width) = if style.is_hot { (RED, 2) } else { (GREY, 1) };
        let (role, dashes) =
            if style.is_copy { ("copy", r#" stroke-dasharray="3 2""#) } else { ("state", "") };
        let (fill, ink) =
            if style.is_initial && !style.is_copy { (INK, PAPER) } else { (PAPER, INK) };
        let size = if number > 999 { r#" font-size="8""# } else { "" };
        self.add(format_args!(
            r#"<g data-{role}="{number}"><circle cx="{x}" cy="{y}" r="{RADIUS}" fill="{fill}" stroke="{colour}" stroke-width="{width}"{dashes}/><text x="{x}" y="{}" text-anchor="middle" fill="{ink}"{size}>{number}</text></g>"#,
            y + 4
        ));
    }

    pub fn finish(self, title: &str, width: i64, height: i64) -> String {
        let (title, body) = (literal(title), self.0);
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="group" aria-label="{title}" font-family="ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="11">{body}</svg>"#
        )
    }
}

/// Escapes markup, and replaces what XML forbids and what would reorder the text around it.
pub(super) fn literal(text: &str) -> String {
    let visible = |c: char| match c {
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        c if c.is_control() => '\u{fffd}',
        c => c,
    };
    escape(text.chars().map(visible).collect::<String>()).into_owned()
}

/// Too many for some scripts, which only leaves a line short.
fn columns(c: char) -> usize {
    if c < '\u{1100}' || c == '…' { 1 } else { 2 }
}

/// The width in pixels of a line of text: monospaced fonts advance by up to 0.61 em.
pub(super) fn width(text: &str) -> i64 {
    (text.chars().map(columns).sum::<usize>() as i64 * 671 + 99) / 100
}

/// Breaks text into at most `most` lines, and says whether its end was cut off.
pub(super) fn wrap(text: &str, line_columns: usize, most: usize) -> (Vec<String>, bool) {
    let (mut lines, mut rest) = (Vec::<String>::new(), text.trim());
    while !rest.is_empty() {
        let is_last = lines.len() + 1 >= most;
        let mut used = 0;
        let overflow = rest.char_indices().find(|&(_, c)| {
            used += columns(c);
            used > line_columns
        });
        let Some((end, _)) = overflow else {
            lines.push(rest.to_owned());
            break;
        };
        if is_last {
            lines.push(format!("{}…", &rest[..rest.floor_char_boundary(end - 1)]));
            return (lines, true);
        }
        let late = |at: &usize| *at >= end / 3;
        let after = |marks: &[char]| rest[..end].rfind(marks).filter(late).map(|at| at + 1);
        let end = after(&[' ']).or_else(|| after(&['(', '/', '&', '=', ','])).unwrap_or(end);
        lines.push(rest[..end].trim_end().to_owned());
        rest = rest[end..].trim_start();
    }
    (lines, false)
}
