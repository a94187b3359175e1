//! Rust's values as the words that `mir::build::hosting` describes.
//!
//! No other crate can implement these traits, since it cannot name the types in their methods.

use std::fmt::Display;
use std::slice;

use smallvec::SmallVec;

use super::runtime::Call;
use super::shape::{Shape, Signature};
use crate::typed::Number;

/// Values on their way to Toy.
pub struct Writer<'a> {
    pub(super) words: SmallVec<[u64; 16]>,
    pub(super) call: &'a Call<'a>,
    /// Generated code takes lengths and their products to fit a `long`. Rust's may not, if the array takes no memory.
    pub(super) has_oversized_array: bool,
}

/// Values on their way from Toy.
pub struct Reader(pub(super) *const u64);

impl<'a> Writer<'a> {
    pub(super) fn new(call: &'a Call<'a>) -> Self {
        Self { words: SmallVec::new(), call, has_oversized_array: false }
    }

    pub(super) fn text(&mut self, text: &[u8]) {
        self.words.extend([self.call.intern(text) as u64, text.len() as u64]);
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

/// What can be passed to a Toy function: a [`Scalar`], a reference to one, a slice of [`Element`]s, or `&str`.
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
/// copy of a `const` array. Bytes of a string that are not UTF-8 become U+FFFD.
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
        writer.text(value.as_bytes());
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
impl<T: Scalar> FromToy for Vec<T> {
    const SHAPE: Shape = borrowed::<T>(1, false);
    unsafe fn read(reader: &mut Reader) -> Self {
        // SAFETY: The caller promises an array of this type.
        unsafe { reader.copied() }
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
        writer.text(self.as_bytes());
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
