//! A small XML writer that escapes all text and attribute values.

use std::fmt::Display;
use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesCData, BytesDecl, BytesEnd, BytesStart, BytesText, Event};

/// The names and values of attributes. An attribute with an empty value is omitted.
pub(crate) type Attributes<'a> = &'a [(&'a str, &'a dyn Display)];

pub(crate) struct Xml<W: Write>(Writer<W>);

/// Replaces control characters with spaces, because XML 1.0 cannot represent most of them.
fn sanitise(text: &dyn Display) -> String {
    text.to_string().replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        " ",
    )
}

fn tag<'a>(name: &'a str, attributes: Attributes) -> BytesStart<'a> {
    let mut tag = BytesStart::new(name);
    for (key, value) in attributes.iter().map(|&(key, value)| (key, sanitise(value))) {
        if !value.is_empty() {
            tag.push_attribute((key, value.as_str()));
        }
    }
    tag
}

impl<W: Write> Xml<W> {
    /// Writes a whole document. `fill` writes the content of the root element.
    pub fn document(
        out: W,
        root: &str,
        attributes: Attributes,
        fill: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut xml = Self(Writer::new_with_indent(out, ' ', 1));
        xml.0.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        xml.element(root, attributes, fill)?;
        xml.0.get_mut().write_all(b"\n")
    }

    pub fn element(
        &mut self,
        name: &str,
        attributes: Attributes,
        fill: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        self.0.write_event(Event::Start(tag(name, attributes)))?;
        fill(self)?;
        self.0.write_event(Event::End(BytesEnd::new(name)))
    }

    pub fn empty(&mut self, name: &str, attributes: Attributes) -> io::Result<()> {
        self.0.write_event(Event::Empty(tag(name, attributes)))
    }

    /// Writes an element whose content is a CDATA section.
    pub fn cdata(&mut self, name: &str, text: &str) -> io::Result<()> {
        self.element(name, &[], |xml| {
            BytesCData::escaped(text).try_for_each(|part| xml.0.write_event(Event::CData(part)))
        })
    }

    pub fn text(
        &mut self,
        name: &str,
        attributes: Attributes,
        text: &dyn Display,
    ) -> io::Result<()> {
        self.element(name, attributes, |xml| {
            xml.0.write_event(Event::Text(BytesText::new(&sanitise(text))))
        })
    }
}
