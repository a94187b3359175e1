cmake_minimum_required(VERSION 3.20)
project(primes CXX)
find_program(TOYC toyc REQUIRED)

add_custom_command(
  OUTPUT primes.o primes.h
  COMMAND ${TOYC} build -c ${CMAKE_CURRENT_SOURCE_DIR}/primes.toy -o primes.o --header primes.h --depfile primes.d
  DEPENDS primes.toy
  DEPFILE primes.d
  VERBATIM)

add_executable(count count.cpp primes.o primes.h)
target_include_directories(count PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
