// Plays Conway's Life on an endless board, by counting the neighbours of the live cells in a map.
#include <cstdio>
#include <unordered_map>
#include <vector>

using namespace std;

const int SIDE = 300, GENERATIONS = 400;

struct Cell {
    int x, y;
    bool operator==(const Cell&) const = default;
};

struct CellHash {
    size_t operator()(Cell cell) const noexcept { return size_t(cell.x) * 1000003 + cell.y; }
};

struct Tally { int neighbours; bool is_alive; };

unsigned long seed = 43ul;

int random_below(int limit) {
    seed = seed * 6364136223846793005ul + 1442695040888963407ul;
    return int(seed >> 33) % limit;
}

vector<Cell> next_generation(const vector<Cell>& alive) {
    unordered_map<Cell, Tally, CellHash> tallies;
    for (Cell cell : alive) {
        for (int dx = -1; dx <= 1; dx++) {
            for (int dy = -1; dy <= 1; dy++) {
                Tally& tally = tallies[{cell.x + dx, cell.y + dy}];
                if (dx == 0 && dy == 0) tally.is_alive = true;
                else tally.neighbours++;
            }
        }
    }
    vector<Cell> next;
    for (auto [cell, tally] : tallies) {
        if (tally.neighbours == 3 || (tally.neighbours == 2 && tally.is_alive)) next.push_back(cell);
    }
    return next;
}

int main() {
    vector<Cell> alive;
    for (int x = 0; x < SIDE; x++) {
        for (int y = 0; y < SIDE; y++) if (random_below(3) == 0) alive.push_back({x, y});
    }
    long checksum = 0;
    for (int generation = 0; generation < GENERATIONS; generation++) {
        alive = next_generation(alive);
        for (Cell cell : alive) checksum += cell.x * 1009 + cell.y;
    }
    printf("%ld %ld\n", ssize(alive), checksum);
}
