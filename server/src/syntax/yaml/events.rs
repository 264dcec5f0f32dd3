//! A safe wrapper around libyaml's event parser. This is the only `unsafe` code besides the
//! grammars' bindings.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use libyaml_rs as sys;
use smol_str::SmolStr;

use crate::syntax::Style;
use crate::text::Span;

pub(super) struct Event {
    pub(super) kind: Kind,
    pub(super) span: Span,
    pub(super) anchor: Option<SmolStr>,
    pub(super) tag: Option<SmolStr>,
}

pub(super) enum Kind {
    DocumentStart,
    /// `is_implicit` means that the text decides the type.
    Scalar {
        text: SmolStr,
        style: Style,
        is_implicit: bool,
    },
    Alias,
    ListStart(Style),
    MapStart(Style),
    /// The end of a list, a map or a document.
    End,
    StreamStart,
    StreamEnd,
}

pub(super) struct Failure {
    pub(super) problem: SmolStr,
    pub(super) offset: usize,
    /// What the parser was reading, and where that began.
    pub(super) context: Option<(SmolStr, usize)>,
}

pub(super) struct Parser<'text> {
    /// Boxed, because the parser holds a pointer to itself.
    raw: *mut sys::yaml_parser_t,
    /// libyaml does not count a leading byte order mark.
    skipped: usize,
    text: PhantomData<&'text str>,
}

impl<'text> Parser<'text> {
    pub(super) fn new(text: &'text str) -> Self {
        let body = text.trim_start_matches('\u{feff}');
        let raw = Box::into_raw(Box::<sys::yaml_parser_t>::new_uninit()).cast();
        // SAFETY: `raw` is writable, and the lifetime on `Parser` keeps `body` alive as long.
        unsafe {
            // It can only fail to allocate, and then it aborts.
            let _ = sys::yaml_parser_initialize(raw);
            sys::yaml_parser_set_input_string(raw, body.as_ptr(), body.len() as u64);
        }
        Self { raw, skipped: text.len() - body.len(), text: PhantomData }
    }

    pub(super) fn next(&mut self) -> Result<Event, Failure> {
        let mut raw = MaybeUninit::<sys::yaml_event_t>::uninit();
        // SAFETY: the parser is initialised, and success initialises the event, which is copied
        // before it is deleted.
        unsafe {
            if sys::yaml_parser_parse(self.raw, raw.as_mut_ptr()).fail {
                return Err(self.failure());
            }
            let event = self.copy(raw.assume_init_ref());
            sys::yaml_event_delete(raw.as_mut_ptr());
            Ok(event)
        }
    }

    /// # Safety
    /// The event must come from a successful parse, and not be deleted.
    unsafe fn copy(&self, event: &sys::yaml_event_t) -> Event {
        let null = std::ptr::null_mut();
        let layout = |is_flow| if is_flow { Style::Flow } else { Style::Block };
        // SAFETY: the event's type says which member of the union is set, and its pointers are
        // null or valid.
        unsafe {
            let (kind, anchor, tag) = match event.type_ {
                sys::YAML_SCALAR_EVENT => {
                    let data = &event.data.scalar;
                    let bytes = std::slice::from_raw_parts(data.value, data.length as usize);
                    let style = match data.style {
                        sys::YAML_PLAIN_SCALAR_STYLE => Style::Plain,
                        sys::YAML_LITERAL_SCALAR_STYLE | sys::YAML_FOLDED_SCALAR_STYLE => {
                            Style::Block
                        }
                        _ => Style::Quoted,
                    };
                    let text = str::from_utf8(bytes).unwrap_or_default().into();
                    let is_implicit = data.plain_implicit;
                    (Kind::Scalar { text, style, is_implicit }, data.anchor, data.tag)
                }
                sys::YAML_SEQUENCE_START_EVENT => {
                    let data = &event.data.sequence_start;
                    let style = layout(data.style == sys::YAML_FLOW_SEQUENCE_STYLE);
                    (Kind::ListStart(style), data.anchor, data.tag)
                }
                sys::YAML_MAPPING_START_EVENT => {
                    let data = &event.data.mapping_start;
                    let style = layout(data.style == sys::YAML_FLOW_MAPPING_STYLE);
                    (Kind::MapStart(style), data.anchor, data.tag)
                }
                sys::YAML_ALIAS_EVENT => (Kind::Alias, event.data.alias.anchor, null),
                sys::YAML_STREAM_START_EVENT => (Kind::StreamStart, null, null),
                sys::YAML_DOCUMENT_START_EVENT => (Kind::DocumentStart, null, null),
                sys::YAML_STREAM_END_EVENT | sys::YAML_NO_EVENT => (Kind::StreamEnd, null, null),
                _ => (Kind::End, null, null),
            };
            let span = Span::new(event.start_mark.index as usize, event.end_mark.index as usize);
            Event { kind, span: span.shifted(self.skipped), anchor: owned(anchor), tag: owned(tag) }
        }
    }

    fn failure(&self) -> Failure {
        // SAFETY: the parser is initialised, and its messages are null or static C strings.
        unsafe {
            let parser = &*self.raw;
            let offset = match parser.error {
                sys::YAML_READER_ERROR => parser.problem_offset,
                _ => parser.problem_mark.index,
            };
            let began = parser.context_mark.index as usize + self.skipped;
            Failure {
                problem: owned(parser.problem.cast()).unwrap_or_default(),
                offset: offset as usize + self.skipped,
                context: owned(parser.context.cast()).map(|context| (context, began)),
            }
        }
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        // SAFETY: `raw` came from a box in `new`, and is not used again.
        unsafe {
            sys::yaml_parser_delete(self.raw);
            drop(Box::from_raw(self.raw.cast::<MaybeUninit<sys::yaml_parser_t>>()));
        }
    }
}

/// # Safety
/// `text` must be null or end in a zero byte.
unsafe fn owned(text: *const u8) -> Option<SmolStr> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text.cast()) }.to_string_lossy().into())
}
