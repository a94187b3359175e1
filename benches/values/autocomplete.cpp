// Builds a trie with a small map in each node, and counts the words that begin with each prefix.
#include <cstdio>
#include <string>
#include <unordered_map>
#include <vector>

using namespace std;

const int WORDS = 80000, QUESTIONS = 600000, DICTIONARIES = 6;

struct Node { long words = 0; unordered_map<char, int> children; };

unsigned long seed = 73ul;

int random_below(int limit) {
    seed = seed * 6364136223846793005ul + 1442695040888963407ul;
    return int(seed >> 33) % limit;
}

string random_word(int longest) {
    string word;
    for (int left = 1 + random_below(longest); left > 0; left--) {
        word += char('a' + random_below(1 + random_below(26)));
    }
    return word;
}

void add_word(vector<Node>& trie, const string& word) {
    int at = 0;
    for (char c : word) {
        auto [child, is_new] = trie[at].children.try_emplace(c, trie.size());
        at = child->second;
        if (is_new) trie.emplace_back();
        trie[at].words++;
    }
}

long count_completions(const vector<Node>& trie, const string& prefix) {
    int at = 0;
    for (char c : prefix) {
        auto child = trie[at].children.find(c);
        if (child == trie[at].children.end()) return 0;
        at = child->second;
    }
    return trie[at].words;
}

int main() {
    long nodes = 0;
    unsigned long hash = 0;
    for (int pass = 0; pass < DICTIONARIES; pass++) {
        vector<Node> trie(1);
        for (int i = 0; i < WORDS; i++) add_word(trie, random_word(10));
        for (int i = 0; i < QUESTIONS; i++) hash = hash * 31 + count_completions(trie, random_word(5));
        nodes += ssize(trie);
    }
    printf("%ld %lu\n", nodes, hash);
}
