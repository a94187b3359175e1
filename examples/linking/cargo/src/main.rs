unsafe extern "C" {
    fn adler(bytes: *const u8, length: usize) -> u32;
}

fn main() {
    let text = "checksum";
    // SAFETY: The pointer and the length are those of one slice, which is only read.
    println!("{:08x}", unsafe { adler(text.as_ptr(), text.len()) });
}
