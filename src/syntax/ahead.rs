//! Lexing a big file on one thread while another parses it.

use std::sync::mpsc;

/// A shorter text is parsed before a thread would have started.
const WORTH_A_THREAD: usize = 100 << 10;

const TOKENS_IN_BATCH: usize = 4096;
const BATCHES_AHEAD: usize = 16;

pub fn is_worthwhile(text: &str) -> bool {
    text.len() >= WORTH_A_THREAD && rayon::current_num_threads() > 1
}

/// Gives `parse` the same tokens, which another thread finds meanwhile.
pub fn read_ahead<T: Send, R>(
    mut tokens: impl Iterator<Item = T> + Send,
    parse: impl FnOnce(std::iter::Flatten<mpsc::IntoIter<Vec<T>>>) -> R,
) -> R {
    let (sender, receiver) = mpsc::sync_channel(BATCHES_AHEAD);
    std::thread::scope(|scope| {
        scope.spawn(move || {
            loop {
                let mut batch = Vec::with_capacity(TOKENS_IN_BATCH);
                batch.extend(tokens.by_ref().take(TOKENS_IN_BATCH));
                // Sending fails once the parser has stopped at an error.
                if batch.is_empty() || sender.send(batch).is_err() {
                    break;
                }
            }
        });
        parse(receiver.into_iter().flatten())
    })
}
