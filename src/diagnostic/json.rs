//! Diagnostics as JSON, in the shape of rustc's `--error-format json`.

use serde_json::{Value, json};

use super::excerpt::Row;
use super::{Confidence, Diagnostic, Fix, Label, explain, render};
use crate::source::{Sources, Span};

/// One object, on one line.
pub fn line(sources: &Sources, diagnostic: &Diagnostic) -> String {
    let labelled = |Label { span, text }: &Label, is_primary: bool| {
        let mut place = place(sources, *span, is_primary);
        place["label"] = json!(Some(text).filter(|text| !text.is_empty()));
        place
    };
    let secondary = diagnostic.secondary.iter().map(|label| labelled(label, false));
    let spans: Vec<_> = [labelled(&diagnostic.primary, true)].into_iter().chain(secondary).collect();
    let help = diagnostic.help.iter().map(|text| child(text, Vec::new()));
    let children: Vec<_> = help.chain(diagnostic.fix.iter().map(|fix| suggestion(sources, fix))).collect();
    let object = json!({
        "$message_type": "diagnostic",
        "message": diagnostic.message,
        "code": { "code": diagnostic.code.text(), "explanation": explain::explanation(diagnostic.code) },
        "level": diagnostic.code.severity().name(),
        "spans": spans,
        "children": children,
        "rendered": render::plain(sources, diagnostic),
    });
    object.to_string()
}

fn child(message: &str, spans: Vec<Value>) -> Value {
    json!({ "message": message, "code": null, "level": "help", "spans": spans, "children": [], "rendered": null })
}

fn suggestion(sources: &Sources, fix: &Fix) -> Value {
    let mut place = place(sources, fix.span, true);
    place["suggested_replacement"] = json!(fix.replacement);
    place["suggestion_applicability"] =
        json!(if fix.confidence == Confidence::Certain { "MachineApplicable" } else { "MaybeIncorrect" });
    child(&fix.message, vec![place])
}

fn place(sources: &Sources, span: Span, is_primary: bool) -> Value {
    let file = sources.file_of(span);
    let (bytes, start, end) = (file.range_of(span), file.position(span.start), file.position(span.end));
    let row = Row::at(file, span.start).range;
    let text = &file.text[row.clone()];
    let column = |offset: usize| text.char_indices().take_while(|(at, _)| row.start + at < offset).count() + 1;
    json!({
        "file_name": file.name(),
        "byte_start": bytes.start,
        "byte_end": bytes.end,
        "line_start": start.line,
        "line_end": end.line,
        "column_start": start.column,
        "column_end": end.column,
        "is_primary": is_primary,
        "text": [{ "text": text, "highlight_start": column(bytes.start), "highlight_end": column(bytes.end) }],
        "label": null,
        "suggested_replacement": null,
        "suggestion_applicability": null,
        "expansion": null,
    })
}
