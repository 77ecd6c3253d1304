// A program in which no file defines KEEL_IMPLEMENTATION.

#include <keel/keel.hpp>

int main() {}
