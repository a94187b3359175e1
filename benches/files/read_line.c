int main(void) {
    char *line = NULL;
    size_t room = 0;
    long sum = 0, length;
    while ((length = getline(&line, &room, stdin)) >= 0) sum += length - (line[length - 1] == '\n') + line[0];
    printf("%ld\n", sum);
}
