TOYC ?= toyc

report: report.o polygon.o counter.o
	$(CC) $^ -lm -o $@

# The header is written with the object, so this is all that make needs to know of it.
report.o: report.c polygon.o counter.o

%.o: %.toy
	$(TOYC) build -c $< -o $@ --header $*.h --depfile $*.d

-include polygon.d counter.d
