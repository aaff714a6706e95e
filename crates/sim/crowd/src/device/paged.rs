//! An array that is longer than one binding may be, as several buffers.

use flaneur_gpu::{Gpu, GpuError};
use flaneur_nav::Quad;
use wgpu::BufferUsages;

/// What an array holds.
#[derive(Clone, Copy)]
pub(super) enum Element {
    Quad,
    /// An atomic word.
    Link,
}

impl Element {
    fn bytes(self) -> u64 {
        match self {
            Self::Quad => size_of::<Quad>() as u64,
            Self::Link => size_of::<u32>() as u64,
        }
    }
}

pub(super) struct Paged {
    name: &'static str,
    element: Element,
    /// The elements in each page but the last.
    per_page: u64,
    pub pages: Vec<wgpu::Buffer>,
}

impl Paged {
    /// An array of `count` zeros, in pages of at most `page_bytes`.
    pub(super) fn new(
        gpu: &Gpu,
        name: &'static str,
        element: Element,
        count: usize,
        page_bytes: u64,
    ) -> Self {
        let (count, per_page) = (count.max(1) as u64, page_bytes / element.bytes());
        let page = |first: u64| {
            gpu.device().create_buffer(&wgpu::BufferDescriptor {
                label: Some(name),
                size: per_page.min(count - first) * element.bytes(),
                usage: BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            })
        };
        Self {
            name,
            element,
            per_page,
            pages: (0..count).step_by(per_page as usize).map(page).collect(),
        }
    }

    pub(super) fn write(&self, gpu: &Gpu, quads: &[Quad]) {
        for (page, some) in self.pages.iter().zip(quads.chunks(self.per_page as usize)) {
            gpu.queue().write_buffer(page, 0, bytemuck::cast_slice(some));
        }
    }

    /// Reads the first `count` quads.
    pub(super) fn read(&self, gpu: &Gpu, count: usize) -> Result<Vec<Quad>, GpuError> {
        let mut quads = Vec::new();
        for page in &self.pages {
            let bytes = ((count - quads.len()) * size_of::<Quad>()) as u64;
            let some = gpu.read_buffer(page, 0..bytes.min(page.size()))?;
            if quads.is_empty() { quads = some } else { quads.extend(some) }
        }
        Ok(quads)
    }

    /// WGSL that binds the pages from `first_binding` on, with accessor functions. `NAME` reads an
    /// element, `set_NAME` writes a quad, and `swap_NAME` exchanges a link.
    pub(super) fn shader(&self, first_binding: usize) -> String {
        let Self { name, per_page, .. } = self;
        let (stored, functions) = match self.element {
            Element::Quad => (
                "vec4u",
                [
                    (format!("{name}(index: u32) -> vec4u"), "return PLACE;"),
                    (format!("set_{name}(index: u32, value: vec4u)"), "PLACE = value; return;"),
                ],
            ),
            Element::Link => (
                "atomic<u32>",
                [
                    (format!("{name}(index: u32) -> u32"), "return atomicLoad(&PLACE);"),
                    (
                        format!("swap_{name}(index: u32, value: u32) -> u32"),
                        "return atomicExchange(&PLACE, value);",
                    ),
                ],
            ),
        };
        let (mut text, pages) = (String::new(), self.pages.len());
        for (page, binding) in (first_binding..first_binding + pages).enumerate() {
            text += &format!(
                "@group(0) @binding({binding}) var<storage, read_write> {name}_{page}: array<{stored}>;\n"
            );
        }
        for (signature, body) in functions {
            let on = |page: u64| {
                body.replace("PLACE", &format!("{name}_{page}[index - {}u]", page * per_page))
            };
            text += &format!("fn {signature} {{\n");
            for page in (1..pages as u64).rev() {
                text += &format!("    if index >= {}u {{ {} }}\n", page * per_page, on(page));
            }
            text += &format!("    {}\n}}\n", on(0));
        }
        text
    }
}
