//! The passes from MIR to MIR.

use crate::options::Options;
use crate::{mir, typed};

pub fn optimize(_program: &mut mir::Program, _source: &typed::Program, _options: Options) {}
