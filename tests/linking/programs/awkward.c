/* Compiled both as C and as C++. */
#include <assert.h>
#include <stdio.h>

#include "awkward.h"
#include "awkward.h"

#ifdef __cplusplus
#define KEYWORD(name) name##_
#define ROWS(matrix) &matrix[0][0]
#else
#define KEYWORD(name) name
#define ROWS(matrix) matrix
#endif

int sized[COUNT];

int main(void) {
    Point point = {2, 3};
    assert(area(&point) == 6 && sizeof(struct area) == sizeof(int));
    assert(sizeof sized == 3 * sizeof(int) && SCALE == 2.5 && EOF_ == 7 && GREETING.length == 5);
    assert(counts[2][1] == 6 && namespace_ == 9 && y1 == 0.5);
    assert(LEAST < 0 && MOST > 0 && TOP + 1 == 0 && RED == 0);
    assert(KEYWORD(delete)(5, 3) == 3 && unix_(1, 2, 3, 4) == 10 && KEYWORD(std)(1, 2) == 3 && index(1) == 2);
    assert(negate(5) == -5);

    __typeof__(negate(0)) letter = -2;
    Colour colour = RED;
    toy_string words[2] = {{"a", 1}, {"bcd", 3}};
    advance(&letter, &colour, &words[0]);
    assert(letter == -1 && colour == KEYWORD(new) && total_length(words, 2) == 4);
    assert(pick("first", false)[0] == 'f' && pick(NULL, false)[0] == 0 && pick("first", true)[0] == 's');

    __extension__ Box box = {{1, 2}, {'t', 30}, OPEN, {"four", 4}, 500, "abc", {}};
    __extension__ Empty nothing = {};
    assert(measure(box, nothing) == 537 && size_of_box() == sizeof box && sizeof nothing == 0);

    double square[2][2] = {{1, 2}, {3, 4}}, wide[2][3] = {{1, 2, 3}, {4, 5, 6}};
    const int three[3] = {0, 0, 10};
    assert(count("text", 4, 1) == 5 && last(&wide[0][0], 2, 3) == 6 && last_row(counts, 3) == 6);
    assert(trace(2, ROWS(square)) == 5 && edge(2, ROWS(wide), three) == 16);

    __extension__ Gapped gapped = {1, {}, 9};
    Holed holed;
    holed.first = 2, holed.last = 4;
    assert(ends(gapped, nothing, holed, 0, three, 3) == 5);
    puts("fine");
}
