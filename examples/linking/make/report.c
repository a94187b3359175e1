#include <stdio.h>

#include "counter.h"
#include "polygon.h"

int main(void) {
    Point triangle[] = {{0, 0}, {4, 0}, {0, 3}};
    printf("shape %d has area %g\n", next_number(), area(triangle, 3));
}
