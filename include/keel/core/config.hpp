#pragma once

// Build switches, and the few attributes that compilers spell differently.

// The namespace is part of every symbol, so files built with and without KEEL_SINGLE_THREADED
// cannot pass keel's types to each other.
#if defined(KEEL_SINGLE_THREADED)
#define KEEL_ABI single_threaded
#else
#define KEEL_ABI v1
#endif

#if defined(_MSC_VER)
#define KEEL_NOINLINE __declspec(noinline)
#define KEEL_COLD __declspec(noinline)
#define KEEL_EMPTY_BASES __declspec(empty_bases)
#else
#define KEEL_NOINLINE [[gnu::noinline]]
#define KEEL_COLD [[gnu::noinline, gnu::cold]]
#define KEEL_EMPTY_BASES
#endif

// Marks a variable that each executable and shared library keeps to itself.
#if defined(__ELF__) || defined(__APPLE__)
#define KEEL_PER_MODULE [[gnu::visibility("hidden")]]
#else
#define KEEL_PER_MODULE
#endif
