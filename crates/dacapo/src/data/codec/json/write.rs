//! Prints a value on one line, spaced as people write it.

use serde_json::Value;
use std::fmt::Write;

pub(crate) fn write_inline(out: &mut String, value: &Value) {
    match value {
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { ", " });
                write_inline(out, item);
            }
            out.push(']');
        }
        Value::Object(members) if !members.is_empty() => {
            for (index, (key, member)) in members.iter().enumerate() {
                out.push_str(if index == 0 { "{ " } else { ", " });
                write_inline(out, &key.as_str().into());
                out.push_str(": ");
                write_inline(out, member);
            }
            out.push_str(" }");
        }
        _ => write!(out, "{value}").expect("a String takes any text"),
    }
}
