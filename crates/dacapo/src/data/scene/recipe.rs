//! One component's or resource's value: merged from its layers, upgraded, and made again for each instance.

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

use super::references::{ReferenceFinder, ReferenceRecorder, References, ResolvedReferences};
use crate::Entity;
use crate::data::codec::entity::{EntityNames, with_entity_names};
use crate::data::codec::json::{JsonText, TextSpan};
use crate::data::error::{DataError, Result};
use crate::data::registry::entry::Entry;
use crate::erased::AnyValue;

/// A registered type that a scene uses.
pub(super) struct SceneType {
    pub entry: Entry,
    default: Option<Value>,
    /// The same, unless it is too deep to be read as text.
    default_text: Option<JsonText>,
}

impl SceneType {
    /// An entry's type in `types`, which gain it if they lack it.
    pub fn among(types: &mut Vec<Arc<Self>>, entry: &Entry) -> Result<Arc<Self>> {
        if let Some(known) = types.iter().find(|known| known.entry.info == entry.info) {
            return Ok(known.clone());
        }
        let default = with_entity_names(Some(Rc::new(ReferenceRecorder::default())), || entry.default_json())?;
        let default_text = default.as_ref().and_then(|it| JsonText::new(it.to_string().as_bytes(), None, 0).ok());
        Ok(types.push_mut(Arc::new(Self { entry: entry.clone(), default, default_text })).clone())
    }

    pub fn is<T: 'static>(&self) -> bool {
        self.entry.info.vtable.is::<T>()
    }
}

/// One layer of a value: what one declaration gives for one type.
#[derive(Clone)]
pub(super) struct Given {
    pub of: Arc<SceneType>,
    /// The version of the type that it is written in.
    pub version: u32,
    pub span: TextSpan,
    /// Whether a prefab or a part of one gives it, so that many entities may have it.
    pub in_prefab: bool,
    /// What to read in place of the text: that parsed, or what an upgrade or a migration made of it.
    pub parsed: Option<Arc<Value>>,
}

impl Given {
    fn is_current(&self) -> bool {
        self.version == self.of.entry.version()
    }
}

/// An error, and the layer in which it lies. Finding its line costs a pass over the text, so that is left for later.
pub(super) type Misread = (TextSpan, DataError);

/// How to make a value. It is kept for one that cannot be cloned into place: it holds an entity, or is not `Clone`.
pub(super) struct Recipe<'a> {
    /// Lowest first, and all of one type. Any that was written in an old version has been upgraded.
    layers: Cow<'a, [Given]>,
    pub references: References,
}

/// Reads the values of one scene.
pub(super) struct ValueReader<'a> {
    texts: &'a [JsonText],
    /// The layers that have been parsed and may be needed again.
    parsed: HashMap<TextSpan, Arc<Value>>,
    recorder: Rc<ReferenceRecorder>,
}

impl<'a> ValueReader<'a> {
    pub fn new(texts: &'a [JsonText]) -> Self {
        Self { texts, parsed: HashMap::new(), recorder: Rc::default() }
    }

    /// Merges the layers of one value, lowest first, over the type's default. In the sample that comes back, an
    /// entity's index is the number of its reference.
    pub fn read<'g>(&mut self, layers: &'g [Given]) -> Result<(Recipe<'g>, AnyValue), Misread> {
        if layers.iter().all(Given::is_current)
            && let Some(sample) = read_text(self.texts, layers, self.recorder.clone())
        {
            return Ok((Recipe { layers: layers.into(), references: self.recorder.take() }, sample));
        }
        self.read_parsed(layers)
    }

    /// Like [`read`](Self::read) without its fast path, which does not look at what a higher layer replaces.
    pub fn read_parsed(&mut self, layers: &[Given]) -> Result<(Recipe<'static>, AnyValue), Misread> {
        let mut layers = layers.to_vec();
        for (depth, layer) in layers.iter_mut().rev().enumerate() {
            let known = layer.parsed.clone().or_else(|| self.parsed.get(&layer.span).cloned());
            let value = known.map_or_else(|| layer.span.node(self.texts).value().map(Arc::new), Ok);
            let value = value.map_err(|error| (layer.span, error))?;
            // A top layer is most often an entity's own.
            if layer.parsed.replace(value.clone()).is_none() && depth > 0 {
                self.parsed.insert(layer.span, value);
            }
        }
        let attempt = |variants| {
            let layers = upgraded(&layers, variants)?;
            self.recorder.take();
            let sample = read_json(self.texts, &layers, self.recorder.clone())?;
            Ok((Recipe { layers: layers.into(), references: self.recorder.take() }, sample))
        };
        if layers.iter().all(Given::is_current) {
            return attempt(false);
        }
        attempt(false).or_else(|error| attempt(true).map_err(|_| error)).map_err(|(span, error): Misread| {
            let Some(old) = layers.iter().find(|it| it.span == span && !it.is_current()) else { return (span, error) };
            let (name, was, now) = (&old.of.entry.name, old.version, old.of.entry.version());
            (
                span,
                error.more_help(format!(
                    "it was read as version {was} of `{name}`; if it is {now}, say so under `types`"
                )),
            )
        })
    }
}

