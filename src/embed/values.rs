//! Rust's values as the words that `mir::build::hosting` describes.
//!
//! No other crate can implement these traits, since it cannot name the types in their methods.

use std::any::Any;
use std::fmt::Display;
use std::slice;

use smallvec::SmallVec;

use super::shape::{Leaf, Shape, Signature};
use crate::typed::Number;

/// Values on their way to Toy.
#[derive(Default)]
pub struct Writer {
    pub(super) words: SmallVec<[u64; 16]>,
    /// What the words point into, if nothing else holds it.
    kept: Vec<Box<dyn Any>>,
    /// Generated code takes lengths and their products to fit a `long`. Rust's may not, if the array takes no memory.
    pub(super) has_oversized_array: bool,
}

/// Values on their way from Toy.
pub struct Reader(pub(super) *const u64);

impl Writer {
    pub(super) fn string(&mut self, text: String) {
        self.words.extend(span_of(text.as_bytes()));
        self.kept.push(Box::new(text));
    }

    /// Keeps the words of each string or list of a list, and gives those of the list.
    fn table(&mut self, rows: Vec<[u64; 2]>) -> [u64; 2] {
        let words = span_of(&rows);
        self.kept.push(Box::new(rows));
        words
    }

    fn scalar<T: Scalar>(&mut self, value: T) {
        let mut word = 0_u64;
        // SAFETY: A word has room for any scalar, and is aligned for it.
        unsafe { (&raw mut word).cast::<T>().write(value) };
        self.words.push(word);
    }

    fn array<T: Element>(&mut self, start: *const T, length: usize) {
        self.words.extend([start as u64, length as u64]);
        T::write_lengths(self);
        let lengths = &self.words[self.words.len() - 1 - T::RANK..];
        let product =
            lengths.iter().try_fold(1_i64, |product, &length| product.checked_mul(length.max(1).try_into().ok()?));
        self.has_oversized_array |= product.is_none();
    }
}

fn span_of<T>(elements: &[T]) -> [u64; 2] {
    [elements.as_ptr() as u64, elements.len() as u64]
}

impl Reader {
    /// # Safety
    /// The next word must begin with a `T`.
    unsafe fn next<T: Copy>(&mut self) -> T {
        let word = self.0;
        self.0 = word.wrapping_add(1);
        // SAFETY: The caller promises it, and a word is aligned for any number or pointer.
        unsafe { word.cast::<T>().read() }
    }

    /// # Safety
    /// The next words must be the address and the length of some `T`s.
    unsafe fn copied<T: Copy>(&mut self) -> Vec<T> {
        // SAFETY: The caller promises it. An empty array may have no address.
        unsafe {
            let (start, length) = (self.next::<*const T>(), self.next::<usize>());
            if length == 0 { Vec::new() } else { slice::from_raw_parts(start, length).to_vec() }
        }
    }

    /// # Safety
    /// The next words must be the address and the length of a list of `T`s, which take so many words each.
    unsafe fn each<T: FromToy>(&mut self, words_each: usize) -> Vec<T> {
        // SAFETY: The caller promises it, and a string or a list begins with its address and its length.
        unsafe {
            let (start, length) = (self.next::<*const u64>(), self.next::<usize>());
            (0..length).map(|index| T::read(&mut Self(start.add(index * words_each)))).collect()
        }
    }
}

/// `bool`, or an integer or floating type of at most 64 bits.
pub trait Scalar: Copy + 'static {
    #[doc(hidden)]
    const NUMBER: Kind;
}

pub struct Kind(Number);

/// What a slice can hold: a [`Scalar`], or an array of elements for each further dimension.
pub trait Element: 'static {
    #[doc(hidden)]
    const INNERMOST: Kind;
    #[doc(hidden)]
    const RANK: usize;
    #[doc(hidden)]
    fn write_lengths(writer: &mut Writer);
}

/// What a `Vec` can hold to stand for a list: a [`Scalar`], a `String`, or another such `Vec`.
pub trait Item: Sized + 'static {
    #[doc(hidden)]
    const LIST: Shape;
    #[doc(hidden)]
    fn words_of_list(items: &[Self], writer: &mut Writer) -> [u64; 2];
    /// # Safety
    /// The next words must be those of a list of this type.
    #[doc(hidden)]
    unsafe fn read_list(reader: &mut Reader) -> Vec<Self>;
}

