#include <iostream>

#include "primes.h"

int main() { std::cout << primes_below(1000) << " primes\n"; }
