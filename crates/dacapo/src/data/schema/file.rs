//! Schemas in a file. `docs/schemas.md` specifies the format.

use std::sync::Arc;

use serde_json::Value as Json;

use super::scalar::Scalar;
use super::{Role, Schema, Type};
use crate::data::codec::json::{JsonMember, JsonNode, JsonText};
use crate::data::error::{DataError, DataErrorKind, Result, quote};
use crate::data::limits::{SCHEMA_BYTES, SCHEMA_DEPTH, SCHEMAS_IN_FILE};

const COMPOUNDS: [&str; 6] = ["list", "option", "enum", "array", "tuple", "newtype"];

impl Schema {
    /// Reads the schemas in a JSON text, in any common encoding. Errors call it `file`.
    ///
    /// ```
    /// # use dacapo::{dynamic::Schema, prelude::*};
    /// let text = r#"{
    ///     "components": { "mana": { "type": { "now": "f32", "regen": "f32" }, "default": { "regen": 0.5 } } },
    ///     "events": { "spell": { "type": { "caster": "entity", "school": ["enum", "fire", "frost"] } } }
    /// }"#;
    /// let mut registry = Registry::new();
    /// for schema in Schema::parse("magic.json", text)? {
    ///     registry.define(&schema)?;
    /// }
    /// # Ok::<(), dacapo::Error>(())
    /// ```
    ///
    /// # Errors
    /// For anything wrong with the text, with its line and column. A default is checked when its schema is defined.
    pub fn parse(file: &str, text: impl AsRef<[u8]>) -> Result<Vec<Self>, DataError> {
        parse(file, text.as_ref())
    }
}

fn parse(file: &str, text: &[u8]) -> Result<Vec<Schema>> {
    if text.len() > SCHEMA_BYTES {
        return Err(DataError::too_large(SCHEMA_BYTES).in_file(file));
    }
    let (text, file) = (JsonText::new(text, Some(file.into()), 0)?, Arc::<str>::from(file));
    let groups = text.root().pick("a file of schemas", ["components", "resources", "events"])?;
    let mut schemas = Vec::new();
    for (role, group) in [Role::Component, Role::Resource, Role::Event].into_iter().zip(groups) {
        for member in group.map_or(Ok(Vec::new()), JsonNode::members)? {
            if schemas.len() == SCHEMAS_IN_FILE {
                let message = format!("a file may hold at most {SCHEMAS_IN_FILE} schemas");
                return Err(member.key.blame(DataError::new(DataErrorKind::Limit, message)));
            }
            schemas.push(schema(role, &member, &file).map_err(|error| error.in_type(&member.name))?);
        }
    }
    Ok(schemas)
}

fn schema(role: Role, member: &JsonMember<'_>, file: &Arc<str>) -> Result<Schema> {
    let [of, default, sparse, tracked, version, upgrades] =
        member.value.pick("a schema", ["type", "default", "sparse", "tracked", "version", "upgrades"])?;
    let mut schema = Schema::new(role, &member.name, of.map_or(Ok(Type::Unit), |of| read_type(of, 0))?);
    (schema.blueprint.sparse, schema.blueprint.tracked) = (flag(sparse)?, flag(tracked)?);
    schema.check().map_err(|error| match of.filter(|_| !error.path().is_empty()) {
        Some(of) => of.blame_part(error),
        None => member.key.blame(error),
    })?;
    schema.default = default.map(JsonNode::value).transpose()?;
    schema.place = Some((file.clone(), member.key.position()));
    for step in upgrades.map(JsonNode::items).transpose()?.into_iter().flatten() {
        let step = Step::read(step)?;
        schema = schema.upgrade(move |value| Ok(step.apply(value)?));
    }
    let reached = schema.upgrades.len() + 1;
    match version {
        Some(version) if version.value()?.as_f64() != Some(reached as f64) => {
            let error = DataError::new(DataErrorKind::Version, format!("its upgrades lead to version {reached}"));
            Err(version.blame(error.help("`upgrades` needs an object for each version after 1, even an empty one")))
        }
        _ => Ok(schema),
    }
}

fn flag(node: Option<JsonNode<'_>>) -> Result<bool> {
    let Some(node) = node else { return Ok(false) };
    node.value()?.as_bool().ok_or_else(|| node.blame(DataError::invalid("expected true or false")))
}

fn read_type(node: JsonNode<'_>, depth: usize) -> Result<Type> {
    if depth > SCHEMA_DEPTH {
        return Err(node.blame(DataError::too_deep(SCHEMA_DEPTH)));
    }
    match node.first() {
        b'"' => read_scalar(node),
        b'[' => read_compound(node, depth),
        b'{' => {
            let field = |it: JsonMember<'_>| Ok((it.name.into_owned(), read_type(it.value, depth + 1)?));
            node.members()?.into_iter().map(field).collect::<Result<_>>().map(Type::Struct)
        }
        _ => Err(node.blame(
            DataError::invalid("expected a type, such as \"f32\"").help("a field's value belongs under `default`"),
        )),
    }
}

