unsafe extern "C" {
    fn adler(bytes: *const u8, length: usize) -> u32;
}

pub fn checksum(bytes: &[u8]) -> u32 {
    // SAFETY: The pointer and the length are those of one slice, which is only read.
    unsafe { adler(bytes.as_ptr(), bytes.len()) }
}

#[test]
fn sums_a_word() {
    assert_eq!(checksum(b"checksum"), 0x0ea1_0354);
}
