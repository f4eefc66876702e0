//! A large list whose clones share what neither has written.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use crate::component::HeapSize;

/// Pages in a chapter. Two levels keep a clone cheap however long the list is.
const CHAPTER: usize = 32;

type Page<T> = Arc<Vec<T>>;

/// A vector for big resources such as a tile map. A clone shares its pages, and a write copies only the page
/// that it lands on (about a kilobyte), so a snapshot after opening one door costs next to nothing.
///
/// ```
/// # use dacapo::{PagedVec, prelude::*};
/// #[derive(Resource, Clone)]
/// #[resource(deref)]
/// struct Map(PagedVec<u8>);
///
/// let mut map = Map(PagedVec::filled(0, 512 * 512));
/// let before = map.clone();
/// map[1234] = 1;
/// assert_eq!((before[1234], map[1234]), (0, 1));
/// ```
#[derive(Clone)]
pub struct PagedVec<T> {
    /// Every chapter and page is full but the last, and none is empty.
    chapters: Vec<Arc<Vec<Page<T>>>>,
    len: usize,
}

impl<T> PagedVec<T> {
    const PAGE: usize = (1024 / if size_of::<T>() == 0 { 1 } else { size_of::<T>() }).next_power_of_two();

    /// An empty vector.
    pub const fn new() -> Self {
        Self { chapters: Vec::new(), len: 0 }
    }

    /// How many elements it has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// An element, if `index` is in range.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        let page = index / Self::PAGE;
        self.chapters.get(page / CHAPTER)?.get(page % CHAPTER)?.get(index % Self::PAGE)
    }

    /// The elements in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.chapters.iter().flat_map(|chapter| chapter.iter()).flat_map(|page| page.iter())
    }
}

impl<T: Clone> PagedVec<T> {
    /// A vector of `len` clones of `value`.
    pub fn filled(value: T, len: usize) -> Self {
        std::iter::repeat_n(value, len).collect()
    }

    /// An element for writing, if `index` is in range. Its page is copied if a clone shares it.
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        (index < self.len).then(|| &mut self.page_mut(index / Self::PAGE)[index % Self::PAGE])
    }

    #[inline]
    fn page_mut(&mut self, page: usize) -> &mut Vec<T> {
        Arc::make_mut(&mut Arc::make_mut(&mut self.chapters[page / CHAPTER])[page % CHAPTER])
    }

    /// Adds an element at the end.
    pub fn push(&mut self, value: T) {
        let page = self.len / Self::PAGE;
        if self.len.is_multiple_of(Self::PAGE) {
            if page.is_multiple_of(CHAPTER) {
                self.chapters.push(Arc::default());
            }
            Arc::make_mut(&mut self.chapters[page / CHAPTER]).push(Arc::new(Vec::with_capacity(Self::PAGE)));
        }
        self.page_mut(page).push(value);
        self.len += 1;
    }

    /// Removes the last element.
    pub fn pop(&mut self) -> Option<T> {
        let page = self.len.checked_sub(1)? / Self::PAGE;
        let value = self.page_mut(page).pop();
        self.len -= 1;
        if self.len.is_multiple_of(Self::PAGE) {
            Arc::make_mut(&mut self.chapters[page / CHAPTER]).pop();
            self.chapters.truncate(page.div_ceil(CHAPTER));
        }
        value
    }
}

impl<T> HeapSize for PagedVec<T> {
    fn heap_size(&self) -> usize {
        self.heap_size_beyond(&Self::new())
    }

    fn heap_size_beyond(&self, other: &Self) -> usize {
        fn own<U>(list: &Arc<Vec<U>>, twin: Option<&Arc<Vec<U>>>) -> Option<usize> {
            let shared = twin.is_some_and(|twin| Arc::ptr_eq(list, twin));
            (!shared).then(|| size_of::<[usize; 5]>() + list.capacity() * size_of::<U>())
        }
        let chapters = self.chapters.iter().enumerate().filter_map(|(at, chapter)| {
            let twin = other.chapters.get(at);
            let pages =
                chapter.iter().enumerate().filter_map(|(at, page)| own(page, twin.and_then(|twin| twin.get(at))));
            Some(own(chapter, twin)? + pages.sum::<usize>())
        });
        size_of_val(&self.chapters[..]) + chapters.sum::<usize>()
    }
}

impl<T> Index<usize> for PagedVec<T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, index: usize) -> &T {
        match self.get(index) {
            Some(value) => value,
            None => out_of_range(index, self.len),
        }
    }
}

impl<T: Clone> IndexMut<usize> for PagedVec<T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, index: usize) -> &mut T {
        let len = self.len;
        match self.get_mut(index) {
            Some(value) => value,
            None => out_of_range(index, len),
        }
    }
}

#[cold]
#[track_caller]
fn out_of_range(index: usize, len: usize) -> ! {
    panic!("index out of bounds: the len is {len} but the index is {index}")
}

impl<T> Default for PagedVec<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Clone> Extend<T> for PagedVec<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.push(value));
    }
}

impl<T: Clone> FromIterator<T> for PagedVec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut list = Self::new();
        list.extend(values);
        list
    }
}

impl<T: PartialEq> PartialEq for PagedVec<T> {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && self.iter().eq(other.iter())
    }
}

impl<T: Eq> Eq for PagedVec<T> {}

impl<T: fmt::Debug> fmt::Debug for PagedVec<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
