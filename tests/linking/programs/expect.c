/* The start of the C half of the test with random signatures. */
#include <stdarg.h>
#include <stdio.h>

#include "toy.h"

__attribute__((noinline)) void expect(bool holds, int signature, const char *part) {
    if (!holds) printf("signature %d: %s is wrong\n", signature, part);
}