/// What can be passed to a Toy function: a [`Scalar`], a reference to one, a slice of [`Element`]s, `&str`, a
/// `String`, or a `Vec` of [`Item`]s.
pub trait Argument {
    /// The same type, borrowed only for one call.
    type Value<'a>;
    #[doc(hidden)]
    const SHAPE: Shape;
    #[doc(hidden)]
    fn write(value: Self::Value<'_>, writer: &mut Writer);
}

/// One [`Argument`], or a tuple of up to twelve.
pub trait Arguments {
    /// The same types, borrowed only for one call.
    type Values<'a>;
    #[doc(hidden)]
    const SHAPES: &'static [Shape];
    #[doc(hidden)]
    fn write_all(values: Self::Values<'_>, writer: &mut Writer);
}

/// What Toy can give, as a result or to a host function: `()`, a [`Scalar`], a `String`, or a `Vec` that is a
/// copy of a list or of a `const` array. Bytes of a string that are not UTF-8 become U+FFFD.
pub trait FromToy {
    #[doc(hidden)]
    const SHAPE: Shape;
    /// # Safety
    /// The next words must have this type's shape.
    #[doc(hidden)]
    unsafe fn read(reader: &mut Reader) -> Self;
}

/// What a host function can give: `()`, a [`Scalar`], a `String`, or a `Result` of one of these.
/// An `Err` becomes a run-time error.
pub trait HostResult {
    #[doc(hidden)]
    const SHAPE: Shape;
    #[doc(hidden)]
    fn write(self, writer: &mut Writer) -> Result<(), String>;
}

/// A function or closure that takes up to twelve [`FromToy`] values and gives a [`HostResult`].
pub trait HostFunction<Parameters>: Send + Sync + 'static {
    #[doc(hidden)]
    fn signature() -> Signature;
    /// # Safety
    /// The words must have the shapes of the parameters.
    #[doc(hidden)]
    unsafe fn call(&self, reader: &mut Reader, writer: &mut Writer) -> Result<(), String>;
}

macro_rules! scalars {
    ($($ty:ty: $number:ident,)*) => {$(
        impl Scalar for $ty {
            const NUMBER: Kind = Kind(Number::$number);
        }

        impl Argument for $ty {
            type Value<'a> = Self;
            const SHAPE: Shape = Shape::Number(Number::$number);
            fn write(value: Self, writer: &mut Writer) {
                writer.scalar(value);
            }
        }

        impl Argument for &$ty {
            type Value<'a> = &'a $ty;
            const SHAPE: Shape = borrowed::<$ty>(0, false);
            fn write(value: &$ty, writer: &mut Writer) {
                writer.words.push(std::ptr::from_ref(value) as u64);
            }
        }

        impl Argument for &mut $ty {
            type Value<'a> = &'a mut $ty;
            const SHAPE: Shape = borrowed::<$ty>(0, true);
            fn write(value: &mut $ty, writer: &mut Writer) {
                writer.words.push(std::ptr::from_mut(value) as u64);
            }
        }
    )*};
}

scalars! {
    bool: Bool, f32: Float, f64: Double,
    i8: Char, i16: Short, i32: Int, i64: Long, isize: Long,
    u8: UnsignedChar, u16: UnsignedShort, u32: UnsignedInt, u64: UnsignedLong, usize: UnsignedLong,
}

const fn borrowed<T: Element>(dimensions: usize, is_writable: bool) -> Shape {
    Shape::Borrowed { element: T::INNERMOST.0, rank: dimensions + T::RANK, is_writable }
}

impl<T: Scalar> Element for T {
    const INNERMOST: Kind = T::NUMBER;
    const RANK: usize = 0;
    fn write_lengths(_: &mut Writer) {}
}

impl<T: Element, const LENGTH: usize> Element for [T; LENGTH] {
    const INNERMOST: Kind = T::INNERMOST;
    const RANK: usize = 1 + T::RANK;
    fn write_lengths(writer: &mut Writer) {
        writer.words.push(LENGTH as u64);
        T::write_lengths(writer);
    }
}

impl<T: Element> Argument for &[T] {
    type Value<'a> = &'a [T];
    const SHAPE: Shape = borrowed::<T>(1, false);
    fn write(value: &[T], writer: &mut Writer) {
        writer.array(value.as_ptr(), value.len());
    }
}

impl<T: Element> Argument for &mut [T] {
    type Value<'a> = &'a mut [T];
    const SHAPE: Shape = borrowed::<T>(1, true);
    fn write(value: &mut [T], writer: &mut Writer) {
        writer.array(value.as_mut_ptr(), value.len());
    }
}

impl Argument for &str {
    type Value<'a> = &'a str;
    const SHAPE: Shape = Shape::String;
    fn write(value: &str, writer: &mut Writer) {
        writer.words.extend(span_of(value.as_bytes()));
    }
}

impl Argument for String {
    type Value<'a> = Self;
    const SHAPE: Shape = Shape::String;
    fn write(value: Self, writer: &mut Writer) {
        writer.string(value);
    }
}

impl<T: Item> Argument for Vec<T> {
    type Value<'a> = Self;
    const SHAPE: Shape = T::LIST;
    fn write(value: Self, writer: &mut Writer) {
        let words = T::words_of_list(&value, writer);
        writer.words.extend(words);
        writer.kept.push(Box::new(value));
    }
}

impl<T: Scalar> Item for T {
    const LIST: Shape = Shape::List { leaf: Leaf::Number(T::NUMBER.0), depth: 1 };
    fn words_of_list(items: &[Self], _: &mut Writer) -> [u64; 2] {
        span_of(items)
    }
    unsafe fn read_list(reader: &mut Reader) -> Vec<Self> {
        // SAFETY: The caller promises the type.
        unsafe { reader.copied() }
    }
}

impl Item for String {
    const LIST: Shape = Shape::List { leaf: Leaf::String, depth: 1 };
    fn words_of_list(items: &[Self], writer: &mut Writer) -> [u64; 2] {
        writer.table(items.iter().map(|text| span_of(text.as_bytes())).collect())
    }
    unsafe fn read_list(reader: &mut Reader) -> Vec<Self> {
        // SAFETY: The caller promises the type, and a string is two words.
        unsafe { reader.each(2) }
    }
}

impl<T: Item> Item for Vec<T> {
    const LIST: Shape = T::LIST.nested();
    fn words_of_list(items: &[Self], writer: &mut Writer) -> [u64; 2] {
        let rows = items.iter().map(|list| T::words_of_list(list, writer)).collect();
        writer.table(rows)
    }
    unsafe fn read_list(reader: &mut Reader) -> Vec<Self> {
        // SAFETY: The caller promises the type, and a list is four words.
        unsafe { reader.each(4) }
    }
}

impl<T: Argument> Arguments for T {
    type Values<'a> = T::Value<'a>;
    const SHAPES: &'static [Shape] = &[T::SHAPE];
    fn write_all(value: T::Value<'_>, writer: &mut Writer) {
        T::write(value, writer);
    }
}

impl FromToy for () {
    const SHAPE: Shape = Shape::Void;
    unsafe fn read(_: &mut Reader) {}
}

impl<T: Scalar> FromToy for T {
    const SHAPE: Shape = Shape::Number(T::NUMBER.0);
    unsafe fn read(reader: &mut Reader) -> Self {
        // SAFETY: The caller promises the type, and Toy's `bool` is always 0 or 1.
        unsafe { reader.next() }
    }
}

impl FromToy for String {
    const SHAPE: Shape = Shape::String;
    unsafe fn read(reader: &mut Reader) -> Self {
        // SAFETY: The caller promises a string.
        String::from_utf8_lossy(&unsafe { reader.copied() }).into()
    }
}

// It is a copy because Toy's arguments may alias, and may change if the host calls back in.
impl<T: Item> FromToy for Vec<T> {
    const SHAPE: Shape = T::LIST;
    unsafe fn read(reader: &mut Reader) -> Self {
        // SAFETY: The caller promises a list or an array of this type.
        unsafe { T::read_list(reader) }
    }
}

impl HostResult for () {
    const SHAPE: Shape = Shape::Void;
    fn write(self, _: &mut Writer) -> Result<(), String> {
        Ok(())
    }
}

impl<T: Scalar> HostResult for T {
    const SHAPE: Shape = Shape::Number(T::NUMBER.0);
    fn write(self, writer: &mut Writer) -> Result<(), String> {
        writer.scalar(self);
        Ok(())
    }
}

impl HostResult for String {
    const SHAPE: Shape = Shape::String;
    fn write(self, writer: &mut Writer) -> Result<(), String> {
        writer.string(self);
        Ok(())
    }
}

impl<T: HostResult, E: Display> HostResult for Result<T, E> {
    const SHAPE: Shape = T::SHAPE;
    fn write(self, writer: &mut Writer) -> Result<(), String> {
        self.map_err(|error| error.to_string())?.write(writer)
    }
}

/// Implements the traits for these parameters, and for each shorter list.
macro_rules! arities {
    (@one $($ty:ident)*) => {
        #[allow(non_snake_case, unused_variables)]
        impl<$($ty: Argument),*> Arguments for ($($ty,)*) {
            type Values<'a> = ($($ty::Value<'a>,)*);
            const SHAPES: &'static [Shape] = &[$($ty::SHAPE),*];
            fn write_all(($($ty,)*): Self::Values<'_>, writer: &mut Writer) {
                $($ty::write($ty, writer);)*
            }
        }

        #[allow(unused_variables)]
        impl<Function, R: HostResult, $($ty: FromToy),*> HostFunction<($($ty,)*)> for Function
        where
            Function: Fn($($ty),*) -> R + Send + Sync + 'static,
        {
            fn signature() -> Signature {
                Signature { parameters: vec![$($ty::SHAPE),*], result: R::SHAPE }
            }
            unsafe fn call(&self, reader: &mut Reader, writer: &mut Writer) -> Result<(), String> {
                // SAFETY: The caller promises each type.
                self($(unsafe { $ty::read(reader) }),*).write(writer)
            }
        }
    };
    () => { arities!(@one); };
    ($first:ident $($rest:ident)*) => {
        arities!(@one $first $($rest)*);
        arities!($($rest)*);
    };
}

arities!(A B C D E F G H I J K L);
