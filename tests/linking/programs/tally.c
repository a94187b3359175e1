#include <stdlib.h>
typedef struct Tally { int count, values[8]; } Tally;
int tally_open(Tally **result) { *result = calloc(1, sizeof(Tally)); return 0; }
void tally_close(Tally **tally) { free(*tally); *tally = NULL; }
Tally *tally_add(Tally *tally, int value) { tally->values[tally->count++] = value; return tally; }
void tally_each(Tally *tally, void visit(void *, int), void *context) {
    for (int i = 0; i < tally->count; i++) visit(context, tally->values[i]);
}
int count_nulls(int *n, const int a[], const char *s, int f(int), Tally *t) { return !n + !a + !s + !f + !t; }
