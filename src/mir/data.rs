//! Constant values as the bytes that memory holds. Both targets are little-endian.

use crate::typed::{self, Constant, Datum};

/// A run of zeros shorter than this is kept among the bytes around it.
const LONG_GAP: u64 = 256;

/// Some bytes of a value, from `offset` on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Data {
    pub offset: u64,
    pub size: u64,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Bytes(Vec<u8>),
    /// The address of a string's bytes.
    Text(Box<[u8]>),
}

impl Data {
    /// The stretches of a value that are not zero, given its parts in order of offset.
    pub fn runs(program: &typed::Program, parts: &[Datum]) -> Vec<Self> {
        let mut runs: Vec<Self> = Vec::new();
        for datum in parts.iter().filter(|datum| !datum.is_zero()) {
            if runs.last().is_none_or(|run| datum.offset >= run.end() + LONG_GAP) {
                let offset = if datum.offset < LONG_GAP { 0 } else { datum.offset / 8 * 8 };
                runs.push(Self { offset, size: 0, pieces: Vec::new() });
            }
            runs.last_mut().expect("there is a run").add(program, datum);
        }
        runs
    }

    pub fn end(&self) -> u64 {
        self.offset + self.size
    }

    fn add(&mut self, program: &typed::Program, datum: &Datum) {
        self.add_bytes(&[0; LONG_GAP as usize][..(datum.offset - self.end()) as usize]);
        let size = program.types.layout(datum.ty).size as usize;
        match datum.value {
            Constant::Integer(bits) => self.add_bytes(&bits.to_le_bytes()[..size]),
            Constant::Floating(value) if size == 4 => self.add_bytes(&(value as f32).to_le_bytes()),
            Constant::Floating(value) => self.add_bytes(&value.to_le_bytes()),
            Constant::Text(text) if datum.ty.is_array() => self.add_bytes(&program[text]),
            Constant::Text(text) => {
                self.pieces.push(Piece::Text(program[text].clone()));
                self.size += 8;
                self.add_bytes(&(program[text].len() as u64).to_le_bytes());
            }
        }
    }

    fn add_bytes(&mut self, bytes: &[u8]) {
        self.size += bytes.len() as u64;
        match self.pieces.last_mut() {
            Some(Piece::Bytes(last)) => last.extend(bytes),
            Some(Piece::Text(_)) | None => self.pieces.push(Piece::Bytes(bytes.into())),
        }
    }
}
