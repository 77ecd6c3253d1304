// Every header, as users get it. clang-tidy reaches the whole library through this file.

#include "all_headers.hpp"

#if !defined(KEEL_NO_PFR)
static_assert(KEEL_HAS_PFR == 1, "keel's own build provides Boost.PFR, and keel must see it");
#endif

int main() {}
