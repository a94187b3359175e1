// Groups words by their sorted letters, and writes out each group that has several.
#include <algorithm>
#include <cstdio>
#include <string>
#include <unordered_map>
#include <vector>

using namespace std;

const int WORDS = 150000, DICTIONARIES = 12;

unsigned long seed = 29ul;

int random_below(int limit) {
    seed = seed * 6364136223846793005ul + 1442695040888963407ul;
    return int(seed >> 33) % limit;
}

string random_word() {
    string word;
    for (int left = 3 + random_below(8); left > 0; left--) word += char('a' + random_below(12));
    return word;
}

string sorted_letters(string word) {
    sort(word.begin(), word.end());
    return word;
}

string join(const vector<string>& parts, const string& separator) {
    string joined;
    for (size_t i = 0; i < parts.size(); i++) {
        if (i > 0) joined += separator;
        joined += parts[i];
    }
    return joined;
}

int main() {
    long shared = 0;
    unsigned long checksum = 0;
    for (int pass = 0; pass < DICTIONARIES; pass++) {
        unordered_map<string, vector<string>> groups;
        for (int i = 0; i < WORDS; i++) {
            string word = random_word();
            auto& group = groups[sorted_letters(word)];
            group.push_back(std::move(word));
        }
        for (auto& [letters, words] : groups) {
            if (words.size() < 2) continue;
            shared++;
            sort(words.begin(), words.end());
            unsigned long hash = letters.size();
            for (char c : join(words, ", ")) hash = hash * 131 + c;
            checksum += hash;
        }
    }
    printf("%ld %lu\n", shared, checksum);
}