fn read_scalar(node: JsonNode<'_>) -> Result<Type> {
    let name = node.string()?;
    let found = Scalar::ALL.into_iter().find(|scalar| scalar.name() == name);
    found.map(Type::of_scalar).ok_or_else(|| {
        let help = match &*name.to_lowercase() {
            "string" | "str" => "write \"text\"".into(),
            "float" | "number" | "double" => "write \"f32\" or \"f64\"".into(),
            "int" | "integer" => "write \"i32\", or an integer of another size".into(),
            word if COMPOUNDS.contains(&word) => format!("write [\"{word}\", …]"),
            _ => format!("expected one of {}", Scalar::ALL.map(Scalar::name).join(", ")),
        };
        node.blame(DataError::invalid(format!("there is no type {}", quote(&name))).help(help))
    })
}

/// A type that is written as a list: a word, and what that applies to.
fn read_compound(node: JsonNode<'_>, depth: usize) -> Result<Type> {
    let items: Vec<_> = node.items()?.collect();
    let misshapen = |form: &str| node.blame(DataError::invalid(format!("expected a type written as {form}")));
    let Some((first, rest)) = items.split_first().filter(|(first, _)| first.first() == b'"') else {
        return Err(misshapen("a word and what it applies to, such as [\"list\", \"f32\"]"));
    };
    let inner = |&node: &JsonNode<'_>| read_type(node, depth + 1);
    Ok(match (&*first.string()?, rest) {
        ("list", [item]) => Type::List(inner(item)?.into()),
        ("option", [item]) => Type::Option(inner(item)?.into()),
        ("newtype", [item]) => Type::Newtype(inner(item)?.into()),
        ("tuple", parts) => Type::Tuple(parts.iter().map(inner).collect::<Result<_>>()?),
        ("enum", names) => Type::Enum(names.iter().map(|name| Ok(name.string()?.into())).collect::<Result<_>>()?),
        ("array", [item, length]) => {
            let whole = length.value()?.as_f64().filter(|length| *length >= 0.0 && length.fract() == 0.0);
            let whole = whole.ok_or_else(|| length.blame(DataError::invalid("expected the array's length")))?;
            Type::Array(inner(item)?.into(), whole as usize)
        }
        ("array", _) => return Err(misshapen("[\"array\", TYPE, LENGTH]")),
        (word, _) if COMPOUNDS.contains(&word) => return Err(misshapen(&format!("[\"{word}\", TYPE]"))),
        (word, _) => {
            let error = DataError::invalid(format!("no type starts with {}", quote(word)));
            return Err(first.blame(error.suggest(word, &COMPOUNDS)));
        }
    })
}

/// One upgrade. Each field is named by its path, and a field that a value lacks is passed over.
struct Step {
    remove: Vec<String>,
    rename: Vec<(String, String)>,
}

impl Step {
    fn read(node: JsonNode<'_>) -> Result<Self> {
        let [remove, rename] = node.pick("an upgrade", ["remove", "rename"])?;
        let remove = remove.map(JsonNode::items).transpose()?.into_iter().flatten();
        let rename = rename.map_or(Ok(Vec::new()), JsonNode::members)?.into_iter();
        let path = |node: JsonNode<'_>| match node.string()? {
            path if path.split('.').count() > SCHEMA_DEPTH => Err(node.blame(DataError::too_deep(SCHEMA_DEPTH))),
            path => Ok(path.into_owned()),
        };
        Ok(Self {
            remove: remove.map(path).collect::<Result<_>>()?,
            rename: rename.map(|it| Ok((path(it.key)?, path(it.value)?))).collect::<Result<_>>()?,
        })
    }

    fn apply(&self, value: &mut Json) -> Result<(), String> {
        self.remove.iter().for_each(|path| drop(take(value, path)));
        // All are taken first, so that two fields can swap names.
        let moved: Vec<_> = self.rename.iter().filter_map(|(old, new)| Some((take(value, old)?, new))).collect();
        for (field, new) in moved {
            let place = new.split('.').try_fold(&mut *value, |outer, name| {
                Some(outer.as_object_mut()?.entry(name).or_insert_with(|| Json::Object(Default::default())))
            });
            *place.ok_or_else(|| format!("{} is not within a struct", quote(new)))? = field;
        }
        Ok(())
    }
}

fn take(value: &mut Json, path: &str) -> Option<Json> {
    match path.split_once('.') {
        Some((first, rest)) => take(value.get_mut(first)?, rest),
        None => value.as_object_mut()?.remove(path),
    }
}
