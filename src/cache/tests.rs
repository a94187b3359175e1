use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use super::*;

fn key(number: u32) -> Key {
    Key::of(&number.to_le_bytes())
}

#[test]
fn the_least_recently_used_go_first() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::at(folder.path()).unwrap();
    for number in 0..4 {
        cache.write(key(number), b"code");
        let written = SystemTime::UNIX_EPOCH + Duration::from_secs(number.into());
        File::open(cache.path(key(number))).unwrap().set_modified(written).unwrap();
    }
    cache.read(key(0)).unwrap();
    cache.shrink_to(2 * BLOCK).unwrap();
    assert_eq!([0, 1, 2, 3].map(|number| cache.read(key(number)).is_some()), [true, false, false, true]);
}

#[test]
fn writing_keeps_to_the_cap() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache { most_bytes: 256 * BLOCK, ..Cache::at(folder.path()).unwrap() };
    for number in 0..1000 {
        cache.write(key(number), b"code");
    }
    assert!((190..=256).contains(&fs::read_dir(cache.folder()).unwrap().count()));
}

#[test]
fn what_others_could_write_is_not_used() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::at(folder.path()).unwrap();
    cache.write(key(0), b"code");
    assert_eq!(cache.read(key(0)).unwrap(), b"code");
    for path in [&cache.path(key(0)), cache.folder()] {
        fs::set_permissions(path, fs::Permissions::from_mode(0o777)).unwrap();
    }
    cache.write(key(1), b"code");
    assert_eq!([0, 1].map(|number| cache.read(key(number))), [None, None]);
}
