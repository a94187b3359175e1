#include <stdlib.h>

int main(void) {
    FILE *file = fopen("numbers.txt", "r");
    fseek(file, 0, SEEK_END);
    long length = ftell(file);
    rewind(file);
    char *text = malloc(length);
    length = fread(text, 1, length, file);
    printf("%ld\n", length + text[length / 2]);
}
