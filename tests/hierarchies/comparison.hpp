#pragma once

#include <keel/object.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>

// Each class has a few functions in a table, and loops pair them up at run time. A function for
// each pair of classes would never finish compiling.

namespace hierarchies {

/// What keel and the language say to one cast.
struct answers {
    const void* keel_cast;
    const void* language_cast;
};

template <class To, class From>
answers cast_both_ways(From* source) {
    return {keel::cast<To>(source), dynamic_cast<To*>(source)};
}

/// Counts the casts that succeed, and fails the test at the first that keel gets wrong.
class comparison {
public:
    void add(answers given, const keel::type_info& object, const keel::type_info& target) {
        if (given.keel_cast != given.language_cast) {
            FAIL("casting a " << object.name() << " to " << target.name() << " gives "
                              << given.keel_cast << ", not " << given.language_cast);
        }
        successes_ += given.keel_cast != nullptr ? 1 : 0;
    }

    [[nodiscard]] std::size_t successes() const { return successes_; }

private:
    std::size_t successes_ = 0;
};

} // namespace hierarchies