/// Makes one upgraded layer of each run of parsed ones that are in the same old version. An upgrade needs as much of
/// the value as there is, and the type that would say how its layers merge is gone.
fn upgraded(layers: &[Given], variants: bool) -> Result<Vec<Given>, Misread> {
    let runs = layers.chunk_by(|one, next| !one.is_current() && one.version == next.version);
    let upgrade = |run: &[Given]| {
        let mut top = run[run.len() - 1].clone();
        if !top.is_current() {
            let values = run.iter().filter_map(|layer| layer.parsed.as_deref());
            let mut value = values.fold(Value::Null, |below, layer| merge_untyped(below, layer, variants));
            top.of.entry.upgrade(&mut value, top.version).map_err(|error| (top.span, error))?;
            top.parsed = Some(Arc::new(value));
        }
        Ok(top)
    };
    runs.map(upgrade).collect()
}

/// Objects merge key by key. With `variants`, two that have one key each, and not the same, are an enum's.
pub(super) fn merge_untyped(below: Value, layer: &Value, variants: bool) -> Value {
    match (below, layer) {
        (Value::Object(mut members), Value::Object(above))
            if !(variants && members.len() == 1 && above.len() == 1 && members.keys().ne(above.keys())) =>
        {
            for (key, value) in above {
                let below = members.remove(key).unwrap_or_default();
                members.insert(key.clone(), merge_untyped(below, value, variants));
            }
            members.into()
        }
        (below, Value::Object(above)) if above.is_empty() && !below.is_null() => below,
        _ => layer.clone(),
    }
}

/// The fast path, straight from the text.
fn read_text(texts: &[JsonText], layers: &[Given], names: Rc<dyn EntityNames>) -> Option<AnyValue> {
    let of = &layers[0].of;
    if layers.iter().any(|layer| layer.parsed.is_some()) || of.default.is_some() != of.default_text.is_some() {
        return None;
    }
    let nodes = of.default_text.iter().map(JsonText::root).chain(layers.iter().map(|layer| layer.span.node(texts)));
    with_entity_names(Some(names), || match layers {
        [only] if of.default_text.is_none() => of.entry.read_text(&[only.span.node(texts)]),
        _ => of.entry.read_text(&Vec::from_iter(nodes)),
    })
}

fn read_json(texts: &[JsonText], layers: &[Given], names: Rc<dyn EntityNames>) -> Result<AnyValue, Misread> {
    let (of, mut values) = (&layers[0].of, Vec::new());
    for Given { parsed, span, .. } in layers {
        let value =
            parsed.as_deref().map_or_else(|| span.node(texts).value().map(Cow::Owned), |it| Ok(Cow::Borrowed(it)));
        values.push(value.map_err(|error| (*span, error))?);
    }
    let (values, defaults) =
        (of.default.iter().chain(values.iter().map(|it| &**it)), usize::from(of.default.is_some()));
    with_entity_names(Some(names), || of.entry.read_json(&Vec::from_iter(values), defaults))
        .map_err(|error| (layers[error.layer().map_or(layers.len() - 1, |at| at.saturating_sub(defaults))].span, error))
}

impl Recipe<'_> {
    pub fn into_owned(self) -> Recipe<'static> {
        Recipe { layers: self.layers.into_owned().into(), references: self.references }
    }

    pub fn of(&self) -> &SceneType {
        &self.layers[0].of
    }

    /// Where its top layer is written.
    pub fn span(&self) -> TextSpan {
        self.layers[self.layers.len() - 1].span
    }

    /// Makes the value, given the entity for each reference by its number.
    pub fn make(&self, texts: &[JsonText], targets: Vec<Entity>) -> Result<AnyValue> {
        let names = Rc::new(ResolvedReferences { references: self.references.clone(), targets });
        match read_text(texts, &self.layers, names.clone()) {
            Some(value) => Ok(value),
            None => read_json(texts, &self.layers, names).map_err(|(_, error)| error),
        }
    }

    /// Gives `error` the type, the field and the layer that hold the reference `text`.
    pub fn locate(&self, texts: &[JsonText], text: &str, error: DataError) -> Misread {
        let error = error.in_type(&self.of().entry.name);
        match read_json(texts, &self.layers, Rc::new(ReferenceFinder(text.into()))) {
            Ok(_) => (self.span(), error),
            Err((span, found)) => (span, found.path().iter().rev().cloned().fold(error, DataError::under)),
        }
    }
}
