//! Turns a record into JSON, and shows a visitor each value in it that may name somebody.

use serde::Serialize;
use serde::ser::{self, Serializer};
use serde_json::{Error, Map, Value};

use crate::domain::base::personal::Personal;

/// The visitor may change the value.
#[derive(Clone, Copy)]
pub struct Walk<'a>(pub &'a dyn Fn(Personal, &mut Value));

impl<'a> Walk<'a> {
    fn visit(self, type_name: &str, mut value: Value) -> Value {
        if let Ok(kind) = type_name.parse() {
            (self.0)(kind, &mut value);
        }
        value
    }

    fn list(self, variant: Option<&'static str>) -> Result<List<'a>, Error> {
        Ok(List { walk: self, variant, items: Vec::new() })
    }

    fn object(self, type_name: &'static str, variant: Option<&'static str>) -> Result<Object<'a>, Error> {
        Ok(Object { walk: self, type_name, variant, key: String::new(), fields: Map::new() })
    }
}

/// As serde_json writes an enum's variant.
fn under(variant: Option<&str>, value: Value) -> Value {
    match variant {
        Some(variant) => Value::Object(Map::from_iter([(variant.to_owned(), value)])),
        None => value,
    }
}

macro_rules! as_usual {
    ($($method:ident($($argument:ident: $type:ty),*);)+) => {$(
        fn $method(self, $($argument: $type),*) -> Result<Value, Error> {
            serde_json::value::Serializer.$method($($argument),*)
        }
    )+};
}

impl<'a> Serializer for Walk<'a> {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = List<'a>;
    type SerializeTuple = List<'a>;
    type SerializeTupleStruct = List<'a>;
    type SerializeTupleVariant = List<'a>;
    type SerializeMap = Object<'a>;
    type SerializeStruct = Object<'a>;
    type SerializeStructVariant = Object<'a>;

    as_usual! {
        serialize_bool(value: bool); serialize_char(value: char); serialize_str(value: &str); serialize_bytes(value: &[u8]);
        serialize_i8(value: i8); serialize_i16(value: i16); serialize_i32(value: i32); serialize_i64(value: i64);
        serialize_u8(value: u8); serialize_u16(value: u16); serialize_u32(value: u32); serialize_u64(value: u64);
        serialize_f32(value: f32); serialize_f64(value: f64);
        serialize_none(); serialize_unit(); serialize_unit_struct(name: &'static str);
        serialize_unit_variant(name: &'static str, index: u32, variant: &'static str);
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value, Error> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result<Value, Error> {
        Ok(self.visit(name, value.serialize(self)?))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Value, Error> {
        Ok(under(Some(variant), value.serialize(self)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<List<'a>, Error> {
        self.list(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<List<'a>, Error> {
        self.list(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<List<'a>, Error> {
        self.list(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<List<'a>, Error> {
        self.list(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Object<'a>, Error> {
        self.object("", None)
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Object<'a>, Error> {
        self.object(name, None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Object<'a>, Error> {
        self.object("", Some(variant))
    }
}

pub struct List<'a> {
    walk: Walk<'a>,
    variant: Option<&'static str>,
    items: Vec<Value>,
}

macro_rules! lists {
    ($($kind:ident::$method:ident),+) => {$(
        impl ser::$kind for List<'_> {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
                self.items.push(item.serialize(self.walk)?);
                Ok(())
            }

            fn end(self) -> Result<Value, Error> {
                Ok(under(self.variant, Value::Array(self.items)))
            }
        }
    )+};
}

lists! {
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
}

pub struct Object<'a> {
    walk: Walk<'a>,
    type_name: &'static str,
    variant: Option<&'static str>,
    /// Of the value that comes next.
    key: String,
    fields: Map<String, Value>,
}

macro_rules! structs {
    ($($kind:ident),+) => {$(
        impl ser::$kind for Object<'_> {
            type Ok = Value;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<(), Error> {
                self.fields.insert(key.to_owned(), value.serialize(self.walk)?);
                Ok(())
            }

            fn end(self) -> Result<Value, Error> {
                Ok(under(self.variant, self.walk.visit(self.type_name, Value::Object(self.fields))))
            }
        }
    )+};
}

structs!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Object<'_> {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.key = match key.serialize(self.walk)? {
            Value::String(text) => text,
            other => other.to_string(),
        };
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.fields.insert(std::mem::take(&mut self.key), value.serialize(self.walk)?);
        Ok(())
    }

    fn end(self) -> Result<Value, Error> {
        Ok(Value::Object(self.fields))
    }
}
