// Sorts meetings by their start, and gives each the room that has been free for longest.
#include <algorithm>
#include <compare>
#include <cstdio>
#include <functional>
#include <queue>
#include <vector>

using namespace std;

const int MEETINGS = 300000, YEARS = 10;

struct Meeting { long start; int minutes; int guests; };

struct Booking {
    long end;
    int room;
    auto operator<=>(const Booking&) const = default;
};

unsigned long seed = 59ul;

int random_below(int limit) {
    seed = seed * 6364136223846793005ul + 1442695040888963407ul;
    return int(seed >> 33) % limit;
}

int main() {
    long rooms = 0;
    unsigned long hash = 0;
    for (int year = 0; year < YEARS; year++) {
        vector<Meeting> meetings;
        for (int i = 0; i < MEETINGS; i++) {
            int start = random_below(525600), minutes = 15 + random_below(600);
            meetings.push_back({start, minutes, 2 + random_below(30)});
        }
        stable_sort(meetings.begin(), meetings.end(), [](auto& a, auto& b) { return a.start < b.start; });
        priority_queue<Booking, vector<Booking>, greater<>> bookings;
        for (Meeting meeting : meetings) {
            int room = bookings.size();
            if (room > 0 && bookings.top().end <= meeting.start) {
                room = bookings.top().room;
                bookings.pop();
            }
            bookings.push({meeting.start + meeting.minutes, room});
            hash = hash * 31 + room * meeting.guests;
        }
        rooms += ssize(bookings);
    }
    printf("%ld %lu\n", rooms, hash);
}
