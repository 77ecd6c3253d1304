#pragma once

#include <keel/object/allocator.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>

namespace support {

/// A fixture that fails a test which leaves objects alive.
class no_leaks {
public:
    ~no_leaks() { CHECK(alive() == 0); }

    /// How many of the objects that this test made are alive.
    [[nodiscard]] std::size_t alive() const { return keel::live_objects() - before_; }

private:
    std::size_t before_ = keel::live_objects();
};

} // namespace support
